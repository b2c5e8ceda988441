package io.sharedcapture.core.internal.reader;

import java.time.Duration;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Decides when a batch that is not full is due. A commit has a fixed cost in time and bytes, so the
 * pause after one is as long as those who wait allow. A change after a lull is due at once. The
 * outbox's lock guards it.
 */
final class CommitPace {
  /** How often the resume point is stored while only other tables change. */
  private static final Duration IDLE_ADVANCE = Duration.ofSeconds(2);

  /**
   * A transaction this old is backlog, for which a fuller commit matters more than a prompt one.
   */
  private static final Duration BACKLOG_AGE = Duration.ofSeconds(1);

  /** For live changes that no consumer in this process would take at once. */
  private static final Duration GATHER = Duration.ofMillis(60);

  private static final Duration LINGER = Duration.ofMillis(250);

  /** Each table in a commit costs nearly as much as the commit, so more tables need longer. */
  private static final Duration LINGER_PER_TABLE = Duration.ofMillis(5);

  private static final int MOST_TABLES_COUNTED = 100;

  /** A backlog that brings no transaction for this long has stopped flowing. */
  static final Duration PAUSE_IN_BACKLOG = Duration.ofMillis(10);

  final WriteAllowance allowance = new WriteAllowance();
  private final Predicate<Set<Long>> isAwaited;
  private long lastTaken = System.nanoTime();

  CommitPace(Predicate<Set<Long>> isAwaited) {
    this.isAwaited = isAwaited;
  }

  void batchTaken() {
    lastTaken = System.nanoTime();
  }

  /**
   * Returns the nanoseconds until a batch should be stored, as things stand. None are left when it
   * is due.
   *
   * @param flowing whether transactions have come since the last look
   * @param last whether no more will come
   */
  long untilDue(OpenBatch batch, boolean flowing, boolean last) {
    if (!batch.isUrgent() && !batch.isWorthStoring()) {
      return Long.MAX_VALUE;
    }
    return last ? 0 : pause(batch, flowing).toNanos() - (System.nanoTime() - lastTaken);
  }

  private Duration pause(OpenBatch batch, boolean flowing) {
    if (!batch.isUrgent()) {
      return IDLE_ADVANCE;
    } else if (allowance.isSpent() && !batch.isAskedFor()) {
      return LINGER.plus(
          LINGER_PER_TABLE.multipliedBy(Math.min(batch.streams().size(), MOST_TABLES_COUNTED)));
    } else if (System.currentTimeMillis() - batch.sourceMicros() / 1000 > BACKLOG_AGE.toMillis()) {
      return flowing ? LINGER : Duration.ZERO;
    }
    boolean prompt = batch.isAskedFor() || batch.movesParked() || isAwaited.test(batch.streams());
    return prompt ? Duration.ZERO : GATHER;
  }
}
