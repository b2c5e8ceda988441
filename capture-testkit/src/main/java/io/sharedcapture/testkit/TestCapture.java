package io.sharedcapture.testkit;

import static io.sharedcapture.testkit.internal.Await.PATIENCE;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.server.ServerPair;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;

/**
 * A running capture with default settings, and three empty databases: one on the source, and a
 * store and a target on the state server. {@link CaptureExtension} makes one for each test.
 * Thread-safe.
 */
public final class TestCapture implements AutoCloseable {

  private final ServerPair servers;
  private final String database;
  private final String storeDatabase;
  private final String targetDatabase;
  private final CaptureStore store;
  private final SharedCapture capture;

  private TestCapture(ServerPair servers) {
    this.servers = servers;
    database = servers.source().createDatabase("app");
    storeDatabase = servers.state().createDatabase("store");
    targetDatabase = servers.state().createDatabase("target");
    store = CaptureStore.open(servers.state().url(storeDatabase), "test");
    try {
      capture = SharedCapture.builder().source(servers.source().url()).store(store).start();
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
  }

  /** Starts one for the caller to close, on servers that stay open afterwards. */
  public static TestCapture start(ServerPair servers) {
    return new TestCapture(servers);
  }

  /** Returns the two servers, which other tests may share. */
  public ServerPair servers() {
    return servers;
  }

  /** Returns the name of the database on the source. */
  public String database() {
    return database;
  }

  /** Returns the database on the source, for the code under test to write to. */
  public DataSource source() {
    return servers.source().dataSource(database);
  }

  /** Returns the database for a sink to write to. */
  public DataSource target() {
    return servers.state().dataSource(targetDatabase);
  }

  /** Returns the store, which {@link #close} closes. */
  public CaptureStore store() {
    return store;
  }

  /** Returns the running capture, for any subscription that {@link #subscribe} cannot make. */
  public SharedCapture capture() {
    return capture;
  }

  /**
   * Runs statements in the database on the source, in order on one connection, in autocommit mode.
   */
  public void execute(String... sql) {
    servers
        .source()
        .execute(
            Stream.concat(Stream.of("USE " + database), Stream.of(sql)).toArray(String[]::new));
  }

  /** Subscribes to the rows and changes of tables in that database, each under the table's name. */
  public CapturedLogSource subscribe(String... tables) {
    return CapturedLogSource.of(
        store,
        capture.subscribe(
            Stream.of(tables)
                .map(table -> SubscriptionRequest.of(table, new TableName(database, table)))
                .toList()));
  }

  /**
   * Waits until a consumer's sink has all that the source has committed, and any load or reload
   * that is due has ended.
   *
   * @throws AssertionError if one of its subscriptions has stopped, or a load takes over a minute
   * @throws io.sharedcapture.error.CaptureException with {@code TIMEOUT} if the capture or the
   *     consumer does not catch up in a minute
   */
  public void awaitDelivered(LogConsumer consumer) {
    Await.until(
        () -> "the loads end: " + consumer.status(),
        () -> {
          capture.awaitCaughtUp(PATIENCE);
          consumer.awaitCaughtUp(PATIENCE);
          return consumer.status().stream().noneMatch(TestCapture::awaitsALoad);
        });
    List<ConsumerStatus> stopped =
        consumer.status().stream()
            .filter(status -> status.state() == ConsumerStatus.State.STOPPED)
            .toList();
    if (!stopped.isEmpty()) {
      throw new AssertionError("The consumer has stopped: " + stopped);
    }
  }

  /** Stops the capture and drops the three databases. Close its consumers first. */
  @Override
  public void close() {
    try (store) {
      capture.close();
    }
    servers.source().execute("DROP DATABASE IF EXISTS " + database);
    servers
        .state()
        .execute(
            "DROP DATABASE IF EXISTS " + storeDatabase,
            "DROP DATABASE IF EXISTS " + targetDatabase);
  }

  private static boolean awaitsALoad(ConsumerStatus status) {
    return switch (status.state()) {
      case STARTING, LOADING, RELOADING -> true;
      default -> false;
    };
  }
}
