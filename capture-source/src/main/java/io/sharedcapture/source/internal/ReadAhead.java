package io.sharedcapture.source.internal;

import io.sharedcapture.store.internal.scan.LogScan;
import io.sharedcapture.store.internal.scan.Step;
import org.jspecify.annotations.Nullable;

/**
 * A scan that, in a backlog, reads one step ahead on a second thread while the sink works. Only the
 * consumer's thread calls it, and the two never use the scan at once.
 */
final class ReadAhead implements AutoCloseable {
  /** After fewer changes than this, a thread would cost more than it saves. */
  private static final int WORTH_A_THREAD = 256;

  /** A step, and the position up to which everything has been yielded with it. */
  private record Read(Step step, long position) {}

  private final LogScan scan;
  private @Nullable Errand<Read> pending;
  private long position;

  ReadAhead(LogScan scan) {
    this.scan = scan;
  }

  /** Returns what {@link LogScan#next} does. */
  Step next(long upTo) {
    Errand<Read> ahead = pending;
    pending = null;
    Read read = ahead == null ? read(upTo) : ahead.get();
    position = read.position();
    if (read.step() instanceof Step.Changes step) {
      if (!step.exhausted() && step.changes().size() >= WORTH_A_THREAD) {
        pending = Errand.start("read-ahead", () -> read(upTo));
      } else if (ahead != null) {
        // If it saw the log's head, that was a while ago.
        return new Step.Changes(step.changes(), step.moved(), step.endsTransaction(), false);
      }
    }
    return read.step();
  }

  /** Returns a position up to which {@link #next} has yielded everything. */
  long position() {
    return position;
  }

  /** Returns whether a step has been read, or is being read, that {@link #next} has not yielded. */
  boolean isAhead() {
    return pending != null;
  }

  /** Leaves a subscription out of the steps that have not been read. */
  void remove(long subscription) {
    close();
    scan.remove(subscription);
  }

  /** Waits for the second thread. */
  @Override
  public void close() {
    if (pending != null) {
      pending.await();
    }
  }

  private Read read(long upTo) {
    return new Read(scan.next(upTo), scan.position());
  }
}
