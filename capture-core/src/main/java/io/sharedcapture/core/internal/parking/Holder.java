package io.sharedcapture.core.internal.parking;

import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.CursorRow;
import io.sharedcapture.store.internal.state.Registration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * The subscriptions that one consumer reads together, or did last. They are parked and caught up
 * together, which keeps the order across their tables.
 *
 * @param key tells it from other holders from one look to the next
 * @param bytes for each stream whose frames it needs or will need, the bytes that it keeps there
 */
record Holder(long key, List<Registration> rows, Presence presence, Map<Long, Long> bytes) {

  /** What its consumer is doing. */
  enum Presence {
    READING,
    /** It has not released anything for a while, as between two checkpoints of a job. */
    SILENT,

    FAILING,
    /** There is none, or it waits for a person. */
    AWAY,
    /** Its subscriptions start in the past, and have had no consumer yet. */
    AWAITED
  }

  /** The key of the subscriptions that are {@link Presence#AWAITED}. */
  static final long AWAITED = 0;

  /**
   * Returns the key of a subscription's holder. One that its consumer goes on without is its own.
   */
  static long keyOf(Registration row, CursorRow cursor) {
    CursorRow.Report report = cursor.report();
    if (cursor.runner() != 0) {
      return report != null && (report.stop() != null || report.aside())
          ? row.id()
          : Math.abs(cursor.runner());
    }
    return Registration.Parked.STARTING.equals(row.parked()) && !hasRead(row, cursor)
        ? AWAITED
        : row.id();
  }

  /** Whoever reads pages makes no claim, and shows only by releasing. */
  static boolean hasConsumer(Registration row, CursorRow cursor) {
    return cursor.consumed() || (cursor.runner() == 0 && hasRead(row, cursor));
  }

  long bytesOn(Predicate<Long> streams) {
    return bytes.entrySet().stream()
        .filter(entry -> streams.test(entry.getKey()))
        .mapToLong(Map.Entry::getValue)
        .sum();
  }

  private static boolean hasRead(Registration row, CursorRow cursor) {
    Bookmark released = Objects.requireNonNull(cursor.released());
    return row.generation() > released.generation()
        || released.position() >= row.range().startPosition();
  }
}
