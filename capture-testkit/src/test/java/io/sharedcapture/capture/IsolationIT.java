package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.await;
import static io.sharedcapture.capture.Rig.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.Row;
import io.sharedcapture.core.ReaderStatus.Health;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.Verification;
import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.internal.fault.FaultProxy;
import io.sharedcapture.testkit.internal.fault.Request;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The trouble of one table, one call or one process stays with it. */
@ExtendWith(TestServers.class)
class IsolationIT {
  private final Recorder sink = new Recorder();
  private Rig rig;

  @BeforeEach
  void open(ServerPair servers) {
    rig = new Rig(servers).tables("orders", "other");
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aSourceWithNoConnectionToSpareHoldsUpRequestsAndNoChanges() {
    String user = "'" + rig.db + "'";
    rig.sql(
        "CREATE USER " + user + " IDENTIFIED BY 'secret' WITH MAX_USER_CONNECTIONS 50",
        "GRANT ALL ON *.* TO " + user);
    rig.start(
        builder -> builder.source(rig.source.url().replace("?user=root", ""), rig.db, "secret"));
    rig.consume(sink, rig.changesOf("orders"));
    rig.sql("ALTER USER " + user + " WITH MAX_USER_CONNECTIONS 1");
    rig.source
        .query(
            "SELECT id FROM information_schema.processlist WHERE command = 'Sleep' AND user = "
                + user)
        .forEach(session -> rig.sql("KILL " + session.get(0)));
    SubscriptionRequest request = rig.request("other").changesOnly();

    assertThat(refusal(() -> rig.store.subscribe(List.of(request), Duration.ofSeconds(3))).detail())
        .contains("limit of connections");

    rig.sql("INSERT INTO orders VALUES (1, 'a')");
    await("the change arrives", () -> sink.lines().size() == 1);
    rig.sql("ALTER USER " + user + " WITH MAX_USER_CONNECTIONS 0");
    assertThat(rig.capture.subscribe(request).problem()).isEmpty();
    assertThat(rig.capture.readerStatus().lastError()).isEmpty();
  }

  @Test
  void noTableOfAnyStoreCanBeSubscribedTo() {
    String storeDb = rig.source.createDatabase("state");
    try (CaptureStore another = CaptureStore.open(rig.source.url(storeDb), "another")) {
      SharedCapture.builder().source(rig.state.url()).store(another).start().close();
    }
    rig.start();

    assertThat(rig.source.query("SHOW TABLES FROM " + storeDb))
        .isNotEmpty()
        .allSatisfy(
            table -> {
              var request = SubscriptionRequest.of(table.get(0), storeDb + "." + table.get(0));
              Problem problem = refusal(() -> rig.capture.subscribe(request));
              assertThat(problem.reason()).isEqualTo(Reason.TABLE_UNSUPPORTED);
              assertThat(problem.detail()).contains("store");
            });
  }

  @Test
  void verifiersThatHangLeaveAConnectionToTheReaderAndTheConsumers() {
    try (FaultProxy proxy = FaultProxy.to(rig.state);
        CaptureStore store = CaptureStore.open(proxy.url(rig.storeDb), "shop");
        SharedCapture capture = rig.builder().store(store).start()) {
      Request page = Request.containing("FROM capture_frame FORCE INDEX (PRIMARY)");
      List<Fault> holds = List.of(proxy.hold(page), proxy.hold(page));
      List<CompletableFuture<Verification>> calls =
          Stream.generate(() -> CompletableFuture.supplyAsync(store::verify, IsolationIT::spawn))
              .limit(3)
              .toList();
      holds.get(0).awaitFired();

      Subscription orders = capture.subscribe(rig.request("orders").changesOnly());
      try (LogConsumer unused = CapturedLogSource.of(store, orders).consume(sink)) {
        rig.sql("INSERT INTO orders VALUES (1, 'a')");
        await("the change arrives", () -> sink.lines().size() == 1);
      }

      assertThat(calls).noneMatch(CompletableFuture::isDone);
      holds.forEach(Fault::release);
      assertThat(calls).allMatch(call -> call.join().isSound());
    }
  }

  @Test
  void aLoaderThatFreezesSoonLetsGoOfItsTable() throws Exception {
    rig.sql(
        "CREATE TABLE big (id INT PRIMARY KEY, v LONGBLOB)",
        "INSERT INTO big VALUES (1, REPEAT('x', 12000000)), (2, REPEAT('x', 12000000))");
    try (FaultProxy proxy = FaultProxy.to(rig.source)) {
      rig.start(builder -> builder.source(proxy.url()));
      Fault frozen = proxy.holdReply(Request.containing("LENGTH(`v`)"));
      Subscription big = rig.capture.subscribe(rig.request("big"));
      frozen.awaitFired();

      rig.sql("SET lock_wait_timeout = 5", "ALTER TABLE big COMMENT 'altered'");

      frozen.release();
      rig.consume(sink, big);
      await("the load ends", () -> sink.lines().contains("LoadEnded big"));
      assertThat(sink.changes()).hasSize(2);
      rig.capture.close();
    }
  }

  @Test
  void aRowAboveTheSourcesPacketLimitLoadsOrNamesThatLimit() {
    rig.sql(
        "CREATE TABLE big (id INT PRIMARY KEY, b LONGBLOB, t LONGTEXT, j JSON)",
        """
        INSERT INTO big VALUES
          (1, REPEAT('b', 2000000), REPEAT('t', 2000000), JSON_ARRAY(REPEAT('j', 900000), 1.5))""",
        "CREATE TABLE doc (id INT PRIMARY KEY, j JSON) SELECT 1 id, JSON_ARRAY(REPEAT('j', 2000000)) j");
    String limit = rig.source.value("SELECT @@global.max_allowed_packet");
    rig.source.execute("SET GLOBAL max_allowed_packet = 1048576");
    try {
      rig.start();
      rig.consume(sink, rig.capture.subscribe(rig.request("big")));
      await(
          "the load ends or is held",
          () -> !sink.changes().isEmpty() || rig.status("big").problem().isPresent());
      rig.capture.subscribe(rig.request("doc"));
      await("the other is held", () -> rig.status("doc").problem().isPresent());
      assertThat(rig.status("doc").problem().orElseThrow().remedy()).contains("max_allowed_packet");
    } finally {
      rig.source.execute("SET GLOBAL max_allowed_packet = " + limit);
    }

    assertThat(rig.status("big").problem()).isEmpty();
    Row row = sink.changes().get(0).row();
    assertThat(List.of(row.getBytes("b").length, row.getString("t").length()))
        .containsOnly(2_000_000);
    assertThat(row.getString("j").replace("j".repeat(900_000), "J")).isEqualTo("[\"J\", 1.5]");
  }

  @Test
  void aReaderThatWaitsForRoomLetsGoOfTheBinlog() {
    rig.sql("CREATE TABLE big (id INT PRIMARY KEY, v LONGBLOB)");
    rig.start(builder -> builder.logBudget(64 << 10).withoutParking().lease(Duration.ofSeconds(2)));
    Subscription orders = rig.changesOf("orders");
    String dumps =
        "SELECT IFNULL(MAX(id), 0) FROM information_schema.processlist WHERE command LIKE 'Binlog Dump%'";
    String dump = rig.source.value(dumps);
    for (int i = 0; i < 8; i++) {
      rig.fill("orders", 1000 * i, 1000);
    }
    rig.sql("INSERT INTO big VALUES (1, REPEAT('x', 20000000))");
    await("it waits", () -> rig.capture.readerStatus().health() == Health.WAITING_FOR_ROOM);

    await("its binlog connection is gone", () -> !rig.source.value(dumps).equals(dump));

    assertThat(rig.capture.readerStatus().health()).isEqualTo(Health.WAITING_FOR_ROOM);
    rig.settle(rig.consume(sink, orders));
    assertThat(sink.changes()).hasSize(8000);
    assertThat(rig.capture.readerStatus().lastError().orElseThrow().reason())
        .isEqualTo(Reason.BUDGET_SPENT);
  }

  private static void spawn(Runnable task) {
    new Thread(task).start();
  }
}
