package io.sharedcapture.testkit.matrix;

import static io.sharedcapture.testkit.matrix.Case.converges;
import static io.sharedcapture.testkit.matrix.Case.holds;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.ReaderStatus.Health;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.ConsumerStatus.State;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.Request;
import io.sharedcapture.testkit.matrix.ChildMain.Command;
import io.sharedcapture.testkit.matrix.Hook.Action;
import io.sharedcapture.testkit.matrix.Trial.Snapshot;
import java.sql.Connection;
import java.util.List;

/** Consumers that are blocked, behind, or ahead of a restored store. */
final class ConsumerCases {
  /** A kilobyte that does not compress. */
  static final String NOISE = "TO_BASE64(RANDOM_BYTES(1024))";

  private ConsumerCases() {}

  static List<Case> all() {
    return List.of(
        converges("R14", ConsumerCases::oneSinkIsBlocked),
        holds("R14-capacity", ConsumerCases::theBudgetIsSpent),
        converges("target-rollback-restored", ConsumerCases::theTargetIsRestored),
        holds("target-rollback-pruned", ConsumerCases::theTargetIsRestoredPastWhatIsKept),
        holds("store-restored", ConsumerCases::theStoreIsRestored));
  }

  private static void oneSinkIsBlocked(Trial trial) throws Exception {
    App app = BoundaryCases.beginWithoutT7(trial);
    app.call(Command.SUBSCRIBE, "t7").await();
    trial.consume(app, "t7");
    trial.settle();
    Snapshot before = trial.snapshot("t7");
    Database target = trial.stage().target();
    try (Connection holder = trial.target().dataSource().getConnection()) {
      holder.setAutoCommit(false);
      assertThat(Database.rows(holder, "SELECT id FROM t7 FOR UPDATE")).hasSize(4);
      trial.workload().mix("t7");
      String waits = "SELECT COUNT(*) FROM performance_schema.data_lock_waits";
      Await.until("the sink waits for the row lock", () -> target.number(waits) > 0);
      trial.note("the sink of t7 waits for a row lock");

      trial.workload().mixAll();
      trial.convergesWithout("t7");
      trial.requireUnchanged(before);
      holder.rollback();
    }
    trial.converges();
  }

  private static void theBudgetIsSpent(Trial trial) throws Exception {
    trial.set(Setting.LOG_BUDGET, 32 << 10);
    trial.set(Setting.WITHOUT_PARKING, 1);
    App app = trial.begin();
    app.arm(Hook.WRITE, Action.PAUSE);
    for (int i = 0; i < 40; i++) {
      trial.workload().commit(transaction -> transaction.insert("t1", 4, NOISE));
    }
    app.awaitStruck(Hook.WRITE);
    app.awaitReader(Health.WAITING_FOR_ROOM, Reason.BUDGET_SPENT);
    String fullOfUnreadFrames =
        """
        SELECT log_bytes >= budget_bytes AND NOT EXISTS (
          SELECT 1 FROM capture_stream s LEFT JOIN capture_subscription u ON u.stream = s.id
          LEFT JOIN capture_cursor c ON c.subscription = u.id
          WHERE s.floor_frame < IFNULL(c.released_frame, s.head_frame))
        FROM capture_root""";
    Await.until(
        "nothing more can be pruned", () -> trial.stage().store().number(fullOfUnreadFrames) == 1);
    Snapshot before = trial.snapshot("t1");
    long position = trial.probe().root("head_position");

    trial.workload().mixAll();
    Request attempt = Request.matching("FROM capture_root .* FOR UPDATE");
    Requests.awaitLast(Requests.inTurn(5, () -> trial.stage().storeProxy().hold(attempt)))
        .release();
    assertThat(trial.probe().root("head_position")).isEqualTo(position);
    trial.holds(before);

    app.free(Hook.WRITE);
    trial.converges();
  }

  private static void theTargetIsRestored(Trial trial) throws Exception {
    App app = trial.begin();
    Backup backup = Backup.of(trial.stage().target());
    trial.workload().mixAll();
    trial.converges();
    app.kill();
    backup.restore();
    assertThat(trial.verify().isSound()).isFalse();
    trial.note("the verifier finds the restored target behind its checkpoint");

    trial.restart();
    trial.workload().mixAll();
    trial.converges();
  }

  private static void theTargetIsRestoredPastWhatIsKept(Trial trial) throws Exception {
    trial.set(Setting.REPLAY_SECONDS, 0);
    App app = trial.begin();
    Backup backup = Backup.of(trial.stage().target());
    trial.workload().mix("t1");
    trial.converges();
    Await.until("the changes are pruned", () -> trial.probe().frames("t1", "GROUP").isEmpty());
    app.kill();
    backup.restore();
    Snapshot before = trial.snapshot("t1");

    trial.workload().mixAll();
    trial.restart().awaitConsumer("t1", State.STOPPED, Reason.CURSOR_PRUNED);
    trial.convergesWithout("t1");
    trial.holds(before);
    trial.expectDamage();
  }

  private static void theStoreIsRestored(Trial trial) throws Exception {
    trial.killAndWait(trial.begin());
    Backup backup = Backup.of(trial.stage().store());
    App app = trial.restart();
    trial.workload().mix("t1");
    trial.converges();
    trial.killAndWait(app);
    backup.restore();
    Snapshot before = trial.snapshot("t1");

    // The log grows past the target's cursor again, with the same numbers on other frames.
    trial.workload().unseen(() -> trial.workload().mix("t1"));
    trial.workload().mix("t2");
    app = trial.start();
    trial.awaitStored();
    app.consume(Workload.TABLES.toArray(String[]::new));
    app.awaitConsumer("t1", State.STOPPED, Reason.CURSOR_MISMATCH);
    trial.convergesWithout("t1");
    trial.holds(before);
    assertThat(trial.verify().isSound()).isFalse();

    trial.stage().operator().reload("t1", Await.PATIENCE);
    trial.workload().mixAll();
    trial.converges();
  }
}
