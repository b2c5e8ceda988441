package io.sharedcapture.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sharedcapture.change.Change;
import io.sharedcapture.core.CaptureMetrics;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.SkippedChange;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.data.Offset;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A consumer that is away, fails or is slow holds up no other, and loses nothing. */
@ExtendWith(TestServers.class)
class ParkingIT {
  private static final int BUDGET = 1 << 20;

  private final Recorder live = new Recorder();
  private final Recorder late = new Recorder();
  private Rig rig;

  @BeforeEach
  void open(ServerPair servers) {
    rig = new Rig(servers).tables("orders", "items", "other");
    rig.start(builder -> builder.logBudget(BUDGET));
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aConsumerOfTheSameTableGoesOnAndTheAbsentOneLaterGetsEveryChange() {
    Subscription absent = rig.changesOf("orders");
    LogConsumer keeper =
        rig.consume(
            live,
            rig.capture.subscribe(
                SubscriptionRequest.of("keeper", rig.db + ".orders").changesOnly()),
            rig.changesOf("other"));
    rig.settle(keeper);

    for (int round = 0; round < 40; round++) {
      rig.fill("orders", round * 500, 500);
      rig.fill("other", round, 1);
    }
    rig.settle(keeper);

    assertThat(live.changes())
        .hasSize(20_040)
        .isSortedAccordingTo(Comparator.comparing(ParkingIT::gtid));
    assertThat(live.changes()).extracting(Change::version).isSorted();
    assertThat(rig.status("orders").parked()).isPresent();
    assertThat(rig.status("keeper").parked()).isEmpty();
    assertThat(rig.store.status().logBytes()).isLessThan(BUDGET);
    rig.assertSound();

    rig.start(builder -> builder.logBudget(BUDGET));
    rig.settle(rig.consume(late, absent));
    assertThat(ids(late)).isEqualTo(upTo(20_000));
    assertThat(late.changes()).extracting(Change::version).isSorted().doesNotHaveDuplicates();
    assertThat(late.changes())
        .extracting(Change::transaction)
        .isEqualTo(
            live.changes().stream()
                .filter(change -> change.subscription().equals("keeper"))
                .map(Change::transaction)
                .toList());
    assertThat(rig.status("orders").parked()).isEmpty();
    rig.assertSound();
  }

  @Test
  void aConsumersTablesAreParkedTogetherSoThatItsTransactionsStayWhole() {
    Subscription[] both = {rig.changesOf("orders"), rig.changesOf("items")};
    try (LogConsumer first = rig.consume(late, both)) {
      rig.settle(first);
    }
    overflow("orders");
    for (int id = 100_000; id < 100_020; id++) {
      rig.sql(
          "BEGIN",
          "INSERT INTO orders VALUES (" + id + ", '')",
          "INSERT INTO items VALUES (" + id + ", '')",
          "COMMIT");
    }
    assertThat(rig.status("items").parked()).isPresent();

    rig.settle(rig.consume(late, both));

    assertThat(late.lines().subList(10_000, late.lines().size()))
        .isEqualTo(
            IntStream.range(100_000, 100_020)
                .boxed()
                .flatMap(id -> Stream.of("INSERT orders " + id, "INSERT items " + id))
                .toList());
  }

  @Test
  void lookingAtAParkedSubscriptionsPagesLeavesItsConsumersRewindInPlace() {
    Subscription[] both = {rig.changesOf("orders"), rig.changesOf("items")};
    rig.fill("items", 0, 1);
    try (LogConsumer first = rig.consume(live, both)) {
      rig.settle(first);
    }
    CapturedLogSource items = CapturedLogSource.of(rig.store, both[1]);
    rig.store.rewind("items", items.startCursor());
    overflow("orders");

    assertThat(items.read(items.startCursor()).event()).isPresent();

    assertThat(
            rig.state.value(
                "SELECT COUNT(DISTINCT runner) FROM " + rig.storeDb + ".capture_cursor"))
        .as("the consumers that they count as having")
        .isEqualTo("1");
    rig.settle(rig.consume(late, both));
    assertThat(late.lines()).contains("INSERT items 0");
  }

  @Test
  void pagesGoOnFromWhereAParkedConsumerLeftOff() {
    Subscription[] both = {rig.changesOf("orders"), rig.changesOf("items")};
    try (LogConsumer first = rig.consume(live, both)) {
      rig.settle(first);
    }
    overflow("orders");
    rig.fill("items", 0, 1);
    CapturedLogSource items = CapturedLogSource.of(rig.store, both[1]);

    Rig.await("the change comes", () -> !items.read(items.releasedCursor()).changes().isEmpty());
  }

  @Test
  void oneTransactionLargerThanTheBudgetWaitsInTheBinlog() {
    Subscription absent = rig.changesOf("orders");
    LogConsumer other = rig.consume(live, rig.changesOf("other"));

    rig.fill("orders", 0, 20_000);
    rig.fill("other", 0, 1);
    rig.settle(other);

    assertThat(live.lines()).containsExactly("INSERT other 0");
    assertThat(rig.store.status().logBytes()).isLessThan(BUDGET / 10);
    assertThat(rig.storeRows("capture_staged")).isZero();
    rig.settle(rig.consume(late, absent));
    assertThat(ids(late)).isEqualTo(upTo(20_000));
  }

  @Test
  void aSinkThatHangsIsParkedAndShowsThatItCatchesUp() {
    CompletableFuture<Boolean> freed = new CompletableFuture<>();
    List<ConsumerStatus.State> states = new CopyOnWriteArrayList<>();
    LogConsumer hung =
        rig.closing(
            CapturedLogSource.of(rig.store, rig.changesOf("orders"))
                .withListener(status -> states.add(status.state()))
                .consume(
                    batch -> {
                      freed.join();
                      late.write(batch);
                    }));
    LogConsumer other = rig.consume(live, rig.changesOf("other"));
    try {
      overflow("orders");
      rig.fill("other", 0, 1);
      rig.settle(other);
      assertThat(live.lines()).containsExactly("INSERT other 0");
      assertThat(rig.store.status().logBytes()).isLessThan(BUDGET);
    } finally {
      freed.complete(true);
    }

    rig.settle(hung);

    assertThat(ids(late)).isEqualTo(upTo(10_000));
    assertThat(states).endsWith(ConsumerStatus.State.CATCHING_UP, ConsumerStatus.State.STREAMING);
  }

  @Test
  void anUnsubscribeReturnsAtOnceAndTheRangeIsDrainedFromTheBinlog() {
    Subscription absent = rig.changesOf("orders");
    overflow("orders");

    assertThat(rig.capture.unsubscribe("orders").state()).isEqualTo(Subscription.State.ENDED);
    rig.fill("orders", 50_000, 10);
    rig.consume(late, absent).awaitEnd(Rig.PATIENCE);

    assertThat(ids(late)).isEqualTo(upTo(10_000));
    assertThat(rig.storeRows("capture_parked")).isZero();
    rig.assertSound();
  }

  @Test
  void aReloadPassesNoChangeAndLoadsOnceTheBinlogIsRead() {
    Subscription absent = rig.changesOf("orders");
    overflow("orders");

    assertThat(rig.capture.reload("orders").generation()).isEqualTo(2);
    rig.consume(late, absent).awaitDelivered("orders", Rig.PATIENCE);

    assertThat(ids(late))
        .isEqualTo(Stream.concat(upTo(10_000).stream(), upTo(10_000).stream()).toList());
    assertThat(late.lines()).endsWith("LoadEnded orders");
    rig.assertSound();
  }

  @Test
  void loadsWhoseConsumersAreAbsentDoNotKeepAnotherFromFinishing() {
    rig.fill("orders", 0, 6000);
    List<Subscription> absent =
        IntStream.range(0, 4)
            .mapToObj(i -> rig.capture.subscribe("absent" + i, rig.db + ".orders"))
            .toList();
    Rig.await("one is parked", () -> rig.storeRows("capture_parked") > 0);

    rig.consume(live, rig.capture.subscribe(rig.request("orders")))
        .awaitDelivered("orders", Rig.PATIENCE);
    rig.consume(late, absent.get(0)).awaitDelivered("absent0", Rig.PATIENCE);

    assertThat(ids(live)).isEqualTo(upTo(6000));
    assertThat(ids(late)).isEqualTo(upTo(6000));
    rig.assertSound();
  }

  @Test
  void droppingAParkedSubscriptionLeavesNothingAndTheForkReadsOn() {
    rig.start(builder -> builder.logBudget(BUDGET).replayWindow(Duration.ZERO)).changesOf("orders");
    LogConsumer keeper =
        rig.consume(
            live,
            rig.capture.subscribe(
                SubscriptionRequest.of("keeper", rig.db + ".orders").changesOnly()));
    rig.settle(keeper);
    overflow("orders");

    rig.store.drop("orders");
    Rig.await("its place is forgotten", () -> rig.storeRows("capture_parked") == 0);
    rig.settle(keeper);
    assertThat(ids(live)).isEqualTo(upTo(10_000));
    rig.assertSound();

    rig.store.drop("keeper");
    rig.fill("other", 0, 1);
    Rig.await(
        "all is swept",
        () ->
            rig.storeRows("capture_fork") + rig.storeRows("capture_subscription") == 0
                && rig.storeRows("capture_stream") == 1);
    rig.assertSound();
  }

  @Test
  void aLostPlaceIsDamageAndAcceptingTheGapReloads() {
    Subscription absent = rig.changesOf("orders");
    overflow("orders");
    rig.capture.close();
    rig.storeSql("DELETE FROM capture_parked");

    assertThat(Rig.refusal(rig::start).reason()).isEqualTo(Reason.STORE_DAMAGED);

    assertThat(rig.builder().acceptGapNow()).containsExactly("orders");
    rig.start().assertSound();
    rig.consume(late, absent);
    Rig.await("it is loaded", () -> late.lines().contains("LoadEnded orders"));
  }

  @Test
  void aPurgeIsWarnedOfAndLosesOnlyItsStretchForTheParkedSubscription(ServerPair servers) {
    try (MySqlServer server = MySqlServer.start();
        Rig own =
            new Rig(server, servers.state())
                .tables("orders")
                .start(builder -> builder.logBudget(BUDGET))) {
      SimpleMeterRegistry meters = new SimpleMeterRegistry();
      Subscription absent = own.changesOf("orders");
      LogConsumer keeper =
          own.consume(
              live,
              own.capture.subscribe(
                  SubscriptionRequest.of("keeper", own.db + ".orders").changesOnly()));
      own.settle(keeper);
      own.fill("orders", 0, 10);
      own.settle(keeper);
      own.fill("orders", 10, 5000);
      own.settle(keeper);
      Rig.await(
          "the expiry is known",
          () -> own.status("orders").parked().orElseThrow().binlogExpires().isPresent());
      assertThat(own.status("orders").problem()).isEmpty();
      new CaptureMetrics(own.capture).bindTo(meters);
      assertThat(gauge(meters, "parked", "orders")).isOne();
      assertThat(gauge(meters, "parked", "keeper")).isZero();
      assertThat(gauge(meters, "binlog.left.seconds", "orders"))
          .isCloseTo(30 * 86_400.0, Offset.offset(600.0));

      server.execute("SET GLOBAL binlog_expire_logs_seconds = 1");
      awaitProblem(own, Reason.BINLOG_EXPIRING);
      Rig.await(
          "the reader warns",
          () ->
              own.capture.readerStatus().warnings().stream()
                  .anyMatch(each -> each.detail().contains("orders is parked")));
      server.execute("SET GLOBAL binlog_expire_logs_seconds = 0", "FLUSH BINARY LOGS");
      own.fill("orders", 6000, 1);
      own.settle(keeper);
      List<List<String>> files = server.query("SHOW BINARY LOGS");
      server.execute("PURGE BINARY LOGS TO '" + files.get(files.size() - 1).get(0) + "'");
      awaitProblem(own, Reason.BINLOG_LOST);

      LogConsumer consumer = own.consume(late, absent);
      assertThat(Rig.stopOf(consumer, "orders").detail()).contains("purged");
      assertThat(ids(late)).isEqualTo(upTo(10));
      Rig.await(
          "it is resumed up to the last change",
          () -> {
            own.store.resume("orders");
            return late.lines().contains("INSERT orders 6000");
          });

      assertThat(ids(late)).hasSize(11);
      assertThat(live.changes()).hasSize(5011);
      assertThat(own.store.skippedChanges())
          .extracting(SkippedChange::subscription)
          .containsOnly("orders");
      own.assertSound();
    }
  }

  /**
   * Writes 10,000 rows, which is more than the budget, and waits until their subscription is
   * parked.
   */
  private void overflow(String table) {
    for (int round = 0; round < 20; round++) {
      rig.fill(table, round * 500, 500);
    }
    rig.capture.awaitCaughtUp(Rig.PATIENCE);
    assertThat(rig.status(table).parked()).isPresent();
  }

  private static void awaitProblem(Rig rig, Reason reason) {
    Rig.await(
        "the status shows " + reason,
        () -> rig.status("orders").problem().map(Problem::reason).equals(Optional.of(reason)));
  }

  private static double gauge(SimpleMeterRegistry meters, String name, String subscription) {
    return meters
        .get("shared.capture.subscription." + name)
        .tag("subscription", subscription)
        .gauge()
        .value();
  }

  private static long gtid(Change change) {
    String id = change.transaction().id();
    return Long.parseLong(id.substring(id.lastIndexOf(':') + 1));
  }

  private static List<Object> ids(Recorder sink) {
    return sink.changes().stream().map(change -> change.key().get(0)).toList();
  }

  private static List<Integer> upTo(int count) {
    return IntStream.range(0, count).boxed().toList();
  }
}
