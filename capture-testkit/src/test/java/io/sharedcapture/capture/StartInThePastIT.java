package io.sharedcapture.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class StartInThePastIT {
  private final Recorder sink = new Recorder();
  private Rig rig;

  @BeforeEach
  void open(ServerPair servers) {
    rig = new Rig(servers).tables("orders", "items");
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aNewCaptureStartsAfterAPlaceInCommitOrderAndTheCallCanBeRepeated() {
    insert("orders", 1);
    String start = present();
    insert("orders", 2);
    insert("items", 3);
    rig.sql("FLUSH BINARY LOGS");
    insert("orders", 4);
    List<SubscriptionRequest> requests =
        Stream.of("orders", "items").map(table -> rig.request(table).startingAfter(start)).toList();

    List<Subscription> made = rig.start().capture.subscribe(requests);
    LogConsumer consumer = rig.consume(sink, made.toArray(Subscription[]::new));
    insert("items", 5);
    rig.settle(consumer);
    rig.sql("ALTER TABLE orders ADD w INT");
    assertThat(rig.start().capture.subscribe(requests))
        .extracting(Subscription::id)
        .isEqualTo(made.stream().map(Subscription::id).toList());
    rig.settle(consumer);

    assertThat(sink.lines())
        .containsExactly(
            "INSERT orders 2",
            "INSERT items 3",
            "INSERT orders 4",
            "INSERT items 5",
            "Altered orders");
    assertThat(rig.status("orders").lag()).isLessThan(Duration.ofMinutes(5));
    assertThat(rig.capture.subscribe(rig.request("orders").changesOnly()).id())
        .isEqualTo(made.get(0).id());
    assertThat(
            Rig.refusal(() -> rig.capture.subscribe(rig.request("orders").startingAfter(present())))
                .reason())
        .isEqualTo(Reason.SUBSCRIPTION_CONFLICT);
    rig.assertSound();
  }

  @Test
  void aRunningCaptureFillsAStartAfterGtidsWithoutAConsumerEvenIfTheSetHasAHole() {
    Recorder other = new Recorder();
    LogConsumer running = rig.start().consume(other, rig.changesOf("orders"));
    insert("orders", 1);
    String one = gtids();
    insert("orders", 2);
    String two = gtids();
    insert("orders", 3);
    String holed =
        rig.source.value(
            "SELECT GTID_SUBTRACT(@@gtid_executed, GTID_SUBTRACT('" + two + "', '" + one + "'))");
    insert("orders", 4);

    assertThat(keysAfter("plain", " " + one.toUpperCase(Locale.ROOT) + "\n"))
        .containsExactly(2, 3, 4);
    assertThat(keysAfter("holed", holed)).containsExactly(2, 4);
    assertThat(keysAfter("idle", gtids())).isEmpty();
    rig.settle(running);
    assertThat(other.changes()).hasSize(4);
  }

  @Test
  void xaTransactionsThatWerePreparedBeforeTheStartArriveAtTheirCommits() {
    prepare("early", 1);
    prepare("open", 2);
    rig.sql("FLUSH BINARY LOGS");
    String start = present();
    insert("orders", 3);
    rig.sql("XA COMMIT '" + rig.db + "early'");
    prepare("late", 4);
    try {
      rig.sql("XA COMMIT '" + rig.db + "open'", "XA COMMIT '" + rig.db + "late'");
      rig.start();
      prepare("last", 5);
      LogConsumer consumer =
          rig.consume(sink, rig.capture.subscribe(rig.request("orders").startingAfter(start)));
      rig.settle(consumer);
      rig.sql("XA COMMIT '" + rig.db + "last'");
      rig.settle(consumer);
    } finally {
      rig.source.query("XA RECOVER").stream()
          .map(row -> row.get(3))
          .filter(xid -> xid.startsWith(rig.db))
          .forEach(xid -> rig.sql("XA ROLLBACK '" + xid + "'"));
    }

    assertThat(sink.lines())
        .containsExactly(
            "INSERT orders 3",
            "INSERT orders 1",
            "INSERT orders 2",
            "INSERT orders 4",
            "INSERT orders 5");
    rig.assertSound();
  }

  @Test
  void aPatternStartsItsTablesInThePastAndOneThatWasCreatedLaterAtItsCreation() {
    String start = present();
    insert("orders", 1);
    rig.tables("born");
    insert("born", 2);

    Subscription all =
        rig.start()
            .capture
            .subscribe(SubscriptionRequest.of("all", rig.db + ".*").startingAfter(start));
    rig.settle(rig.consume(sink, all));

    assertThat(sink.lines())
        .containsExactlyInAnyOrder(
            "INSERT all/" + rig.db + ".orders 1", "INSERT all/" + rig.db + ".born 2");
  }

  @Test
  void aPlaceThatCannotBeUsedIsRefusedWithItsCauseAndNothingIsKept(ServerPair servers) {
    try (MySqlServer server = MySqlServer.start("--gtid-mode=ON", "--enforce-gtid-consistency=ON");
        Rig own = new Rig(server, servers.state()).tables("orders")) {
      String purgedGtids = server.value("SELECT @@gtid_executed");
      String purgedPlace = present(server);
      own.sql("INSERT INTO orders VALUES (1, '')", "FLUSH BINARY LOGS");
      String file = present(server).split(":", -1)[0];
      server.execute("PURGE BINARY LOGS TO '" + file + "'");
      String beforeAlter = present(server);
      own.sql("ALTER TABLE orders ADD w INT");
      long end = Long.parseLong(present(server).split(":", -1)[1]);
      String uuid = server.value("SELECT @@server_uuid");
      own.start();

      Map<String, String> causes = new LinkedHashMap<>();
      causes.put(purgedGtids, "BINLOG_LOST .*purged");
      causes.put(purgedPlace, "BINLOG_LOST .*purged");
      causes.put(uuid + ":1-9999", "INVALID_ARGUMENT .*future");
      causes.put(file + ":" + (end + 100_000), "INVALID_ARGUMENT .*future");
      causes.put(file + ":" + (end - 1), "INVALID_ARGUMENT .*No transaction begins");
      causes.put("3e11fa47-71ca-11e1-9e33-c80aa9429562:1-5", "SOURCE_CHANGED .*another server");
      causes.put("elsewhere.000001:4", "SOURCE_CHANGED .*another server");
      causes.put(
          "{\"file\":\"" + file + "\",\"pos\":" + end + ",\"server_id\":987654}",
          "SOURCE_CHANGED .*server id");
      causes.put(beforeAlter, "SCHEMA_CHANGED .*orders");
      causes.forEach(
          (place, cause) -> {
            Problem problem =
                Rig.refusal(
                    () -> own.capture.subscribe(own.request("orders").startingAfter(place)));
            assertThat(problem.reason() + " " + problem.detail()).as(place).containsPattern(cause);
          });
      assertThat(
              Rig.refusal(
                      () ->
                          own.capture.subscribe(
                              SubscriptionRequest.of("all", own.db + ".*")
                                  .startingAfter(purgedPlace)))
                  .reason())
          .isEqualTo(Reason.BINLOG_LOST);

      assertThat(own.store.subscriptions()).isEmpty();
      assertThat(own.storeRows("capture_parked") + own.storeRows("capture_pattern")).isZero();
      assertThat(own.storeRows("capture_stream")).isOne();
    }
  }

  private List<Object> keysAfter(String name, String start) {
    CapturedLogSource source =
        CapturedLogSource.of(
            rig.store,
            rig.capture.subscribe(
                SubscriptionRequest.of(name, rig.db + ".orders").startingAfter(start)));
    rig.capture.awaitCaughtUp(Rig.PATIENCE);
    return source.read(source.read(source.startCursor()).next()).changes().stream()
        .map(change -> change.key().get(0))
        .toList();
  }

  private void prepare(String xid, int id) {
    String name = "'" + rig.db + xid + "'";
    rig.sql(
        "XA START " + name,
        "INSERT INTO orders VALUES (" + id + ", '')",
        "XA END " + name,
        "XA PREPARE " + name);
  }

  private void insert(String table, int id) {
    rig.sql("INSERT INTO " + table + " (id) VALUES (" + id + ")");
  }

  private String gtids() {
    return rig.source.value("SELECT @@gtid_executed");
  }

  private String present() {
    return present(rig.source);
  }

  private static String present(MySqlServer server) {
    List<List<String>> files = server.query("SHOW BINARY LOGS");
    return String.join(":", files.get(files.size() - 1).subList(0, 2));
  }
}
