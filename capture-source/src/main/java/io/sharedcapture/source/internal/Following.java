package io.sharedcapture.source.internal;

import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.internal.reading.ReadAccess;
import io.sharedcapture.store.internal.registry.PatternFeed;
import io.sharedcapture.store.internal.state.PatternRow;
import io.sharedcapture.store.internal.state.Registration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;

/** The patterns of a reader. It adds each of their tables as that starts. */
final class Following {
  private final ReadAccess store;
  private final MergingReader reader;
  private final Map<String, Followed> patterns = new ConcurrentHashMap<>();

  /** Patterns that the host has removed, and whose tables the reader still has. */
  private final Queue<Followed> removed = new ConcurrentLinkedQueue<>();

  private static final class Followed {
    final long id;
    final PatternFeed feed;

    /** The subscription that was added last under each name. */
    final Map<String, Long> added = new HashMap<>();

    boolean listed;

    volatile boolean ended;

    Followed(long id, PatternFeed feed) {
      this.id = id;
      this.feed = feed;
    }
  }

  Following(ReadAccess store, MergingReader reader) {
    this.store = store;
    this.reader = reader;
  }

  /** Follows a pattern, in place of any namesake. Any thread may call this. */
  void add(Subscription pattern) {
    patterns.compute(
        pattern.name(),
        (name, old) ->
            old != null && old.id == pattern.id()
                ? old
                : new Followed(pattern.id(), store.patterns().feed(pattern.id())));
  }

  /** Lets go of a pattern and its tables, and returns whether there was one of this name. */
  boolean remove(String name) {
    Followed pattern = patterns.remove(name);
    return pattern != null && removed.add(pattern);
  }

  boolean has(String name) {
    return patterns.containsKey(name);
  }

  /** Returns whether a table may still join. */
  boolean expectsMore() {
    return patterns.values().stream().anyMatch(pattern -> !pattern.ended);
  }

  boolean isEmpty() {
    return patterns.isEmpty();
  }

  /** Returns the names of a pattern's tables, or empty while the source has yet to be listed. */
  Optional<Set<String>> tablesOf(String name) {
    Followed pattern = patterns.get(name);
    return pattern == null
        ? Optional.of(Set.of())
        : Optional.of(pattern.added.keySet()).filter(names -> pattern.listed);
  }

  /** Asks the reader to add and remove what has come and gone. */
  void look() {
    for (Followed pattern; (pattern = removed.poll()) != null; ) {
      keepOnly(pattern, Set.of());
    }
    for (Followed pattern : patterns.values()) {
      pattern.feed.poll().ifPresent(news -> take(pattern, news));
    }
  }

  private void take(Followed pattern, PatternFeed.News news) {
    PatternRow row = news.pattern();
    if (row == null) {
      pattern.listed = true;
      return; // It was dropped, and the status of each of its tables says so.
    }
    if (news.whole()) {
      keepOnly(pattern, news.tables().stream().map(Registration::name).collect(Collectors.toSet()));
    }
    for (Registration table : news.tables()) {
      if (table.hasStarted()
          && !Objects.equals(pattern.added.put(table.name(), table.id()), table.id())) {
        reader.succeed(table.toSubscription());
      }
    }
    pattern.listed = row.phase() != PatternRow.Phase.WAITING;
    pattern.ended = !row.isLive();
  }

  private void keepOnly(Followed pattern, Set<String> names) {
    pattern.added.keySet().stream()
        .filter(name -> !names.contains(name))
        .toList()
        .forEach(name -> letGo(pattern, name));
  }

  private void letGo(Followed pattern, String name) {
    if (pattern.added.remove(name) != null
        && patterns.values().stream().noneMatch(other -> other.added.containsKey(name))) {
      reader.remove(name);
    }
  }
}
