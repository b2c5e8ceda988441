package io.sharedcapture.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(TestServers.class)
class SqlIT {
  @RegisterExtension static final MiniClusterExtension CLUSTER = Cluster.extension();

  private static final String COLUMNS =
      "id INT, kind STRING, amount BIGINT, PRIMARY KEY (id) NOT ENFORCED";
  private static final String SUMS = "SELECT kind, SUM(amount), COUNT(*) FROM $.a GROUP BY kind";

  private Bakery bakery;
  private StreamTableEnvironment tables;

  @BeforeEach
  void open(ServerPair servers) {
    bakery = new Bakery(servers);
    bakery.tables("a");
    tables = Bakery.sqlOn(Bakery.flink());
  }

  @AfterEach
  void close() {
    bakery.close();
  }

  @Test
  void sumsUnderWritesEqualTheSourcesAfterAFailureInMidLoadAndOneAfterIt() throws Exception {
    int rows = 20_000;
    bakery.fill("a", 1, rows);
    Tripwire wire = Tripwire.create();
    tables.createTemporarySystemFunction("passes", Tripwire.Passes.class);
    tables.executeSql(bakery.declare("a", COLUMNS, ""));
    Job<org.apache.flink.types.Row> job =
        bakery.run(
            tables,
            "SELECT kind, SUM(amount), COUNT(*) FROM a WHERE passes("
                + wire.number
                + ", id) GROUP BY kind");
    AtomicBoolean writing = new AtomicBoolean(true);
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(() -> write(rows, writing), work -> new Thread(work).start());
    try {
      job.awaitCheckpointed(1);
      assertThat(counted(job)).isLessThan(rows / 2);
      wire.trip();
      job.until(() -> "the load ends", () -> counted(job) > rows * 0.9 && isPastItsLoad());
      wire.trip();

    } finally {
      writing.set(false);
      writer.join();
    }

    job.awaitRows(bakery.lines(SUMS));
    assertThat(bakery.store.subscription("a").orElseThrow().generation())
        .as("no failure cost a reload")
        .isOne();
  }

  @Test
  void sumsFollowAnAlterationAReloadAGapATruncateAndAReplacementAndANewJobLoadsAgain() {
    bakery.fill("a", 1, 600);
    tables.executeSql(bakery.declare("a", COLUMNS, ""));
    var job = bakery.run(tables, SUMS.replace("$.", ""));
    job.awaitRows(bakery.lines(SUMS));

    bakery.sql(
        "ALTER TABLE a ADD note TEXT FIRST, MODIFY amount BIGINT NOT NULL",
        "UPDATE a SET kind = 'new' WHERE id < 50");
    job.awaitRows(bakery.lines(SUMS));
    bakery.sql(
        "ALTER TABLE a DROP note",
        "SET sql_log_bin = 0",
        "DELETE FROM a WHERE id % 3 = 0",
        "UPDATE a SET amount = 1 WHERE id % 5 = 0");
    bakery.capture.reload("a");
    job.awaitRows(bakery.lines(SUMS));
    bakery.sql("SET binlog_format = STATEMENT", "DELETE FROM a WHERE kind = 'k2'");
    job.awaitRows(bakery.lines(SUMS));
    bakery.sql("TRUNCATE a");
    bakery.fill("a", 590, 20);
    job.awaitRows(bakery.lines(SUMS));
    bakery.sql("ALTER TABLE a MODIFY amount DECIMAL(9, 0) NOT NULL", "DROP TABLE a");
    bakery.tables("b");
    bakery.fill("b", 600, 20);
    bakery.sql("RENAME TABLE b TO a");
    job.awaitRows(bakery.lines(SUMS));
    job.awaitCheckpointed(job.results().size());
    job.close();

    bakery.run(tables, SUMS.replace("$.", "")).awaitRows(bakery.lines(SUMS));
  }

  @Test
  void aPatternIsOneTableWhoseMetadataTellItsRowsApartAndADroppedTablesRowsGo() {
    bakery.tables("b");
    bakery.fill("a", 1, 2);
    bakery.fill("b", 1, 1);
    Instant before = Instant.now().minusSeconds(60);
    tables.executeSql(
        bakery
            .declare(
                "t",
                "ID INT, database_name STRING METADATA, table_name STRING METADATA, commit_time TIMESTAMP_LTZ(3) METADATA, version BIGINT METADATA",
                "")
            .replace(".t'", ".*'"));
    var job = bakery.run(tables, "SELECT * FROM t");
    job.await(3);
    bakery.sql("UPDATE a SET id = 5 WHERE id = 2", "DROP TABLE b");
    job.await(6);

    assertThat(job.rows())
        .satisfiesExactly(
            row -> assertThat(row).startsWith("[1, " + bakery.db + ", a, "),
            row -> assertThat(row).startsWith("[5, " + bakery.db + ", a, "));
    for (var row : job.results()) {
      Instant committed = row.getFieldAs("commit_time");
      assertThat(committed).isBetween(before, Instant.now());
      assertThat(row.<Long>getFieldAs("version"))
          .isGreaterThanOrEqualTo(committed.toEpochMilli() * 1000);
    }
  }

  @Test
  void changesOnlyPassesChangesOnAndFailsAtATruncate() {
    bakery.fill("a", 1, 2);
    bakery.changesOf("a");
    bakery.sql("UPDATE a SET amount = 7 WHERE id = 1", "UPDATE a SET id = 3 WHERE id = 2");
    tables.executeSql(bakery.declare("a", COLUMNS, ", 'changes-only' = 'true'"));
    var job = bakery.run(tables, "SELECT id, amount FROM a");
    assertThat(job.await(4))
        .map(Object::toString)
        .containsExactly("-U[1, 1]", "+U[1, 7]", "-D[2, 2]", "+I[3, 2]");

    bakery.sql("TRUNCATE a");
    assertThat(job.failure()).hasMessageContainingAll("was truncated", "changes-only");
  }

  @Test
  void changesOnlyWithoutCheckpointsIsRefused() {
    Configuration none = Bakery.flink();
    none.removeKey("execution.checkpointing.interval");
    tables = Bakery.sqlOn(none);
    tables.executeSql(bakery.declare("a", COLUMNS, ", 'changes-only' = 'true'"));

    assertThatThrownBy(() -> bakery.run(tables, "SELECT * FROM a"))
        .hasStackTraceContaining("the job takes none");
  }

  @Test
  void aPatternsTableThatIsDroppedInMidLoadLeavesTheJobRunning() {
    bakery.tables("b");
    bakery.fill("a", 1, 1);
    bakery.fill("b", 100, 2000);
    bakery.capture.close();
    try (SharedCapture unused =
        SharedCapture.builder()
            .source(bakery.source.url())
            .store(bakery.store)
            .loadChunk(1, 1 << 20)
            .loadRate(10)
            .start()) {
      tables.executeSql(bakery.declare("t", "id INT", "").replace(".t'", ".*'"));
      var job = bakery.run(tables, "SELECT * FROM t");
      job.await(3);
      bakery.sql("DROP TABLE b");
      job.until(
          () -> "b has ended",
          () -> bakery.store.subscriptions("t").stream().anyMatch(each -> each.stop().isPresent()));
      bakery.fill("a", 2, 1);

      job.awaitRows(List.of("[1]", "[2]"));
    }
  }

  @Test
  void aKeyWhoseColumnsChangePlacesDeletesNoRow() {
    bakery.sql(
        "CREATE TABLE pairs (x INT, y INT, n INT, PRIMARY KEY (x, y))",
        "INSERT INTO pairs VALUES (1, 2, 0)");
    tables.executeSql(
        bakery.declare("pairs", "x INT, y INT, n INT, PRIMARY KEY (x, y) NOT ENFORCED", ""));
    var job = bakery.run(tables, "SELECT * FROM pairs");
    job.await(1);
    bakery.sql(
        "ALTER TABLE pairs DROP PRIMARY KEY, ADD PRIMARY KEY (y, x)", "UPDATE pairs SET n = 1");

    assertThat(job.await(3))
        .map(Object::toString)
        .containsExactly("+I[1, 2, 0]", "-U[1, 2, 0]", "+U[1, 2, 1]");
  }

  @Test
  @Tag("external")
  void aPatternsTableThatCannotBeCapturedFailsTheJob() {
    bakery.sql("CREATE TABLE keyless (id INT)");
    tables.executeSql(bakery.declare("t", "id INT", "").replace(".t'", ".*'"));

    assertThat(bakery.run(tables, "SELECT * FROM t").failure())
        .hasMessageContainingAll("would lack", "keyless");
  }

  @Test
  void changesOnlyTakesAPatternsLaterTableThatJoinsEmpty() {
    bakery.capture.subscribe(SubscriptionRequest.of("t", bakery.db + ".*").changesOnly());
    bakery.tables("b");
    Await.until(
        "both tables stream",
        () ->
            bakery.store.subscriptions("t").stream()
                    .filter(each -> each.state() == Subscription.State.STREAMING)
                    .count()
                == 2);
    bakery.fill("a", 1, 1);
    bakery.fill("b", 2, 1);
    tables.executeSql(
        bakery.declare("t", "id INT", ", 'changes-only' = 'true'").replace(".t'", ".*'"));

    bakery.run(tables, "SELECT * FROM t").awaitRows(List.of("[1]", "[2]"));
  }

  @Test
  void aTypeThatCannotHoldItsColumnEndsTheJobBeforeAnyRowWhateverTheRestartStrategy() {
    Configuration endless = Bakery.flink();
    endless.setString("restart-strategy.fixed-delay.attempts", "1000000");
    tables = Bakery.sqlOn(endless);
    tables.executeSql(bakery.declare("a", "id INT, amount SMALLINT", ""));

    assertThat(bakery.run(tables, "SELECT * FROM a").failure())
        .hasMessageContainingAll(
            "Column amount", "the declared SMALLINT cannot hold", "Declare it as INT.");
  }

  @Test
  void aTableThatAJobScansTwiceHasOneReaderAndNeedsNoCheckpoints() {
    bakery.fill("a", 1, 3);
    tables = Bakery.sqlOn(Configuration.fromMap(Map.of("parallelism.default", "2")));
    tables.executeSql(bakery.declare("a", "version BIGINT METADATA, " + COLUMNS, ""));
    var job =
        bakery.run(
            tables,
            "SELECT x.id, y.kind FROM a x JOIN a y ON x.amount = y.id + 1 WHERE y.version > 0");
    job.awaitRows(List.of("[2, k1]", "[3, k2]"));

    bakery.sql("DELETE FROM a WHERE id = 1");
    job.awaitRows(List.of("[3, k2]"));
    job.until(() -> "all is released", () -> bakery.unreleased("a") == 0);
  }

  @Test
  @Tag("external")
  void aSavepointKeepsTheRowsForAnotherParallelismAndOtherColumns(@TempDir Path folder) {
    bakery.fill("a", 1, 300);
    tables.executeSql(bakery.declare("a", "id INT", ""));
    var first = bakery.run(tables, "SELECT * FROM a");
    first.await(300);
    String savepoint = first.savepoint(folder);
    bakery.sql("TRUNCATE a");
    first.awaitCheckpointed(600);
    first.close();

    Configuration restoring = Bakery.flink();
    restoring.setString("parallelism.default", "3");
    restoring.set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint);
    restoring.set(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE, true);
    tables = Bakery.sqlOn(restoring);
    tables.executeSql(bakery.declare("a", "id BIGINT, amount INT", ""));

    assertThat(bakery.run(tables, "SELECT * FROM a").await(300))
        .map(Object::toString)
        .containsExactlyInAnyOrderElementsOf(
            IntStream.rangeClosed(1, 300).mapToObj(id -> "-D[" + id + ", " + id + "]").toList());
  }

  private boolean isPastItsLoad() {
    Subscription a = bakery.store.subscription("a").orElseThrow();
    return !Bookmark.of(CapturedLogSource.of(bakery.store, a).releasedCursor()).loading();
  }

  private static int counted(Job<?> job) {
    return job.rows().stream().mapToInt(row -> Integer.parseInt(row.replaceAll(".* |]", ""))).sum();
  }

  /** Updates, moves, deletes and inserts rows all over the table. */
  private void write(int rows, AtomicBoolean writing) {
    Random random = new Random(1);
    for (int next = rows + 1; writing.get(); next += 2) {
      bakery.sql(
          "UPDATE a SET amount = amount + 3, kind = 'k%d' WHERE id = %d"
              .formatted(random.nextInt(9), random.nextInt(rows)),
          "UPDATE a SET id = %d WHERE id = %d".formatted(-next, random.nextInt(rows)),
          "DELETE FROM a WHERE id = " + random.nextInt(rows),
          "INSERT INTO a VALUES (%d, 'k1', 5)".formatted(next + 1));
    }
  }
}
