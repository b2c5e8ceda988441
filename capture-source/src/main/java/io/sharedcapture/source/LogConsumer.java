package io.sharedcapture.source;

import io.sharedcapture.store.Subscription;
import java.time.Duration;
import java.util.List;

/**
 * One thread that feeds a sink from a set of subscriptions, merged in commit order. It ends by
 * itself once all of them have drained to their stop boundaries. Any thread may call its methods.
 */
public interface LogConsumer extends AutoCloseable {
  /** Adds a subscription, which joins the merge once it has caught up with the others. */
  void add(Subscription subscription);

  /** Lets go of a subscription after the present batch. Its cursor stays. */
  void remove(String name);

  /** Returns what it is doing for each subscription, by name. It asks no server. */
  List<ConsumerStatus> status();

  /**
   * Waits until the sink has all that was in the log when this was called, but for subscriptions
   * that are stopped or held by another consumer.
   *
   * @throws io.sharedcapture.error.CaptureException with {@code TIMEOUT} if the time runs out
   */
  void awaitCaughtUp(Duration timeout);

  /**
   * Waits until every subscription has drained to its stop boundary.
   *
   * @throws io.sharedcapture.error.CaptureException with {@code TIMEOUT} if the time runs out
   */
  void awaitEnd(Duration timeout);

  /** Stops after the present batch. A sink call that goes on for 30 s more is interrupted. */
  @Override
  void close();
}
