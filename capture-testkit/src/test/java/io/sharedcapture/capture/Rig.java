package io.sharedcapture.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.Sink;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.SubscriptionStatus;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** A database of its own on the source, a store, and whatever a test starts on them. */
final class Rig implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofSeconds(60);

  final MySqlServer source;
  final MySqlServer state;
  final String db;
  final String storeDb;
  final CaptureStore store;
  SharedCapture capture;
  private final Deque<Runnable> closers = new ArrayDeque<>();

  Rig(ServerPair servers) {
    this(servers.source(), servers.state());
  }

  Rig(MySqlServer source, MySqlServer state) {
    this.source = source;
    this.state = state;
    db = source.createDatabase("shop");
    storeDb = state.createDatabase("state");
    store = CaptureStore.open(state.url(storeDb), "shop");
    closers.push(store::close);
  }

  CaptureBuilder builder() {
    return SharedCapture.builder().source(source.url()).store(store).timeout(PATIENCE);
  }

  Rig start() {
    return start(builder -> builder);
  }

  /** Starts the capture, after closing the one that runs. */
  Rig start(UnaryOperator<CaptureBuilder> settings) {
    if (capture != null) {
      capture.close();
    }
    capture = settings.apply(builder()).start();
    closers.push(capture::close);
    return this;
  }

  /** Runs statements on one connection to the source database. */
  void sql(String... statements) {
    source.execute(
        Stream.concat(Stream.of("USE " + db), Stream.of(statements)).toArray(String[]::new));
  }

  void storeSql(String statement) {
    state.execute("USE " + storeDb, statement);
  }

  long storeRows(String table) {
    return Long.parseLong(state.value("SELECT COUNT(*) FROM " + storeDb + "." + table));
  }

  /** Creates tables with a key {@code id} and a text {@code v}. */
  Rig tables(String... names) {
    for (String name : names) {
      sql("CREATE TABLE " + name + " (id INT PRIMARY KEY, v VARCHAR(1000))");
    }
    return this;
  }

  /** Inserts rows whose 200 characters do not compress below half. */
  void fill(String table, int firstId, int rows) {
    sql(
        "SET cte_max_recursion_depth = " + (rows + 1),
        """
        INSERT INTO %s WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
        SELECT %d + i, HEX(RANDOM_BYTES(100)) FROM n"""
            .formatted(table, rows - 1, firstId));
  }

  /** Returns the request for a table under the table's own name. */
  SubscriptionRequest request(String table) {
    return SubscriptionRequest.of(table, db + "." + table);
  }

  Subscription changesOf(String table) {
    return capture.subscribe(request(table).changesOnly());
  }

  LogConsumer consume(Sink sink, Subscription... subscriptions) {
    return closing(CapturedLogSource.of(store, subscriptions).consume(sink));
  }

  LogConsumer closing(LogConsumer consumer) {
    closers.push(consumer::close);
    return consumer;
  }

  void settle(LogConsumer consumer) {
    capture.awaitCaughtUp(PATIENCE);
    consumer.awaitCaughtUp(PATIENCE);
  }

  SubscriptionStatus status(String name) {
    return store.status().subscriptions().stream()
        .filter(status -> status.subscription().name().equals(name))
        .reduce((older, newer) -> newer)
        .orElseThrow();
  }

  void assertSound() {
    assertThat(store.verify().damage()).isEmpty();
  }

  @Override
  public void close() {
    closers.forEach(Runnable::run);
  }

  static ConsumerStatus await(LogConsumer consumer, String name, ConsumerStatus.State wanted) {
    ConsumerStatus[] found = new ConsumerStatus[1];
    await(
        name + " is " + wanted,
        () -> {
          found[0] =
              consumer.status().stream()
                  .filter(each -> each.subscription().equals(name))
                  .findFirst()
                  .orElseThrow();
          return found[0].state() == wanted;
        });
    return found[0];
  }

  static Problem stopOf(LogConsumer consumer, String name) {
    return await(consumer, name, ConsumerStatus.State.STOPPED).problem().orElseThrow();
  }

  static void await(String what, BooleanSupplier condition) {
    assertThat(Await.within(PATIENCE, condition)).as(what).isTrue();
  }

  static Problem refusal(ThrowingCallable call) {
    CaptureException thrown = catchThrowableOfType(CaptureException.class, call);
    assertThat(thrown).as("the refusal").isNotNull();
    return thrown.problem();
  }
}
