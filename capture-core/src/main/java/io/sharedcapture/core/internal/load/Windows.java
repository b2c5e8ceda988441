package io.sharedcapture.core.internal.load;

import io.sharedcapture.core.internal.binlog.Present;
import io.sharedcapture.store.internal.frame.ResumePoint;
import java.util.concurrent.CompletableFuture;

/**
 * The reader's part in a chunk: from a window's opening to its closing, it notes which keys change.
 * No result comes once the reader has stopped.
 */
public interface Windows {
  /**
   * Opens an attempt's window where the reader stands, and gives what it has read by then. The rows
   * must not be read before the source has committed all of that.
   */
  CompletableFuture<ResumePoint> open(Attempt attempt);

  /**
   * Closes it once the reader has reached a place that was taken after the rows were read. The
   * chunk is logged there without the rows that have changed, unless it has become void.
   *
   * @return whether it was logged
   */
  CompletableFuture<Boolean> close(Attempt attempt, Present afterReading);

  /** Gives up the window of an attempt whose rows could not be read. */
  void discard(Attempt attempt);
}
