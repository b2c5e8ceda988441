package io.sharedcapture.testkit.matrix;

import static io.sharedcapture.testkit.matrix.Case.converges;
import static io.sharedcapture.testkit.matrix.Case.holds;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.ReaderStatus.Health;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.ConsumerStatus.State;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.BinlogEvent;
import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.internal.fault.FaultProxy;
import io.sharedcapture.testkit.internal.fault.Peer;
import io.sharedcapture.testkit.internal.fault.Request;
import io.sharedcapture.testkit.matrix.Case.Servers;
import io.sharedcapture.testkit.matrix.ChildMain.Command;
import io.sharedcapture.testkit.matrix.Trial.Snapshot;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.Replica;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** A source that is another server, has lost its binlog, or sends what cannot be read. */
final class SourceCases {
  /** Longer than the reader waits before it stores a resume point that has moved by itself. */
  private static final Duration QUIET = Duration.ofSeconds(3);

  /** Where a row event says how much extra data it has. */
  private static final int EXTRA_DATA_LENGTH = 27;

  private SourceCases() {}

  static List<Case> all() {
    return List.of(
        holds("R16-source", SourceCases::theAddressLeadsToAnotherServer),
        holds("R16-binlog", SourceCases::theBinlogIsPurged),
        holds("binlog-reset", SourceCases::theBinlogIsResetAndGrowsAgain).on(Servers.FRESH_SOURCE),
        converges("reader-error", SourceCases::decodingFailsAndTheDumpIsKilled),
        holds("same-server", SourceCases::storeAndSourceShareAServer).on(Servers.ONE),
        converges("failover", SourceCases::aReplicaWithEverythingIsPromoted)
            .on(Servers.FRESH_SOURCE),
        converges("semi-sync", SourceCases::aCommitThatNoReplicaHasIsLostInAFailover)
            .on(Servers.FRESH_SOURCE),
        converges("switchover", SourceCases::aReplicaIsPromotedAndTheOldSourceStaysUp)
            .on(Servers.FRESH_SOURCE),
        holds("failover-behind", SourceCases::aReplicaThatIsBehindIsPromoted)
            .on(Servers.FRESH_SOURCE));
  }

  private static void theAddressLeadsToAnotherServer(Trial trial) throws Exception {
    DamageCases.runAndKill(trial);
    trial.stage().sourceProxy().pointAt(trial.stage().startServer());
    DamageCases.refusesToStart(trial, Reason.SOURCE_CHANGED);
  }

  private static void theBinlogIsPurged(Trial trial) throws Exception {
    DamageCases.runAndKill(trial);
    MySqlServer source = trial.stage().captured();
    trial.workload().mixAll();
    source.execute("FLUSH BINARY LOGS");
    String newest = binlogEnd(source).file();
    Await.until(
        "the old files are purged",
        () -> {
          source.execute("PURGE BINARY LOGS TO '" + newest + "'");
          return source.query("SHOW BINARY LOGS").size() == 1;
        });
    DamageCases.refusesToStart(trial, Reason.BINLOG_LOST);
  }

  private static void theBinlogIsResetAndGrowsAgain(Trial trial) throws Exception {
    DamageCases.runAndKill(trial);
    MySqlServer source = trial.stage().captured();
    BinlogPlace end = binlogEnd(source);
    String reset =
        (source.isAtLeast(8, 4) ? "RESET BINARY LOGS AND GTIDS" : "RESET MASTER")
            + " TO "
            + Integer.parseInt(end.file().substring("binlog.".length()));
    if (trial.stage().source().servers().isReplica()) {
      String applied = source.value("SELECT @@global.gtid_executed");
      source.execute(
          "STOP REPLICA", reset, "SET GLOBAL gtid_purged = '" + applied + "'", "START REPLICA");
    } else {
      source.execute(reset);
    }
    while (binlogEnd(source).offset() < 2 * end.offset()) {
      trial.workload().mixAll();
    }
    assertThat(binlogEnd(source).file()).isEqualTo(end.file());
    DamageCases.refusesToStart(trial, Reason.BINLOG_LOST);
  }

  private static void decodingFailsAndTheDumpIsKilled(Trial trial) throws Exception {
    App app = trial.begin();
    FaultProxy source = trial.stage().sourceProxy();
    trial.awaitStored(); // On one server, the sink's own writes move the head too.
    Snapshot before = trial.snapshot("t1");
    long position = trial.probe().root("head_position");
    BinlogEvent lastRows = BinlogEvent.rowsContaining("mixed");
    Fault garbled = source.rewrite(lastRows, event -> event[EXTRA_DATA_LENGTH + 1] = 0x7F);
    Fault again = source.holdBefore(lastRows);
    // The rewrite takes the first such event. The hold is for the connection after that one.
    trial.workload().mix("t1");
    trial.workload().commit(transaction -> transaction.updateAll("t2"));
    garbled.awaitFired();
    app.awaitReader(Health.REFUSED, Reason.UNKNOWN_EVENT);
    Peer dump = again.awaitFired();
    assertThat(trial.probe().root("head_position")).isEqualTo(position);

    Fault third = source.holdBefore(lastRows);
    trial.stage().captured().execute("KILL " + dump.connectionId());
    again.drop();
    app.awaitReader(Health.RECONNECTING, Reason.SOURCE_UNAVAILABLE);
    third.awaitFired();
    assertThat(trial.probe().root("head_position")).isEqualTo(position);
    trial.requireUnchanged(before);

    third.release();
    trial.converges();
  }

  private static void storeAndSourceShareAServer(Trial trial) throws Exception {
    trial.set(Setting.ALLOW_SAME_SERVER, 0);
    trial.stage().operator();
    App refused = trial.launch();
    Snapshot before = trial.snapshot();
    refused.call(Command.START).awaitRefusal(Reason.SAME_SERVER);
    trial.holds(before);
    refused.kill();

    trial.set(Setting.ALLOW_SAME_SERVER, 1);
    trial.begin();
    trial.workload().mixAll();
    trial.converges();

    AtomicLong size = new AtomicLong();
    AtomicLong grewAt = new AtomicLong();
    Await.until(
        "the binlog stops growing",
        () -> {
          long now = binlogEnd(trial.stage().captured()).offset();
          if (size.getAndSet(now) != now) {
            grewAt.set(System.nanoTime());
          }
          return System.nanoTime() - grewAt.get() > QUIET.toNanos();
        });
    trial.note("nothing written for " + QUIET.toSeconds() + " s");
  }

  private static void aReplicaWithEverythingIsPromoted(Trial trial) throws Exception {
    Replica replica = replicate(trial);
    trial.begin();
    trial.workload().mixAll();
    trial.converges();
    // The replica gets changes that the reader has yet to see.
    Fault stream = trial.stage().sourceProxy().holdBefore(BinlogEvent.rowsContaining("mixed"));
    trial.workload().mixAll();
    stream.awaitFired();
    replica.catchUpAndDetach();
    trial.stage().source().servers().kill();
    promote(trial, replica.server());
    stream.drop();
    trial.workload().mixAll();
    trial.converges();
    assertThat(trial.stage().store().column("SELECT source_uuid FROM capture_root"))
        .containsExactly(replica.server().value("SELECT @@server_uuid"));
  }

  private static void aReplicaIsPromotedAndTheOldSourceStaysUp(Trial trial) throws Exception {
    Replica replica = replicate(trial);
    trial.begin();
    trial.workload().mixAll();
    trial.converges();
    trial.stage().source().execute("SET GLOBAL super_read_only = ON");
    replica.catchUpAndDetach();

    promote(trial, replica.server());
    trial.workload().mixAll();

    // Nothing asks the reader for anything meanwhile, so it has to notice by itself.
    List<String> promoted = List.of(replica.server().value("SELECT @@server_uuid"));
    Database store = trial.stage().store();
    assertThat(
            Await.within(
                Duration.ofSeconds(15),
                () -> store.column("SELECT source_uuid FROM capture_root").equals(promoted)))
        .as("the reader has moved within 15 s")
        .isTrue();
    trial.converges();
  }

  private static void aReplicaThatIsBehindIsPromoted(Trial trial) throws Exception {
    Replica replica = replicate(trial);
    App app = trial.begin();
    replica.catchUpAndDetach();
    trial.workload().mixAll();
    trial.converges();
    Snapshot target = Snapshot.of(() -> trial.comparison().targetRows("t1"));
    trial.stage().source().servers().kill();
    trial.awaitLoss(app, Reason.SOURCE_UNAVAILABLE);

    // A store on the source goes back with the data, so it is the consumers that are ahead.
    boolean storeGoesBack = trial.stage().hasStoreOnSource();
    Snapshot before = storeGoesBack ? target : trial.snapshot();
    promote(trial, replica.server());
    trial.workload().commit(transaction -> transaction.insert("t1", 1, "'diverged'"));
    if (storeGoesBack) {
      app.awaitConsumer("t1", State.STOPPED, Reason.CURSOR_MISMATCH);
      trial.expectDamage();
    } else {
      app.awaitReader(Health.REFUSED, Reason.SOURCE_CHANGED);
    }
    trial.holds(before);
  }

  private static void aCommitThatNoReplicaHasIsLostInAFailover(Trial trial) throws Exception {
    Replica replica = replicate(trial);
    Database source = trial.stage().source();
    MySqlServer first = trial.stage().captured();
    App app = trial.begin();
    source
        .servers()
        .executeUnlogged("INSTALL PLUGIN rpl_semi_sync_source SONAME 'semisync_source.so'");
    // The reader has found the plugin once a second look begins.
    Request look = Request.containing("information_schema.plugins");
    Requests.awaitLast(Requests.inTurn(2, () -> trial.stage().sourceProxy().hold(look))).release();
    trial.workload().mixAll();
    trial.converges();
    replica.catchUpAndDetach();
    Snapshot before = trial.snapshot("t1");

    first.execute(
        "SET GLOBAL rpl_semi_sync_source_timeout = 3600000",
        "SET GLOBAL rpl_semi_sync_source_enabled = ON");
    String t1 = source.name() + ".t1";
    MySqlServer primary = source.server();
    var unused = CompletableFuture.runAsync(() -> primary.execute("DELETE FROM " + t1));
    app.awaitReader(Health.READING, Reason.SOURCE_BUSY);
    trial.requireUnchanged(before);
    assertThat(first.query("SELECT id FROM " + t1)).as("what is committed").isNotEmpty();

    source.servers().kill();

    promote(trial, replica.server());
    trial.workload().mixAll();
    trial.converges();
  }

  static Replica replicate(Trial trial) {
    return Replica.start(trial.stage().startServer(), trial.stage().source().server());
  }

  static void promote(Trial trial, MySqlServer replica) {
    trial.note("replica promoted");
    trial.stage().promote(replica);
  }

  private static BinlogPlace binlogEnd(MySqlServer source) {
    List<List<String>> files = source.query("SHOW BINARY LOGS");
    List<String> last = files.get(files.size() - 1);
    return new BinlogPlace(last.get(0), Long.parseLong(last.get(1)));
  }
}
