package io.sharedcapture.testkit.matrix;

import static io.sharedcapture.testkit.matrix.Case.converges;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.testkit.internal.Await;
import java.util.List;
import java.util.Optional;

/** Rows that leave the source without a change each, which a sink that keeps rows must remove. */
final class RemovalCases {
  private RemovalCases() {}

  static List<Case> all() {
    return List.of(
        converges("reload", RemovalCases::aReloadLacksARow),
        converges("truncate", RemovalCases::theTableIsTruncated));
  }

  /** The kill finds a sink that remembers a load's beginning in memory alone. */
  private static void aReloadLacksARow(Trial trial) throws Exception {
    App app = trial.begin("t1");
    trial.workload().deleteUnlogged("t1");
    app.arm(Hook.WRITE, Hook.Action.PAUSE);
    trial.stage().operator().reload("t1", Await.PATIENCE);
    Await.until(
        "the reload reaches the sink",
        () -> app.strikes(Hook.WRITE) > 0 || stop(trial).isPresent());
    app.kill();
    requireNoStop(trial);
    trial.restart();
    trial.converges();
  }

  /**
   * A sink may ask for a person at a truncate, even again after a resume; a reload then mends it.
   */
  private static void theTableIsTruncated(Trial trial) throws Exception {
    App app = trial.begin("t1");
    trial.workload().truncate("t1");
    if (stopsAtSchemaChange(trial)) {
      app.kill();
      trial.resume("t1");
      App next = trial.restart();
      Await.until(
          "the sink is given the event",
          () ->
              trial.probe().isDrained("t1")
                  || next.hasReported("t1", ConsumerStatus.State.STOPPED));
      if (!trial.probe().isDrained("t1") && stopsAtSchemaChange(trial)) {
        trial.stage().operator().reload("t1", Await.PATIENCE);
        trial.settle();
      }
    }
    trial.workload().commit(transaction -> transaction.insert("t1", 2, "'later'"));
    trial.converges();
  }

  private static boolean stopsAtSchemaChange(Trial trial) {
    trial.awaitStored();
    Await.until(
        "t1 is drained or has stopped",
        () -> trial.probe().isDrained("t1") || stop(trial).isPresent());
    if (stop(trial).filter(problem -> problem.reason() == Reason.SCHEMA_CHANGED).isPresent()) {
      return true;
    }
    requireNoStop(trial);
    return false;
  }

  private static void requireNoStop(Trial trial) {
    assertEquals(Optional.empty(), stop(trial), "The sink's problem");
  }

  private static Optional<Problem> stop(Trial trial) {
    return trial.stage().operator().status().subscriptions().get(0).consumerProblem();
  }
}
