package io.sharedcapture.testkit.matrix;

import static io.sharedcapture.testkit.matrix.Case.converges;
import static io.sharedcapture.testkit.matrix.Case.holds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.sharedcapture.error.Reason;
import io.sharedcapture.source.ConsumerStatus.State;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.internal.fault.Request;
import io.sharedcapture.testkit.matrix.Hook.Action;
import java.util.List;
import java.util.stream.Stream;

/** The cases that bear on a sink. */
final class SinkCases {
  private static final Request ANY_WRITE =
      Request.matching("^\\s*(INSERT|UPDATE|DELETE|REPLACE|COMMIT)\\b");
  private static final int MOST_WRITES_TRIED = 8;

  private SinkCases() {}

  static List<Case> all() {
    return List.of(
        converges("R08", SinkCases::oneTransactionInTheSmallestBatches),
        converges("R13", SinkCases::killedBeforeTheCheckpoint),
        converges("R13-after", SinkCases::killedAfterTheCheckpoint),
        converges("R13-midway", SinkCases::killedInsideTheSink),
        holds("R13-reject", SinkCases::theCheckpointIsRefused),
        converges("target-reply-lost", SinkCases::theTargetsReplyIsLost),
        converges("target-rollback", SinkCases::theTargetFailsInMidTransaction),
        holds("retries-spent", SinkCases::theSinkKeepsFailing),
        converges("two-consumers", SinkCases::twoProcessesConsumeOneCursor),
        converges("load-kills", SinkCases::killedAgainAndAgainDuringALoad));
  }

  private static void oneTransactionInTheSmallestBatches(Trial trial) throws Exception {
    trial.set(Setting.COMMIT_LIMIT, 1);
    trial.set(Setting.BATCH_LIMIT, 1);
    App app = trial.begin();
    trial
        .workload()
        .commit(
            transaction -> {
              transaction.insert("t1", 20, "'many'");
              transaction.updateAll("t1");
              for (int i = 0; i < 12; i++) {
                transaction.update("t2", 1);
                transaction.update("t3", 1 + i % 4);
              }
              transaction.move("t2", 1);
              transaction.move("t1", 2);
              transaction.delete("t3", 3);
            });
    trial.converges();

    List<String> committed = trial.workload().committed();
    assertIterableEquals(
        committed,
        Audit.read(trial.target()).stream()
            .filter(line -> !line.isLoad())
            .map(Audit.Line::what)
            .distinct()
            .toList(),
        "The order across tables");
    assertTrue(app.passes(Hook.WRITE) >= committed.size(), "Each change is a batch of its own");
    assertTrue(trial.probe().frames("t2", "GROUP").size() > 1, "The store's commits were cut");
  }

  private static void killedBeforeTheCheckpoint(Trial trial) throws Exception {
    App app = trial.begin();
    String checkpoint = trial.probe().checkpoint("t1");
    if (app.hostKeepsCursors()) {
      app.arm(Hook.CHECKPOINT, Action.PAUSE);
      trial.workload().mix("t1");
      app.awaitStruck(Hook.CHECKPOINT);
      app.kill();
    } else {
      Fault release = trial.stage().storeProxy().hold(Requests.RELEASE);
      trial.workload().mix("t1");
      release.awaitFired();
      app.kill();
      release.drop();
    }
    assertEquals(checkpoint, trial.probe().checkpoint("t1"), "The checkpoint before the restart");
    assertEquals(4, liveChangesTaken(trial), "Changes that the sink had taken");

    App next = trial.restart();
    trial.converges();
    assertEquals(trial.isJdbc() ? 0 : 1, next.passes(Hook.WRITE), "Batches that were replayed");
    trial.workload().mixAll();
    trial.converges();
  }

  private static void killedAfterTheCheckpoint(Trial trial) throws Exception {
    App app = trial.begin();
    String checkpoint = trial.probe().checkpoint("t1");
    Fault release = trial.stage().storeProxy().holdReply(Requests.RELEASE);
    trial.workload().mix("t1");
    release.awaitFired();
    app.kill();
    release.drop();
    assertNotEquals(
        checkpoint, trial.probe().checkpoint("t1"), "The checkpoint before the restart");

    App next = trial.restart();
    trial.converges();
    assertEquals(0, next.passes(Hook.WRITE), "Batches that were replayed");
  }

  /** Once as the sink reads its batch, and then before each write that it sends to the database. */
  private static void killedInsideTheSink(Trial trial) throws Exception {
    App app = trial.begin();
    trial.workload().mix("t1");
    trial.settle();
    app.arm(Hook.LAST_READ, Action.PAUSE);
    trial.workload().mix("t1");
    app.awaitStruck(Hook.LAST_READ);
    app.kill();
    app = trial.restart();
    trial.converges();

    for (int write = 1; write <= MOST_WRITES_TRIED && killAtWrite(trial, app, write); write++) {
      app = trial.restart();
      trial.converges();
    }
    trial.converges();
  }

  /** Returns false if the change was checkpointed with fewer writes than that. */
  private static boolean killAtWrite(Trial trial, App app, int write) {
    String checkpoint = trial.probe().checkpoint("t2");
    List<Fault> writes = Requests.inTurn(write, () -> trial.stage().targetProxy().hold(ANY_WRITE));
    trial.workload().commit(transaction -> transaction.move("t2", transaction.ids("t2").get(0)));
    for (int i = 0; i < write; i++) {
      Fault fault = writes.get(i);
      Await.until(
          "the sink writes or checkpoints",
          () -> fault.fired() || !trial.probe().checkpoint("t2").equals(checkpoint));
      if (!fault.fired()) {
        writes.subList(i, write).forEach(trial::spare);
        return false;
      } else if (i < write - 1) {
        fault.release();
      }
    }
    app.kill();
    writes.get(write - 1).drop();
    return true;
  }

  /** With no retries allowed, a single one that was spent would stop the subscription. */
  private static void theCheckpointIsRefused(Trial trial) throws Exception {
    trial.set(Setting.HOST_CHECKPOINT, 1);
    trial.set(Setting.RETRY_LIMIT, 0);
    App app = trial.begin();
    app.arm(Hook.CHECKPOINT, Action.FAIL);
    trial.workload().mix("t1");
    app.awaitConsumer("t1", State.RETRYING, Reason.CHECKPOINT_REFUSED);
    Trial.Snapshot before = trial.snapshot("t1");
    long batches = app.passes(Hook.WRITE);

    trial.workload().mix("t1");
    trial.awaitStored();
    long refusals = app.strikes(Hook.CHECKPOINT);
    Await.until(
        "the checkpoint is tried again", () -> app.strikes(Hook.CHECKPOINT) >= refusals + 2);
    assertEquals(batches, app.passes(Hook.WRITE), "Batches that the sink was given");
    assertFalse(app.hasReported("t1", State.STOPPED), "The subscription stopped");
    trial.holds(before);

    app.free(Hook.CHECKPOINT);
    trial.converges();
  }

  private static void theTargetsReplyIsLost(Trial trial) throws Exception {
    App app = trial.begin();
    if (trial.isJdbc()) {
      Fault reply = trial.stage().targetProxy().loseReply(Request.commitAfter(Requests.AUDIT));
      trial.workload().mix("t1");
      assertTrue(reply.awaitServerReply(), "The target committed");
    } else {
      app.arm(Hook.WRITTEN, Action.FAIL_ONCE);
      trial.workload().mix("t1");
      app.awaitStruck(Hook.WRITTEN);
    }
    app.awaitConsumer("t1", State.RETRYING, Reason.SINK_FAILED);
    trial.workload().mixAll();
    trial.converges();
  }

  private static void theTargetFailsInMidTransaction(Trial trial) throws Exception {
    trial.set(Setting.BATCH_LIMIT, 2);
    App app = trial.begin();
    Trial.Snapshot before = trial.snapshot("t1");
    app.arm(Hook.WRITTEN, trial.isJdbc() ? Action.PAUSE : Action.FAIL_ONCE, 1);
    trial
        .workload()
        .commit(
            transaction -> {
              transaction.updateAll("t1");
              transaction.move("t1", 1);
              transaction.updateAll("t2");
            });
    app.awaitStruck(Hook.WRITTEN);
    if (trial.isJdbc()) {
      assertTrue(trial.stage().targetProxy().cutAll() > 0, "The target's connection was cut");
      trial.requireUnchanged(before);
      app.free(Hook.WRITTEN);
    }
    app.awaitConsumer("t1", State.RETRYING, Reason.SINK_FAILED);
    trial.converges();
  }

  private static void theSinkKeepsFailing(Trial trial) throws Exception {
    trial.set(Setting.RETRY_LIMIT, 2);
    App app = trial.begin();
    Trial.Snapshot before = trial.snapshot("t1");
    app.arm(Hook.WRITE, Action.FAIL);
    trial.workload().mix("t1");
    app.awaitConsumer("t1", State.STOPPED, Reason.SINK_FAILED);
    assertEquals(3, app.strikes(Hook.WRITE), "Attempts at the batch");

    app.free(Hook.WRITE);
    trial.workload().mixAll();
    trial.convergesWithout("t1");
    trial.holds(before);

    trial.resume("t1");
    trial.converges();
  }

  private static void twoProcessesConsumeOneCursor(Trial trial) throws Exception {
    App first = trial.begin();
    App second = trial.restart();
    second.awaitConsumer("t1", State.STANDBY);
    trial.workload().mixAll();
    trial.converges();
    assertEquals(0, second.passes(Hook.WRITE), "Batches that the standby was given");

    first.arm(Hook.WRITTEN, Action.PAUSE);
    trial.workload().mixAll();
    first.awaitStruck(Hook.WRITTEN);
    first.kill();
    trial.workload().mixAll();
    trial.converges();
    assertTrue(second.passes(Hook.WRITE) > 0, "The standby took over");
  }

  /**
   * Held requests stop both loads after three chunks each time, so no kill comes after the last.
   */
  private static void killedAgainAndAgainDuringALoad(Trial trial) throws Exception {
    String[] tables = {"t1", "t2"};
    Workload workload = trial.workload();
    for (String table : tables) {
      workload.unseen(() -> workload.commit(transaction -> transaction.insert(table, 200, "NULL")));
    }
    trial.set(Setting.CHUNK_ROWS, 10);
    App app = trial.start();
    List<Fault> chunks = holdChunks(trial);
    trial.load(app, tables).await();
    trial.consume(app, tables);
    try (Churn ignored = new Churn(workload, tables)) {
      for (int kills = 1; kills <= 3; kills++) {
        Requests.awaitLast(chunks.subList(0, 4));
        chunks.get(4).awaitFired();
        App running = app;
        long batches = running.passes(Hook.WRITTEN);
        Await.until("the sink is at work", () -> running.passes(Hook.WRITTEN) > batches + 2);
        running.kill();
        chunks.forEach(Fault::drop);
        assertTrue(isLoading(trial, tables), "The kill came during the load");
        if (kills < 3) {
          chunks = holdChunks(trial);
        }
        app = trial.restart();
      }
      Await.until("the loads end", () -> !isLoading(trial, tables));
    }
    trial.converges();
  }

  private static List<Fault> holdChunks(Trial trial) {
    return Requests.inTurn(5, () -> trial.stage().sourceProxy().hold(Requests.CHUNK_END));
  }

  private static boolean isLoading(Trial trial, String... tables) {
    return Stream.of(tables)
        .map(table -> trial.stage().operator().subscription(table).orElseThrow().state())
        .anyMatch(state -> state == Subscription.State.LOADING);
  }

  private static long liveChangesTaken(Trial trial) throws Exception {
    return Audit.read(trial.target()).stream().filter(line -> !line.isLoad()).count();
  }
}
