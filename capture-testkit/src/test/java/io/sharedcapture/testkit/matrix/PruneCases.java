package io.sharedcapture.testkit.matrix;

import static io.sharedcapture.testkit.matrix.Case.converges;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.Page;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.internal.fault.FaultProxy;
import io.sharedcapture.testkit.internal.fault.Request;
import io.sharedcapture.testkit.matrix.ChildMain.Command;
import io.sharedcapture.testkit.matrix.Trial.Snapshot;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Faults in pruning, and what races it. Each begins with t1's frames released and t7's unread. */
final class PruneCases {
  private static final Request WHO_HOLDS = Request.containing("c.rewind_frame");
  private static final Request STREAM_PRUNED = Request.commitAfter(WHO_HOLDS);
  private static final Request ACKS_PRUNED =
      Request.commitAfter(Request.containing("DELETE FROM capture_frame"));
  private static final Request A_PASS = Request.containing("AS first_frame");

  private PruneCases() {}

  static List<Case> all() {
    return List.of(
        converges("prune-acks", trial -> killedWhilePruning(trial, ACKS_PRUNED, false)),
        converges("prune-frames", trial -> killedWhilePruning(trial, STREAM_PRUNED, false)),
        converges("prune-committed", trial -> killedWhilePruning(trial, STREAM_PRUNED, true)),
        converges("prune-subscribe", PruneCases::aSubscriptionJoinsAStreamThatIsDue),
        converges("prune-slow-read", PruneCases::aPageIsPrunedWhileItIsRead));
  }

  private static void killedWhilePruning(Trial trial, Request commit, boolean commits)
      throws Exception {
    fillTheLog(trial).kill();
    FaultProxy store = trial.stage().storeProxy();
    Snapshot unread = trial.snapshot("t7");
    Fault pruning = commits ? store.holdReply(commit) : store.hold(commit);
    App app = startPruning(trial);
    pruning.awaitFired();
    app.kill();
    pruning.drop();
    assertThat(trial.probe().frames("t1", "GROUP").isEmpty()).isEqualTo(commits);
    assertThat(trial.verify().damage()).isEmpty();

    app = trial.restart();
    awaitT1Pruned(trial);
    trial.requireUnchanged(unread);
    finish(trial, app);
  }

  private static void aSubscriptionJoinsAStreamThatIsDue(Trial trial) throws Exception {
    fillTheLog(trial).kill();
    Fault due = trial.stage().storeProxy().holdReply(WHO_HOLDS);
    App app = startPruning(trial);
    due.awaitFired();
    CaptureStore store = trial.stage().operator();
    var table = new TableName(trial.stage().source().name(), "t1");
    store.subscribe(List.of(SubscriptionRequest.of("late", table).changesOnly()), Await.PATIENCE);
    assertThat(trial.probe().subscription("late", "stream"))
        .isEqualTo(trial.probe().subscription("t1", "stream"));
    List<Long> released = trial.probe().frames("t1", "GROUP");
    int earlier = trial.workload().committed().size();
    app.consume("t1", "t2", "t3", "t4", "t5", "t6");
    trial.workload().mix("t1", "t1");
    trial.settle();
    List<String> committed = trial.workload().committed();

    due.release();
    // The second pass from now has a replay window that ends after the newest frame.
    for (int pass = 0; pass < 3; pass++) {
      Requests.awaitLast(List.of(trial.stage().storeProxy().hold(A_PASS))).release();
    }
    assertThat(trial.probe().frames("t1", "GROUP")).doesNotContainAnyElementsOf(released);
    assertThat(Pages.changes(store, "late"))
        .isEqualTo(committed.subList(earlier, committed.size()));
    finish(trial, app);
  }

  private static void aPageIsPrunedWhileItIsRead(Trial trial) throws Exception {
    fillTheLog(trial).kill();
    Database database = trial.stage().store();
    App app;
    try (FaultProxy slow = FaultProxy.to(database.server());
        CaptureStore store =
            CaptureStore.open(slow.url(database.name()) + "&socketTimeout=120000", Stage.CAPTURE)) {
      CapturedLogSource source = CapturedLogSource.named(store, "t1");
      // A source of its own, which has not fetched what follows.
      Cursor start = CapturedLogSource.named(store, "t1").read(source.startCursor()).next();
      Fault payloads = slow.hold(Request.containing("payload FROM capture_frame"));
      CompletableFuture<Page> page = CompletableFuture.supplyAsync(() -> source.read(start));
      payloads.awaitFired();
      trial.note("fired: " + payloads);
      trial.set(Setting.REPLAY_SECONDS, 0);
      app = trial.restart();
      awaitT1Pruned(trial);
      payloads.release();

      assertThat(page.join().changes().stream().map(Audit::describe))
          .isEqualTo(
              trial.workload().committed().stream()
                  .filter(what -> Audit.concerns(what, "t1"))
                  .toList());
      assertThatThrownBy(() -> source.read(start))
          .isInstanceOfSatisfying(
              CaptureException.class, e -> assertThat(e.reason()).isEqualTo(Reason.CURSOR_PRUNED));
    }
    finish(trial, app);
  }

  private static App fillTheLog(Trial trial) {
    App app = BoundaryCases.beginWithoutT7(trial);
    app.call(Command.SUBSCRIBE, "t7").await();
    for (int i = 0; i < 3; i++) {
      trial.workload().mix("t1", "t7");
      trial.settle();
    }
    return app;
  }

  private static App startPruning(Trial trial) {
    trial.set(Setting.REPLAY_SECONDS, 0);
    return trial.start();
  }

  private static void awaitT1Pruned(Trial trial) {
    Await.until("the frames of t1 are pruned", () -> trial.probe().frames("t1", "GROUP").isEmpty());
  }

  private static void finish(Trial trial, App app) throws Exception {
    trial.consume(app, "t7");
    trial.workload().mixAll();
    trial.converges();
  }
}
