package io.sharedcapture.source;

import io.sharedcapture.store.Subscription;
import java.time.Duration;
import java.util.List;

/**
 * Feeds a sink from a set of subscriptions, merged in commit order. One thread makes all calls of
 * the sink. It ends by itself once all are unsubscribed and the sink has their last changes.
 *
 * <p>Any thread may call its methods, but the sink and the listener must not wait for it. Only the
 * library implements this interface.
 */
public interface LogConsumer extends AutoCloseable {
  /**
   * Adds a subscription, which joins the merge once it has caught up with the others.
   *
   * @throws io.sharedcapture.error.CaptureException with {@code CLOSED} once the consumer has
   *     ended, and with {@code SUBSCRIPTION_CONFLICT} if it has a namesake that is not drained
   */
  void add(Subscription subscription);

  /**
   * Lets go of a subscription after the present batch; its cursor stays. It returns at once, and
   * ignores an unknown name.
   */
  void remove(String name);

  /** Returns what it is doing for each subscription, by name. It asks no server. */
  List<ConsumerStatus> status();

  /**
   * Waits until the sink has all that was in the log when this was called, but for subscriptions
   * that are stopped or held by another consumer. One that is parked must also have caught up with
   * the log.
   *
   * @throws io.sharedcapture.error.CaptureException with {@code TIMEOUT} if the time runs out
   */
  void awaitCaughtUp(Duration timeout);

  /**
   * Waits until the sink has one subscription's whole load, and all that the log held for it when
   * this was called.
   *
   * @throws io.sharedcapture.error.CaptureException with the subscription's problem if it has
   *     stopped or was unsubscribed in mid-load, and with {@code TIMEOUT} if the time runs out, as
   *     it does on a standby
   */
  void awaitDelivered(String subscription, Duration timeout);

  /**
   * Waits until every subscription is unsubscribed and read to its end. One that has stopped never
   * is.
   *
   * @throws io.sharedcapture.error.CaptureException with {@code TIMEOUT} if the time runs out
   */
  void awaitEnd(Duration timeout);

  /** Stops after the present batch. A sink call that goes on for 30 s more is interrupted. */
  @Override
  void close();
}
