package io.sharedcapture.store.internal.registry;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Registration.Operation;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.Storage;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** One caller's wait for the reader to answer its intents. */
final class Answer {
  private static final String REQUEST_STANDS =
      "The request stands: repeat the call to go on waiting.";

  /** A reader that has found no room for this long is not just being paced by its consumers. */
  private static final Duration STALL = Duration.ofSeconds(3);

  private final Storage store;
  private final ReaderWait wait;
  private long headAtLastLook = -1;
  private long nextLook = System.nanoTime();

  Answer(Storage store, Duration timeout) {
    this.store = store;
    this.wait = new ReaderWait(store, timeout);
  }

  /** A resume point exists before the first subscription does. */
  void awaitFirstStart() {
    if (!wait.until(Set.of(), () -> store.use(tables -> tables.root().find()).isPresent())) {
      throw new CaptureException(
          Reason.TIMEOUT,
          "Capture " + store.name() + " has never been started, so nothing was saved.",
          "Check the capture's name, and start its reader.");
    }
  }

  /** Waits until the rows' intents of a kind are answered, and returns the rows then. */
  List<Registration> await(Intents.Saved saved, Operation.Kind kind) {
    Map<Long, Registration> rows = new LinkedHashMap<>();
    Map<Long, Registration> open = new LinkedHashMap<>();
    for (Registration row : saved.rows()) {
      rows.put(row.id(), row);
      if (row.operation().kind() == kind) {
        open.put(row.id(), row);
      }
    }
    RegistryFeed feed = new RegistryFeed(store, saved.version());
    boolean answered =
        open.isEmpty()
            || wait.until(
                Set.of(),
                () -> {
                  for (Registration row : feed.poll()) {
                    Registration asked = open.get(row.id());
                    if (asked != null && !row.awaits(asked.operation().id())) {
                      open.remove(row.id());
                    }
                    if (asked != null) {
                      rows.put(row.id(), row);
                    }
                  }
                  if (!open.isEmpty()) {
                    failIfOutOfRoom(open);
                  }
                  return open.isEmpty();
                });
    if (!answered) {
      String cause =
          open.keySet().stream()
              .flatMap(
                  id ->
                      Stream.ofNullable(rows.get(id))
                          .map(Registration::problem)
                          .filter(Objects::nonNull))
              .filter(problem -> problem.reason() == Reason.SOURCE_BUSY)
              .map(Problem::detail)
              .findFirst()
              .orElse("It is behind, or DDL holds the table's lock.");
      throw wait.timedOut(requestsOf(open), cause, REQUEST_STANDS);
    }
    return List.copyOf(rows.values());
  }

  /** The caller may be the very one who must make room, so it does not wait out its timeout. */
  private void failIfOutOfRoom(Map<Long, Registration> open) {
    if (System.nanoTime() - nextLook < 0) {
      return;
    }
    nextLook = System.nanoTime() + STALL.toNanos();
    Root root = store.use(tables -> tables.root().read());
    Problem problem = root.readerProblem();
    if (root.headFrame() == headAtLastLook
        && root.logBytes() >= root.budgetBytes()
        && problem != null
        && problem.reason() == Reason.BUDGET_SPENT) {
      throw new CaptureException(
          Reason.BUDGET_SPENT,
          "The reader cannot reach " + requestsOf(open) + ". " + problem.detail(),
          problem.remedy() + " " + REQUEST_STANDS);
    }
    headAtLastLook = root.headFrame();
  }

  private static String requestsOf(Map<Long, Registration> open) {
    String others = open.size() == 1 ? "" : " and " + (open.size() - 1) + " more";
    return "the request for " + open.values().iterator().next().name() + others;
  }
}
