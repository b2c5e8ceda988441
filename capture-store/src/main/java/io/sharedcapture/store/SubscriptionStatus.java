package io.sharedcapture.store;

import io.sharedcapture.error.Problem;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * A subscription and its consumer.
 *
 * @param subscription its state in the capture
 * @param load its initial load, while that runs
 * @param hasConsumer whether a consumer has it now
 * @param consumerProblem why its consumer stopped or is retrying
 * @param lagChanges live changes in the log that it has not released
 * @param lag the age of the oldest change that the source has committed and the sink has not
 *     finished. While the reader is behind or gone, it is the greatest age that one can have
 * @param heldBytes the log's bytes for its table and choice of columns
 * @param parked present while its later changes wait in the source's binlog, and not in the log
 */
public record SubscriptionStatus(
    Subscription subscription,
    Optional<Load> load,
    boolean hasConsumer,
    Optional<Problem> consumerProblem,
    long lagChanges,
    Duration lag,
    long heldBytes,
    Optional<Parked> parked) {

  /** Makes the status of a subscription that is not parked. */
  public SubscriptionStatus(
      Subscription subscription,
      Optional<Load> load,
      boolean hasConsumer,
      Optional<Problem> consumerProblem,
      long lagChanges,
      Duration lag,
      long heldBytes) {
    this(
        subscription,
        load,
        hasConsumer,
        consumerProblem,
        lagChanges,
        lag,
        heldBytes,
        Optional.empty());
  }

  /**
   * A subscription that has fallen too far behind, or starts in the past. Its changes are read from
   * the binlog as its consumer takes them.
   *
   * @param place where in the binlog they go on
   * @param binlogExpires the earliest time at which {@code binlog_expire_logs_seconds} lets the
   *     source purge that place
   * @param warning that half of the time until then has gone, that the place is purged, or why it
   *     cannot be read
   */
  public record Parked(String place, Optional<Instant> binlogExpires, Optional<Problem> warning) {}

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
    return consumerProblem.or(subscription::problem).or(() -> parked.flatMap(Parked::warning));
  }
}
