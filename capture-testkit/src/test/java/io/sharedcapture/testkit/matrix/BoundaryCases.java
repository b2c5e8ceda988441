package io.sharedcapture.testkit.matrix;

import static io.sharedcapture.testkit.matrix.Case.converges;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.error.Reason;
import io.sharedcapture.sink.MySqlTableSink;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus.State;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.BinlogEvent;
import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.internal.fault.FaultProxy;
import io.sharedcapture.testkit.internal.fault.Request;
import io.sharedcapture.testkit.matrix.ChildMain.Command;
import java.util.List;

/**
 * Faults between saving an intent and setting its boundary. Each strikes the subscription to t7.
 */
final class BoundaryCases {
  private static final Request UNLOCKING = Request.commitAfter(Requests.START_PLACE);
  private static final Request ASKS_FOR_THE_LOCK = Request.matching("GET_LOCK.*\\.boundaries");

  private BoundaryCases() {}

  static List<Case> all() {
    return List.of(
        converges("R01", BoundaryCases::twoTablesJoinFive),
        converges("R02", BoundaryCases::killedBeforeThePlaceIsTaken),
        converges("R03", BoundaryCases::repliesAreLost),
        converges("R03-late-commit", BoundaryCases::thePlaceComesAfterTheReaderHasPassedIt),
        converges("R03-late-rollback", BoundaryCases::theLockIsLostAndTheTableAltered),
        converges("R07", BoundaryCases::killedOneEventBeforeThePlace),
        converges("close-unknown", BoundaryCases::aControlConnectionLingers));
  }

  static App beginWithoutT7(Trial trial) {
    return trial.begin("t1", "t2", "t3", "t4", "t5", "t6");
  }

  static void requirePending(Trial trial) {
    assertThat(trial.stage().operator().subscription("t7").orElseThrow().state())
        .isEqualTo(Subscription.State.PENDING);
    assertThat(startBoundaries(trial)).isZero();
  }

  /** Repeats the request, which must get the one boundary of the saved intent, and converges. */
  static void finishT7(Trial trial, App app) throws Exception {
    long id = trial.probe().subscription("t7", "id");
    app.call(Command.SUBSCRIBE, "t7").await();
    trial.consume(app, "t7");
    trial.workload().mixAll();
    trial.converges();
    assertThat(trial.probe().subscription("t7", "id")).isEqualTo(id);
    assertThat(startBoundaries(trial)).isOne();
  }

  private static void twoTablesJoinFive(Trial trial) throws Exception {
    App app = trial.begin("t1", "t2", "t3", "t4", "t5");
    trial.workload().mix("t1", "t2", "t3", "t4", "t5");
    app.call(Command.SUBSCRIBE, "t6", "t7").await();

    var undeclared = MySqlTableSink.into(trial.target().dataSource());
    try (LogConsumer consumer =
        CapturedLogSource.named(trial.stage().operator(), "t7").consume(undeclared)) {
      Await.until("the sink refuses", () -> consumer.status().get(0).state() == State.STOPPED);
      assertThat(consumer.status().get(0).problem().orElseThrow().reason())
          .isEqualTo(Reason.TARGET_UNFIT);
    }
    trial.note("a sink that was not told of the baseline stops with TARGET_UNFIT");

    trial.consume(app, "t6", "t7");
    trial.workload().mixAll();
    assertThat(trial.convergesWithout()).startsWith("168 fields");
    assertThat(trial.stage().sourceProxy().totalDumps()).isOne();
    trial.note("one binlog connection");
  }

  private static void killedBeforeThePlaceIsTaken(Trial trial) throws Exception {
    App app = beginWithoutT7(trial);
    Fault place = trial.stage().sourceProxy().hold(Requests.START_PLACE);
    app.call(Command.SUBSCRIBE, "t7");
    place.awaitFired();
    app.kill();
    place.drop();

    requirePending(trial);
    finishT7(trial, trial.restart());
  }

  /**
   * First the reply with the place, and then that to the COMMIT which frees the table. The reader
   * is held back, and the change after the second place arrives only if that is the boundary.
   */
  private static void repliesAreLost(Trial trial) throws Exception {
    App app = beginWithoutT7(trial);
    FaultProxy source = trial.stage().sourceProxy();
    Fault stream = source.holdBefore(BinlogEvent.rowsContaining("between"));
    trial.workload().flicker("t7");
    stream.awaitFired();
    Fault place = source.loseReply(Requests.START_PLACE);
    Fault unlocking = source.loseReply(UNLOCKING);
    app.call(Command.SUBSCRIBE, "t7");
    assertThat(place.awaitServerReply()).isTrue();
    assertThat(unlocking.awaitServerReply()).isTrue();
    trial.workload().mix("t7");
    requirePending(trial);
    stream.release();
    finishT7(trial, app);
  }

  /** The reader does not wait for a place, so the boundary is where it stands by then. */
  private static void thePlaceComesAfterTheReaderHasPassedIt(Trial trial) throws Exception {
    App app = beginWithoutT7(trial);
    Fault place = trial.stage().sourceProxy().holdReply(Requests.START_PLACE);
    app.call(Command.SUBSCRIBE, "t7");
    place.awaitFired();
    trial.workload().flicker("t7");
    trial.workload().mix("t1");
    trial.converges();
    requirePending(trial);
    place.release();
    finishT7(trial, app);
  }

  /** The definition that comes late is outdated, and would make the table's first change a gap. */
  private static void theLockIsLostAndTheTableAltered(Trial trial) throws Exception {
    App app = beginWithoutT7(trial);
    FaultProxy source = trial.stage().sourceProxy();
    Fault first = source.holdReply(Requests.START_PLACE);
    app.call(Command.SUBSCRIBE, "t7");
    trial.stage().captured().execute("KILL " + first.awaitFired().connectionId());
    long operation = trial.probe().subscription("t7", "operation_id");
    String alter = "ALTER TABLE t7 ADD COLUMN extra INT NOT NULL DEFAULT 7 AFTER id";
    trial.stage().source().execute(alter);
    trial.stage().target().execute(alter);
    trial.awaitStored();

    Fault second = source.hold(Requests.START_PLACE);
    first.release();
    second.awaitFired();
    assertThat(trial.probe().subscription("t7", "operation_id")).isEqualTo(operation);
    requirePending(trial);
    second.release();
    finishT7(trial, app);
  }

  private static void killedOneEventBeforeThePlace(Trial trial) throws Exception {
    App app = beginWithoutT7(trial);
    FaultProxy source = trial.stage().sourceProxy();
    BinlogEvent lastRows = BinlogEvent.rowsContaining("the last");
    Fault commitEvent = source.holdBefore(BinlogEvent.xid().after(lastRows));
    trial.workload().mix("t1");
    trial.workload().commit(transaction -> transaction.insert("t2", 1, "'the last'"));
    commitEvent.awaitFired();
    Fault handedOver = source.holdReply(UNLOCKING);
    app.call(Command.SUBSCRIBE, "t7");
    handedOver.awaitFired();
    handedOver.release();

    Await.until(
        "the earlier change is stored", () -> !trial.probe().frames("t1", "GROUP").isEmpty());
    requirePending(trial);
    app.kill();
    commitEvent.drop();
    requirePending(trial);
    finishT7(trial, trial.restart());
  }

  private static void aControlConnectionLingers(Trial trial) throws Exception {
    App app = beginWithoutT7(trial);
    FaultProxy source = trial.stage().sourceProxy();
    Fault lingering = source.cutClient(Requests.START_PLACE);
    App.Call call = app.call(Command.SUBSCRIBE, "t7");
    lingering.awaitFired();
    long successor = awaitAttemptsAtTheLock(source, 1);

    assertThat(awaitAttemptsAtTheLock(source, 3)).as("on one connection").isEqualTo(successor);
    requirePending(trial);
    lingering.drop();
    call.await();
    finishT7(trial, app);
  }

  /** The owner has given up on its connection once a successor asks for that one's lock. */
  private static long awaitAttemptsAtTheLock(FaultProxy source, int count) {
    Fault last = Requests.awaitLast(Requests.inTurn(count, () -> source.hold(ASKS_FOR_THE_LOCK)));
    last.release();
    return last.awaitFired().connectionId();
  }

  private static long startBoundaries(Trial trial) {
    return trial
        .stage()
        .store()
        .number(
            "SELECT COUNT(*) FROM capture_frame WHERE kind = 'BARRIER' AND subscription = "
                + trial.probe().subscription("t7", "id"));
  }
}
