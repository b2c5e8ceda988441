package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.error.Problem;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A running capture, and a database of one name on the source and on the target. */
final class Mirror implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofSeconds(60);

  final ServerPair servers;
  final String db;
  final CaptureStore store;
  SharedCapture capture;
  private final UnaryOperator<CaptureBuilder> settings;
  private final List<HikariDataSource> pools = new ArrayList<>();
  private LogConsumer consumer;

  Mirror(ServerPair servers) {
    this(servers, builder -> builder);
  }

  Mirror(ServerPair servers, UnaryOperator<CaptureBuilder> settings) {
    this.servers = servers;
    db = servers.source().createDatabase("sink" + servers.source().port());
    servers.state().execute("CREATE DATABASE " + db, "CREATE DATABASE " + db + "_state");
    store = CaptureStore.open(servers.state().url(db + "_state"), "shop");
    this.settings = settings;
    capture = startCapture();
  }

  /** Does something that the reader then finds in its backlog. */
  void whileNothingReads(Runnable work) {
    capture.close();
    work.run();
    capture = startCapture();
  }

  /** Returns a pool of one connection, which is closed with this. */
  HikariDataSource pool(String url) {
    HikariConfig config = new HikariConfig();
    config.setJdbcUrl(url);
    config.setMaximumPoolSize(1);
    pools.add(new HikariDataSource(config));
    return pools.get(pools.size() - 1);
  }

  MySqlTableSink sink() {
    return MySqlTableSink.into(pool(servers.state().url(db)));
  }

  void source(String... sql) {
    run(servers.source(), sql);
  }

  void target(String... sql) {
    run(servers.state(), sql);
  }

  /** Returns a query's rows on the target, where {@code $} stands for the database. */
  List<String> read(String query) {
    return servers.state().query(query.replace("$", db)).stream()
        .map(row -> String.join(" ", row))
        .toList();
  }

  SubscriptionRequest request(String table) {
    return SubscriptionRequest.of(table, new TableName(db, table));
  }

  /** Subscribes each table under its own name. */
  void subscribe(String... tables) {
    capture.subscribe(Stream.of(tables).map(this::request).toList());
  }

  /** Consumes every subscription, in place of any earlier consumer. */
  void start(JdbcSink sink) {
    stop();
    consumer = CapturedLogSource.of(store, store.subscriptions()).consume(sink);
  }

  void follow(JdbcSink sink, String... tables) {
    subscribe(tables);
    start(sink);
    settle();
  }

  void stop() {
    if (consumer != null) {
      consumer.close();
      consumer = null;
    }
  }

  /** Waits until every subscription has stopped, or has its load and all that the source has. */
  void settle() {
    await(
        () -> {
          capture.awaitCaughtUp(PATIENCE);
          consumer.awaitCaughtUp(PATIENCE);
          return consumer.status().stream().allMatch(this::isSettled);
        });
  }

  void await(BooleanSupplier condition) {
    assertThat(Await.within(PATIENCE, condition))
        .as(() -> "in time; " + (consumer == null ? "no consumer" : consumer.status()))
        .isTrue();
  }

  ConsumerStatus status(String name) {
    return consumer.status().stream()
        .filter(status -> status.subscription().equals(name))
        .findFirst()
        .orElseThrow();
  }

  /** Returns why a subscription has stopped. */
  Problem problem(String name) {
    settle();
    assertThat(status(name).state()).as(name).isEqualTo(ConsumerStatus.State.STOPPED);
    return status(name).problem().orElseThrow();
  }

  /** Asserts that the tables stream, and have the same columns and bytes on both sides. */
  void assertEqual(String... tables) {
    settle();
    for (String table : tables) {
      assertThat(status(table).problem()).isEmpty();
      assertThat(columns(servers.state(), table)).isEqualTo(columns(servers.source(), table));
      assertSameRows(table);
    }
  }

  /** Asserts that the tables are equal, and that none was loaded a second time. */
  void assertEqualWithoutReload(String... tables) {
    assertEqual(tables);
    for (String table : tables) {
      assertThat(loadsOf(table)).as("loads of " + table).isOne();
    }
  }

  int loadsOf(String subscription) {
    return store.subscription(subscription).orElseThrow().generation();
  }

  /** Asserts that the source's columns have the same bytes in the target. */
  void assertSameRows(String table) {
    String query =
        columns(servers.source(), table).stream()
            .map(column -> exact(TableName.quote(column.get(0)), column.get(1)))
            .collect(
                Collectors.joining(
                    ",",
                    "SELECT /*+ SET_VAR(time_zone = '+08:00') */ ",
                    " FROM " + new TableName(db, table).quoted()));
    assertThat(sorted(servers.state().query(query)))
        .as(table)
        .isEqualTo(sorted(servers.source().query(query)));
  }

  List<List<String>> indexes(MySqlServer server, String table) {
    return server.query(
        """
        SELECT index_name, column_name, non_unique, sub_part FROM information_schema.statistics
        WHERE table_schema = '%s' AND table_name = '%s' ORDER BY 1, seq_in_index"""
            .formatted(db, table));
  }

  @Override
  public void close() {
    stop();
    capture.close();
    store.close();
    pools.forEach(HikariDataSource::close);
  }

  private SharedCapture startCapture() {
    return settings
        .apply(SharedCapture.builder().source(servers.source().url()).store(store))
        .start();
  }

  private boolean isSettled(ConsumerStatus status) {
    return status.state() == ConsumerStatus.State.STOPPED
        || (status.state() == ConsumerStatus.State.STREAMING
            && store.subscription(status.subscription()).orElseThrow().state()
                == Subscription.State.STREAMING);
  }

  private List<List<String>> columns(MySqlServer server, String table) {
    return server.query(
        """
        SELECT column_name, column_type, is_nullable, collation_name FROM information_schema.columns
        WHERE table_schema = '%s' AND table_name = '%s' ORDER BY ordinal_position"""
            .formatted(db, table));
  }

  private static String exact(String column, String type) {
    if (type.startsWith("timestamp")) {
      return "UNIX_TIMESTAMP(" + column + ")";
    } else if (type.startsWith("float") || type.startsWith("double")) {
      return "CONCAT(CAST(" + column + " AS DOUBLE))";
    } else if (type.startsWith("enum") || type.startsWith("set")) {
      return "CAST(" + column + " AS UNSIGNED)";
    }
    return "IF(LENGTH(%1$s) > 99, SHA2(%1$s, 256), HEX(%1$s))"
        .formatted("CAST(" + column + " AS BINARY)");
  }

  private static List<String> sorted(List<List<String>> rows) {
    return rows.stream().map(String::valueOf).sorted().toList();
  }

  private void run(MySqlServer server, String... sql) {
    server.execute(Stream.concat(Stream.of("USE " + db), Stream.of(sql)).toArray(String[]::new));
  }
}
