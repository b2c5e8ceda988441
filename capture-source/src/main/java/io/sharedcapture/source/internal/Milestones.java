package io.sharedcapture.source.internal;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.ConsumerStatus;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Lets other threads wait for a runner to catch up or to end. Each asks for a numbered ticket. */
final class Milestones {
  private static final int STATUSES_NAMED = 5;

  private long asked;
  private long reached;
  private boolean drained;
  private boolean closed;

  synchronized long ask() {
    return ++asked;
  }

  synchronized long asked() {
    return asked;
  }

  synchronized boolean isWanted() {
    return asked > reached;
  }

  synchronized boolean hasReached(long ticket) {
    return reached >= ticket;
  }

  /** Says that the sink has all that the log held at some time after this ticket was asked for. */
  synchronized void reached(long ticket) {
    reached = Math.max(reached, ticket);
    notifyAll();
  }

  synchronized void drained() {
    drained = true;
  }

  /** Says that the runner has let go of everything. */
  synchronized void closed() {
    closed = true;
    notifyAll();
  }

  synchronized void await(long ticket, Duration timeout, Supplier<List<ConsumerStatus>> status) {
    long began = System.nanoTime();
    while (reached < ticket && !(closed && drained)) {
      Duration left = timeout.minusNanos(System.nanoTime() - began);
      if (closed) {
        throw new CaptureException(
            Reason.CLOSED, "The consumer was closed first.", "Start a new one.");
      } else if (left.isNegative()) {
        throw timedOut(timeout, status.get());
      }
      pause(left);
    }
  }

  /** Waits for that long, or until a milestone is passed. */
  synchronized void pause(Duration time) {
    try {
      TimeUnit.NANOSECONDS.timedWait(this, TimeUnit.NANOSECONDS.convert(time));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CaptureException(Reason.CLOSED, "The thread was interrupted.", "Wait again.", e);
    }
  }

  static CaptureException timedOut(Duration timeout, List<ConsumerStatus> statuses) {
    return new CaptureException(
        Reason.TIMEOUT,
        "The consumer did not get there in "
            + timeout.toMillis()
            + " ms. It is at "
            + statuses.stream().limit(STATUSES_NAMED).toList()
            + ".",
        "Wait again, or mend what its status names.");
  }
}
