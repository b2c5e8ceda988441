package io.sharedcapture.source;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;

/**
 * Thrown by a sink when one subscription needs a person, and retrying cannot help. That
 * subscription stops before the batch; the consumer's others get their part of it again, and go on.
 */
public final class StopSubscriptionException extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final String subscription;
  private final Problem problem;
  private final boolean forNow;

  /**
   * Names the subscription to stop, which must be one of the batch's or the event's.
   *
   * @param problem is stored and shown to operators, so it should quote no row values
   */
  public StopSubscriptionException(String subscription, Problem problem) {
    this(subscription, problem, false);
  }

  private StopSubscriptionException(String subscription, Problem problem, boolean forNow) {
    super(subscription + ": " + problem);
    this.forNow = forNow;
    this.subscription = subscription;
    this.problem = problem;
  }

  /**
   * Sets a subscription aside for trouble that is its own and may pass, such as a lock on its
   * table. It is retried as the consumer's {@link Retries} say, and the others go on without it
   * meanwhile.
   */
  public static StopSubscriptionException forNow(String subscription, Problem problem) {
    return new StopSubscriptionException(subscription, problem, true);
  }

  /** Stops a sink that ignores an event by which rows leave the source without a change. */
  static void ifRowsGo(TableEvent event, String appending) {
    boolean reload = event instanceof TableEvent.LoadBegan load && load.reload();
    if (reload || event instanceof TableEvent.Truncated) {
      throw new StopSubscriptionException(
          event.subscription(),
          new Problem(
              Reason.SINK_FAILED,
              "Table "
                  + event.schema().name()
                  + (reload ? " is being reloaded" : " was truncated")
                  + ", and the sink ignores events, so it would keep rows that the source no longer has.",
              "Nothing is lost. Implement onEvent to remove them, or make the sink with "
                  + appending
                  + " if it keeps no rows. Then start the consumer again."));
    }
  }

  /** Returns the stop of a sink that ignores cascades. The next try stops their next table. */
  static StopSubscriptionException unhandled(Cascades cascades) {
    TableEvent.Cascaded event = cascades.events().get(0);
    return new StopSubscriptionException(
        event.subscription(),
        new Problem(
            Reason.UNLOGGED_CASCADE,
            "A change to "
                + event.parent()
                + " can have cascaded into "
                + event.schema().name()
                + " at version "
                + event.version()
                + ". The source does not log the rows that this changes, and the sink does not handle cascades."
                + event.doubt().map(doubt -> " " + doubt).orElse(""),
            "Nothing is lost. Implement onCascade and start the consumer again. If the sink can do without"
                + " those changes, skip that version, or subscribe with acceptingUnloggedCascades()."));
  }

  /** Returns whether the subscription is tried again by itself. */
  public boolean isForNow() {
    return forNow;
  }

  public String subscription() {
    return subscription;
  }

  public Problem problem() {
    return problem;
  }
}
