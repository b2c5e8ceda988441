package io.sharedcapture.store;

import io.sharedcapture.error.Problem;
import io.sharedcapture.schema.TableName;
import java.util.Optional;

/**
 * A subscription as it was when this value was read. Its range is every change after {@code start}
 * up to {@code stop}.
 *
 * @param id a random number that tells it from earlier and later subscriptions of the same name
 * @param request what was asked for
 * @param state what the capture is doing for it
 * @param generation 1 at first and after a drop, and one more for each reload and each other new
 *     use of the name
 * @param start where it started or was last reloaded, once it has started
 * @param stop where the range ended, once it has
 * @param problem why it was refused or has stopped, or why its last reload was refused
 */
public record Subscription(
    long id,
    SubscriptionRequest request,
    State state,
    int generation,
    Optional<Position> start,
    Optional<Position> stop,
    Optional<Problem> problem) {

  /** What the capture is doing for a subscription. It says nothing of its consumer's progress. */
  public enum State {
    /** The request is saved, and waits for the reader. */
    PENDING,
    /** Existing rows are being loaded, and changes captured. */
    LOADING,
    /** Changes are being captured. */
    STREAMING,
    /** Capture stopped at a gap. A reload starts it again. */
    SUSPENDED,
    /** A reload is saved, and waits for the reader. */
    RELOAD_PENDING,
    /** An unsubscribe is saved, and waits for the reader. */
    STOP_PENDING,
    /** It was unsubscribed. Its changes up to then can still be read. */
    ENDED,
    /** The request was refused, and never started. */
    REFUSED,
    /** The request was cancelled, and never started. */
    CANCELLED
  }

  /** Returns the request's name. */
  public String name() {
    return request.name();
  }

  /** Returns the table, spelled as in the request. */
  public TableName table() {
    return request.table();
  }
}
