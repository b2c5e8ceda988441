package io.sharedcapture.store.internal.state;

import io.sharedcapture.error.Problem;
import org.jspecify.annotations.Nullable;

/**
 * The consumer's side of a subscription, as the store keeps it.
 *
 * @param released null if the stored text is not this row's cursor
 * @param runner the reader that has claimed it, negated once that has let go; 0 if none has, or its
 *     pages were read since
 * @param consumed whether the runner's process is alive
 */
public record CursorRow(
    long subscription,
    @Nullable Bookmark released,
    @Nullable Bookmark rewind,
    long resumeId,
    long runner,
    @Nullable Report report,
    boolean consumed) {
  /**
   * What keeps a consumer back.
   *
   * @param stop its last stop, if it has not got past that
   * @param aside whether the consumer goes on with its other subscriptions between the retries
   */
  public record Report(Problem problem, @Nullable StopMark stop, boolean aside) {}

  /**
   * Where and when a consumer stopped.
   *
   * @param generation the newest that had been asked for by then. Whoever asks for a later one has
   *     chosen a reload as the way past this stop
   */
  public record StopMark(long position, int generation) {}

  public @Nullable Problem problem() {
    return report == null ? null : report.problem();
  }
}
