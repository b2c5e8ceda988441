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
import io.sharedcapture.testkit.internal.fault.Peer;
import io.sharedcapture.testkit.internal.fault.Request;
import io.sharedcapture.testkit.matrix.ChildMain.Command;
import java.util.List;

/** Faults between saving an intent and reading its marker. Each strikes the subscription to t7. */
final class MarkerCases {
  private static final Request MARKER_COMMIT = Request.commitAfter(Requests.START_MARKER);
  private static final Request ASKS_FOR_THE_LOCK = Request.matching("GET_LOCK.*\\.markers");

  private MarkerCases() {}

  static List<Case> all() {
    return List.of(
        converges("R01", MarkerCases::twoTablesJoinFive),
        converges("R02", MarkerCases::killedBeforeTheMarker),
        converges("R03", MarkerCases::theMarkersReplyIsLost),
        converges("R03-late-commit", MarkerCases::theMarkerCommitsLate),
        converges("R03-late-rollback", MarkerCases::theMarkerRollsBackLate),
        converges("R07", MarkerCases::killedBeforeTheMarkersCommitEvent),
        converges("close-unknown", MarkerCases::aControlConnectionLingers));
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

  private static void killedBeforeTheMarker(Trial trial) throws Exception {
    App app = beginWithoutT7(trial);
    Fault marker = trial.stage().sourceProxy().hold(Requests.START_MARKER);
    app.call(Command.SUBSCRIBE, "t7");
    marker.awaitFired();
    app.kill();
    marker.drop();
    requirePending(trial);

    finishT7(trial, trial.restart());
  }

  private static void theMarkersReplyIsLost(Trial trial) throws Exception {
    App app = beginWithoutT7(trial);
    Fault stream = holdStreamBeforeTheMarker(trial);
    Fault reply = trial.stage().sourceProxy().loseReply(MARKER_COMMIT);
    Fault repeat = trial.stage().sourceProxy().holdReply(MARKER_COMMIT);
    app.call(Command.SUBSCRIBE, "t7");
    assertThat(reply.awaitServerReply()).isTrue();
    assertThat(repeat.awaitServerReply()).isTrue();
    repeat.release();
    stream.release();

    finishT7(trial, app);
  }

  /** A change between the two markers arrives only if the first of them is the boundary. */
  private static void theMarkerCommitsLate(Trial trial) throws Exception {
    App app = beginWithoutT7(trial);
    FaultProxy source = trial.stage().sourceProxy();
    Fault stream = holdStreamBeforeTheMarker(trial);
    Fault late = source.cutClient(MARKER_COMMIT);
    app.call(Command.SUBSCRIBE, "t7");
    late.awaitFired();
    awaitAttemptsAtTheLock(source, 1);
    requirePending(trial);

    Fault repeat = source.hold(MARKER_COMMIT);
    late.release();
    assertThat(late.awaitServerReply()).isTrue();
    repeat.awaitFired();
    trial.workload().mix("t7");
    repeat.release();
    assertThat(repeat.awaitServerReply()).isTrue();
    stream.release();

    finishT7(trial, app);
  }

  private static void theMarkerRollsBackLate(Trial trial) throws Exception {
    App app = beginWithoutT7(trial);
    FaultProxy source = trial.stage().sourceProxy();
    Fault first = source.hold(Requests.START_MARKER);
    Fault late = source.cutClient(MARKER_COMMIT);
    Fault second = source.hold(Requests.START_MARKER);
    app.call(Command.SUBSCRIBE, "t7");
    String marker = markerIn(first.awaitFired());
    long operation = trial.probe().subscription("t7", "operation_id");
    first.release();
    late.awaitFired();
    awaitAttemptsAtTheLock(source, 1);
    late.drop();

    assertThat(markerIn(second.awaitFired())).isEqualTo(marker);
    assertThat(trial.probe().subscription("t7", "operation_id")).isEqualTo(operation);
    requirePending(trial);
    second.release();
    finishT7(trial, app);
  }

  private static void killedBeforeTheMarkersCommitEvent(Trial trial) throws Exception {
    App app = beginWithoutT7(trial);
    FaultProxy source = trial.stage().sourceProxy();
    // Held at first, so that a change reaches the reader together with the marker's row.
    Fault change = source.holdBefore(BinlogEvent.rowsContaining("mixed"));
    Fault commitEvent = source.holdBefore(BinlogEvent.xid().after(markerRow(trial)));
    Fault written = source.holdReply(MARKER_COMMIT);
    trial.workload().mix("t1");
    app.call(Command.SUBSCRIBE, "t7");
    written.awaitFired();
    written.release();
    trial.workload().mix("t7");
    change.awaitFired();
    change.release();
    commitEvent.awaitFired();
    Await.until(
        "the change before the marker is stored",
        () -> !trial.probe().frames("t1", "GROUP").isEmpty());
    requirePending(trial);
    app.kill();
    commitEvent.drop();
    requirePending(trial);

    finishT7(trial, trial.restart());
  }

  private static void aControlConnectionLingers(Trial trial) throws Exception {
    App app = beginWithoutT7(trial);
    FaultProxy source = trial.stage().sourceProxy();
    Fault lingering = source.cutClient(Requests.START_MARKER);
    App.Call call = app.call(Command.SUBSCRIBE, "t7");
    lingering.awaitFired();
    long successor = awaitAttemptsAtTheLock(source, 1);

    assertThat(awaitAttemptsAtTheLock(source, 3)).as("on one connection").isEqualTo(successor);
    requirePending(trial);
    lingering.drop();
    call.await();
    finishT7(trial, app);
  }

  /** The writer has given up on its connection once a successor asks for that one's lock. */
  private static long awaitAttemptsAtTheLock(FaultProxy source, int count) {
    Fault last = Requests.awaitLast(Requests.inTurn(count, () -> source.hold(ASKS_FOR_THE_LOCK)));
    last.release();
    return last.awaitFired().connectionId();
  }

  /** Keeps the reader from answering the intent, so that the writer has to repeat its marker. */
  private static Fault holdStreamBeforeTheMarker(Trial trial) {
    return trial.stage().sourceProxy().holdBefore(markerRow(trial));
  }

  private static BinlogEvent markerRow(Trial trial) {
    return BinlogEvent.rowsContaining(trial.stage().source().name());
  }

  /** Returns the marker's bytes, which hold the subscription's and the operation's ids. */
  private static String markerIn(Peer writer) {
    return writer.lastStatement().substring(writer.lastStatement().indexOf("x'"));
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
