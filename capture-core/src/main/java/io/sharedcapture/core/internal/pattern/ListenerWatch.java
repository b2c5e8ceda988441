package io.sharedcapture.core.internal.pattern;

import io.sharedcapture.store.internal.registry.Patterns;
import io.sharedcapture.store.internal.state.PatternRow;
import io.sharedcapture.store.internal.writing.ListenerCursors;
import io.sharedcapture.store.internal.writing.WriteAccess;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The owner's chores for listeners: they hold back no log, and one that has gone leaves nothing.
 */
final class ListenerWatch {
  private static final Duration EVERY = Duration.ofMillis(400);

  /** After a store's restart, a listener has this long to show that it lives. */
  private static final Duration GRACE = Duration.ofSeconds(3);

  private final Patterns patterns;
  private final ListenerCursors cursors;
  private final Map<Long, Long> abandonedSince = new HashMap<>();
  private long due = System.nanoTime();

  ListenerWatch(WriteAccess store) {
    this.patterns = store.patterns();
    this.cursors = store.listenerCursors();
  }

  void tend(List<PatternRow> live) {
    long now = System.nanoTime();
    if (now - due < 0 || live.stream().noneMatch(PatternRow::isListeners)) {
      return;
    }
    due = now + EVERY.toNanos();
    cursors.advance();
    List<Long> abandoned = patterns.abandoned();
    abandonedSince.keySet().retainAll(abandoned);
    for (long id : abandoned) {
      if (now - abandonedSince.computeIfAbsent(id, same -> now) >= GRACE.toNanos()) {
        patterns.drop(id);
      }
    }
  }
}
