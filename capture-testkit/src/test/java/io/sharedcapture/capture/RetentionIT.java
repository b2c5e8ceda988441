package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.PATIENCE;
import static io.sharedcapture.capture.Rig.await;
import static io.sharedcapture.capture.Rig.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.ReaderStatus.Health;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class RetentionIT {
  private final Recorder sink = new Recorder();
  private Rig rig;

  @BeforeEach
  void open(ServerPair servers) {
    rig = new Rig(servers).tables("busy", "stuck");
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void releasedFramesGoWhileAStuckConsumerHoldsOnlyItsOwnTable() {
    rig.start(builder -> builder.replayWindow(Duration.ZERO));
    Subscription busy = rig.changesOf("busy");
    Subscription stuck = rig.changesOf("stuck");
    Cursor start = CapturedLogSource.of(rig.store, busy).startCursor();
    LogConsumer consumer = rig.consume(sink, busy);
    rig.fill("busy", 1, 100);
    rig.fill("stuck", 1, 100);
    rig.settle(consumer);

    await("the released frames are gone", () -> rig.status("busy").heldBytes() == 0);

    assertThat(rig.status("stuck").heldBytes()).isGreaterThan(10_000);
    assertThat(rig.status("stuck").lagChanges()).isEqualTo(100);
    assertThat(rig.status("stuck").lag()).isPositive();
    assertThat(refusal(() -> CapturedLogSource.of(rig.store, busy).read(start)).reason())
        .isEqualTo(Reason.CURSOR_PRUNED);
    assertThat(refusal(() -> rig.store.rewind("busy", Instant.EPOCH)).reason())
        .isEqualTo(Reason.CURSOR_PRUNED);
    rig.assertSound();

    rig.start().sql("DELETE FROM busy WHERE id = 1");
    consumer.add(stuck);
    rig.settle(consumer);
    assertThat(sink.changes()).hasSize(201);
  }

  @Test
  void theReplayWindowKeepsReleasedFramesUntilTheBudgetIsNear() {
    rig.start(builder -> builder.logBudget(200_000));
    Subscription busy = rig.changesOf("busy");
    Cursor start = CapturedLogSource.of(rig.store, busy).startCursor();
    LogConsumer consumer = rig.consume(sink, busy);
    rig.fill("busy", 1, 10);
    rig.settle(consumer);
    rig.start(builder -> builder.logBudget(200_000));
    rig.store.rewind("busy", start);
    rig.settle(consumer);
    assertThat(sink.changes()).hasSize(20);

    for (int round = 1; round <= 10; round++) {
      rig.fill("busy", round * 1000, 500);
    }
    rig.settle(consumer);

    assertThat(sink.changes()).hasSize(5020);
    assertThat(refusal(() -> rig.store.rewind("busy", start)).reason())
        .isEqualTo(Reason.CURSOR_PRUNED);
  }

  @Test
  void timesWithoutEndAreAccepted() {
    Duration forever = ChronoUnit.FOREVER.getDuration();
    rig.start(builder -> builder.replayWindow(forever).timeout(forever)).changesOf("busy");
    rig.store.drop("busy");

    await("the log has been tended", () -> rig.storeRows("capture_subscription") == 0);
    assertThat(rig.capture.readerStatus().lastError()).isEmpty();
  }

  @Test
  void aQuietTableThatWasPrunedToItsHeadCanBeRewoundOverItsNewChanges() {
    rig.start(builder -> builder.replayWindow(Duration.ZERO));
    LogConsumer consumer = rig.consume(sink, rig.changesOf("busy"));
    rig.sql("INSERT INTO busy VALUES (1, '')");
    rig.settle(consumer);
    await("it is pruned", () -> rig.status("busy").heldBytes() == 0);
    rig.start();
    Instant since = Instant.now();
    rig.sql("INSERT INTO busy VALUES (2, '')");
    rig.settle(consumer);

    rig.store.rewind("busy", since);
    rig.settle(consumer);

    assertThat(sink.lines()).containsExactly("INSERT busy 1", "INSERT busy 2", "INSERT busy 2");
  }

  @Test
  void aRewindIntoALoadWhoseRowsHaveGoneIsRefused() {
    rig.fill("busy", 1, 5);
    rig.start(builder -> builder.replayWindow(Duration.ZERO));
    rig.capture.subscribe(SubscriptionRequest.of("holder", rig.db + ".busy").changesOnly());
    await(
        rig.consume(sink, rig.capture.subscribe(rig.request("busy"))),
        "busy",
        ConsumerStatus.State.STREAMING);
    await("the chunk has gone", () -> rig.storeRows("capture_piece") == 0);

    assertThat(refusal(() -> rig.store.rewind("busy", Instant.EPOCH)).reason())
        .isEqualTo(Reason.CURSOR_PRUNED);
    rig.assertSound();
  }

  @Test
  void aSpentBudgetNamesItsHolderAndADropLetsCaptureGoOn() {
    rig.start(builder -> builder.logBudget(100_000).withoutParking());
    rig.changesOf("stuck");
    LogConsumer consumer = rig.consume(sink, rig.changesOf("busy"));
    rig.fill("stuck", 1, 2000);
    rig.sql("INSERT INTO stuck VALUES (0, '')");
    await("the first is stored", () -> rig.store.status().logBytes() > 100_000);
    rig.sql("INSERT INTO busy VALUES (1, '')");

    await("the reader waits", () -> rig.capture.readerStatus().health() == Health.WAITING_FOR_ROOM);
    assertThat(rig.capture.readerStatus().problem().orElseThrow().detail()).contains("stuck (");
    await("any process can see why", () -> rig.store.status().readerProblem().isPresent());
    assertThat(sink.lines()).isEmpty();

    rig.store.drop("stuck");
    rig.settle(consumer);

    assertThat(sink.lines()).containsExactly("INSERT busy 1");
    assertThat(rig.store.subscriptions()).extracting(Subscription::name).containsExactly("busy");
    rig.assertSound();
  }

  @Test
  void aRequestBehindASpentBudgetFailsAtOnceAndStandsUntilThereIsRoom() {
    rig.start(builder -> builder.logBudget(100_000).withoutParking());
    Subscription stuck = rig.changesOf("stuck");
    rig.changesOf("busy");
    spendTheBudgetOn("stuck");
    rig.sql("INSERT INTO stuck VALUES (0, '')");

    long began = System.nanoTime();
    Problem problem = refusal(() -> rig.capture.unsubscribe("stuck"));
    assertThat(Duration.ofNanos(System.nanoTime() - began)).isLessThan(Duration.ofSeconds(20));
    assertThat(problem.reason()).isEqualTo(Reason.BUDGET_SPENT);
    assertThat(problem.detail()).containsPattern("stuck \\(\\d+ bytes, no consumer\\)");

    rig.consume(sink, stuck).awaitEnd(PATIENCE);
    assertThat(sink.changes()).hasSize(2001);
  }

  @Test
  void aBoundaryThatNoRowsComeBeforeNeedsNoRoom() {
    rig.start(builder -> builder.logBudget(100_000).withoutParking()).changesOf("stuck");
    spendTheBudgetOn("stuck");

    assertThat(rig.capture.unsubscribe("stuck").state()).isEqualTo(Subscription.State.ENDED);
  }

  @Test
  void aSubscriptionThatHasReadUpToItsGapDoesNotStallTheOthersOnItsStream() {
    Recorder late = new Recorder();
    rig.start(builder -> builder.logBudget(100_000).withoutParking());
    LogConsumer consumer = rig.consume(sink, choiceOfBusy("busy"));
    LogConsumer stopped = rig.consume(late, choiceOfBusy("late"));
    gapOnBusy();
    assertThat(Rig.stopOf(stopped, "late").reason()).isEqualTo(Reason.GAP);

    rig.capture.reload("busy");
    await("it is loaded", () -> sink.lines().contains("LoadEnded busy"));
    for (int round = 1; round <= 5; round++) {
      rig.fill("busy", round * 1000, 500);
    }
    rig.settle(consumer);
    assertThat(sink.lines()).filteredOn(line -> line.startsWith("INSERT")).hasSize(2501);
    rig.assertSound();

    stopped.close();
    LogConsumer restarted = rig.closing(CapturedLogSource.named(rig.store, "late").consume(late));
    assertThat(Rig.stopOf(restarted, "late").remedy()).contains("Reload");
    rig.capture.reload("late");
    await("the other is loaded", () -> late.lines().contains("LoadEnded late"));
    assertThat(late.lines()).startsWith("INSERT late 1", "LoadBegan late").hasSize(2505);
    rig.assertSound();
  }

  @Test
  void aSubscriptionThatIsUnsubscribedAtItsGapStallsNobodyAndIsNoDamage() {
    rig.start(builder -> builder.logBudget(100_000).withoutParking());
    LogConsumer consumer = rig.consume(sink, choiceOfBusy("busy"));
    LogConsumer stopped = rig.consume(new Recorder(), choiceOfBusy("late"));
    gapOnBusy();
    assertThat(Rig.stopOf(stopped, "late").reason()).isEqualTo(Reason.GAP);
    rig.capture.unsubscribe("late");

    rig.capture.reload("busy");
    await("it is loaded", () -> sink.lines().contains("LoadEnded busy"));
    for (int round = 1; round <= 5; round++) {
      rig.fill("busy", round * 1000, 500);
      rig.settle(consumer);
    }

    assertThat(sink.lines()).filteredOn(line -> line.startsWith("INSERT")).hasSize(2501);
    rig.assertSound();
  }

  @Test
  void aSubscriptionKeepsWhatItHasNotReadBeforeItsGapWhenTheBudgetIsSpent() {
    Recorder late = new Recorder();
    rig.start(builder -> builder.logBudget(100_000).withoutParking());
    rig.consume(sink, choiceOfBusy("busy"));
    Subscription unread = choiceOfBusy("late");
    try (LogConsumer started = rig.consume(late, unread)) {
      rig.settle(started);
    }
    gapOnBusy();
    rig.capture.reload("busy");
    spendTheBudgetOn("busy");
    rig.sql("INSERT INTO busy VALUES (0, '')");
    await("the reader waits", () -> rig.capture.readerStatus().health() == Health.WAITING_FOR_ROOM);

    rig.consume(late, unread);

    await("capture goes on", () -> sink.lines().contains("INSERT busy 0"));
    assertThat(late.lines()).containsExactly("INSERT late 1");
  }

  @Test
  void subscriptionsThatComeAndGoLeaveNoRowsBehind() {
    rig.start(builder -> builder.replayWindow(Duration.ZERO));
    for (int round = 0; round < 5; round++) {
      LogConsumer consumer = rig.consume(sink, rig.capture.subscribe(rig.request("busy")));
      rig.fill("busy", round * 10, 10);
      rig.capture.unsubscribe("busy");
      consumer.awaitEnd(PATIENCE);
    }
    rig.store.drop("busy");
    rig.capture.awaitCaughtUp(PATIENCE);

    await(
        "only the ACK chain's anchor is left",
        () -> rig.storeRows("capture_frame") == 1 && rig.storeRows("capture_stream") == 1);

    assertThat(
            rig.storeRows("capture_subscription")
                + rig.storeRows("capture_cursor")
                + rig.storeRows("capture_piece"))
        .isZero();
    assertThat(rig.store.status().logBytes()).isZero();
    rig.start().assertSound();
  }

  @Test
  void theResumePointFollowsOtherTablesAndRotationsSoThatPurgingIsHarmless(ServerPair servers) {
    try (MySqlServer own = MySqlServer.start();
        Rig idle = new Rig(own, servers.state()).tables("quiet", "noisy").start()) {
      LogConsumer consumer = idle.consume(sink, idle.changesOf("quiet"));
      idle.sql("FLUSH BINARY LOGS", "INSERT INTO noisy VALUES (1, '')");
      var last = own.query("SHOW BINARY LOGS").get(1);
      await(
          "the resume point is at the end",
          () ->
              idle.store
                  .status()
                  .resumePoint()
                  .orElseThrow()
                  .startsWith(last.get(0) + ":" + last.get(1)));
      idle.capture.close();

      idle.sql("PURGE BINARY LOGS TO '" + last.get(0) + "'", "INSERT INTO quiet VALUES (1, '')");
      idle.start().settle(consumer);

      assertThat(sink.lines()).containsExactly("INSERT quiet 1");
    }
  }

  private void spendTheBudgetOn(String table) {
    rig.fill(table, 100, 2000);
    await("the budget is spent", () -> rig.store.status().logBytes() > 100_000);
  }

  private Subscription choiceOfBusy(String name) {
    return rig.capture.subscribe(
        SubscriptionRequest.of(name, rig.db + ".busy").withColumns("v").changesOnly());
  }

  /** Inserts one row that is captured, and one after the chosen column was gone. */
  private void gapOnBusy() {
    rig.sql(
        "INSERT INTO busy VALUES (1, '')",
        "ALTER TABLE busy DROP v",
        "ALTER TABLE busy ADD v TEXT",
        "INSERT INTO busy VALUES (2, '')");
  }
}
