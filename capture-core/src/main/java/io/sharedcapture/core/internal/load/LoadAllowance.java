package io.sharedcapture.core.internal.load;

import io.sharedcapture.core.internal.CaptureSettings;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.writing.WriteAccess;
import java.time.Duration;
import java.util.function.BiPredicate;

/**
 * How much loads may take from the source and from the log. All loads together leave at least a
 * quarter of the budget to live changes, and one load is at most a quarter of it ahead of its
 * consumer.
 */
final class LoadAllowance {
  /** Whether a load may read a chunk now. */
  enum Room {
    ENOUGH,
    AHEAD_OF_CONSUMER,
    LOG_TOO_FULL
  }

  private static final Duration HOLDERS_FRESH_FOR = Duration.ofSeconds(5);

  private final WriteAccess store;
  private final long budget;
  private final BiPredicate<Long, Long> hasRoom;
  private final CaptureSettings.Loads limits;
  private long nextReadAt = System.nanoTime();
  private long holdersStaleAt = System.nanoTime();
  private String holders = "";

  LoadAllowance(
      WriteAccess store,
      long budget,
      CaptureSettings.Loads limits,
      BiPredicate<Long, Long> hasRoom) {
    this.hasRoom = hasRoom;
    this.store = store;
    this.budget = budget;
    this.limits = limits;
  }

  /** Under a rate limit, a chunk holds at most a quarter of a second's rows. */
  int chunkRows() {
    return (int) Math.max(1, Math.min(limits.chunkRows(), limits.rowsPerSecond() / 4));
  }

  /** Small enough that the chunks which are on their way to the store fit in what is reserved. */
  int chunkBytes() {
    return (int) Math.max(1, Math.min(limits.chunkBytes(), budget / 16 / limits.concurrent()));
  }

  /** Returns whether a chunk may be read now, with room reserved for one of every loader. */
  Room room(long subscription) {
    long reserved = (long) chunkBytes() * limits.concurrent();
    long used = store.logBytes();
    if (used <= budget / 4) {
      return Room.ENOUGH;
    } else if (store.unreadChunkBytes(subscription) > budget / 4) {
      return Room.AHEAD_OF_CONSUMER;
    }
    return hasRoom.test(used, reserved) ? Room.ENOUGH : Room.LOG_TOO_FULL;
  }

  /** Says why a load waits while the log is too full. Thousands may ask at once. */
  synchronized Problem logTooFull(Load load) {
    if (System.nanoTime() - holdersStaleAt >= 0) {
      holders = store.holders();
      holdersStaleAt = System.nanoTime() + HOLDERS_FRESH_FOR.toNanos();
    }
    return new Problem(
        Reason.LOAD_DELAYED,
        "The load of "
            + load.schema().name()
            + " waits for room. Loads leave a part of the log's budget of "
            + budget
            + " bytes to changes, and the rest is used"
            + holders,
        "It goes on when there is room. Run or resume those consumers, start the capture with a larger logBudget, or drop those subscriptions.");
  }

  /**
   * Books a chunk's rows against the rate limit, and returns how long to wait before reading it.
   */
  synchronized Duration book() {
    long now = System.nanoTime();
    long wait = Math.max(0, nextReadAt - now);
    nextReadAt = now + wait + Duration.ofSeconds(chunkRows()).toNanos() / limits.rowsPerSecond();
    return Duration.ofNanos(wait);
  }
}
