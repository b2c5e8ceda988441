package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.await;
import static io.sharedcapture.capture.Rig.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.ReaderStatus.Health;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.BinlogEvent;
import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.internal.fault.FaultProxy;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The status shows what is so now, also to a process that has nothing but the store. */
@ExtendWith(TestServers.class)
class PresentStatusIT {
  private static final Duration BEHIND = Duration.ofMillis(2500);

  private final Recorder sink = new Recorder();
  private Rig rig;
  private CaptureStore elsewhere;

  @BeforeEach
  void open(ServerPair servers) {
    rig = new Rig(servers).tables("a", "b");
    elsewhere = CaptureStore.open(rig.state.url(rig.storeDb), "shop");
  }

  @AfterEach
  void close() {
    elsewhere.close();
    rig.close();
  }

  @Test
  void anIdleCaptureShowsNoLagAndWritesNothingAndOnceClosedItsLagCountsFromThen() {
    rig.settle(rig.start().consume(sink, rig.changesOf("a")));
    soon("the lag is gone", () -> lag().isZero() && rig.capture.readerStatus().lag().isZero());
    List<?> written = rowsWritten();

    never(
        Duration.ofSeconds(4), () -> !lag().isZero() || !rig.capture.readerStatus().lag().isZero());
    assertThat(rowsWritten()).isEqualTo(written);

    Instant closed = Instant.now();
    rig.capture.close();
    assertThat(lag()).isPositive().isLessThan(since(closed).plusSeconds(2));
  }

  @Test
  void aTransactionThatIsStillBeingReadCountsEverywhereUntilItIsDelivered() {
    try (FaultProxy proxy = FaultProxy.to(rig.source)) {
      rig.start(builder -> builder.source(proxy.url()));
      LogConsumer consumer = rig.consume(sink, rig.changesOf("a"));
      rig.settle(consumer);
      try (SharedCapture standby = rig.builder().store(elsewhere).start();
          Fault unfinished = proxy.holdBefore(BinlogEvent.xid())) {
        Instant began = Instant.now();
        rig.fill("a", 1, 1000);

        soon("the store shows it", () -> isBehind(lag()));
        soon("the standby shows it", () -> isBehind(standby.readerStatus().lag()));
        assertThat(rig.capture.readerStatus().lag()).isBetween(BEHIND, since(began).plusSeconds(1));
        assertThat(lag()).isBetween(BEHIND, since(began).plusSeconds(1));

        unfinished.release();
        soon("the lag is gone", () -> lag().isZero() && standby.readerStatus().lag().isZero());
      }
      rig.capture.close();
    }
  }

  @Test
  void aSourceThatFallsSilentShowsAsLagLongBeforeItsConnectionTimesOut() {
    try (FaultProxy proxy = FaultProxy.to(rig.source)) {
      rig.start(builder -> builder.source(proxy.url()));
      rig.settle(rig.consume(sink, rig.changesOf("a")));
      try (Fault silence = proxy.silence()) {
        soon("the lag shows", () -> isBehind(lag()) && isBehind(rig.capture.readerStatus().lag()));
        silence.release();
      }
      rig.capture.close();
    }
  }

  @Test
  void aReaderThatWaitsForRoomShowsAsLagOfThoseWhoHaveReadAllAndBlamesOnlyTheHolder() {
    rig.start(builder -> builder.logBudget(100_000).withoutParking()).changesOf("b");
    rig.settle(rig.consume(sink, rig.changesOf("a")));
    rig.fill("b", 1, 2000);
    await("the budget is spent", () -> elsewhere.status().logBytes() > 100_000);
    rig.sql("INSERT INTO a VALUES (1, '')");

    soon("the lag shows", () -> isBehind(lag()));
    assertThat(readerProblem().orElseThrow().detail()).contains("by b (").doesNotContain("a (");

    rig.store.drop("b");
    soon("all is well again", () -> lag().isZero() && readerProblem().isEmpty());
  }

  @Test
  void aChangeThatWaitedInTheBinlogIsAsOldAsItsCommit() {
    LogConsumer consumer = rig.start().consume(sink, rig.changesOf("a"));
    rig.settle(consumer);
    consumer.close();
    rig.capture.close();
    rig.sql("INSERT INTO a VALUES (1, '')");
    Instant committed = Instant.now();
    await("the change has waited", () -> isBehind(since(committed).minusMillis(100)));

    rig.start().capture.awaitCaughtUp(Rig.PATIENCE);

    assertThat(lag()).isGreaterThan(BEHIND);
  }

  @Test
  void aStartThatFailsLeavesItsProblemAndTheLagInTheStore() {
    try (MySqlServer own = MySqlServer.start();
        Rig lost = new Rig(own, rig.state).tables("a").start()) {
      lost.settle(lost.consume(sink, lost.changesOf("a")));
      lost.capture.close();
      own.execute(own.isAtLeast(8, 4) ? "RESET BINARY LOGS AND GTIDS" : "RESET MASTER");

      Problem refused = refusal(lost::start);

      assertThat(refused.reason()).isEqualTo(Reason.BINLOG_LOST);
      assertThat(lost.store.status().readerProblem()).contains(refused);
      assertThat(lost.status("a").lag()).isPositive();
    }
  }

  @Test
  void aStartThatFailsBesideAHealthyReaderLeavesNoProblem() {
    rig.start().changesOf("a");

    Problem refused = refusal(() -> rig.builder().source(rig.state.url()).start());

    assertThat(refused.reason()).isEqualTo(Reason.SAME_SERVER);
    assertThat(readerProblem()).isEmpty();
  }

  @Test
  void aStoreThatTakesNoMoreChangesShowsAsAProblemWithoutPauseUntilItDoes() {
    LogConsumer consumer = rig.start().consume(sink, rig.changesOf("a"));
    rig.settle(consumer);
    rig.storeSql(
        """
        CREATE TRIGGER no_room BEFORE INSERT ON capture_frame FOR EACH ROW
        SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1114, MESSAGE_TEXT = 'The table is full'""");
    rig.sql("INSERT INTO a VALUES (1, '')");

    soon("it shows", () -> readerProblem().isPresent() && isBehind(lag()));
    assertThat(readerProblem().orElseThrow().detail()).contains("full");
    never(
        Duration.ofSeconds(2),
        () -> readerProblem().isEmpty() || rig.capture.readerStatus().health() == Health.READING);

    rig.storeSql("DROP TRIGGER no_room");
    rig.settle(consumer);
    soon("all is well again", () -> lag().isZero() && readerProblem().isEmpty());
  }

  @Test
  void aLoadThatWaitsForRoomWhichOthersHoldSaysSoUntilItGoesOn() {
    rig.fill("a", 1, 10);
    rig.start(builder -> builder.logBudget(400_000).withoutParking()).changesOf("b");
    for (int id = 0; elsewhere.status().logBytes() < 330_000; id += 100) {
      rig.fill("b", id, 100);
      rig.capture.awaitCaughtUp(Rig.PATIENCE);
    }
    rig.consume(sink, rig.capture.subscribe(rig.request("a")));

    soon("it says so", () -> rig.status("a").problem().isPresent());
    assertThat(rig.status("a").problem().orElseThrow().detail()).contains("budget", "by b (");

    rig.store.drop("b");
    await(
        "it is loaded",
        () -> rig.status("a").subscription().state() == Subscription.State.STREAMING);
    soon("the problem is gone", () -> rig.status("a").problem().isEmpty());
  }

  private Duration lag() {
    return elsewhere.status().subscriptions().get(0).lag();
  }

  private Optional<Problem> readerProblem() {
    return elsewhere.status().readerProblem();
  }

  private List<?> rowsWritten() {
    return rig.state.query(
        "SHOW GLOBAL STATUS WHERE Variable_name IN ('Innodb_rows_inserted', 'Innodb_rows_updated')");
  }

  private static boolean isBehind(Duration lag) {
    return lag.compareTo(BEHIND) > 0;
  }

  private static Duration since(Instant time) {
    return Duration.between(time, Instant.now());
  }

  private static void soon(String what, BooleanSupplier condition) {
    assertThat(Await.within(Duration.ofSeconds(15), condition)).as(what).isTrue();
  }

  private static void never(Duration within, BooleanSupplier condition) {
    assertThat(Await.within(within, condition)).as("what must not happen").isFalse();
  }
}
