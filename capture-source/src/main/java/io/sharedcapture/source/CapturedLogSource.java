package io.sharedcapture.source;

import static io.sharedcapture.store.internal.Arguments.required;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.internal.CallbackDelivery;
import io.sharedcapture.source.internal.JdbcDelivery;
import io.sharedcapture.source.internal.PageReader;
import io.sharedcapture.source.internal.Runner;
import io.sharedcapture.source.internal.RunnerSettings;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.registry.Intents;
import io.sharedcapture.store.internal.scan.LogScan;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Reads subscriptions from the log, in this or any other process: with {@link #consume(Sink)}, or
 * page by page with {@link #read}. It is immutable, and holds nothing open.
 */
public final class CapturedLogSource {
  private final CaptureStore store;
  private final List<Subscription> subscriptions;
  private final RunnerSettings settings;

  private CapturedLogSource(
      CaptureStore store, List<Subscription> subscriptions, RunnerSettings settings) {
    this.store = required(store, "store");
    this.subscriptions = subscriptions;
    this.settings = settings;
  }

  /** Reads these subscriptions. With none, a consumer waits for {@link LogConsumer#add}. */
  public static CapturedLogSource of(CaptureStore store, Subscription... subscriptions) {
    return of(store, List.of(subscriptions));
  }

  /** Reads these subscriptions, as {@link #of(CaptureStore, Subscription...)} does. */
  public static CapturedLogSource of(CaptureStore store, Collection<Subscription> subscriptions) {
    return new CapturedLogSource(store, List.copyOf(subscriptions), RunnerSettings.defaults());
  }

  /** Reads the newest subscriptions of these names, which must exist. */
  public static CapturedLogSource named(CaptureStore store, String... names) {
    return of(
        store,
        Stream.of(names)
            .map(name -> store.subscription(name).orElseThrow(() -> Intents.unknown(name)))
            .toList());
  }

  /** Bounds batches and pages, by default to 10,000 changes and 4 MiB of rows. */
  public CapturedLogSource withBatchLimit(int changes, long bytes) {
    if (changes < 1 || bytes < 1) {
      throw new CaptureException(Reason.INVALID_ARGUMENT, "A batch limit is below 1.", "Raise it.");
    }
    return with(
        new RunnerSettings(
            new LogScan.Limits(changes, bytes),
            settings.retries(),
            settings.checkpoint(),
            settings.listener()));
  }

  /** Says how a failing sink is retried; by default {@link Retries#endless}. */
  public CapturedLogSource withRetries(Retries retries) {
    return with(
        new RunnerSettings(
            settings.limits(),
            required(retries, "retry policy"),
            settings.checkpoint(),
            settings.listener()));
  }

  /** Has the host keep the cursors. A {@link JdbcSink} still starts from its own. */
  public CapturedLogSource withCheckpoint(Checkpoint checkpoint) {
    return with(
        new RunnerSettings(
            settings.limits(),
            settings.retries(),
            required(checkpoint, "checkpoint"),
            settings.listener()));
  }

  /** Reports each change of a subscription's status, on the consumer's thread. */
  public CapturedLogSource withListener(Consumer<ConsumerStatus> listener) {
    return with(
        new RunnerSettings(
            settings.limits(),
            settings.retries(),
            settings.checkpoint(),
            required(listener, "listener")));
  }

  /**
   * Starts a consumer that delivers at least once, from each subscription's saved cursor. It
   * returns at once, and the consumer's thread keeps the JVM alive until it ends or is closed.
   */
  public LogConsumer consume(Sink sink) {
    return Runner.start(
        StoreParts.behind(store),
        subscriptions,
        settings,
        new CallbackDelivery(required(sink, "sink"), settings.checkpoint()));
  }

  /** Starts a consumer as {@link #consume(Sink)} does, which delivers exactly once. */
  public LogConsumer consume(JdbcSink sink) {
    return Runner.start(
        StoreParts.behind(store),
        subscriptions,
        settings,
        new JdbcDelivery(required(sink, "sink"), store.captureName()));
  }

  /** Returns the cursor at which the one subscription's present generation begins. */
  public Cursor startCursor() {
    return pages().start();
  }

  /**
   * Returns the cursor after all that the log now holds for the one subscription, for reading only
   * what comes next.
   *
   * @throws CaptureException with {@code GAP} if the subscription is suspended
   */
  public Cursor headCursor() {
    return pages().head();
  }

  /**
   * Reads the next page of the one subscription. Reading retains nothing.
   *
   * @throws CaptureException at a gap or a damaged frame, once all before it has been read, and for
   *     a cursor that is pruned or not of this subscription and log
   */
  public Page read(Cursor after) {
    return pages().read(after, settings.limits());
  }

  /**
   * Lets the log forget what lies before a cursor. Call it once the cursor is saved durably. It
   * changes nothing if a later cursor was released, or while a consumer has the subscription.
   */
  public void release(Cursor cursor) {
    pages().release(cursor);
  }

  private CapturedLogSource with(RunnerSettings changed) {
    return new CapturedLogSource(store, subscriptions, changed);
  }

  private PageReader pages() {
    if (subscriptions.size() != 1) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "Pages are of one subscription, and this source has " + subscriptions.size() + ".",
          "Make a source for each, or consume them together.");
    }
    return new PageReader(StoreParts.behind(store), subscriptions.get(0));
  }
}
