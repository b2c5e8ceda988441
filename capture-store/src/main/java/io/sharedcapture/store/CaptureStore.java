package io.sharedcapture.store;

import io.sharedcapture.account.Credentials;
import io.sharedcapture.store.internal.Doors;
import io.sharedcapture.store.internal.StoreFront;
import io.sharedcapture.store.internal.check.Verifier;
import io.sharedcapture.store.internal.jdbc.JdbcStorage;
import io.sharedcapture.store.internal.jdbc.StoreConnections;
import io.sharedcapture.store.internal.jdbc.UnopenedStore;
import io.sharedcapture.store.internal.registry.ConsumerCommands;
import io.sharedcapture.store.internal.registry.Intents;
import io.sharedcapture.store.internal.registry.Patterns;
import io.sharedcapture.store.internal.registry.StatusQuery;
import io.sharedcapture.store.internal.state.PatternRow;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.values.internal.sql.JdbcUrl;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.sql.DataSource;

/**
 * One capture's durable log and subscriptions, in InnoDB tables that it creates itself. A database
 * can hold several captures, each under its own name of up to 64 characters.
 *
 * <p>Every method may be called from any thread and any process, and fails with a {@link
 * io.sharedcapture.error.CaptureException}. What a method changes is durable when it returns.
 *
 * <p>Subscribing, unsubscribing and reloading save a request and then wait for whichever process
 * runs the reader. The wait ends with {@code TIMEOUT} when its time runs out, and within seconds
 * with {@code BUDGET_SPENT} if the reader stands still for want of room. Either way the request
 * stands, and the same call picks it up again. Only a capture that has never been started saves
 * nothing.
 *
 * <p>A method that takes a name means the newest subscription of that name, and fails with {@code
 * UNKNOWN_SUBSCRIPTION} if there is none, unless it says otherwise. A pattern's name means all of
 * its tables. The superclass is not API.
 */
public final class CaptureStore extends StoreFront implements AutoCloseable {
  /** The database on the source's server that has the store of a capture which names none. */
  public static final String DEFAULT_DATABASE = "shared_capture";

  /** The name of a capture that is given none. */
  public static final String DEFAULT_NAME = "default";

  private final Storage storage;
  private final Intents intents;
  private final Patterns patterns;

  private CaptureStore(Storage storage) {
    super(new Doors(storage));
    this.storage = storage;
    this.intents = new Intents(storage);
    this.patterns = new Patterns(storage);
  }

  /**
   * Opens a store with a pool of its own, of four connections. The URL names the database, which is
   * created if it is missing, and the user and password.
   */
  public static CaptureStore open(String jdbcUrl, String captureName) {
    return open(JdbcUrl.parse(jdbcUrl), captureName);
  }

  /** Opens a store as {@link #open(String, String)} does, with the account given apart. */
  public static CaptureStore open(
      String jdbcUrl, String user, String password, String captureName) {
    return open(JdbcUrl.parse(jdbcUrl).withAccount(user, password), captureName);
  }

  /** Opens a store as {@link #open(String, String)} does, with credentials that may change. */
  public static CaptureStore open(
      String jdbcUrl, Supplier<Credentials> credentials, String captureName) {
    return open(JdbcUrl.parse(jdbcUrl).withAccount(credentials), captureName);
  }

  /**
   * Opens a store on the host's Connector/J data source, which stays open afterwards. The reader
   * keeps one of its connections, all consumers together keep one, and two more are borrowed.
   */
  public static CaptureStore open(DataSource dataSource, String captureName) {
    return new CaptureStore(JdbcStorage.open(() -> StoreConnections.on(dataSource), captureName));
  }

  private static CaptureStore open(JdbcUrl url, String captureName) {
    return new CaptureStore(JdbcStorage.open(() -> StoreConnections.pooled(url), captureName));
  }

  /**
   * Opens a capture that has been started before, even a damaged one. For a database or a name that
   * has none it creates nothing, and fails with {@code UNKNOWN_CAPTURE}.
   */
  public static CaptureStore openExisting(String jdbcUrl, String captureName) {
    return openExisting(JdbcUrl.parse(jdbcUrl), captureName);
  }

  /**
   * Opens a capture as {@link #openExisting(String, String)} does, with the account given apart.
   */
  public static CaptureStore openExisting(
      String jdbcUrl, String user, String password, String captureName) {
    return openExisting(JdbcUrl.parse(jdbcUrl).withAccount(user, password), captureName);
  }

  /**
   * Opens a capture as {@link #openExisting(String, String)} does, with credentials that may
   * change.
   */
  public static CaptureStore openExisting(
      String jdbcUrl, Supplier<Credentials> credentials, String captureName) {
    return openExisting(JdbcUrl.parse(jdbcUrl).withAccount(credentials), captureName);
  }

  /** Opens a capture as {@link #openExisting(String, String)} does, on the host's data source. */
  public static CaptureStore openExisting(DataSource dataSource, String captureName) {
    return new CaptureStore(
        JdbcStorage.openExisting(() -> StoreConnections.on(dataSource), captureName));
  }

  private static CaptureStore openExisting(JdbcUrl url, String captureName) {
    return new CaptureStore(
        JdbcStorage.openExisting(() -> StoreConnections.pooledOnExisting(url), captureName));
  }

  /**
   * Lists by name the captures that have been started in the URL's database. It creates nothing.
   */
  public static List<String> captureNames(String jdbcUrl) {
    return UnopenedStore.captureNames(JdbcUrl.parse(jdbcUrl));
  }

  /** Returns the name under which it was opened. */
  public String captureName() {
    return storage.name();
  }

  /**
   * Subscribes, and returns once every subscription has started for good. A request that equals a
   * live subscription returns that one; a different request under its name is refused with {@code
   * SUBSCRIPTION_CONFLICT}, and then none is saved.
   *
   * <p>If a table is refused, the others are still subscribed, and the exception names it.
   *
   * <p>A request for a pattern returns once each table that matches now is taken or refused. A
   * refusal is then no exception: it shows in the {@link #status}.
   *
   * @return one subscription for each name, in the order of the requests
   */
  public List<Subscription> subscribe(Collection<SubscriptionRequest> requests, Duration timeout) {
    return patterns.subscribe(requests, timeout);
  }

  /**
   * Ends a subscription, and returns once its end is stored. Its consumer gets every change up to
   * then, and ends. A subscription that is still pending is cancelled, and one that has ended is
   * returned as it is.
   */
  public Subscription unsubscribe(String name, Duration timeout) {
    return patterns
        .named(name)
        .map(pattern -> patterns.unsubscribe(pattern, timeout))
        .orElseGet(() -> intents.unsubscribe(name, timeout));
  }

  /**
   * Withdraws a pending request for good. Once the subscription has started, this is refused with
   * {@code SUBSCRIPTION_CONFLICT}.
   */
  public Subscription cancel(String name) {
    return intents.cancel(patterns.ofOneTable(name));
  }

  /**
   * Loads the table again under its present definition, and returns once that has begun. A consumer
   * that has stopped goes on from there. A call that finds a reload pending waits for that one; any
   * other call makes one more.
   */
  public Subscription reload(String name, Duration timeout) {
    return patterns
        .named(name)
        .map(pattern -> patterns.reload(pattern, timeout))
        .orElseGet(() -> intents.reload(name, timeout));
  }

  /**
   * Removes every subscription of a name, if there is any, with all that it has not read, and frees
   * its room. It needs no reader. A consumer of it stops with {@code UNKNOWN_SUBSCRIPTION}.
   */
  public void drop(String name) {
    patterns.named(name).ifPresent(pattern -> patterns.drop(pattern.id()));
    intents.drop(name);
    Doors.of(this).writing().pruneDropped();
  }

  /** Drops one subscription, such as an ended one whose name is in use again, and no namesake. */
  public void drop(Subscription subscription) {
    if (subscription.request().pattern().isPresent()) {
      patterns.drop(subscription.id());
    } else {
      intents.drop(List.of(subscription.id()));
    }
    Doors.of(this).writing().pruneDropped();
  }

  /** Returns the newest subscription of this name, if there is one. */
  public Optional<Subscription> subscription(String name) {
    return patterns
        .named(name)
        .map(PatternRow::toSubscription)
        .or(() -> intents.find(name).map(Registration::toSubscription));
  }

  /**
   * Lists the subscriptions of tables by name. An ended one stays until it is dropped, or drained
   * and reused.
   */
  public List<Subscription> subscriptions() {
    return intents.all().stream().map(Registration::toSubscription).toList();
  }

  /**
   * Lists by name the subscriptions that a name stands for: those of a pattern's tables, the
   * refused and the ended among them, or else just that one.
   */
  public List<Subscription> subscriptions(String name) {
    return patterns
        .named(name)
        .map(patterns::tablesOf)
        .orElseGet(() -> List.of(intents.find(name).orElseThrow(() -> Intents.unknown(name))))
        .stream()
        .map(Registration::toSubscription)
        .toList();
  }

  /**
   * Has a stopped consumer try again. One that stopped at a schema change goes past it, so adapt
   * the target first. One that stopped at lost changes goes on with all later ones, and the loss is
   * put {@linkplain #skippedChanges on record}.
   */
  public void resume(String name) {
    patterns.forEachTable(name, new ConsumerCommands(storage)::resume);
  }

  /**
   * Has the consumer read again what follows a cursor. That must still be kept, or the call fails
   * with {@code CURSOR_PRUNED}, and must not lie ahead of the consumer. Even a JDBC sink then gets
   * those changes a second time.
   */
  public void rewind(String name, Cursor cursor) {
    new ConsumerCommands(storage).rewind(patterns.ofOneTable(name), cursor);
  }

  /**
   * Has the consumer read again all that was stored since a time, and perhaps a little more. A time
   * before the start or the last reload means that place. Refused if any of that is no longer kept.
   */
  public void rewind(String name, Instant storedSince) {
    patterns.forEachTable(name, each -> new ConsumerCommands(storage).rewind(each, storedSince));
  }

  /**
   * Keeps one change from a subscription's sink for good, records that, and resumes it.
   *
   * @param version that of a change which the subscription has not released
   * @param note why, for the record
   */
  public void skip(String name, long version, String note) {
    new ConsumerCommands(storage).skip(patterns.ofOneTable(name), version, note);
  }

  /** Lists the changes that were skipped, oldest first. The record outlives its subscription. */
  public List<SkippedChange> skippedChanges() {
    return new ConsumerCommands(storage).skipped();
  }

  /** Returns the log's and every subscription's status, as of one snapshot. */
  public StoreStatus status() {
    return new StatusQuery(storage).read();
  }

  /**
   * Checks that nothing in the log is missing or altered, and that every cursor belongs to it. It
   * runs in bounded memory and changes nothing, so it is safe beside a running capture.
   */
  public Verification verify() {
    return verify(name -> Optional.empty());
  }

  /**
   * Verifies as {@link #verify()} does, and also that a target's cursors belong to this log and
   * cover what their subscriptions have released.
   *
   * @param target gives the target's cursor for a subscription's name, if it has one
   */
  public Verification verify(Function<String, Optional<Cursor>> target) {
    return new Verifier(storage).verify(target);
  }

  /** Closes the store's own pool. Close its capture and consumers first. */
  @Override
  public void close() {
    Doors.of(this).close();
  }
}
