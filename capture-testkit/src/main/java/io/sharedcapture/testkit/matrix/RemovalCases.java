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
    App app = beginWithRows(trial);
    trial.writes().deleteUnlogged(table(trial));
    app.arm(Hook.WRITE, Hook.Action.PAUSE);
    trial.stage().operator().reload(table(trial), Await.PATIENCE);
    Await.until(
        "the reload reaches the sink",
        () ->
            app.strikes(Hook.WRITE) > 0
                || stop(trial).isPresent()
                || trial.probe().isDrained(table(trial)));
    app.kill();
    requireNoStop(trial);
    trial.restart();
    trial.converges();
  }

  /**
   * A sink may ask for a person at a truncate, even again after a resume; a reload then mends it.
   */
  private static void theTableIsTruncated(Trial trial) throws Exception {
    String table = table(trial);
    App app = beginWithRows(trial);
    trial.writes().truncate(table);
    if (stopsAtSchemaChange(trial)) {
      app.kill();
      trial.resume(table);
      App next = trial.restart();
      Await.until(
          "the sink is given the event",
          () ->
              trial.probe().isDrained(table)
                  || next.hasReported(table, ConsumerStatus.State.STOPPED));
      if (!trial.probe().isDrained(table) && stopsAtSchemaChange(trial)) {
        trial.stage().operator().reload(table, Await.PATIENCE);
        trial.settle();
      }
    }
    // An application's own writes may need the rows that are gone.
    if (!trial.hasOwnTables()) {
      trial.workload().commit(transaction -> transaction.insert(table, 2, "'later'"));
    }
    trial.converges();
  }

  private static App beginWithRows(Trial trial) {
    App app = trial.begin(trial.writes().written().toArray(String[]::new));
    if (trial.hasOwnTables()) {
      trial.writes().everywhere();
      trial.settle();
    }
    return app;
  }

  private static String table(Trial trial) {
    return trial.writes().written().get(0);
  }

  private static boolean stopsAtSchemaChange(Trial trial) {
    trial.awaitStored();
    Await.until(
        table(trial) + " is drained or has stopped",
        () -> trial.probe().isDrained(table(trial)) || stop(trial).isPresent());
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
    return trial.stage().operator().status().subscriptions().stream()
        .flatMap(each -> each.consumerProblem().stream())
        .findFirst();
  }
}
