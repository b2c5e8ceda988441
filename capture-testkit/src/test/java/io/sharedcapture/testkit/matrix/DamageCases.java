package io.sharedcapture.testkit.matrix;

import static io.sharedcapture.testkit.matrix.Case.holds;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.error.Reason;
import io.sharedcapture.source.ConsumerStatus.State;
import io.sharedcapture.testkit.matrix.ChildMain.Command;
import io.sharedcapture.testkit.matrix.Trial.Snapshot;
import java.util.List;

/** A store of which something was deleted or altered. */
final class DamageCases {
  private static final String STREAM_OF_T1 =
      "(SELECT stream FROM capture_subscription WHERE name = 't1')";

  private DamageCases() {}

  static List<Case> all() {
    return List.of(
        holds("R16", DamageCases::aSecondReaderAndThenNoResumePoint),
        damage(
            "R16-history",
            "DELETE FROM capture_frame WHERE kind = 'SCHEMA' AND stream = " + STREAM_OF_T1),
        damage(
            "R16-log",
            "DELETE FROM capture_frame WHERE kind = 'GROUP' AND stream = " + STREAM_OF_T1),
        damage("R16-lineage", "UPDATE capture_root SET source_uuid = UUID()"),
        damage("R16-registry", "DELETE FROM capture_subscription WHERE name = 't7'"),
        holds("altered-frame", DamageCases::oneByteOfAFrameChanges));
  }

  /** Changes every table, and then starts a reader that must refuse and leave all as it is. */
  static void refusesToStart(Trial trial, Reason reason) throws Exception {
    Snapshot before = trial.snapshot();
    trial.workload().mixAll();
    trial.launch().call(Command.START).awaitRefusal(reason);
    trial.holds(before);
  }

  static void runAndKill(Trial trial) throws Exception {
    App app = trial.begin();
    trial.workload().mixAll();
    trial.converges();
    trial.killAndWait(app);
  }

  private static Case damage(String name, String sql) {
    return holds(
        name,
        trial -> {
          runAndKill(trial);
          refusesAfter(trial, sql);
        });
  }

  private static void refusesAfter(Trial trial, String sql) throws Exception {
    Object sound = trial.probe().everything();
    trial.stage().store().execute(sql);
    assertThat(trial.probe().everything()).isNotEqualTo(sound);
    trial.expectDamage();
    refusesToStart(trial, Reason.STORE_DAMAGED);
  }

  private static void aSecondReaderAndThenNoResumePoint(Trial trial) throws Exception {
    App first = trial.begin();
    long epoch = trial.probe().root("epoch");
    trial.set(Setting.REFUSE_IF_OWNED, 1);
    App second = trial.launch();
    second.call(Command.START).awaitRefusal(Reason.OWNED_ELSEWHERE);
    second.kill();
    trial.workload().mixAll();
    trial.converges();
    assertThat(trial.probe().root("epoch")).isEqualTo(epoch);
    assertThat(trial.stage().sourceProxy().totalDumps()).isOne();

    trial.killAndWait(first);
    refusesAfter(trial, "UPDATE capture_root SET resume_point = NULL");
  }

  private static void oneByteOfAFrameChanges(Trial trial) throws Exception {
    App app = BoundaryCases.beginWithoutT7(trial);
    app.call(Command.SUBSCRIBE, "t7").await();
    Workload workload = trial.workload();
    workload.mix("t7");
    workload.pin("t7");
    for (int i = 0; i < 2; i++) {
      trial.awaitStored();
      workload.unseen(() -> workload.mix("t7"));
    }
    trial.awaitStored();
    long altered = trial.probe().frames("t7", "GROUP").get(1);
    trial
        .stage()
        .store()
        .execute(
            """
        UPDATE capture_frame SET payload = CONCAT(
          LEFT(payload, 20), CHAR(ASCII(MID(payload, 21)) ^ 1), MID(payload, 22)) WHERE number ="""
                + altered);

    trial.consume(app, "t7");
    app.awaitConsumer("t7", State.STOPPED, Reason.STORE_DAMAGED);
    trial.comparison().requireAgreement(List.of("t7"));
    Snapshot before = trial.snapshot("t7");
    workload.mixAll();
    trial.convergesWithout("t7");
    trial.holds(before);
    assertThat(trial.verify().damage().get(0).frame()).hasValue(altered);
    trial.expectDamage();
  }
}
