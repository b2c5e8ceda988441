package io.sharedcapture.store;

import io.sharedcapture.error.Problem;
import java.time.Duration;
import java.util.Optional;

/**
 * A subscription and its consumer.
 *
 * @param subscription its state in the capture
 * @param load its initial load, while that runs
 * @param hasConsumer whether a consumer holds it now
 * @param consumerProblem why its consumer stopped or is retrying
 * @param lagChanges live changes in the log that it has not released
 * @param lag the age of the oldest change that the source has committed and the sink has not
 *     finished. While the reader is behind or gone, it is the greatest age that one can have
 * @param heldBytes the log's bytes that its table's stream holds
 */
public record SubscriptionStatus(
    Subscription subscription,
    Optional<Load> load,
    boolean hasConsumer,
    Optional<Problem> consumerProblem,
    long lagChanges,
    Duration lag,
    long heldBytes) {

  /**
   * The progress of an initial load.
   *
   * @param rows rows in the log so far
   * @param estimatedRows the source's estimate for the table, which can be far off
   * @param rowsPerSecond the mean rate since the load began
   */
  public record Load(long rows, long estimatedRows, double rowsPerSecond) {}

  /** Returns what keeps changes from reaching the sink, be it in the consumer or the capture. */
  public Optional<Problem> problem() {
    return consumerProblem.or(subscription::problem);
  }
}
