package io.sharedcapture.store;

import java.time.Duration;
import java.util.List;

/**
 * A subscription to a pattern, and the sums over its tables.
 *
 * @param pattern the subscription that was asked for. Its own problem says why the source cannot be
 *     listed, or why a table could get no subscription
 * @param tables the subscriptions that it has made, by name
 */
public record PatternStatus(Subscription pattern, List<SubscriptionStatus> tables) {
  /** Returns the live changes in the log that its consumer has not released. */
  public long lagChanges() {
    return tables.stream().mapToLong(SubscriptionStatus::lagChanges).sum();
  }

  /** Returns the greatest lag among its tables. */
  public Duration lag() {
    return tables.stream()
        .map(SubscriptionStatus::lag)
        .max(Duration::compareTo)
        .orElse(Duration.ZERO);
  }

  /** Returns the log's bytes that its tables hold. */
  public long heldBytes() {
    return tables.stream().mapToLong(SubscriptionStatus::heldBytes).sum();
  }
}
