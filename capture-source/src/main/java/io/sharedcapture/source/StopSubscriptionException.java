package io.sharedcapture.source;

import io.sharedcapture.error.Problem;

/**
 * Thrown by a sink when one subscription needs a person, and retrying cannot help. That
 * subscription stops before the batch; the consumer's others get their part of it again, and go on.
 */
public final class StopSubscriptionException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String subscription;
  private final Problem problem;

  /**
   * Names the subscription to stop, which must be one of the batch's or the event's.
   *
   * @param problem is stored and shown to operators, so it should quote no row values
   */
  public StopSubscriptionException(String subscription, Problem problem) {
    super(subscription + ": " + problem);
    this.subscription = subscription;
    this.problem = problem;
  }

  public String subscription() {
    return subscription;
  }

  public Problem problem() {
    return problem;
  }
}
