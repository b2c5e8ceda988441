package io.sharedcapture.flink;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.SubscriptionStatus;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** A database on the source, a running capture that prunes at once, and the jobs of one test. */
final class Bakery implements AutoCloseable {
  static final String CAPTURE = "bakery";

  final MySqlServer source;
  final MySqlServer state;
  final String db;
  final String storeDb;
  final CaptureStore store;
  final SharedCapture capture;
  private final List<Job<?>> jobs = new ArrayList<>();

  Bakery(ServerPair servers) {
    this(servers.source(), servers.state());
  }

  Bakery(MySqlServer source, MySqlServer state) {
    this.source = source;
    this.state = state;
    db = source.createDatabase("bakery");
    storeDb = state.createDatabase("store");
    store = CaptureStore.open(url(), CAPTURE);
    capture =
        SharedCapture.builder()
            .source(source.url() + "&sslMode=DISABLED")
            .store(store)
            .replayWindow(Duration.ZERO)
            .loadChunk(500, 1 << 20)
            .start();
  }

  /** Returns a job's settings. Kryo is ruled out. */
  static Configuration flink() {
    return Configuration.fromMap(
        Map.of(
            "parallelism.default", "2",
            "execution.checkpointing.interval", "200 ms",
            "restart-strategy.type", "fixed-delay",
            "restart-strategy.fixed-delay.attempts", "2",
            "restart-strategy.fixed-delay.delay", "10 ms",
            "pipeline.generic-types", "false",
            "pipeline.auto-watermark-interval", "50 ms",
            "table.local-time-zone", "UTC"));
  }

  String url() {
    return state.url(storeDb) + "&sslMode=DISABLED";
  }

  SharedCaptureSource reading(String... subscriptions) {
    return SharedCaptureSource.of(url(), CAPTURE).subscriptions(subscriptions);
  }

  void sql(String... statements) {
    source.execute(
        Stream.concat(Stream.of("USE " + db), Stream.of(statements)).toArray(String[]::new));
  }

  /** Returns a query's rows as sorted lines, in which {@code $} stands for the database. */
  List<String> lines(String query) {
    return source.query(query.replace("$", db)).stream().map(Object::toString).sorted().toList();
  }

  /** Creates tables with a key {@code id}, a {@code kind} and an {@code amount}. */
  void tables(String... names) {
    for (String name : names) {
      sql(
          "CREATE TABLE "
              + name
              + " (id INT PRIMARY KEY, kind VARCHAR(9) NOT NULL, amount INT NOT NULL)");
    }
  }

  void fill(String table, int firstId, int rows) {
    sql(
        "SET cte_max_recursion_depth = " + (rows + 1),
        """
        INSERT INTO %s WITH RECURSIVE n (i) AS (SELECT %d UNION ALL SELECT i + 1 FROM n WHERE i < %d)
        SELECT i, CONCAT('k', i %% 7), i FROM n"""
            .formatted(table, firstId, firstId + rows - 1));
  }

  Subscription changesOf(String table) {
    return capture.subscribe(SubscriptionRequest.of(table, db + "." + table).changesOnly());
  }

  /** Returns the statement that declares a table in Flink, under a subscription of its name. */
  String declare(String table, String columns, String moreOptions) {
    return """
        CREATE TABLE %s (%s) WITH ('connector' = 'shared-capture', 'url' = '%s', 'capture' = '%s',
          'subscription' = '%1$s', 'table' = '%s.%1$s'%s)"""
        .formatted(table, columns, url(), CAPTURE, db, moreOptions);
  }

  <T> Job<T> run(DataStream<T> stream) {
    Job<T> job = new Job<>(stream);
    jobs.add(job);
    return job;
  }

  Job<org.apache.flink.types.Row> run(StreamTableEnvironment tables, String query) {
    return run(tables.toChangelogStream(tables.sqlQuery(query)));
  }

  static StreamTableEnvironment sqlOn(Configuration configuration) {
    return StreamTableEnvironment.create(
        StreamExecutionEnvironment.getExecutionEnvironment(configuration));
  }

  long unreleased(String subscription) {
    return store.status().subscriptions().stream()
        .filter(each -> each.subscription().name().equals(subscription))
        .mapToLong(SubscriptionStatus::lagChanges)
        .sum();
  }

  @Override
  public void close() {
    try (store;
        capture) {
      jobs.forEach(Job::close);
    }
  }
}
