package io.sharedcapture.core.internal.reader;

import java.time.Duration;

/**
 * Decides when a batch that is not full is due: at once for a change that someone waits for, a
 * little later in a backlog or when the {@link WriteAllowance} is spent, and every few seconds
 * while only other tables change. The outbox's lock guards it.
 */
final class CommitPace {
  /** How often the resume point is stored while only other tables change. */
  private static final Duration IDLE_ADVANCE = Duration.ofSeconds(2);

  /**
   * A transaction this old is backlog, for which a fuller commit matters more than a prompt one.
   */
  private static final Duration BACKLOG_AGE = Duration.ofSeconds(1);

  private static final Duration LINGER = Duration.ofMillis(250);

  /** Each table in a commit costs nearly as much as the commit, so more tables need longer. */
  private static final Duration LINGER_PER_TABLE = Duration.ofMillis(5);

  private static final int MOST_TABLES_COUNTED = 100;

  /** A backlog that brings no transaction for this long has stopped flowing. */
  static final Duration PAUSE_IN_BACKLOG = Duration.ofMillis(10);

  final WriteAllowance allowance = new WriteAllowance();
  private long lastTaken = System.nanoTime();

  void batchTaken() {
    lastTaken = System.nanoTime();
  }

  /**
   * Returns whether a batch should be stored now.
   *
   * @param flowing whether transactions have come since the last look
   * @param last whether no more will come
   */
  boolean isDue(OpenBatch batch, boolean flowing, boolean last) {
    long sinceTaken = System.nanoTime() - lastTaken;
    if (!batch.isUrgent()) {
      return batch.isWorthStoring() && (last || sinceTaken >= IDLE_ADVANCE.toNanos());
    }
    long age = System.currentTimeMillis() - batch.sourceMicros() / 1000;
    boolean inBacklog = flowing && age > BACKLOG_AGE.toMillis();
    Duration linger = inBacklog ? LINGER : Duration.ZERO;
    if (allowance.isSpent() && !batch.isAskedFor()) {
      linger =
          LINGER.plus(
              LINGER_PER_TABLE.multipliedBy(Math.min(batch.streams(), MOST_TABLES_COUNTED)));
    }
    return last || sinceTaken >= linger.toNanos();
  }
}
