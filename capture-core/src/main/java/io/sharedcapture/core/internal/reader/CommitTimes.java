package io.sharedcapture.core.internal.reader;

import io.sharedcapture.store.internal.state.Freshness;
import java.time.Duration;
import java.util.ArrayDeque;

/**
 * Follows the source's commit times from the binlog to the store, to tell how up to date the log
 * is. Times are milliseconds since 1970, and 0 is none. The outbox's lock guards it.
 */
final class CommitTimes {
  /** A source with nothing to send says so each second. A longer silence can hide changes. */
  private static final Duration NORMAL_SILENCE = Duration.ofMillis(2500);

  private final long began = System.currentTimeMillis();

  /** For each batch on its way to the store, its first transaction that someone waits for. */
  private final ArrayDeque<Long> unstored = new ArrayDeque<>();

  private long firstInOpenBatch;
  private long readTo;

  /** The only field that is set without the lock. */
  private volatile long beingRead;

  void begin(Origin transaction) {
    beingRead = transaction.micros() / 1000;
  }

  void end(Origin transaction, boolean awaited) {
    long committed = transaction.micros() / 1000;
    if (awaited && firstInOpenBatch == 0) {
      firstInOpenBatch = committed;
    }
    readTo = Math.max(readTo, committed);
    beingRead = 0;
  }

  void sourceIsIdle() {
    readTo = System.currentTimeMillis();
  }

  void batchCut() {
    unstored.add(firstInOpenBatch);
    firstInOpenBatch = 0;
  }

  void batchStored() {
    unstored.remove();
  }

  Freshness freshness() {
    long notInABatch = firstInOpenBatch != 0 ? firstInOpenBatch : beingRead;
    long oldest = unstored.stream().filter(time -> time != 0).findFirst().orElse(notInABatch);
    if (oldest != 0) {
      return new Freshness(oldest, false);
    }
    long silence = System.currentTimeMillis() - (readTo == 0 ? began : readTo);
    return new Freshness(readTo, silence < NORMAL_SILENCE.toMillis());
  }
}
