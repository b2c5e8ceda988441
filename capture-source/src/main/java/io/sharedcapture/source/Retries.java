package io.sharedcapture.source;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import java.time.Duration;

/**
 * How a failing sink is retried: after pauses that double up to a cap.
 *
 * @param limit how often a batch is tried again before its subscriptions stop
 */
public record Retries(long limit, Duration firstPause, Duration longestPause) {
  public Retries {
    if (limit < 0
        || firstPause.isNegative()
        || firstPause.isZero()
        || longestPause.compareTo(firstPause) < 0) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The retry limit is negative, or the pauses are not positive and in order.",
          "Start from Retries.endless() or Retries.atMost(n).");
    }
  }

  /** The default: never gives up, and pauses from 100 ms to 10 s. */
  public static Retries endless() {
    return atMost(Long.MAX_VALUE);
  }

  /** Gives up after so many retries, with the default's pauses. */
  public static Retries atMost(long limit) {
    return new Retries(limit, Duration.ofMillis(100), Duration.ofSeconds(10));
  }
}
