package io.sharedcapture.store;

import io.sharedcapture.error.Problem;
import java.util.List;
import java.util.Optional;

/**
 * A capture as any process can see it in the store.
 *
 * @param readerRunning whether a reader holds the capture now
 * @param readerProblem why the reader is not reading, or the last one to try could not start
 * @param resumePoint the binlog place from which a reader would restart; empty before the first
 *     start
 * @param logBytes the bytes that count against the budget
 * @param budgetBytes the budget that the last reader was given
 * @param subscriptions every table's subscription that has not been dropped, by name
 * @param patterns every subscription to a pattern, by name
 */
public record StoreStatus(
    boolean readerRunning,
    Optional<Problem> readerProblem,
    Optional<String> resumePoint,
    long logBytes,
    long budgetBytes,
    List<SubscriptionStatus> subscriptions,
    List<PatternStatus> patterns) {

  /** Makes the status of a capture without patterns. */
  public StoreStatus(
      boolean readerRunning,
      Optional<Problem> readerProblem,
      Optional<String> resumePoint,
      long logBytes,
      long budgetBytes,
      List<SubscriptionStatus> subscriptions) {
    this(
        readerRunning, readerProblem, resumePoint, logBytes, budgetBytes, subscriptions, List.of());
  }
}
