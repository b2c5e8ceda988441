package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.PATIENCE;
import static io.sharedcapture.capture.Rig.await;
import static io.sharedcapture.capture.Rig.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.sharedcapture.change.Change;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class SubscribingIT {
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
  void aRangeHoldsEveryChangeBetweenItsBoundariesAndNoOther() {
    rig.start().sql("INSERT INTO orders VALUES (1, 'before')");
    LogConsumer consumer = rig.consume(sink, rig.changesOf("orders"));
    Instant began = Instant.now().minusSeconds(5);
    rig.sql(
        "INSERT INTO orders VALUES (2, 'a')",
        "INSERT INTO items VALUES (9, 'x')",
        "BEGIN",
        "UPDATE orders SET id = 3, v = 'b' WHERE id = 2",
        "DELETE FROM orders WHERE id = 1",
        "COMMIT");
    Subscription ended = rig.capture.unsubscribe("orders");
    rig.sql("INSERT INTO orders VALUES (4, 'after')");
    consumer.awaitEnd(PATIENCE);

    assertThat(sink.lines())
        .containsExactly("INSERT orders 2", "UPDATE orders 3", "DELETE orders 1");
    List<Change> changes = sink.changes();
    assertThat(changes.get(1).keyChanged()).isTrue();
    assertThat(changes.get(1).before().getString("v")).isEqualTo("a");
    assertThat(changes.get(1).after().getString("V")).isEqualTo("b");
    assertThat(changes.get(1).transaction())
        .isEqualTo(changes.get(2).transaction())
        .isNotEqualTo(changes.get(0).transaction());
    assertThat(changes.get(0).commitTime()).isBetween(began, Instant.now().plusSeconds(5));
    assertThat(changes)
        .extracting(Change::version)
        .isSorted()
        .doesNotHaveDuplicates()
        .allMatch(
            version ->
                version > ended.start().orElseThrow().value()
                    && version < ended.stop().orElseThrow().value());
    rig.assertSound();
  }

  @Test
  void theSameRequestFromManyThreadsIsOneSubscriptionAndAnotherUnderItsNameIsRefused() {
    rig.start();
    List<CompletableFuture<Subscription>> calls =
        Stream.generate(
                () ->
                    CompletableFuture.supplyAsync(
                        () -> rig.changesOf("orders"), task -> new Thread(task).start()))
            .limit(6)
            .toList();

    assertThat(calls.stream().map(CompletableFuture::join).distinct()).hasSize(1);
    assertThat(refusal(() -> rig.capture.subscribe("orders", rig.db + ".items")).reason())
        .isEqualTo(Reason.SUBSCRIPTION_CONFLICT);
    assertThat(rig.capture.unsubscribe("orders")).isEqualTo(rig.capture.unsubscribe("orders"));
    assertThat(refusal(() -> rig.capture.unsubscribe("nobody")).reason())
        .isEqualTo(Reason.UNKNOWN_SUBSCRIPTION);
  }

  @Test
  void aTableThatCannotBeCapturedRefusesOnlyItsOwnRequest() {
    rig.start().sql("CREATE VIEW seen AS SELECT * FROM orders", "CREATE TABLE keyless (n INT)");
    List<SubscriptionRequest> requests =
        List.of(
            rig.request("absent"),
            rig.request("seen"),
            rig.request("keyless"),
            rig.request("items").withColumns("nope"),
            rig.request("orders").changesOnly());

    assertThat(refusal(() -> rig.capture.subscribe(requests)).detail())
        .contains("absent", "seen", "keyless", "nope");
    assertThat(
            rig.capture.subscriptions().stream()
                .collect(Collectors.toMap(Subscription::name, Subscription::state)))
        .containsEntry("orders", Subscription.State.STREAMING)
        .containsEntry("absent", Subscription.State.REFUSED)
        .containsEntry("items", Subscription.State.REFUSED);
    assertThat(rig.status("absent").problem().orElseThrow().reason())
        .isEqualTo(Reason.TABLE_NOT_FOUND);

    rig.tables("absent");
    assertThat(rig.changesOf("absent").state()).isEqualTo(Subscription.State.STREAMING);
  }

  @Test
  void namesWorkAsPeopleTypeThem() {
    rig.start().sql("CREATE TABLE `Line Items` (id INT PRIMARY KEY, `Unit Price` INT, other INT)");
    Subscription subscription =
        rig.capture.subscribe(
            SubscriptionRequest.of("it's; -- ü", " " + rig.db + " . `line items` ")
                .withColumns(" `unit price`")
                .changesOnly());
    LogConsumer consumer = rig.consume(sink, subscription);
    rig.sql("INSERT INTO `Line Items` VALUES (1, 7, 8)");
    rig.settle(consumer);

    assertThat(sink.lines()).containsExactly("INSERT it's; -- ü 1");
    assertThat(sink.changes().get(0).row().toMap()).containsOnlyKeys("id", "Unit Price");
  }

  @Test
  void neitherOtherColumnsNorOtherTablesReachTheStore() {
    rig.start()
        .sql(
            "CREATE TABLE users (id INT PRIMARY KEY, name VARCHAR(20), secret VARCHAR(20))",
            "INSERT INTO users VALUES (1, 'loaded-name', 'hidden-value')");
    LogConsumer consumer =
        rig.consume(sink, rig.capture.subscribe(rig.request("users").withColumns("name")));
    await(consumer, "users", ConsumerStatus.State.STREAMING);
    rig.sql(
        "INSERT INTO users VALUES (2, 'live-name', 'hidden-value')",
        "INSERT INTO items VALUES (1, 'hidden-value')");
    rig.settle(consumer);

    // Payloads this small are not compressed.
    String holding =
        "SELECT COUNT(*) FROM (SELECT payload FROM %1$s.capture_frame UNION ALL SELECT payload FROM %1$s.capture_piece) p WHERE LOCATE('%2$s', payload)";
    assertThat(rig.state.value(holding.formatted(rig.storeDb, "-name"))).isEqualTo("2");
    assertThat(rig.state.value(holding.formatted(rig.storeDb, "hidden"))).isEqualTo("0");
  }

  @Test
  void aLockedTableTimesOutWithoutHoldingUpOthersAndItsRequestStands() throws SQLException {
    rig.start();
    try (Connection locker = rig.source.connect(rig.db);
        Statement statement = locker.createStatement()) {
      statement.execute("LOCK TABLES orders WRITE");
      List<SubscriptionRequest> request = List.of(rig.request("orders").changesOnly());

      assertThat(refusal(() -> rig.store.subscribe(request, Duration.ofMillis(200))).reason())
          .isEqualTo(Reason.TIMEOUT);
      assertThat(rig.changesOf("items").state()).isEqualTo(Subscription.State.STREAMING);
      assertThat(rig.status("orders").subscription().state()).isEqualTo(Subscription.State.PENDING);
    }
    await(
        "the request is answered",
        () -> rig.status("orders").subscription().state() == Subscription.State.STREAMING);
    assertThat(refusal(() -> rig.capture.cancel("orders")).reason())
        .isEqualTo(Reason.SUBSCRIPTION_CONFLICT);
  }

  @Test
  void ofManyTablesInOneCallOnlyTheLockedOneWaitsAndOnlyTheHalfGrantedOneIsRefused()
      throws SQLException {
    List<String> names = IntStream.range(0, 60).mapToObj(number -> "t" + number).toList();
    rig.tables(names.toArray(String[]::new));
    String user = rig.db;
    rig.sql(
        "CREATE USER " + user + " IDENTIFIED BY 'secret'",
        "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + user,
        "GRANT ALL ON shared_capture.* TO " + user);
    for (String name : names) {
      rig.sql("GRANT SELECT %s ON %s TO %s".formatted(name.equals("t7") ? "(id)" : "", name, user));
    }
    rig.start(builder -> builder.source(rig.source.url(), user, "secret"));
    List<SubscriptionRequest> requests =
        names.stream().map(name -> rig.request(name).changesOnly()).toList();

    try (Connection locker = rig.source.connect(rig.db);
        Statement statement = locker.createStatement()) {
      statement.execute("LOCK TABLES t33 WRITE");
      assertThat(refusal(() -> rig.store.subscribe(requests, Duration.ZERO)).reason())
          .isEqualTo(Reason.TIMEOUT);
      await("all but one are answered", () -> named(Subscription.State.PENDING).size() <= 1);
      assertThat(named(Subscription.State.PENDING)).containsExactly("t33");
    }

    await("that one is answered", () -> named(Subscription.State.PENDING).isEmpty());
    assertThat(named(Subscription.State.REFUSED)).containsExactly("t7");
    assertThat(named(Subscription.State.STREAMING)).hasSize(59);
  }

  private List<String> named(Subscription.State state) {
    return rig.store.subscriptions().stream()
        .filter(subscription -> subscription.state() == state)
        .map(Subscription::name)
        .toList();
  }

  @Test
  void twoCapturesShareAStoreDatabase() {
    rig.start();
    Recorder second = new Recorder();
    try (CaptureStore store = CaptureStore.open(rig.state.url(rig.storeDb), "other");
        SharedCapture capture = rig.builder().store(store).start();
        LogConsumer other =
            CapturedLogSource.of(store, capture.subscribe(rig.request("items").changesOnly()))
                .consume(second)) {
      LogConsumer consumer = rig.consume(sink, rig.changesOf("orders"));
      rig.sql("INSERT INTO orders VALUES (1, '')", "INSERT INTO items VALUES (2, '')");
      rig.settle(consumer);
      capture.awaitCaughtUp(PATIENCE);
      other.awaitCaughtUp(PATIENCE);

      assertThat(sink.lines()).containsExactly("INSERT orders 1");
      assertThat(second.lines()).containsExactly("INSERT items 2");
    }
  }

  @Test
  void aHostsConnectionsComeBackAsTheyWere() throws SQLException {
    try (HikariDataSource pool = new HikariDataSource()) {
      pool.setJdbcUrl(rig.state.url(rig.storeDb));
      pool.setAutoCommit(false);
      pool.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
      pool.setMaximumPoolSize(4);
      try (CaptureStore store = CaptureStore.open(pool, "hosted");
          SharedCapture capture = rig.builder().store(store).start();
          LogConsumer consumer =
              CapturedLogSource.of(store, capture.subscribe(rig.request("orders"))).consume(sink)) {
        await(consumer, "orders", ConsumerStatus.State.STREAMING);
        rig.fill("orders", 1, 5000);
        await("the changes arrive", () -> sink.lines().contains("INSERT orders 5000"));
      }

      List<Connection> all = new ArrayList<>();
      for (int i = 0; i < 4; i++) {
        all.add(pool.getConnection());
        try (Statement statement = all.get(i).createStatement();
            ResultSet row =
                statement.executeQuery(
                    """
                    SELECT @@wait_timeout = @@global.wait_timeout AND @@sql_mode NOT LIKE '%BACKSLASH%',
                           @@autocommit, RELEASE_ALL_LOCKS()""")) {
          row.next();
          assertThat(List.of(row.getInt(1), row.getInt(2), row.getInt(3))).containsExactly(1, 0, 0);
        }
      }
    }
  }

  @Test
  void noThreadOutlivesClose() {
    Set<Thread> before = Thread.getAllStackTraces().keySet();
    rig.start().settle(rig.consume(sink, rig.capture.subscribe(rig.request("orders"))));
    assertThat(Thread.getAllStackTraces().keySet())
        .anyMatch(thread -> !before.contains(thread) && thread.getName().endsWith("binlog"));

    rig.close();

    await(
        "the new threads have ended",
        () -> before.containsAll(Thread.getAllStackTraces().keySet()));
    assertThat(refusal(() -> rig.changesOf("items")).reason()).isEqualTo(Reason.CLOSED);
  }

  @Test
  void withoutGtidsOrChecksumsItResumesAcrossRotationsAndARestartOfTheSource() {
    try (MySqlServer plain = MySqlServer.start("--gtid-mode=OFF", "--binlog-checksum=NONE");
        Rig own = new Rig(plain, rig.state).start()) {
      own.sql("CREATE TABLE berths (slot INT, dock VARCHAR(5), PRIMARY KEY (dock, slot))");
      LogConsumer consumer = own.consume(sink, own.changesOf("berths"));
      own.sql("INSERT INTO berths VALUES (1, 'a')", "FLUSH BINARY LOGS");
      own.settle(consumer);
      own.capture.close();
      own.sql(
          "INSERT INTO berths VALUES (2, 'b')",
          "SET GLOBAL binlog_checksum = CRC32",
          "UPDATE berths SET slot = 3 WHERE dock = 'b'");
      plain.restart();
      own.start().sql("DELETE FROM berths WHERE dock = 'a'");
      own.settle(consumer);

      assertThat(sink.lines())
          .containsExactly(
              "INSERT berths a", "INSERT berths b", "UPDATE berths b", "DELETE berths a");
      assertThat(sink.changes().get(2).key()).containsExactly("b", 3);
      assertThat(sink.changes().get(0).transaction().id()).matches(".*\\.0+\\d:\\d+");
    }
  }
}
