package io.sharedcapture.testkit.matrix;

import static io.sharedcapture.testkit.matrix.Case.converges;
import static io.sharedcapture.testkit.matrix.Case.holds;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.error.Reason;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus.State;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.matrix.ChildMain.Command;
import io.sharedcapture.testkit.matrix.Trial.Snapshot;
import java.util.List;

/** Tables that are missing, altered, dropped or unsubscribed. */
final class TableCases {
  private TableCases() {}

  static List<Case> all() {
    return List.of(
        holds("R12", TableCases::theTableDoesNotExist),
        holds(
            "R12-ddl",
            trial -> holdsAt(trial, "ALTER TABLE t1 MODIFY amount DECIMAL(14,3) NOT NULL")),
        holds("R12-drop", trial -> holdsAt(trial, "DROP TABLE t1")),
        holds("R12-truncate", trial -> holdsAt(trial, "TRUNCATE TABLE t1")),
        converges("R15", TableCases::cancelUnsubscribeAndSubscribeAgain),
        converges("sealed-schema", TableCases::anOldRangeDrainsWithItsOwnSchema));
  }

  private static void theTableDoesNotExist(Trial trial) throws Exception {
    App app = BoundaryCases.beginWithoutT7(trial);
    Snapshot before = trial.snapshot("t1");
    app.call(Command.SUBSCRIBE, "missing", "t7").awaitRefusal(Reason.TABLE_NOT_FOUND);
    assertThat(trial.stage().operator().subscription("missing").orElseThrow().state())
        .isEqualTo(Subscription.State.REFUSED);
    assertThat(trial.probe().subscription("missing", "start_frame")).isZero();
    assertThat(trial.stage().target().tables()).doesNotContain("missing");
    trial.holds(before);

    trial.consume(app, "t7");
    trial.workload().mixAll();
    trial.converges();
  }

  private static void holdsAt(Trial trial, String ddl) throws Exception {
    App app = trial.begin();
    Workload workload = trial.workload();
    workload.mix("t1");
    workload.pin("t1");
    trial.stage().source().execute(ddl);
    app.awaitConsumer("t1", State.STOPPED, Reason.SCHEMA_CHANGED);
    trial.comparison().requireAgreement(List.of("t1"));
    Snapshot before = trial.snapshot("t1");

    if (trial.stage().source().tables().contains("t1")) {
      workload.unseen(() -> workload.commit(transaction -> transaction.insert("t1", 1, "'later'")));
    }
    workload.mix("t2", "t3", "t4", "t5", "t6", "t7");
    trial.convergesWithout("t1");
    trial.holds(before);
  }

  private static void cancelUnsubscribeAndSubscribeAgain(Trial trial) throws Exception {
    App app = BoundaryCases.beginWithoutT7(trial);
    CaptureStore store = trial.stage().operator();
    Workload workload = trial.workload();

    Fault place = trial.stage().sourceProxy().hold(Requests.START_PLACE);
    App.Call pending = app.call(Command.SUBSCRIBE, "t7");
    place.awaitFired();
    store.cancel("t7");
    place.release();
    assertThat(place.awaitServerReply()).isTrue();
    pending.awaitRefusal(Reason.CANCELLED);

    workload.mix("t1");
    app.call(Command.UNSUBSCRIBE, "t1").await();
    Subscription old = store.subscription("t1").orElseThrow();
    workload.flicker("t1");
    app.awaitConsumer("t1", State.ENDED);
    trial.converges();
    app.kill();

    app = trial.start();
    app.call(Command.SUBSCRIBE, "t1").await();
    Subscription renewed = store.subscription("t1").orElseThrow();
    assertThat(renewed.generation()).isEqualTo(old.generation() + 1);
    assertThat(renewed.start().orElseThrow()).isGreaterThan(old.stop().orElseThrow());
    workload.mix("t1", "t2");
    app.consume("t1", "t2", "t3", "t4", "t5", "t6");
    app.awaitConsumer("t1", State.STOPPED, Reason.CURSOR_MISMATCH);
    store.rewind("t1", CapturedLogSource.of(store, renewed).startCursor());
    trial.converges();
    assertThat(store.subscription("t7").orElseThrow().state())
        .isEqualTo(Subscription.State.CANCELLED);
    assertThat(trial.probe().subscription("t7", "start_frame")).isZero();
  }

  private static void anOldRangeDrainsWithItsOwnSchema(Trial trial) throws Exception {
    App app = trial.begin("t3");
    app.call(Command.SUBSCRIBE, "t1", "t2").await();
    trial.workload().mix("t1", "t2", "t3");
    trial.workload().pin("t1");
    trial.workload().pin("t2");
    app.call(Command.UNSUBSCRIBE, "t1").await();
    trial
        .stage()
        .source()
        .execute("ALTER TABLE t1 DROP COLUMN name, MODIFY amount INT", "DROP TABLE t2");
    app.call(Command.UNSUBSCRIBE, "t2").await();
    app.kill();

    app = trial.restart();
    trial.consume(app, "t1", "t2");
    app.awaitConsumer("t1", State.ENDED);
    app.awaitConsumer("t2", State.STOPPED, Reason.SCHEMA_CHANGED);
    trial.resume("t2");
    app.awaitConsumer("t2", State.ENDED);
    trial.comparison().requireAgreement(List.of("t2"));
    trial.convergesWithout("t2");
  }
}
