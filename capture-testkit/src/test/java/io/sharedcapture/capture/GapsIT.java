package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.await;
import static io.sharedcapture.capture.Rig.stopOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.sharedcapture.core.ReaderStatus;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.internal.fault.BinlogEvent;
import io.sharedcapture.testkit.internal.fault.FaultProxy;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

@ExtendWith(TestServers.class)
class GapsIT {
  private final Recorder sink = new Recorder();
  private Rig rig;

  @BeforeEach
  void open(ServerPair servers) {
    rig = new Rig(servers).tables("other");
    rig.sql("CREATE TABLE t (id INT PRIMARY KEY, n INT, doc JSON, big LONGBLOB)");
  }

  @AfterEach
  void close() {
    rig.close();
  }

  static Stream<Arguments> whatRowsCannotExpress() {
    return Stream.of(
        arguments(
            "binlog_row_image",
            List.of("SET binlog_row_image = MINIMAL", "UPDATE t SET n = 77777")),
        arguments("statement", List.of("SET binlog_format = STATEMENT", "UPDATE t SET n = 77777")),
        arguments(
            "sealed schema",
            List.of(
                "SET sql_log_bin = 0",
                "ALTER TABLE t MODIFY n BIGINT",
                "SET sql_log_bin = 1",
                "UPDATE t SET n = 77777")));
  }

  @ParameterizedTest(name = "{1} stops its table alone, and a resume passes just that")
  @MethodSource("whatRowsCannotExpress")
  void aGapStopsItsTableAloneAndAResumePassesJustThat(String cause, List<String> statements) {
    LogConsumer consumer = rig.start().consume(sink, rig.changesOf("t"), rig.changesOf("other"));
    rig.sql("INSERT INTO t VALUES (1, 1, JSON_OBJECT('a', 1, 'pad', REPEAT('p', 900)), NULL)");
    rig.sql(statements.toArray(String[]::new));
    rig.sql("INSERT INTO t (id) VALUES (2)", "INSERT INTO other VALUES (1, '')");
    rig.settle(consumer);

    Problem problem = stopOf(consumer, "t");
    assertThat(problem.reason()).isEqualTo(Reason.GAP);
    assertThat(problem.detail()).contains(cause).doesNotContain("77777");
    assertThat(sink.lines()).containsExactly("INSERT t 1", "INSERT other 1");
    rig.store.resume("t");
    if (cause.equals("sealed schema")) {
      await(
          "it holds at the new definition",
          () ->
              sink.lines().contains("Stale t")
                  && stopOf(consumer, "t").reason() == Reason.SCHEMA_CHANGED);
      rig.store.resume("t");
    }
    await("the later change arrives", () -> sink.lines().contains("INSERT t 2"));
    assertThat(sink.changes()).hasSize(3);
    assertThat(rig.store.skippedChanges()).singleElement().asString().contains(cause);

    rig.capture.reload("t");
    consumer.awaitDelivered("t", Rig.PATIENCE);

    assertThat(sink.lines()).endsWith("LoadBegan t", "LOAD t 1", "LOAD t 2", "LoadEnded t");
    assertThat(sink.changes())
        .filteredOn(change -> change.subscription().equals("t"))
        .extracting(change -> change.version())
        .isSorted();
    rig.assertSound();
  }

  @Test
  void theLargestRowArrivesAndALargerOneStopsOnlyItsTable() {
    int largest = (16 << 20) - 9; // With the null bitmap, the key and the length.
    LogConsumer consumer = rig.start().consume(sink, rig.changesOf("t"), rig.changesOf("other"));
    rig.sql(
        "CREATE TABLE unsubscribed (big LONGBLOB)",
        "INSERT INTO unsubscribed VALUES (REPEAT('u', 50000000))",
        "INSERT INTO t (id, big) VALUES (1, REPEAT('x', " + largest + "))",
        "UPDATE t SET big = REPEAT('y', " + largest + ")",
        "BEGIN",
        "UPDATE t SET big = CONCAT(big, 'z')",
        "INSERT INTO other VALUES (1, '')",
        "COMMIT");
    rig.settle(consumer);

    assertThat(sink.lines()).containsExactly("INSERT t 1", "UPDATE t 1", "INSERT other 1");
    assertThat(sink.changes().get(1).after().getBytes("big").length).isEqualTo(largest);
    assertThat(stopOf(consumer, "t").detail()).contains("16 MiB");

    rig.capture.reload("t");
    await("the load says why it waits", () -> rig.status("t").subscription().problem().isPresent());
    assertThat(rig.status("t").subscription().problem().orElseThrow().reason())
        .isEqualTo(Reason.TABLE_UNSUPPORTED);
  }

  @Test
  void aTransactionPastTheStagingLimitIsAGapAndLeavesNothingStaged() {
    rig.tables("bulk").start(builder -> builder.commitLimit(100).stagingLimit(50_000));
    LogConsumer consumer = rig.consume(sink, rig.changesOf("bulk"), rig.changesOf("other"));
    rig.fill("bulk", 1, 2000);
    rig.sql("INSERT INTO other VALUES (1, '')");
    rig.settle(consumer);

    assertThat(stopOf(consumer, "bulk").detail()).contains("staging limit");
    assertThat(sink.lines()).containsExactly("INSERT other 1");
    assertThat(rig.storeRows("capture_piece")).isZero();
  }

  @Test
  void statementsThatOnlyReadATableOrAreAmazonsHeartbeatStopNothing() {
    try (MySqlServer own = MySqlServer.start();
        Rig rds = new Rig(own, rig.state).tables("t", "checksums")) {
      own.execute("CREATE TABLE mysql.rds_heartbeat2 (id INT PRIMARY KEY, value BIGINT)");
      LogConsumer consumer = rds.start().consume(sink, rds.changesOf("t"));
      rds.sql(
          "SET binlog_format = STATEMENT",
          "REPLACE INTO checksums SELECT 1, COUNT(*) FROM t FORCE INDEX (PRIMARY)",
          "INSERT INTO mysql.rds_heartbeat2(id, value) values (1, 1700000000000) ON DUPLICATE KEY UPDATE value = 1700000000000",
          "CREATE USER someone IDENTIFIED BY 'secret'",
          "CREATE TABLE copied AS SELECT 1 AS n");
      rds.sql("INSERT INTO t VALUES (1, '')");
      rds.settle(consumer);

      assertThat(sink.lines()).containsExactly("INSERT t 1");
    }
  }

  @Test
  void aLoggedWriteWhoseTriggerIsDroppedWhileNobodyReadsIsAGapAtItsPlace() {
    rig.sql(
        "CREATE TABLE plain (n INT)",
        "CREATE TRIGGER sweep AFTER INSERT ON plain FOR EACH ROW DELETE FROM other");
    Subscription other = rig.start().changesOf("other");
    rig.capture.close();
    rig.sql(
        "INSERT INTO other VALUES (1, '')",
        "SET binlog_format = STATEMENT, binlog_transaction_compression = ON",
        "INSERT INTO plain VALUES (1) /* " + "squeeze ".repeat(100) + "*/");
    rig.sql("INSERT INTO other VALUES (2, '')", "DROP TRIGGER sweep");
    LogConsumer consumer = rig.start().consume(sink, other);

    assertThat(stopOf(consumer, "other").detail()).contains("trigger that was dropped");
    assertThat(sink.lines()).containsExactly("INSERT other 1");
  }

  @Test
  void anIncidentIsAGapOnEveryTable() {
    try (MySqlServer own =
            MySqlServer.start(
                "--max-binlog-stmt-cache-size=4096", "--binlog-stmt-cache-size=4096");
        Rig failing = new Rig(own, rig.state).tables("t")) {
      failing.sql("CREATE TABLE jot (id INT, v TEXT) ENGINE = MyISAM");
      LogConsumer consumer = failing.start().consume(sink, failing.changesOf("t"));
      assertThatThrownBy(() -> failing.fill("jot", 1, 500))
          .hasStackTraceContaining("max_binlog_stmt_cache_size");

      assertThat(stopOf(consumer, "t").detail()).contains("incident");
      failing.capture.reload("t");
      await(consumer, "t", ConsumerStatus.State.STREAMING);
    }
  }

  @Test
  void anEventOfUnknownKindPausesTheCaptureWithAllBeforeItStored() {
    try (FaultProxy proxy = FaultProxy.to(rig.source)) {
      List<ReaderStatus> reported = new CopyOnWriteArrayList<>();
      rig.start(builder -> builder.source(proxy.url()).listener(reported::add));
      LogConsumer consumer = rig.consume(sink, rig.changesOf("other"));
      for (int term = 0; term < 3; term++) {
        proxy.rewrite(BinlogEvent.rowsContaining("strange"), event -> event[4] = 99);
      }
      rig.sql("INSERT INTO other VALUES (1, '')", "INSERT INTO other VALUES (2, 'strange')");
      await(
          "it is refused",
          () ->
              reported.stream().anyMatch(status -> status.health() == ReaderStatus.Health.REFUSED));

      ReaderStatus refused =
          reported.stream()
              .filter(status -> status.problem().isPresent())
              .findFirst()
              .orElseThrow();
      assertThat(refused.problem().orElseThrow().reason()).isEqualTo(Reason.UNKNOWN_EVENT);
      assertThat(refused.storedChanges()).isOne();
      rig.settle(consumer); // The fourth term gets the event as it is.
      await("it reads", () -> reported.size() >= 3);
      assertThat(reported)
          .extracting(ReaderStatus::health)
          .containsExactly(
              ReaderStatus.Health.READING,
              ReaderStatus.Health.REFUSED,
              ReaderStatus.Health.READING);
      assertThat(sink.lines()).containsExactly("INSERT other 1", "INSERT other 2");
      rig.capture.close();
    }
  }
}
