package io.sharedcapture.source;

import static io.sharedcapture.values.internal.Arguments.required;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.internal.CallbackDelivery;
import io.sharedcapture.source.internal.ConsumerThread;
import io.sharedcapture.source.internal.EachChange;
import io.sharedcapture.source.internal.JdbcDelivery;
import io.sharedcapture.source.internal.ListenerThread;
import io.sharedcapture.source.internal.PageReader;
import io.sharedcapture.source.internal.PollingReader;
import io.sharedcapture.source.internal.ReadSettings;
import io.sharedcapture.source.internal.StoredTables;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.TablePattern;
import io.sharedcapture.store.internal.Doors;
import io.sharedcapture.store.internal.reading.ReadAccess;
import io.sharedcapture.store.internal.registry.Intents;
import io.sharedcapture.store.internal.registry.Patterns;
import io.sharedcapture.store.internal.scan.LogScan;
import io.sharedcapture.store.internal.scan.Mending;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads subscriptions from the log, in this or any other process: into a sink with {@link
 * #consume(Sink)}, in the caller's own loop with {@link #openReader}, or page by page with {@link
 * #read}. It is immutable, and holds nothing open.
 */
public final class CapturedLogSource {
  private final CaptureStore store;
  private final List<Subscription> subscriptions;
  private final ReadSettings settings;
  private final @Nullable PageReader pages;

  private CapturedLogSource(
      CaptureStore store, List<Subscription> subscriptions, ReadSettings settings) {
    this.store = required(store, "store");
    this.subscriptions = subscriptions;
    this.settings = settings;
    this.pages =
        subscriptions.size() == 1 && subscriptions.get(0).request().pattern().isEmpty()
            ? new PageReader(access(), subscriptions.get(0), settings.limits())
            : null;
  }

  /**
   * Reads these subscriptions; for a pattern, each of its tables as it joins. With none, a consumer
   * waits for {@link LogConsumer#add}.
   */
  public static CapturedLogSource of(CaptureStore store, Subscription... subscriptions) {
    return of(store, List.of(subscriptions));
  }

  /** Reads these subscriptions, as {@link #of(CaptureStore, Subscription...)} does. */
  public static CapturedLogSource of(CaptureStore store, Collection<Subscription> subscriptions) {
    return new CapturedLogSource(store, List.copyOf(subscriptions), ReadSettings.defaults());
  }

  /** Reads the newest subscriptions of these names, which must exist. */
  public static CapturedLogSource named(CaptureStore store, String... names) {
    return of(
        store,
        Stream.of(names)
            .map(name -> store.subscription(name).orElseThrow(() -> Intents.unknown(name)))
            .toList());
  }

  /**
   * Starts a listener, as for a cache in every instance of an application. It gets every change
   * that commits after this returns, on a thread of its own. It has no name and no saved cursor,
   * holds back no log, and leaves nothing behind when it is closed or killed. All listeners of a
   * table share its stored changes.
   *
   * <p>This waits up to a minute for the reader, and throws if a table that is named without a
   * wildcard cannot be captured.
   *
   * @param tables a table, such as {@code shop.products}, or a {@link TablePattern pattern}
   * @param reset is called whenever rows may have changed without a call of the handler: the
   *     listener fell behind the replay window, the handler threw, or a table was altered,
   *     truncated or replaced. Every change that is stored after that call comes to the handler
   */
  public static LogListener listen(
      CaptureStore store, String tables, ChangeHandler handler, Runnable reset) {
    return listen(store, TablePattern.of(tables), handler, reset);
  }

  /** Starts a listener as {@link #listen(CaptureStore, String, ChangeHandler, Runnable)} does. */
  public static LogListener listen(
      CaptureStore store, TablePattern tables, ChangeHandler handler, Runnable reset) {
    return ListenerThread.start(
        Doors.of(required(store, "store")).reading(),
        required(tables, "pattern"),
        required(handler, "handler"),
        required(reset, "reset"));
  }

  /** Bounds batches and pages, by default to 10,000 changes and 4 MiB of rows. */
  public CapturedLogSource withBatchLimit(int changes, long bytes) {
    if (changes < 1 || bytes < 1) {
      throw new CaptureException(Reason.INVALID_ARGUMENT, "A batch limit is below 1.", "Raise it.");
    }
    return with(settings.with(new LogScan.Limits(changes, bytes)));
  }

  /** Says how a failing sink is retried; by default {@link Retries#endless}. */
  public CapturedLogSource withRetries(Retries retries) {
    return with(settings.with(required(retries, "retry policy")));
  }

  /** Says which schema changes a consumer passes, in place of its sink's own policy. */
  public CapturedLogSource withSchemaPolicy(SchemaPolicy policy) {
    return with(settings.with(required(policy, "schema policy")));
  }

  /**
   * Has a consumer give up a change that its sink keeps failing on; by default none ever is. To
   * find the change, it writes a batch that has failed once more, one change at a time.
   */
  public CapturedLogSource withDeadLetters(DeadLetters policy) {
    return with(settings.with(required(policy, "dead-letter policy")));
  }

  /** Has the host keep the cursors. A {@link JdbcSink} still starts from its own. */
  public CapturedLogSource withCheckpoint(Checkpoint checkpoint) {
    return with(settings.with(required(checkpoint, "checkpoint")));
  }

  /**
   * Reports each change of a subscription's status, one at a time. That is on the consumer's
   * thread, unless that hangs in the sink.
   */
  public CapturedLogSource withListener(Consumer<ConsumerStatus> listener) {
    return with(settings.withListener(required(listener, "listener")));
  }

  /**
   * Says how long a call of the sink or the checkpoint may take before the status shows it as a
   * problem; by default 30 s. The call is not interrupted.
   */
  public CapturedLogSource withStallLimit(Duration limit) {
    if (required(limit, "stall limit").isNegative() || limit.isZero() || limit.toDays() > 365) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The stall limit is not above zero, or is over a year.",
          "Change it.");
    }
    return with(settings.withStallLimit(limit));
  }

  /**
   * Starts a consumer that delivers at least once, from each subscription's saved cursor. It
   * returns at once, and the consumer's thread keeps the JVM alive until it ends or is closed.
   */
  public LogConsumer consume(Sink sink) {
    return ConsumerThread.start(
        access(),
        subscriptions,
        settings,
        new CallbackDelivery(required(sink, "sink"), settings.checkpoint()));
  }

  /**
   * Starts a consumer as {@link #consume(Sink)} does, for work that only {@linkplain Sink#appending
   * appends} and takes one change at a time. A retry begins at the change that failed; only a crash
   * or a takeover repeats earlier ones.
   */
  public LogConsumer consumeEach(ChangeHandler handler) {
    return consume(new EachChange(required(handler, "handler")));
  }

  /** Starts a consumer as {@link #consume(Sink)} does, which delivers exactly once. */
  public LogConsumer consume(JdbcSink sink) {
    return ConsumerThread.start(
        access(),
        subscriptions,
        settings,
        new JdbcDelivery(
            required(sink, "sink"),
            store.captureName(),
            () -> access().root().token(),
            new StoredTables(store)));
  }

  /**
   * Opens a reader for the caller's own loop, at the cursors that were released last. The batch
   * limit and the listener apply to it.
   */
  public LogReader openReader() {
    return PollingReader.open(access(), subscriptions, settings, Mending.ALL_COLUMNS);
  }

  /**
   * Opens a reader as {@link #openReader()} does, for a task that a framework may start again while
   * its last attempt still runs. It takes its subscriptions from any earlier reader of the same
   * identity, whose releases then change nothing. For any other reader it stands by.
   */
  public LogReader openReader(String identity) {
    return PollingReader.open(
        Doors.of(store).reading(required(identity, "identity")),
        subscriptions,
        settings,
        Mending.ALL_COLUMNS);
  }

  /**
   * Returns the one subscription's cursor that was released last, where a new reader would begin.
   */
  public Cursor releasedCursor() {
    return pages().released();
  }

  /** Returns the cursor at the one subscription's start, or at its last reload. */
  public Cursor startCursor() {
    return pages().start();
  }

  /**
   * Returns the cursor after all that the log now holds for the one subscription, for reading only
   * what comes next.
   *
   * @throws CaptureException with {@code GAP} if the subscription is {@code SUSPENDED}
   */
  public Cursor headCursor() {
    return pages().head();
  }

  /**
   * Reads the next page of the one subscription. The log keeps it until a later cursor is released.
   *
   * @throws CaptureException at a gap or at damage to the log, once all before it has been read,
   *     and for a cursor that is pruned or not of this subscription and log
   */
  public Page read(Cursor after) {
    return pages().read(after);
  }

  /**
   * Lets the log forget what lies before a cursor. Call it once the cursor is saved durably. It
   * changes nothing if a later cursor was released, or while a consumer has the subscription.
   */
  public void release(Cursor cursor) {
    pages().release(cursor);
  }

  private CapturedLogSource with(ReadSettings changed) {
    return new CapturedLogSource(store, subscriptions, changed);
  }

  private ReadAccess access() {
    return Doors.of(store).reading();
  }

  private PageReader pages() {
    if (pages == null && subscriptions.size() == 1) {
      throw Patterns.notOneTable(subscriptions.get(0).name());
    } else if (pages == null) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "Pages are of one subscription, and this source has " + subscriptions.size() + ".",
          "Make a source for each, or consume them together.");
    }
    return pages;
  }
}
