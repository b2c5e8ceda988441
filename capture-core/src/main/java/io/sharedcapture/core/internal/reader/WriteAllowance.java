package io.sharedcapture.core.internal.reader;

import io.sharedcapture.core.internal.binlog.EventEnd;
import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.store.internal.state.LogCommit;
import java.time.Duration;

/**
 * Keeps a store whose writes reach the source's own binlog from swamping it. A commit costs
 * kilobytes there however few rows it holds, so the application's transactions earn an allowance
 * and each commit spends it. A store whose commits never come back through the binlog spends
 * nothing. The outbox's lock guards it.
 */
final class WriteAllowance {
  /** What the store may log for each byte that others do. */
  private static final double SHARE = 1.3;

  /** The most that is saved up, and the most that is owed. */
  private static final long LIMIT = 64 << 10;

  private static final Duration LULL = Duration.ofSeconds(1);

  // Bytes of binlog, with their later pruning. Updates and deletes log the whole old row.
  private static final int PER_COMMIT = 1700;
  private static final int PER_FRAME = 1200;
  private static final int COPIES_OF_RESUME_POINT = 4;
  private static final int COPIES_OF_PAYLOAD = 2;

  private long saved = LIMIT;
  private long unseen;
  private long lastOffset;
  private long lastEarned = System.nanoTime();

  boolean isSpent() {
    return saved < 0;
  }

  /** Notes a transaction that was read. */
  void passed(EventEnd end, boolean ofAStore) {
    long size = Math.max(0, end.offset() - lastOffset);
    lastOffset = end.offset();
    if (ofAStore) {
      saved = Math.max(-LIMIT, saved - unseen);
      unseen = 0;
    } else {
      long now = System.nanoTime();
      saved =
          now - lastEarned > LULL.toNanos()
              ? LIMIT
              : Math.min(LIMIT, saved + (long) (SHARE * size));
      lastEarned = now;
    }
  }

  void stored(LogCommit commit) {
    LogCommit.Advance advance = commit.advance();
    if (advance != null) {
      long cost =
          PER_COMMIT + (long) COPIES_OF_RESUME_POINT * advance.resumePoint().toBytes().length;
      for (Draft draft : advance.drafts()) {
        cost += PER_FRAME + (long) COPIES_OF_PAYLOAD * draft.payload().length;
      }
      unseen = Math.min(2 * LIMIT, unseen + cost);
    }
  }
}
