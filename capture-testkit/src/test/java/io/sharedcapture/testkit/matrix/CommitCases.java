package io.sharedcapture.testkit.matrix;

import static io.sharedcapture.testkit.matrix.Case.converges;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.ReaderStatus.Health;
import io.sharedcapture.error.Reason;
import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.internal.fault.FaultProxy;
import io.sharedcapture.testkit.internal.fault.Request;
import io.sharedcapture.testkit.matrix.ChildMain.Command;
import io.sharedcapture.testkit.matrix.Hook.Action;
import io.sharedcapture.testkit.matrix.Trial.Snapshot;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** Faults around the store's commit and Debezium's acknowledgement. */
final class CommitCases {
  private static final Request BOUNDARY_COMMIT = Request.commitAfter(Requests.frame("BARRIER"));

  private CommitCases() {}

  static List<Case> all() {
    return List.of(
        converges("R04", CommitCases::killedBeforeTheBoundaryCommits),
        converges("R05", CommitCases::theBoundarysReplyIsLost),
        converges("R06", CommitCases::killedBeforeDebeziumHears),
        converges("R09", CommitCases::noOffsetIsEverFlushed),
        converges("R10", CommitCases::killedBetweenTwoCommitsOfOneTransaction),
        converges("R10-mid", CommitCases::killedInMidAcknowledgement),
        converges("R11", trial -> theBoundarysCommitHangs(trial, true)),
        converges("R11-rollback", trial -> theBoundarysCommitHangs(trial, false)),
        converges("first-start", CommitCases::killedDuringTheFirstStart),
        converges("oversized", CommitCases::oneTransactionExceedsTheBudget));
  }

  private static void killedBeforeTheBoundaryCommits(Trial trial) throws Exception {
    trial.set(Setting.TRACE_ENGINE, 1);
    App app = BoundaryCases.beginWithoutT7(trial);
    Fault commit = trial.stage().storeProxy().hold(BOUNDARY_COMMIT);
    app.call(Command.SUBSCRIBE, "t7");
    commit.awaitFired();
    // The next reader takes another place, and must store nothing from before that.
    trial.workload().flicker("t7");
    app.kill();
    commit.drop();
    BoundaryCases.requirePending(trial);
    assertThat(app.passes(Hook.ACKNOWLEDGEMENT)).isEqualTo(storedBatches(trial));

    BoundaryCases.finishT7(trial, trial.restart());
  }

  private static void theBoundarysReplyIsLost(Trial trial) throws Exception {
    App app = BoundaryCases.beginWithoutT7(trial);
    Fault reply = trial.stage().storeProxy().loseReply(BOUNDARY_COMMIT);
    app.call(Command.SUBSCRIBE, "t7");
    assertThat(reply.awaitServerReply()).isTrue();
    long boundary = trial.probe().subscription("t7", "start_position");
    trial.workload().mix("t7");
    app.awaitReader(Health.RECONNECTING, Reason.STORE_UNAVAILABLE);

    BoundaryCases.finishT7(trial, app);
    assertThat(trial.probe().subscription("t7", "start_position")).isPositive().isEqualTo(boundary);
  }

  private static void killedBeforeDebeziumHears(Trial trial) throws Exception {
    trial.set(Setting.TRACE_ENGINE, 1);
    App app = BoundaryCases.beginWithoutT7(trial);
    Fault reply = trial.stage().storeProxy().holdReply(BOUNDARY_COMMIT);
    app.call(Command.SUBSCRIBE, "t7");
    assertThat(reply.awaitServerReply()).isTrue();
    long boundary = trial.probe().subscription("t7", "start_position");
    trial.workload().mix("t7");
    app.kill();
    reply.drop();
    assertThat(app.passes(Hook.ACKNOWLEDGEMENT)).isEqualTo(storedBatches(trial) - 1);

    BoundaryCases.finishT7(trial, trial.restart());
    assertThat(trial.probe().subscription("t7", "start_position")).isPositive().isEqualTo(boundary);
  }

  /** The engine turns to its offsets after each batch. It flushes none, and at last hangs there. */
  private static void noOffsetIsEverFlushed(Trial trial) throws Exception {
    trial.set(Setting.COMMIT_LIMIT, 1);
    trial.set(Setting.TRACE_ENGINE, 1);
    App app = trial.begin();
    trial.workload().mixAll();
    trial.awaitStored();
    app.arm(Hook.ACKNOWLEDGEMENT, Action.PAUSE);
    trial.workload().mixAll();
    app.awaitStruck(Hook.ACKNOWLEDGEMENT);
    trial.workload().mixAll();
    app.kill();
    long declined = app.passes(Hook.ACKNOWLEDGEMENT);
    long batches =
        app.output().lines().filter(line -> line.contains("Calling user handler")).count();
    assertThat(batches).isGreaterThan(1);
    assertThat(declined).isBetween(batches - 1, batches);
    trial.note("no offset flush began, in " + declined + " attempts");

    trial.workload().mixAll();
    trial.set(Setting.COMMIT_LIMIT, 128);
    trial.restart();
    trial.workload().mixAll();
    trial.converges();
    assertThat(trial.verify().changes()).isEqualTo(trial.workload().committed().size());
  }

  private static void killedBetweenTwoCommitsOfOneTransaction(Trial trial) throws Exception {
    trial.set(Setting.COMMIT_LIMIT, 1);
    App app = trial.begin();
    Snapshot before = trial.snapshot("t1");
    Request staging = Request.commitAfter(Request.containing("INSERT INTO capture_staged"));
    List<Fault> commits = Requests.inTurn(2, () -> trial.stage().storeProxy().hold(staging));
    trial
        .workload()
        .commit(
            transaction -> {
              transaction.ids("t1").forEach(id -> transaction.move("t1", id));
              transaction.ids("t2").forEach(id -> transaction.move("t2", id));
            });
    Fault second = Requests.awaitLast(commits);
    app.kill();
    second.drop();

    assertThat(trial.stage().store().number("SELECT COUNT(*) FROM capture_staged")).isPositive();
    // Any earlier transaction on the source moves the head, as the sink's do on one server.
    long head = trial.probe().root("head_position");
    assertThat(Pages.changes(trial.stage().operator(), "t1")).isEmpty();
    assertThat(Pages.changes(trial.stage().operator(), "t2")).isEmpty();
    trial.requireUnchanged(before);

    trial.restart();
    trial.converges();
    assertThat(Pages.read(trial.stage().operator(), "t1"))
        .isNotEmpty()
        .allSatisfy(
            change ->
                assertThat(ChronoUnit.MICROS.between(Instant.EPOCH, change.commitTime()))
                    .isGreaterThan(head));
    assertThat(trial.stage().store().number("SELECT COUNT(*) FROM capture_staged")).isZero();
  }

  private static void killedInMidAcknowledgement(Trial trial) throws Exception {
    trial.set(Setting.TRACE_ENGINE, 1);
    App app = trial.begin();
    // The hook is armed while a batch of changes is held, so that it is this batch that it strikes.
    Fault reply =
        trial.stage().storeProxy().holdReply(Request.commitAfter(Requests.frame("GROUP")));
    trial.workload().mixAll();
    reply.awaitFired();
    app.arm(Hook.ACKNOWLEDGEMENT, Action.PAUSE);
    reply.release();
    app.awaitStruck(Hook.ACKNOWLEDGEMENT);
    app.kill();

    trial.workload().mixAll();
    trial.restart();
    trial.converges();
  }

  private static void theBoundarysCommitHangs(Trial trial, boolean succeeds) throws Exception {
    trial.set(Setting.STORE_TIMEOUT_MILLIS, 3000);
    App app = BoundaryCases.beginWithoutT7(trial);
    Fault commit = trial.stage().storeProxy().hold(BOUNDARY_COMMIT);
    App.Call call = app.call(Command.SUBSCRIBE, "t7");
    commit.awaitFired();
    long head = trial.probe().root("head_frame");
    trial.workload().mix("t1");
    if (succeeds) {
      trial.workload().mix("t7");
    } else {
      trial.workload().flicker("t7");
    }
    app.awaitReader(Health.RECONNECTING, Reason.STORE_UNAVAILABLE);
    app.awaitReader(Health.STANDBY);
    assertThat(call.isAnswered()).isFalse();
    assertThat(trial.probe().root("head_frame")).isEqualTo(head);
    BoundaryCases.requirePending(trial);

    if (succeeds) {
      commit.release();
      assertThat(commit.awaitServerReply()).isTrue();
    } else {
      commit.drop();
    }
    call.await();
    BoundaryCases.finishT7(trial, app);
  }

  /** In the middle of the store's tables, before the first resume point commits, and just after. */
  private static void killedDuringTheFirstStart(Trial trial) throws Exception {
    FaultProxy store = trial.stage().storeProxy();
    Request firstCommit = Request.commitAfter(Request.containing("INSERT INTO capture_root"));
    killStartingAt(
        trial, store.hold(Request.containing("CREATE TABLE IF NOT EXISTS capture_frame")));
    killStartingAt(trial, store.hold(firstCommit));
    assertThat(trial.stage().store().number("SELECT COUNT(*) FROM capture_root")).isZero();
    killStartingAt(trial, store.holdReply(firstCommit));
    long token = trial.probe().root("token");

    App app = trial.start();
    String[] tables = Workload.TABLES.toArray(String[]::new);
    trial.load(app, tables).await();
    trial.consume(app, tables);
    trial.workload().mixAll();
    trial.converges();
    assertThat(trial.probe().root("token")).isEqualTo(token);
  }

  private static void killStartingAt(Trial trial, Fault fault) {
    App app = trial.launch();
    app.call(Command.START);
    fault.awaitFired();
    app.kill();
    fault.drop();
    trial.workload().unseen(trial.workload()::mixAll);
  }

  private static void oneTransactionExceedsTheBudget(Trial trial) throws Exception {
    int budget = 32 << 10;
    trial.set(Setting.LOG_BUDGET, budget);
    trial.set(Setting.WITHOUT_PARKING, 1);
    App app = trial.begin();
    app.arm(Hook.WRITE, Action.PAUSE);
    trial
        .workload()
        .commit(
            transaction -> {
              transaction.insert("t1", 200, ConsumerCases.NOISE);
              transaction.insert("t2", 200, ConsumerCases.NOISE);
            });
    trial.workload().mixAll();
    app.awaitStruck(Hook.WRITE);
    assertThat(trial.probe().root("log_bytes")).isGreaterThan(10L * budget);

    app.free(Hook.WRITE);
    trial.converges();
  }

  /** Every batch has its ACK frame. One more proves the first resume point. */
  private static long storedBatches(Trial trial) {
    return trial
        .stage()
        .store()
        .number("SELECT COUNT(*) - 1 FROM capture_frame WHERE kind = 'ACK'");
  }
}
