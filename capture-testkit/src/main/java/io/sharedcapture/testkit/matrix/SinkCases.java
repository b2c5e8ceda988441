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
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The cases that bear on a sink. */
final class SinkCases {
  private static final Request ANY_WRITE =
      Request.matching("^\\s*(INSERT|UPDATE|DELETE|REPLACE|MERGE|COPY|COMMIT)\\b");
  private static final int MOST_WRITES_TRIED = 8;
  private static final int MOST_BATCHES_TRIED = 20;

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
    if (trial.hasOwnTables()) {
      trial.writes().several();
      trial.converges();
      assertTrue(
          app.passes(Hook.WRITE) >= liveChangesTaken(trial), "Each change is a batch of its own");
      return;
    }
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
    List<String> checkpoints = checkpoints(trial);
    if (app.hostKeepsCursors()) {
      app.arm(Hook.CHECKPOINT, Action.PAUSE);
      trial.writes().once();
      app.awaitStruck(Hook.CHECKPOINT);
      app.kill();
    } else {
      Fault release = trial.stage().storeProxy().hold(Requests.RELEASE);
      trial.writes().once();
      release.awaitFired();
      app.kill();
      release.drop();
    }
    assertEquals(checkpoints, checkpoints(trial), "The checkpoints before the restart");
    long taken = liveChangesTaken(trial);
    App next = trial.restart();
    trial.converges();
    assertEquals(liveChangesTaken(trial), taken, "Changes that the sink had taken before the kill");
    assertEquals(trial.isJdbc() ? 0 : 1, next.passes(Hook.WRITE), "Batches that were replayed");
    trial.writes().everywhere();
    trial.converges();
  }

  private static void killedAfterTheCheckpoint(Trial trial) throws Exception {
    App app = trial.begin();
    List<String> checkpoints = checkpoints(trial);
    Fault release = trial.stage().storeProxy().holdReply(Requests.RELEASE);
    trial.writes().once();
    release.awaitFired();
    app.kill();
    release.drop();
    assertNotEquals(checkpoints, checkpoints(trial), "The checkpoints before the restart");
    // The cursors of one batch can reach the store in two parts.
    boolean whole = trial.writes().written().stream().allMatch(trial.probe()::isDrained);
    App next = trial.restart();
    trial.converges();
    if (whole || !trial.hasOwnTables()) {
      assertEquals(0, next.passes(Hook.WRITE), "Batches that were replayed");
    }
  }

  /** Once as the sink reads its batch, and then before each write that it sends to the database. */
  private static void killedInsideTheSink(Trial trial) throws Exception {
    App app = trial.begin();
    trial.writes().once();
    trial.settle();
    pauseAtLastRead(trial, app);
    app.kill();
    app = trial.restart();
    trial.converges();
    for (int write = 1; write <= MOST_WRITES_TRIED && killAtWrite(trial, app, write); write++) {
      app = trial.restart();
      trial.converges();
    }
    trial.converges();
  }

  /** The hook goes by the batch before, so it misses one that is smaller than that. */
  private static void pauseAtLastRead(Trial trial, App app) {
    app.arm(Hook.LAST_READ, Action.PAUSE);
    for (int i = 0; i < MOST_BATCHES_TRIED && app.strikes(Hook.LAST_READ) == 0; i++) {
      List<String> checkpoints = checkpoints(trial);
      trial.writes().once();
      Await.until(
          "the sink reads or checkpoints",
          () -> app.strikes(Hook.LAST_READ) > 0 || !checkpoints(trial).equals(checkpoints));
    }
    app.awaitStruck(Hook.LAST_READ);
  }

  /** Returns false if the change was checkpointed with fewer writes than that. */
  private static boolean killAtWrite(Trial trial, App app, int write) {
    List<String> checkpoints = checkpoints(trial);
    List<Fault> writes = Requests.inTurn(write, () -> trial.stage().targetProxy().hold(ANY_WRITE));
    trial.writes().least();
    for (int i = 0; i < write; i++) {
      Fault fault = writes.get(i);
      Await.until(
          "the sink writes or checkpoints",
          () -> fault.fired() || !checkpoints(trial).equals(checkpoints));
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
    trial.writes().once();
    String table = awaitWritten(trial, app, State.RETRYING, Reason.CHECKPOINT_REFUSED);
    Trial.Snapshot before = trial.snapshot(trial.writes().written());
    long batches = app.passes(Hook.WRITE);
    trial.writes().once();
    trial.awaitStored();
    long refusals = app.strikes(Hook.CHECKPOINT);
    Await.until(
        "the checkpoint is tried again", () -> app.strikes(Hook.CHECKPOINT) >= refusals + 2);
    assertEquals(batches, app.passes(Hook.WRITE), "Batches that the sink was given");
    assertFalse(app.hasReported(table, State.STOPPED), "The subscription stopped");
    trial.holds(before);
    app.free(Hook.CHECKPOINT);
    trial.converges();
  }

  private static void theTargetsReplyIsLost(Trial trial) throws Exception {
    App app = trial.begin();
    if (trial.isJdbc()) {
      Fault reply = trial.stage().targetProxy().loseReply(Request.commitAfter(Requests.AUDIT));
      trial.writes().once();
      assertTrue(reply.awaitServerReply(), "The target committed");
    } else {
      app.arm(Hook.WRITTEN, Action.FAIL_ONCE);
      trial.writes().once();
      app.awaitStruck(Hook.WRITTEN);
    }
    awaitWritten(trial, app, State.RETRYING, Reason.SINK_FAILED);
    trial.writes().everywhere();
    trial.converges();
  }

  private static void theTargetFailsInMidTransaction(Trial trial) throws Exception {
    trial.set(Setting.BATCH_LIMIT, 2);
    App app = trial.begin();
    Trial.Snapshot before = trial.snapshot(trial.writes().written());
    app.arm(Hook.WRITTEN, trial.isJdbc() ? Action.PAUSE : Action.FAIL_ONCE, 1);
    trial.writes().several();
    app.awaitStruck(Hook.WRITTEN);
    if (trial.isJdbc()) {
      assertTrue(trial.stage().targetProxy().cutAll() > 0, "The target's connection was cut");
      trial.requireUnchanged(before);
      app.free(Hook.WRITTEN);
    }
    awaitWritten(trial, app, State.RETRYING, Reason.SINK_FAILED);
    trial.converges();
  }

  private static void theSinkKeepsFailing(Trial trial) throws Exception {
    trial.set(Setting.RETRY_LIMIT, 2);
    App app = trial.begin();
    List<String> written = trial.writes().written();
    Trial.Snapshot before = trial.snapshot(written);
    app.arm(Hook.WRITE, Action.FAIL);
    trial.writes().once();
    awaitWritten(trial, app, State.STOPPED, Reason.SINK_FAILED);
    assertEquals(3, app.strikes(Hook.WRITE), "Attempts at the batch");
    app.free(Hook.WRITE);
    if (!trial.hasOwnTables()) {
      trial.writes().everywhere();
      trial.convergesWithout("t1");
    }
    trial.holds(before);
    written.stream().filter(trial.probe()::hasProblem).forEach(trial::resume);
    trial.converges();
  }

  private static void twoProcessesConsumeOneCursor(Trial trial) throws Exception {
    App first = trial.begin();
    App second = trial.restart();
    second.awaitConsumer(trial.writes().tables().get(0), State.STANDBY);
    trial.writes().everywhere();
    trial.converges();
    assertEquals(0, second.passes(Hook.WRITE), "Batches that the standby was given");
    first.arm(Hook.WRITTEN, Action.PAUSE);
    trial.writes().everywhere();
    first.awaitStruck(Hook.WRITTEN);
    first.kill();
    trial.writes().everywhere();
    trial.converges();
    assertTrue(second.passes(Hook.WRITE) > 0, "The standby took over");
  }

  /** The sink is killed at its second batch each time, whatever the tables' sizes. */
  private static void killedWhileOwnTablesAreLoaded(Trial trial) throws Exception {
    String[] tables = trial.writes().tables().toArray(String[]::new);
    for (int i = 0; i < 4; i++) {
      trial.writes().several();
    }
    trial.set(Setting.CHUNK_ROWS, 4);
    trial.set(Setting.BATCH_LIMIT, 4);
    App app = trial.start();
    trial.load(app, tables).await();
    for (int kills = 0; kills < 3; kills++) {
      trial.writes().several();
      app.arm(Hook.WRITTEN, Action.PAUSE, 1);
      trial.consume(app, tables);
      app.awaitStruck(Hook.WRITTEN);
      app.kill();
      app = trial.start();
    }
    trial.consume(app, tables);
    trial.converges();
  }

  /**
   * Held requests stop both loads after three chunks each time, so no kill comes after the last.
   */
  private static void killedAgainAndAgainDuringALoad(Trial trial) throws Exception {
    if (trial.hasOwnTables()) {
      killedWhileOwnTablesAreLoaded(trial);
      return;
    }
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

  private static List<String> checkpoints(Trial trial) {
    return trial.writes().written().stream().map(trial.probe()::checkpoint).toList();
  }

  /**
   * Waits until the consumer reports a state for a table that was written, and returns that table.
   */
  private static String awaitWritten(Trial trial, App app, State state, Reason reason) {
    Supplier<Optional<String>> found =
        () ->
            trial.writes().written().stream()
                .filter(table -> app.hasReported(table, state))
                .findFirst();
    Await.until("a written table is " + state, () -> found.get().isPresent());
    String table = found.get().orElseThrow();
    app.awaitConsumer(table, state, reason);
    return table;
  }

  private static long liveChangesTaken(Trial trial) throws Exception {
    return Audit.read(trial.target()).stream().filter(line -> !line.isLoad()).distinct().count();
  }
}
