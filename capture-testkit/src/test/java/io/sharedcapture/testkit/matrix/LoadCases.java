package io.sharedcapture.testkit.matrix;

import static io.sharedcapture.testkit.matrix.Case.converges;
import static io.sharedcapture.testkit.matrix.Case.holds;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.ConsumerStatus.State;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.internal.fault.Request;
import io.sharedcapture.testkit.matrix.ChildMain.Command;
import io.sharedcapture.testkit.matrix.Trial.Snapshot;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;

/** Faults in the second chunk of an initial load of t7, while rows on both sides of it change. */
final class LoadCases {

  private static final Request CHUNK_READ =
      Request.matching("^SELECT .*`revision`.* FROM .*`t7`.* LIMIT");
  private static final Request CHUNK_COMMIT = Request.commitAfter(Requests.frame("SNAPSHOT"));

  /** A load that has stored its first chunk, and a fault that has struck its second. */
  private record Struck(App app, Fault fault) {}

  private LoadCases() {}

  static List<Case> all() {
    return List.of(
        killed("load-low", stage -> stage.sourceProxy().hold(CHUNK_READ)),
        killed("load-read", stage -> stage.sourceProxy().holdReply(CHUNK_READ)),
        killed("load-high", stage -> stage.sourceProxy().hold(Requests.CHUNK_END)),
        killed("load-unstored", stage -> stage.storeProxy().hold(Requests.frame("SNAPSHOT"))),
        killed("load-stored", stage -> stage.storeProxy().holdReply(CHUNK_COMMIT)),
        converges("load-stale", LoadCases::aChunksRowsChangeBeforeHigh),
        converges("load-ddl", LoadCases::theTableIsAltered),
        converges("stale-rows", LoadCases::theConsumerDiesBeforeItHasAskedForStaleRows),
        holds("load-drop", LoadCases::theTableIsDropped),
        converges("load-unsubscribe", LoadCases::theSubscriptionEnds));
  }

  /** What was held goes on after the kill, so a dead process's request reaches its server. */
  private static Case killed(String name, Function<Stage, Fault> arm) {
    return converges(
        name,
        trial -> {
          Struck struck = strike(trial, arm);
          changeRowsEverywhere(trial);
          struck.app().kill();
          struck.fault().release();
          assertThat(trial.stage().operator().subscription("t7").orElseThrow().state())
              .isEqualTo(Subscription.State.LOADING);
          assertThat(trial.probe().frames("t7", "SNAPSHOT"))
              .hasSize(name.equals("load-stored") ? 2 : 1);

          trial.restart();
          trial.workload().mixAll();
          trial.converges();
          assertThat(loadedRows(trial)).isNotEmpty().doesNotHaveDuplicates();
        });
  }

  private static void aChunksRowsChangeBeforeHigh(Trial trial) throws Exception {
    Struck struck = strike(trial, stage -> stage.sourceProxy().hold(Requests.CHUNK_END));
    changeRowsEverywhere(trial);
    struck.fault().release();
    trial.converges();
    assertThat(loadedRows(trial))
        .contains(loadOf(11), loadOf(20))
        .doesNotContain(loadOf(13), loadOf(14), loadOf(15));
  }

  private static void theTableIsAltered(Trial trial) throws Exception {
    Struck struck = strike(trial, stage -> stage.sourceProxy().hold(Requests.CHUNK_END));
    String alter = "ALTER TABLE t7 ADD COLUMN extra INT NOT NULL DEFAULT 7 AFTER id";
    trial.stage().source().execute(alter);
    changeRowsEverywhere(trial);
    struck.fault().release();
    struck.app().awaitConsumer("t7", State.STOPPED, Reason.SCHEMA_CHANGED);
    trial.stage().target().execute(alter);
    trial.resume("t7");
    trial.converges();
  }

  private static void theConsumerDiesBeforeItHasAskedForStaleRows(Trial trial) throws Exception {
    Struck struck = strike(trial, stage -> stage.sourceProxy().hold(Requests.CHUNK_END));
    String alter = "ALTER TABLE t7 ADD COLUMN extra INT DEFAULT (id + 1)";
    trial.stage().source().execute(alter);
    struck.fault().release();
    struck.app().awaitConsumer("t7", State.STOPPED, Reason.SCHEMA_CHANGED);
    changeRowsEverywhere(trial);
    trial.stage().target().execute("ALTER TABLE t7 ADD COLUMN extra INT");

    Fault request =
        trial
            .stage()
            .storeProxy()
            .hold(Request.containing("INTO capture_subscription").carrying("RELOAD"));
    trial.resume("t7");
    request.awaitFired();
    struck.app().kill();
    request.release();
    assertThat(trial.stage().operator().subscription("t7").orElseThrow().generation()).isOne();

    trial.restart();
    Await.until(
        "the second load has ended",
        () ->
            trial
                .stage()
                .operator()
                .subscription("t7")
                .filter(now -> now.generation() == 2 && now.state() == Subscription.State.STREAMING)
                .isPresent());
    trial.converges();
  }

  private static void theTableIsDropped(Trial trial) throws Exception {
    Struck struck = strike(trial, stage -> stage.sourceProxy().hold(CHUNK_READ));
    trial.stage().source().execute("DROP TABLE t7");
    struck.fault().release();
    assertThat(struck.fault().awaitServerReply()).isFalse();
    struck.app().awaitConsumer("t7", State.STOPPED, Reason.SCHEMA_CHANGED);
    Snapshot before = trial.snapshot("t7");

    trial.workload().mix("t1");
    trial.convergesWithout("t7");
    trial.holds(before);
    assertThat(loadedRows(trial)).hasSize(10);
  }

  private static void theSubscriptionEnds(Trial trial) throws Exception {
    Struck struck = strike(trial, stage -> stage.sourceProxy().hold(Requests.CHUNK_END));
    struck.app().call(Command.UNSUBSCRIBE, "t7").await();
    struck.fault().release();
    assertThat(struck.fault().awaitServerReply()).isTrue();
    struck.app().awaitConsumer("t7", State.ENDED);

    trial.workload().mix("t1");
    trial.convergesWithout("t7");
    assertThat(trial.probe().frames("t7", "SNAPSHOT")).hasSize(1);
    assertThat(trial.comparison().targetRows("t7")).hasSize(10);
    assertThat(trial.comparison().sourceRows("t7"))
        .containsAllEntriesOf(trial.comparison().targetRows("t7"));
  }

  private static Struck strike(Trial trial, Function<Stage, Fault> arm) {
    Workload workload = trial.workload();
    workload.unseen(() -> workload.commit(transaction -> transaction.insert("t7", 36, "NULL")));
    trial.set(Setting.CHUNK_ROWS, 10);
    App app = BoundaryCases.beginWithoutT7(trial);
    List<Fault> chunks =
        Requests.inTurn(2, () -> trial.stage().sourceProxy().hold(Requests.VISIBILITY));
    trial.load(app, "t7").await();
    trial.consume(app, "t7");
    Fault second = Requests.awaitLast(chunks);
    // A loader goes on once the reader has its chunk, which is before the store has it.
    Await.until(
        "the first chunk is stored", () -> trial.probe().frames("t7", "SNAPSHOT").size() == 1);
    Fault fault = arm.apply(trial.stage());
    second.release();
    fault.awaitFired();
    return new Struck(app, fault);
  }

  /**
   * Changes rows that are loaded, rows of the chunk under way, and rows that are yet to be read.
   */
  private static void changeRowsEverywhere(Trial trial) {
    for (int first : List.of(3, 13, 33)) {
      trial
          .workload()
          .commit(
              transaction -> {
                transaction.update("t7", first);
                transaction.move("t7", first + 1);
                transaction.delete("t7", first + 2);
                transaction.move("t7", first + 3);
                transaction.insert("t7", 1, "'during'");
              });
    }
  }

  private static List<String> loadedRows(Trial trial) throws SQLException {
    return Audit.read(trial.target()).stream()
        .filter(Audit.Line::isLoad)
        .map(Audit.Line::what)
        .toList();
  }

  private static String loadOf(int id) {
    return Audit.describe("t7", ChangeKind.LOAD, Audit.NO_ROW, Audit.row(id, 0));
  }
}
