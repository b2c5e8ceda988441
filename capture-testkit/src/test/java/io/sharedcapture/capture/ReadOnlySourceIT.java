package io.sharedcapture.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.compare.Comparison;
import io.sharedcapture.compare.TableComparer;
import io.sharedcapture.compare.TablePair;
import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.core.ReaderStatus.Health;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.sink.MySqlTableSink;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ChangeHandler;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.LogListener;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A primary and its {@code super_read_only} replica, through an account that can only read. */
@ExtendWith(TestServers.class)
class ReadOnlySourceIT {
  private static final String USER = "reader";
  private static final String SECRET = "secret";

  private static MySqlServer primary;
  private static MySqlServer replica;

  private final Recorder sink = new Recorder();
  private Rig rig;

  @BeforeAll
  static void startTheServers() {
    primary = MySqlServer.start("--loose-innodb-native-foreign-keys=ON");
    replica =
        MySqlServer.start(
            "--replicate-ignore-db=ignored", "--replicate-wild-ignore-table=shop\\_%.tmp\\_%");
    replica.replicate(primary);
    replica.execute("SET GLOBAL super_read_only = ON");
    primary.execute(
        "CREATE USER " + USER + " IDENTIFIED BY '" + SECRET + "'",
        "GRANT REPLICATION SLAVE, REPLICATION CLIENT, SELECT ON *.* TO " + USER);
  }

  @AfterAll
  static void stopTheServers() {
    replica.close();
    primary.close();
  }

  @BeforeEach
  void open(ServerPair servers) {
    rig = new Rig(primary, servers.state()).tables("orders");
    rig.fill("orders", 0, 40);
    awaitApplied();
  }

  @AfterEach
  void close() {
    rig.close();
    replica.execute(
        "STOP REPLICA", "CHANGE REPLICATION SOURCE TO SOURCE_DELAY = 0", "START REPLICA");
    assertThat(executed(replica)).doesNotContain(replica.value("SELECT @@server_uuid"));
  }

  @ParameterizedTest(name = "everything works on an idle {0}, and writes nothing there")
  @ValueSource(strings = {"primary", "replica"})
  void everythingWorksOnAnIdleSourceAndWritesNothingThere(String role) {
    MySqlServer source = server(role);
    Object binlog = source.query("SHOW BINARY LOGS");
    String copies = rig.state.createDatabase("copies");
    builder(source).controlTable(rig.db + ".markers").check().requireFit();
    start(source, builder -> builder.loadChunk(1, 1 << 20));

    long began = System.nanoTime();
    Subscription orders = rig.capture.subscribe(rig.request("orders"));
    Rig.await(
        "the load ends",
        () -> rig.status("orders").subscription().state() == Subscription.State.STREAMING);
    assertThat(Duration.ofNanos(System.nanoTime() - began))
        .as("forty chunks, with one heartbeat a second")
        .isLessThan(Duration.ofSeconds(25));

    LogConsumer consumer =
        rig.closing(
            CapturedLogSource.of(rig.store, orders)
                .consume(MySqlTableSink.into(rig.state.dataSource(copies))));
    rig.settle(consumer);
    Comparison comparison =
        TableComparer.between(urlOf(source), rig.state.url())
            .withCatchUp(builder(source)::awaitCaughtUp)
            .compare(
                new TablePair(
                    new TableName(rig.db, "orders"),
                    new TableName(copies, "orders"),
                    List.of(),
                    Map.of()));
    assertThat(comparison.verdict()).isEqualTo(Comparison.Verdict.EQUAL);
    rig.capture.unsubscribe("orders");
    consumer.awaitEnd(Rig.PATIENCE);

    assertThat(source.query("SHOW BINARY LOGS")).isEqualTo(binlog);
    rig.assertSound();
  }

  @ParameterizedTest(name = "a load and a start wait for commits that the {0} has only logged")
  @ValueSource(strings = {"primary", "replica"})
  void aLoadAndAStartWaitForCommitsThatAreOnlyLogged(String role) {
    start(server(role), builder -> builder.loadChunk(10, 1 << 20));
    try (DelayedCommits delayed = new DelayedCommits(rig, server(role))) {
      delayed.checkThatALoadEndsEqual();
      delayed.checkThatAStartWaitsForWhatItLeavesOut();
    }
  }

  @Test
  void aListenerHearsOfAChangeOnlyOnceAQuerySeesIt() {
    start(primary, builder -> builder);
    String query = "SELECT v FROM " + rig.db + ".orders WHERE id = 1";
    CompletableFuture<String> cachedAgain = new CompletableFuture<>();
    ChangeHandler evict = change -> cachedAgain.complete(primary.value(query));
    try (LogListener listener =
            CapturedLogSource.listen(rig.store, rig.db + ".orders", evict, () -> {});
        DelayedCommits delayed = new DelayedCommits(rig, primary)) {
      delayed.log("UPDATE orders SET v = 'new' WHERE id = 1");

      assertThat(cachedAgain).succeedsWithin(Rig.PATIENCE).isEqualTo("new");
      assertThat(listener.problem()).isEmpty();
    }
  }

  @Test
  void theFirstResumePointHasTheGtidOfACommitThatIsOnlyLogged() {
    try (DelayedCommits delayed = new DelayedCommits(rig, primary)) {
      builder(primary).check().requireFit();
      delayed.log("DELETE FROM orders");
      start(primary, builder -> builder);
    }
    assertThat(rig.store.status().resumePoint().orElseThrow()).contains(executed(primary));
  }

  @Test
  void aStoppedApplierShowsInEveryProcessEvenWhileALoadIsStored() {
    start(replica, builder -> builder);
    replica.execute("STOP REPLICA SQL_THREAD");
    rig.sql("INSERT INTO orders VALUES (100, 'held')");
    Rig.await("it shows", () -> rig.store.status().readerProblem().isPresent());

    LogConsumer consumer = rig.consume(sink, rig.capture.subscribe(rig.request("orders")));
    Rig.await("the load ends", () -> sink.lines().contains("LoadEnded orders"));
    rig.settle(consumer);
    Problem problem = rig.store.status().readerProblem().orElseThrow();
    assertThat(problem.reason()).isEqualTo(Reason.REPLICA_BEHIND);
    assertThat(problem.toString()).contains("stopped applying", "START REPLICA");
    assertThat(rig.capture.readerStatus().problem()).contains(problem);
    Rig.await("the lag grows", () -> rig.capture.readerStatus().lag().toSeconds() >= 1);
    assertThat(rig.status("orders").lag()).isPositive();

    replica.execute("START REPLICA");
    Rig.await("the change arrives", () -> sink.lines().contains("INSERT orders 100"));
    Rig.await(
        "it is over",
        () ->
            rig.store.status().readerProblem().isEmpty()
                && rig.capture.readerStatus().lag().isZero());
    replica.execute("STOP REPLICA IO_THREAD");
    Rig.await(
        "that shows too",
        () -> rig.store.status().readerProblem().toString().contains("not receiving"));
  }

  @Test
  void aLaggingApplierShowsAsLagAndThenAsAProblem() {
    start(replica, builder -> builder).changesOf("orders");
    replica.execute(
        "STOP REPLICA", "CHANGE REPLICATION SOURCE TO SOURCE_DELAY = 3600", "START REPLICA");
    rig.sql("INSERT INTO orders VALUES (100, 'late')");

    Rig.await(
        "it shows",
        () -> rig.store.status().readerProblem().toString().contains("behind its primary"));

    assertThat(rig.capture.readerStatus().health()).isEqualTo(Health.READING);
    assertThat(rig.capture.readerStatus().lag()).isGreaterThan(Duration.ofSeconds(4));
    assertThat(rig.status("orders").lag()).isGreaterThan(Duration.ofSeconds(3));
  }

  @Test
  void aWaitOnThePrimaryEndsWhenTheReplicaIsReadIntoAStoreOnThePrimary() {
    rig.close();
    rig = new Rig(primary, primary).tables("orders");
    awaitApplied();
    LogConsumer consumer =
        start(replica, builder -> builder).consume(sink, rig.changesOf("orders"));
    rig.sql("INSERT INTO orders VALUES (100, '')");
    Rig.await("it arrives", () -> !sink.lines().isEmpty());

    builder(primary).allowSameServer().awaitCaughtUp(Duration.ofSeconds(20));
    consumer.awaitCaughtUp(Rig.PATIENCE);
    assertThat(sink.lines()).containsExactly("INSERT orders 100");
  }

  @Test
  void movingToAReplicaThatIsBehindAndBackLosesAndRepeatsNothing() {
    LogConsumer consumer =
        start(primary, builder -> builder).consume(sink, rig.changesOf("orders"));
    replica.execute(
        "STOP REPLICA", "CHANGE REPLICATION SOURCE TO SOURCE_DELAY = 2", "START REPLICA");
    rig.sql("INSERT INTO orders VALUES (100, '')");
    rig.settle(consumer);

    // All that the replica's binlog then has was read before, so it sends no event at all.
    start(replica, builder -> builder).settle(consumer);
    rig.tables("other").sql("INSERT INTO orders VALUES (101, '')");
    builder(primary).awaitCaughtUp(Rig.PATIENCE);
    rig.capture.close();
    rig.sql("INSERT INTO orders VALUES (102, '')");
    start(primary, builder -> builder).settle(consumer);
    awaitApplied();
    start(replica, builder -> builder).changesOf("other");
    start(replica, builder -> builder).sql("INSERT INTO orders VALUES (103, '')");
    Rig.await("the last arrives", () -> sink.lines().contains("INSERT orders 103"));

    assertThat(sink.lines())
        .containsExactly(
            "INSERT orders 100", "INSERT orders 101", "INSERT orders 102", "INSERT orders 103");
    rig.assertSound();
  }

  @Test
  void aCascadeThatThePrimaryDoesNotLogReachesACopyThroughAReplicaThatWould() {
    rig.sql(
        "CREATE TABLE items (id INT PRIMARY KEY, o INT, FOREIGN KEY (o) REFERENCES orders (id) ON DELETE CASCADE)",
        "INSERT INTO items VALUES (1, 1), (2, 2)");
    awaitApplied();
    String copies = rig.state.createDatabase("copies");
    Subscription items = start(replica, builder -> builder).capture.subscribe(rig.request("items"));
    LogConsumer consumer =
        rig.closing(
            CapturedLogSource.of(rig.store, items)
                .consume(MySqlTableSink.into(rig.state.dataSource(copies))));
    Rig.await(consumer, "items", ConsumerStatus.State.STREAMING);

    rig.sql("DELETE FROM orders WHERE id = 1");
    awaitApplied();
    rig.settle(consumer);

    assertThat(rig.state.query("SELECT id FROM " + copies + ".items"))
        .containsExactly(List.of("2"));
  }

  @Test
  void aTableThatAReplicationFilterHidesIsRefused() {
    replica.execute(
        "SET sql_log_bin = 0",
        "SET GLOBAL super_read_only = OFF",
        "CREATE DATABASE ignored",
        "CREATE TABLE ignored.t (id INT PRIMARY KEY)",
        "CREATE TABLE " + rig.db + ".tmp_t (id INT PRIMARY KEY)",
        "SET GLOBAL super_read_only = ON");
    rig.tables("tmpat");
    awaitApplied();
    start(replica, builder -> builder).changesOf("tmpat");

    for (String table : List.of("ignored.t", rig.db + ".tmp_t")) {
      assertThat(Rig.refusal(() -> rig.capture.subscribe(table, table)).detail())
          .contains("replication filters", table);
    }
  }

  @Test
  void aReplicaThatCommitsOutOfOrderIsRefused() {
    replica.execute("STOP REPLICA", "SET GLOBAL replica_preserve_commit_order = OFF");
    try {
      assertThat(builder(replica).check().refusals().toString())
          .contains("replica_preserve_commit_order=OFF");
    } finally {
      replica.execute("SET GLOBAL replica_preserve_commit_order = ON");
    }
  }

  private Rig start(MySqlServer source, UnaryOperator<CaptureBuilder> settings) {
    return rig.start(unused -> settings.apply(builder(source)));
  }

  private CaptureBuilder builder(MySqlServer source) {
    return rig.builder().source(urlOf(source));
  }

  private static String urlOf(MySqlServer source) {
    return source.url().replace("root", USER + "&password=" + SECRET);
  }

  private static MySqlServer server(String role) {
    return role.equals("primary") ? primary : replica;
  }

  private static void awaitApplied() {
    assertThat(replica.value("SELECT WAIT_FOR_EXECUTED_GTID_SET('" + executed(primary) + "', 60)"))
        .isEqualTo("0");
  }

  private static String executed(MySqlServer server) {
    return server.value("SELECT @@global.gtid_executed");
  }
}
