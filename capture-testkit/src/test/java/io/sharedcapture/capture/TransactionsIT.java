package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.stopOf;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.Change;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.testkit.internal.fault.BinlogEvent;
import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.internal.fault.FaultProxy;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.Replica;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TestServers.class)
class TransactionsIT {
  private final Recorder sink = new Recorder();
  private Rig rig;

  @BeforeEach
  void open(ServerPair servers) {
    rig = new Rig(servers).tables("a", "b");
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void xaRowsAppearAtTheirCommitOnlyAlsoAcrossARestart() {
    LogConsumer consumer = rig.start().consume(sink, rig.changesOf("a"));
    prepare("undone", "INSERT INTO a VALUES (1, '')");
    prepare("late", "INSERT INTO a VALUES (2, '')");
    rig.sql(
        "XA START 'one'",
        "INSERT INTO a VALUES (3, '')",
        "XA END 'one'",
        "XA COMMIT 'one' ONE PHASE");
    rig.settle(consumer);
    assertThat(sink.lines()).containsExactly("INSERT a 3");
    assertThat(rig.storeRows("capture_prepared")).isEqualTo(2);

    rig.start().sql("XA ROLLBACK 'undone'", "INSERT INTO a VALUES (4, '')", "XA COMMIT 'late'");
    rig.settle(consumer);

    assertThat(sink.lines()).containsExactly("INSERT a 3", "INSERT a 4", "INSERT a 2");
    assertThat(rig.storeRows("capture_prepared") + rig.storeRows("capture_staged")).isZero();
    rig.assertSound();
  }

  @Test
  void anXaTransactionAcrossASubscriptionsStartIsAGapOnThatTableAlone() {
    LogConsumer consumer = rig.start().consume(sink, rig.changesOf("a"));
    prepare("both", "INSERT INTO a VALUES (1, '')", "INSERT INTO b VALUES (1, '')");
    consumer.add(rig.changesOf("b"));
    rig.sql("XA COMMIT 'both'");
    rig.settle(consumer);

    assertThat(stopOf(consumer, "b").reason()).isEqualTo(Reason.GAP);
    assertThat(sink.lines()).containsExactly("INSERT a 1");
  }

  @Test
  void anXaTransactionWhosePrepareWasNeverSeenIsAGapOnEveryTable() {
    prepare("early", "INSERT INTO b VALUES (1, '')");
    LogConsumer consumer = rig.start().consume(sink, rig.changesOf("a"));
    rig.sql("XA COMMIT 'early'");

    assertThat(stopOf(consumer, "a").detail()).contains("prepared before the capture began");
  }

  /** Whether a server logs undone rows depends on its version, so the proxy makes the event. */
  @ParameterizedTest(
      name = "rows that a logged ROLLBACK TO undid stay out, at a commit limit of {0}")
  @ValueSource(ints = {1, 3, 1000})
  void rowsThatALoggedRollbackToUndidStayOut(int commitLimit) {
    byte[] rollback = "ROLLBACK TO `point`".getBytes(UTF_8);
    try (FaultProxy proxy = FaultProxy.to(rig.source)) {
      rig.start(builder -> builder.source(proxy.url()).commitLimit(commitLimit));
      LogConsumer consumer = rig.consume(sink, rig.changesOf("a"));
      Fault rewritten =
          proxy.rewrite(
              BinlogEvent.containing("SAVEPOINT `standin`"),
              event ->
                  System.arraycopy(
                      rollback,
                      0,
                      event,
                      new String(event, ISO_8859_1).indexOf("SAVEPOINT"),
                      rollback.length));
      rig.sql(
          "BEGIN",
          "INSERT INTO a VALUES (1, '')",
          "SAVEPOINT `Point`",
          "INSERT INTO a VALUES (2, ''), (3, '')",
          "INSERT INTO a VALUES (4, ''), (5, '')",
          "INSERT INTO a VALUES (6, ''), (7, '')",
          "SAVEPOINT standin",
          "INSERT INTO a VALUES (8, '')",
          "COMMIT");
      rig.settle(consumer);
      rig.capture.close();

      assertThat(rewritten.fired()).isTrue();
      assertThat(sink.lines()).containsExactly("INSERT a 1", "INSERT a 8");
      assertThat(rig.storeRows("capture_staged")).isZero();
      rig.assertSound();
    }
  }

  @Test
  void rowsUndoneBesideATableThatCannotUndoStayOut() {
    // With GTIDs a transaction cannot write a MyISAM table.
    try (MySqlServer plain =
            MySqlServer.start("--gtid-mode=OFF", "--enforce-gtid-consistency=OFF");
        Rig own = new Rig(plain, rig.state).tables("a").start()) {
      own.sql("CREATE TABLE jot (n INT) ENGINE = MyISAM");
      LogConsumer consumer = own.consume(sink, own.changesOf("a"));
      own.sql(
          "BEGIN",
          "INSERT INTO a VALUES (1, '')",
          "SAVEPOINT `Point`",
          "INSERT INTO a VALUES (2, ''), (3, '')",
          "INSERT INTO jot VALUES (1)",
          "ROLLBACK TO point",
          "INSERT INTO a VALUES (8, '')",
          "COMMIT");
      own.settle(consumer);

      assertThat(sink.lines()).containsExactly("INSERT a 1", "INSERT a 8");
    }
  }

  @Test
  void compressedTransactionsAreReadAndResumedAfter() {
    LogConsumer consumer = rig.start().consume(sink, rig.changesOf("a"), rig.changesOf("b"));
    String compress = "SET binlog_transaction_compression = ON";
    rig.sql(
        compress,
        "BEGIN",
        "INSERT INTO a VALUES (1, REPEAT('x', 999))",
        "INSERT INTO b VALUES (2, '')",
        "COMMIT");
    Rig.await("both arrive", () -> sink.lines().size() == 2);
    rig.start().sql(compress, "UPDATE a SET v = REPEAT('y', 999)");
    rig.settle(consumer);

    assertThat(sink.lines()).containsExactly("INSERT a 1", "INSERT b 2", "UPDATE a 1");
    assertThat(sink.changes().get(2).before().getString("v")).isEqualTo("x".repeat(999));
  }

  @Test
  void aPromotedReplicaIsFollowedAcrossTaggedGtidsAndHoles() {
    String foreign = "5e5e5e5e-0000-4000-8000-000000000001";
    try (MySqlServer primary = MySqlServer.start("--gtid-mode=ON");
        MySqlServer replica = MySqlServer.start("--gtid-mode=ON");
        Rig own = new Rig(primary, rig.state).tables("a").start()) {
      Replica replication = Replica.start(replica, primary);
      LogConsumer consumer = own.consume(sink, own.changesOf("a"));
      // Tags came with MySQL 8.3.
      String second = foreign + (primary.isAtLeast(8, 3) ? ":upkeep:7" : ":7");
      own.sql(
          as(foreign + ":1"),
          "INSERT INTO a VALUES (1, '')",
          as(second),
          "INSERT INTO a VALUES (2, '')",
          as(foreign + ":3"),
          "INSERT INTO a VALUES (3, '')");
      own.settle(consumer);
      own.capture.close();
      own.sql(as(foreign + ":2"), "INSERT INTO a VALUES (4, '')");
      replication.catchUpAndDetach();

      own.start(builder -> builder.source(replica.url())).settle(consumer);
      replica.execute("INSERT INTO " + own.db + ".a VALUES (5, '')");
      own.start(builder -> builder.source(replica.url())).settle(consumer);

      assertThat(sink.lines())
          .containsExactly("INSERT a 1", "INSERT a 2", "INSERT a 3", "INSERT a 4", "INSERT a 5");
      assertThat(sink.changes().get(1).transaction().id()).isEqualTo(second);
    }
  }

  @Test
  void aBatchEndsWithATransactionUnlessThatOneAloneExceedsTheLimit() {
    rig.start();
    CapturedLogSource source =
        CapturedLogSource.of(rig.store, rig.changesOf("a"), rig.changesOf("b"))
            .withBatchLimit(4, 1 << 20);
    rig.fill("a", 1, 3);
    rig.sql(
        "BEGIN",
        "INSERT INTO b VALUES (1, '')",
        "INSERT INTO a VALUES (4, '')",
        "INSERT INTO b VALUES (2, '')",
        "COMMIT");
    rig.fill("a", 10, 6);
    rig.capture.awaitCaughtUp(Rig.PATIENCE);
    rig.settle(rig.closing(source.consume(sink)));

    assertThat(sink.batches())
        .extracting(batch -> batch.changes().size())
        .containsExactly(3, 3, 4, 2);
    assertThat(sink.batches())
        .extracting(Batch::endsTransaction)
        .containsExactly(true, true, false, true);
    assertThat(sink.batches().get(1).changes())
        .extracting(Change::subscription)
        .containsExactly("b", "a", "b");
  }

  private void prepare(String xid, String... statements) {
    rig.sql(
        List.of(
                List.of("XA START '" + xid + "'"),
                List.of(statements),
                List.of("XA END '" + xid + "'", "XA PREPARE '" + xid + "'"))
            .stream()
            .flatMap(List::stream)
            .toArray(String[]::new));
  }

  private static String as(String gtid) {
    return "SET gtid_next = '" + gtid + "'";
  }
}
