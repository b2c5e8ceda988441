package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.PATIENCE;
import static io.sharedcapture.capture.Rig.await;
import static io.sharedcapture.capture.Rig.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.Change;
import io.sharedcapture.error.Reason;
import io.sharedcapture.sink.MySqlTableSink;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.LogReader;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.Subscription.State;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class PatternsIT {
  private Rig rig;

  @BeforeEach
  void start(ServerPair servers) {
    rig = new Rig(servers).tables("a", "b").start();
    rig.sql("INSERT INTO a VALUES (1, 'x')");
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aWildcardTakesTheApplicationsTablesAndNoWorkingOnes() {
    rig.tables(
        "tmp_1",
        "tmpx1",
        "_a_gho",
        "_a_ghc",
        "_a_del",
        "__a_new",
        "_own_new",
        "capture_ledger",
        "`a%`",
        "B");
    rig.sql("CREATE VIEW v AS SELECT 1", "CREATE TABLE keyless (v INT)");
    Subscription all =
        rig.capture.subscribe(
            SubscriptionRequest.of("all", " " + rig.db.toUpperCase(Locale.ROOT) + " . * ")
                .excluding("*.tmp_*"));
    assertThat(tables("all")).containsExactly("B", "_own_new", "a", "a%", "b", "keyless", "tmpx1");
    rig.capture.subscribe("percent", rig.db + ".*%");
    assertThat(tables("percent")).containsExactly("a%");
    rig.capture.subscribe("lower", rig.db + ".b*");
    assertThat(tables("lower")).containsExactly("b");

    Recorder sink = new Recorder();
    rig.consume(sink, all).awaitDelivered("all", PATIENCE);
    assertThat(sink.changes())
        .singleElement()
        .extracting(Change::subscription)
        .isEqualTo(child("a"));
    assertThat(rig.store.status().patterns().get(0).tables())
        .filteredOn(each -> each.problem().isPresent())
        .singleElement()
        .satisfies(each -> assertThat(each.subscription().name()).isEqualTo(child("keyless")));

    rig.sql("INSERT INTO keyless VALUES (5)", "ALTER TABLE keyless ADD PRIMARY KEY (v)");
    await("the mended table joins", () -> sink.lines().contains("LOAD " + child("keyless") + " 5"));
    rig.assertSound();
  }

  @Test
  void tablesThatComeLaterJoinWithTheirRowsEvenIfNothingRanAndThePatternIsForChangesOnly() {
    SubscriptionRequest request = SubscriptionRequest.of("all", rig.db + ".*").changesOnly();
    Recorder sink = new Recorder();
    LogConsumer consumer = rig.consume(sink, rig.capture.subscribe(request));
    // Each needs a prompt of its own, since only the first can come before a listing that is due
    // anyway.
    for (String table : List.of("c1", "c2", "c3", "c4")) {
      rig.sql("CREATE TABLE " + table + " (id INT PRIMARY KEY) SELECT 3 AS id");
      assertThat(
              Await.within(
                  Duration.ofSeconds(20), () -> sink.lines().contains("LoadEnded " + child(table))))
          .as(table)
          .isTrue();
    }

    rig.capture.close();
    rig.sql("CREATE TABLE d (id INT PRIMARY KEY) SELECT 4 AS id");
    rig.start().capture.subscribe(request);
    consumer.awaitDelivered("all", PATIENCE);
    assertThat(sink.changes())
        .extracting(change -> change.key().get(0))
        .containsExactly(3, 3, 3, 3, 4);
  }

  @Test
  void aDroppedTableEndsAndOneThatIsMadeAgainReplacesItsCopy() {
    String copies = rig.state.createDatabase("copies");
    Subscription all = rig.capture.subscribe("all", rig.db + ".*");
    JdbcSink sink = MySqlTableSink.into(rig.state.dataSource(copies)).followingSchema();
    LogConsumer consumer = rig.closing(CapturedLogSource.of(rig.store, all).consume(sink));
    consumer.awaitDelivered("all", PATIENCE);
    long first = rig.status(child("a")).subscription().id();

    consumer.close();
    rig.sql("INSERT INTO a VALUES (2, 'y')", "DROP TABLE a", "DROP TABLE b");
    await(
        "both end",
        () ->
            rig.store.subscriptions("all").stream().allMatch(each -> each.state() == State.ENDED));
    rig.tables("a").sql("INSERT INTO a VALUES (7, 'z')");
    consumer = rig.closing(CapturedLogSource.named(rig.store, "all").consume(sink));
    await(
        "a has a successor",
        () ->
            rig.status(child("a")).subscription().id() != first
                && rig.status(child("a")).subscription().start().isPresent());
    consumer.awaitDelivered("all", PATIENCE);

    assertThat(rig.state.query("SELECT id FROM " + copies + ".a")).containsExactly(List.of("7"));
    assertThat(consumer.status())
        .extracting(ConsumerStatus::state)
        .containsExactly(ConsumerStatus.State.STREAMING, ConsumerStatus.State.ENDED);
    rig.assertSound();
  }

  @Test
  void aHandlerGoesOnThroughADroppedTenantAndItsSuccessorWithNoOperator() {
    List<Object> keys = new CopyOnWriteArrayList<>();
    LogConsumer consumer =
        rig.closing(
            CapturedLogSource.of(rig.store, rig.capture.subscribe("all", rig.db + ".a*"))
                .consumeEach(change -> keys.add(change.key().get(0))));
    consumer.awaitDelivered("all", PATIENCE);
    rig.sql("DROP DATABASE " + rig.db);
    Rig.await(consumer, child("a"), ConsumerStatus.State.ENDED);
    rig.source.execute("CREATE DATABASE " + rig.db);
    rig.tables("a").sql("INSERT INTO a VALUES (2, 'y')");
    await("the new row comes", () -> keys.size() == 2);
    assertThat(keys).containsExactly(1, 2);
  }

  @Test
  void aTableThatAnOperatorRemovedStaysOutAndExclusionsCanChange() {
    rig.tables("c", "d");
    SubscriptionRequest request = SubscriptionRequest.of("all", rig.db + ".*");
    Recorder sink = new Recorder();
    LogConsumer consumer =
        rig.consume(sink, rig.capture.subscribe(request.excluding(rig.db + ".d")));
    consumer.awaitDelivered("all", PATIENCE);
    rig.store.drop(child("a"));
    rig.capture.unsubscribe(child("b"));

    rig.start().capture.subscribe(request.excluding(rig.db + ".c"));
    await("c ends", () -> rig.status(child("c")).subscription().state() == State.ENDED);
    assertThat(rig.store.subscriptions("all"))
        .filteredOn(each -> each.state() != State.ENDED)
        .extracting(Subscription::name)
        .containsExactly(child("d"));

    consumer.awaitDelivered("all", PATIENCE);
    rig.sql("INSERT INTO d VALUES (9, 'last')");
    assertThat(rig.capture.unsubscribe("all").state()).isEqualTo(State.ENDED);
    consumer.awaitEnd(PATIENCE);
    assertThat(sink.lines()).contains("INSERT " + child("d") + " 9");
    rig.store.drop("all");
    assertThat(rig.store.subscriptions()).isEmpty();
    assertThat(rig.storeRows("capture_pattern") + rig.storeRows("capture_match")).isZero();
  }

  @Test
  void aReaderOfAPatternThatMatchesNothingYetGetsTheFirstTable() {
    try (LogReader reader =
        CapturedLogSource.of(rig.store, rig.capture.subscribe("all", rig.db + "_t*.orders"))
            .openReader()) {
      assertThat(reader.poll(Duration.ZERO).cursors()).isEmpty();
      rig.sql(
          "CREATE DATABASE " + rig.db + "_t1",
          "CREATE TABLE orders (id INT PRIMARY KEY) SELECT 1 AS id",
          "RENAME TABLE orders TO " + rig.db + "_t1.orders");
      await("its row comes", () -> !reader.poll(Duration.ofMillis(100)).changes().isEmpty());
    }
  }

  @Test
  void whatCannotBeDoneWithAPatternIsRefused() {
    Subscription all = rig.capture.subscribe("all", rig.db + ".*");
    rig.changesOf("a");
    assertThat(
            List.of(
                refusal(() -> rig.capture.subscribe("all", rig.db + ".a")),
                refusal(() -> rig.capture.subscribe("all", rig.db + ".a*")),
                refusal(() -> rig.capture.subscribe(all.request().changesOnly())),
                refusal(() -> rig.capture.subscribe("a", rig.db + ".*"))))
        .allMatch(problem -> problem.reason() == Reason.SUBSCRIPTION_CONFLICT);
    assertThat(
            List.of(
                refusal(() -> rig.store.skip("all", 1, "why")),
                refusal(() -> CapturedLogSource.of(rig.store, all).startCursor()),
                refusal(() -> rig.capture.subscribe("n".repeat(62), rig.db + ".*")),
                refusal(() -> rig.request("a").excluding("x.y"))))
        .allMatch(problem -> problem.reason() == Reason.INVALID_ARGUMENT);
    assertThat(refusal(() -> rig.capture.subscribe("star", rig.db + ".`*`")).reason())
        .isEqualTo(Reason.TABLE_NOT_FOUND);

    rig.capture.subscribe("taken/" + rig.db + ".a", rig.db + ".b");
    assertThat(rig.capture.subscribe("taken", rig.db + ".*").problem().orElseThrow().detail())
        .contains(".a is left out");
    assertThat(tables("taken")).containsExactly("b");
  }

  private String child(String table) {
    return "all/" + rig.db + "." + table;
  }

  private List<String> tables(String pattern) {
    return rig.store.subscriptions(pattern).stream().map(each -> each.table().table()).toList();
  }
}
