package io.sharedcapture.store.internal.state;

import io.sharedcapture.error.Problem;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.TablePattern;
import io.sharedcapture.values.internal.RandomIds;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A stored pattern: a rule by which the owner makes ordinary subscriptions.
 *
 * @param asked a caller's wish for a fresh listing, or 0 once that is met
 * @param listenerLock for a listener's pattern, the server-side lock of its process
 */
public record PatternRow(
    long id,
    SubscriptionRequest request,
    Phase phase,
    long asked,
    @Nullable String listenerLock,
    @Nullable Problem problem) {

  /** What the names of the subscriptions that all listeners share begin with. */
  public static final String OF_LISTENERS = "(listeners)/";

  /** How far it has come. */
  public enum Phase {
    /** The source has yet to be listed for the first time. */
    WAITING,
    LISTED,
    ENDED
  }

  /**
   * A table that a pattern has met, and its subscription.
   *
   * @param present false once the table was dropped or excluded. While it is true, the table gets
   *     no other subscription, so one that an operator has removed does not come back
   */
  public record Match(long pattern, TableName table, long subscription, boolean present) {}

  public static PatternRow of(SubscriptionRequest request, @Nullable String listenerLock) {
    return new PatternRow(
        RandomIds.next(), request, Phase.WAITING, RandomIds.next(), listenerLock, null);
  }

  public String name() {
    return request.name();
  }

  public TablePattern tables() {
    return request.pattern().orElseThrow();
  }

  public boolean isLive() {
    return phase != Phase.ENDED;
  }

  public boolean isListeners() {
    return listenerLock != null;
  }

  /** Returns what the names of its tables' subscriptions begin with. */
  public String prefix() {
    if (isListeners()) {
      return OF_LISTENERS;
    }
    return tables().hasWildcard() && name().equals(tables().text()) ? "" : name() + "/";
  }

  /**
   * A table that comes later is loaded even for a changes-only pattern, as it may have rows by
   * then.
   */
  public SubscriptionRequest requestFor(TableName table) {
    return new SubscriptionRequest(
        prefix() + table,
        table,
        request.columns(),
        request.existingRows() || (phase != Phase.WAITING && !isListeners()),
        request.acceptsUnloggedCascades(),
        Optional.empty(),
        request.start().filter(start -> phase == Phase.WAITING));
  }

  public PatternRow askedAgain(SubscriptionRequest newRequest) {
    return new PatternRow(
        id,
        request.start().map(newRequest::startingAfter).orElse(newRequest),
        phase,
        RandomIds.next(),
        listenerLock,
        problem);
  }

  /** Takes the outcome of a listing that began when this wish was the newest. */
  public PatternRow listed(long wish, @Nullable Problem found) {
    return new PatternRow(
        id, request, Phase.LISTED, wish == asked ? 0 : asked, listenerLock, found);
  }

  public PatternRow with(@Nullable Problem found) {
    return new PatternRow(id, request, phase, asked, listenerLock, found);
  }

  public PatternRow heldBy(String lock) {
    return new PatternRow(id, request, phase, asked, lock, problem);
  }

  public PatternRow ended() {
    return new PatternRow(id, request, Phase.ENDED, 0, listenerLock, null);
  }

  public Subscription toSubscription() {
    Subscription.State state =
        switch (phase) {
          case WAITING -> Subscription.State.PENDING;
          case LISTED -> Subscription.State.STREAMING;
          case ENDED -> Subscription.State.ENDED;
        };
    return new Subscription(
        id, request, state, 1, Optional.empty(), Optional.empty(), Optional.ofNullable(problem));
  }
}
