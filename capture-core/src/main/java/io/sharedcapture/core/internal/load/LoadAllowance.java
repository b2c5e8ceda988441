package io.sharedcapture.core.internal.load;

import io.sharedcapture.core.internal.CaptureSettings;
import io.sharedcapture.store.internal.StoreParts;
import java.time.Duration;

/**
 * How much loads may take from the source and from the log. All loads together leave a quarter of
 * the budget to live changes, and one load is at most a quarter of it ahead of its consumer.
 */
final class LoadAllowance {
  private final StoreParts store;
  private final long budget;
  private final CaptureSettings.Loads limits;
  private long nextReadAt = System.nanoTime();

  LoadAllowance(StoreParts store, long budget, CaptureSettings.Loads limits) {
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
  boolean hasRoom(long subscription) {
    long reserved = (long) chunkBytes() * limits.concurrent();
    return store.use(
        tables -> {
          long used = tables.root().read().logBytes();
          return used <= budget / 4
              || (used + reserved <= budget / 4 * 3
                  && tables.pieces().unreadChunkBytes(subscription) <= budget / 4);
        });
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
