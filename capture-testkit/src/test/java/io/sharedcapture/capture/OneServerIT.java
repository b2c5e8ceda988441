package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.PATIENCE;
import static io.sharedcapture.capture.Rig.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.Sink;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.FaultProxy;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.Replica;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A capture that names no store keeps its log on the source's server. */
@ExtendWith(TestServers.class)
class OneServerIT {
  private final MySqlServer server;
  private final String db;

  OneServerIT(ServerPair servers) {
    server = servers.source();
    db = server.createDatabase("one");
    server.execute(
        "CREATE TABLE " + db + ".t (id INT PRIMARY KEY)", "INSERT INTO " + db + ".t VALUES (1)");
  }

  @Test
  void itGoesOnAfterARestartAndLeavesNothingOpenOrInTheApplicationsDatabase() {
    CaptureBuilder builder = SharedCapture.builder().source(server.url(db)).name(db);
    Recorder sink = new Recorder();
    for (int id = 2; id <= 3; id++) {
      SharedCapture capture = builder.start();
      try (capture;
          LogConsumer consumer = consume(capture, sink)) {
        consumer.awaitDelivered("t", PATIENCE);
        String line = (id == 2 ? "LOAD t " : "INSERT t ") + (id - 1);
        Await.until(line, () -> sink.lines().contains(line));
        consumer.awaitCaughtUp(PATIENCE);
        assertThat(capture.readerStatus().budgetBytes()).isEqualTo(1 << 30);
      }
      assertThat(refusal(capture::status).reason()).isEqualTo(Reason.CLOSED);
      server.execute("INSERT INTO " + db + ".t VALUES (" + id + ")");
    }

    assertThat(sink.lines())
        .containsExactly("LoadBegan t", "LOAD t 1", "LoadEnded t", "INSERT t 2");
    assertThat(server.query("SHOW TABLES FROM " + db)).containsExactly(List.of("t"));
    try (CaptureStore store =
        CaptureStore.openExisting(server.url(CaptureStore.DEFAULT_DATABASE), db)) {
      assertThat(store.verify().damage()).isEmpty();
      assertThat(refusal(() -> builder.name("other").store(store).start()).reason())
          .isEqualTo(Reason.INVALID_ARGUMENT);
      builder.name(db).start().close();
      assertThat(store.subscriptions()).hasSize(1);
    }
  }

  @Test
  void twoCapturesAndTheirConsumersFallSilentWhenTheApplicationDoes() {
    CaptureBuilder builder =
        SharedCapture.builder().source(server.url()).replayWindow(Duration.ZERO);
    try (SharedCapture one = builder.name(db + "a").start();
        SharedCapture two = builder.name(db + "b").start();
        LogConsumer first = consume(one, new Recorder());
        LogConsumer second = consume(two, new Recorder())) {
      first.awaitDelivered("t", PATIENCE);
      second.awaitDelivered("t", PATIENCE);
      Await.until(
          "the binlog stands still for longer than any timer",
          () -> {
            long before = BinlogGrowth.size(server);
            return !Await.within(
                Duration.ofMillis(2500), () -> BinlogGrowth.size(server) != before);
          });
    }
  }

  @Test
  void oneRowCommitsGrowTheBinlogByAtMostTwoAndAHalfTimes() {
    for (String load : System.getProperty("sharedcapture.growth", "1,1200,250").split(";", -1)) {
      int[] given = Stream.of(load.split(",", 3)).mapToInt(Integer::parseInt).toArray();
      BinlogGrowth growth = BinlogGrowth.measure(server, given[0], given[1], given[2]);
      System.out.println(load + " " + growth);
      assertThat(growth.times()).isLessThanOrEqualTo(2.5);
    }
  }

  @Test
  void anAccountThatCannotWriteThereIsToldTheGrantThatIsEnough() {
    server.execute(
        "CREATE USER " + db,
        "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + db,
        "GRANT SELECT ON " + db + ".* TO " + db);
    CaptureBuilder builder = SharedCapture.builder().source(server.url(), db, "").name(db);

    Problem problem = refusal(builder::start);
    assertThat(problem.detail()).contains("No store is named", "shared_capture");
    server.execute(problem.remedy().replaceAll("Run: (.*);.*", "$1"));

    try (SharedCapture capture = builder.start();
        LogConsumer consumer = consume(capture, new Recorder())) {
      consumer.awaitDelivered("t", PATIENCE);
    }
  }

  @Test
  void aReplicaIsRefusedUntouchedAndTheLogMovesWithTheDataWhenItIsPromoted() {
    try (ServerPair own = new ServerPair(MySqlServer.start(), MySqlServer.start());
        FaultProxy address = FaultProxy.to(own.source())) {
      MySqlServer old = own.source();
      MySqlServer next = own.state();
      Replica replica = Replica.start(next, old);
      CaptureBuilder onReplica = SharedCapture.builder().source(next.url());
      assertThat(refusal(onReplica::start).detail()).contains("No store is named", "is a replica");
      next.execute("SET GLOBAL read_only = ON");
      assertThat(refusal(onReplica::start).detail()).contains("No store is named", "is read-only");
      assertThat(next.value("SELECT @@global.gtid_executed")).isEmpty();

      old.execute("CREATE DATABASE " + db, "CREATE TABLE " + db + ".t (id INT PRIMARY KEY)");
      Recorder sink = new Recorder();
      try (SharedCapture capture = SharedCapture.builder().source(address.url()).start();
          LogConsumer consumer = consume(capture, sink)) {
        consumer.awaitDelivered("t", PATIENCE);
        old.execute("INSERT INTO " + db + ".t VALUES (1)");
        capture.awaitCaughtUp(PATIENCE);
        consumer.awaitCaughtUp(PATIENCE);

        next.execute("SET GLOBAL read_only = OFF");
        String all = old.value("SELECT @@global.gtid_executed");
        next.value("SELECT WAIT_FOR_EXECUTED_GTID_SET('" + all + "', 60)");
        assertThat(
                List.of(
                    refusal(onReplica::start),
                    refusal(onReplica::remove),
                    refusal(onReplica::acceptGapNow)))
            .as("with a store that has replicated")
            .allSatisfy(problem -> assertThat(problem.detail()).contains("is a replica"));
        assertThat(next.value("SELECT @@global.gtid_executed"))
            .doesNotContain(next.value("SELECT @@server_uuid"));

        old.execute("SET GLOBAL super_read_only = ON");
        replica.catchUpAndDetach();
        next.execute("SET GLOBAL read_only = OFF", "INSERT INTO " + db + ".t VALUES (2)");
        old.execute("SET GLOBAL read_only = OFF"); // So that no error tells of the move.
        address.pointAt(next);

        Await.until(
            () -> capture.readerStatus() + " " + consumer.status(),
            () -> sink.lines().contains("INSERT t 2"));
        assertThat(sink.lines()).endsWith("LoadEnded t", "INSERT t 1", "INSERT t 2");
        try (CaptureStore moved =
            CaptureStore.openExisting(
                next.url(CaptureStore.DEFAULT_DATABASE), CaptureStore.DEFAULT_NAME)) {
          assertThat(moved.status().readerRunning()).isTrue();
          Await.until(
              "the consumer's claim has moved too",
              () -> moved.status().subscriptions().get(0).hasConsumer());
          assertThat(moved.verify().damage()).isEmpty();
        }
      }
    }
  }

  private LogConsumer consume(SharedCapture capture, Sink sink) {
    return CapturedLogSource.of(capture.store(), capture.subscribe("t", db + ".t")).consume(sink);
  }
}
