package io.sharedcapture.core.internal.pattern;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Says when each database is to be listed. Names are in lower case, and times in nanoseconds. */
final class Timetable {
  /** Stands for every database. */
  static final String ALL = "";

  /**
   * MySQL logs a statement before it commits it, so the first listing after one can be too early.
   */
  private static final List<Duration> AFTER_A_STATEMENT =
      List.of(Duration.ZERO, Duration.ofSeconds(1), Duration.ofSeconds(3));

  /**
   * Databases that are due.
   *
   * @param prompted those in which a table's definition or grants may have changed
   */
  record Due(Set<String> databases, Set<String> prompted) {
    boolean has(String database) {
      return covers(databases, database);
    }

    boolean wasPrompted(String database) {
      return covers(prompted, database);
    }

    private static boolean covers(Set<String> names, String database) {
      return names.contains(ALL) || names.contains(database.toLowerCase(Locale.ROOT));
    }
  }

  private record Prompt(long at, int listings) {}

  private final Map<String, Prompt> prompts = new HashMap<>();
  private final Map<String, Long> looks = new HashMap<>();

  /** Notes a statement that may have made, mended or removed a table. Any thread may call this. */
  synchronized void prompt(String database, long now) {
    prompts.put(database, new Prompt(now, 0));
  }

  /** Asks for one listing, no later than a time. */
  synchronized void lookBy(String database, long time) {
    looks.merge(database.toLowerCase(Locale.ROOT), time, (a, b) -> a - b < 0 ? a : b);
  }

  /** Returns what is due, and strikes it off. */
  synchronized Due take(long now) {
    Set<String> due = new HashSet<>();
    prompts.replaceAll(
        (database, prompt) -> {
          if (now - prompt.at() < AFTER_A_STATEMENT.get(prompt.listings()).toNanos()) {
            return prompt;
          }
          due.add(database);
          return new Prompt(prompt.at(), prompt.listings() + 1);
        });
    prompts.values().removeIf(prompt -> prompt.listings() == AFTER_A_STATEMENT.size());
    Set<String> retried = Set.copyOf(due);
    looks.forEach(
        (database, time) -> {
          if (now - time >= 0) {
            due.add(database);
          }
        });
    looks.keySet().removeAll(due);
    return new Due(due, retried);
  }
}
