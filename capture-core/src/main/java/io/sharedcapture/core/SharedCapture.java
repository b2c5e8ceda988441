package io.sharedcapture.core;

import io.sharedcapture.core.internal.CaptureSettings;
import io.sharedcapture.core.internal.owner.Supervisor;
import io.sharedcapture.core.internal.owner.Watermark;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.internal.Doors;
import java.time.Duration;
import java.util.Collection;
import java.util.List;

/**
 * Reads a MySQL server's binlog once, and keeps the changes of subscribed tables in a store.
 *
 * <p>Several processes may start the same capture: one reads, the others stand by, and each of them
 * can subscribe and consume. Once started, it recovers from either server's failures by itself.
 *
 * <p>Any thread may call any method. A call that waits for the reader does so for the builder's
 * {@link CaptureBuilder#timeout timeout}; the same methods of {@link CaptureStore} take one of
 * their own, and have the full contracts. A call that timed out or was cut off is simply made
 * again. Every failure is a {@link CaptureException}. Once it is closed, it can still be asked for
 * its reader's status, and for its subscriptions for as long as its store is open.
 */
public final class SharedCapture implements AutoCloseable {
  private final CaptureStore store;
  private final Runnable releaseStore;
  private final CaptureSettings settings;
  private final Supervisor supervisor;

  SharedCapture(
      CaptureStore store, Runnable releaseStore, CaptureSettings settings, Supervisor supervisor) {
    this.releaseStore = releaseStore;
    this.store = store;
    this.settings = settings;
    this.supervisor = supervisor;
  }

  /** Returns a builder with the default settings. */
  public static CaptureBuilder builder() {
    return new CaptureBuilder();
  }

  /**
   * Subscribes to a table's existing rows and then its every change, in all columns.
   *
   * @param table as in SQL, such as {@code shop.orders}
   * @return once every change that commits from then on will be delivered
   */
  public Subscription subscribe(String name, String table) {
    return subscribe(SubscriptionRequest.of(name, table));
  }

  /** Subscribes as the request says, and returns once the subscription has started. */
  public Subscription subscribe(SubscriptionRequest request) {
    return subscribe(List.of(request)).get(0);
  }

  /** See {@link CaptureStore#subscribe}. */
  public List<Subscription> subscribe(Collection<SubscriptionRequest> requests) {
    return openStore().subscribe(requests, settings.timeout());
  }

  /** See {@link CaptureStore#unsubscribe}. */
  public Subscription unsubscribe(String name) {
    return openStore().unsubscribe(name, settings.timeout());
  }

  /** See {@link CaptureStore#cancel}. */
  public Subscription cancel(String name) {
    return openStore().cancel(name);
  }

  /** See {@link CaptureStore#reload}. */
  public Subscription reload(String name) {
    return openStore().reload(name, settings.timeout());
  }

  /** See {@link CaptureStore#subscriptions}. */
  public List<Subscription> subscriptions() {
    return store.subscriptions();
  }

  /**
   * Waits until everything that the source has committed so far is in the log. For a replica, that
   * is what it has applied. Initial loads can still be under way, and a parked subscription's
   * changes can still wait in the binlog.
   *
   * @throws CaptureException with {@code TIMEOUT} if the time runs out
   */
  public void awaitCaughtUp(Duration timeout) {
    new Watermark(Doors.of(openStore()).writing(), settings, supervisor::storeAt).await(timeout);
  }

  /** Returns the reader's status and, from the store, that of every subscription. */
  public CaptureStatus status() {
    return new CaptureStatus(readerStatus(), store.status());
  }

  /** Returns the reader's status. It asks no server, so it suits a health check. */
  public ReaderStatus readerStatus() {
    return supervisor.status();
  }

  /**
   * Stops reading and hands over to a standby at once. On return it has let go of both servers,
   * unless its own listener is the caller. The log and the subscriptions stay as they are. If no
   * store was named, close the consumers first. Closing it again does nothing.
   */
  @Override
  public void close() {
    supervisor.close();
    releaseStore.run();
  }

  /**
   * Returns the store, for consumers and operations. Unless it was {@linkplain CaptureBuilder#store
   * named}, it is closed with the capture.
   */
  public CaptureStore store() {
    return store;
  }

  private CaptureStore openStore() {
    if (readerStatus().health() == ReaderStatus.Health.CLOSED) {
      throw new CaptureException(Reason.CLOSED, "The capture is closed.", "Start a new one.");
    }
    return store;
  }
}
