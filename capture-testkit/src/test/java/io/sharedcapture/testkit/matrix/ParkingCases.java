package io.sharedcapture.testkit.matrix;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.internal.fault.FaultProxy;
import io.sharedcapture.testkit.internal.fault.Request;
import io.sharedcapture.testkit.matrix.ChildMain.Command;
import io.sharedcapture.testkit.server.Replica;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Faults while t1 is parked, caught up and given back. Its consumer is absent at first, and t2's
 * reads.
 */
final class ParkingCases {

  private static final int BUDGET = 128 << 10;
  private static final Request PARKS =
      Request.commitAfter(Request.containing("REPLACE INTO capture_parked"));
  private static final Request CATCHES_UP =
      Request.commitAfter(Request.containing("UPDATE capture_parked SET place"));
  private static final Request GIVES_BACK =
      Request.commitAfter(Request.containing("DELETE FROM capture_parked"));

  /**
   * The column's length takes another byte afterwards, so rows fit only the definition of their
   * time.
   */
  private static final String WIDENING = "ALTER TABLE t1 MODIFY name VARCHAR(200) NOT NULL";

  private ParkingCases() {}

  static List<Case> all() {
    return List.of(
        Case.converges("park-killed", trial -> killedAtEachStep(trial, false)),
        Case.converges("park-unheard", trial -> killedAtEachStep(trial, true)),
        Case.converges("park-100MiB", ParkingCases::muchMoreThanTheBudgetIsWritten),
        Case.converges("park-twenty", ParkingCases::twentyAreParkedAtOnce),
        Case.converges("park-failover", ParkingCases::theSourceIsReplacedWhileItIsParked)
            .on(Case.Servers.FRESH_SOURCE));
  }

  /** The stretch has a schema change, and XA transactions across both of its ends. */
  private static void killedAtEachStep(Trial trial, boolean commits) throws Exception {
    FaultProxy store = trial.stage().storeProxy();
    Function<Request, Fault> strike =
        commit -> commits ? store.holdReply(commit) : store.hold(commit);
    App app = begin(trial, BUDGET);
    Runnable early =
        trial.workload().prepare("early", transaction -> transaction.insert("t1", 2, "'early'"));
    Fault parking = strike.apply(PARKS);
    overflow(trial, "t1");
    app = killAt(trial, app, parking);
    assertThat(trial.verify().damage()).isEmpty();

    early.run();
    trial.stage().source().execute(WIDENING);
    overflow(trial, "t1");
    Runnable late =
        trial
            .workload()
            .prepare(
                "late",
                transaction -> {
                  transaction.insert("t2", 1, "'late'");
                  transaction.insert("t1", 2, "'late'");
                });
    requireIsolated(trial, BUDGET, 1);

    Fault catchingUp = strike.apply(CATCHES_UP);
    trial.consume(app, "t1");
    app = killAt(trial, app, catchingUp);
    Fault givingBack = strike.apply(GIVES_BACK);
    app.awaitConsumer("t1", ConsumerStatus.State.STOPPED, Reason.SCHEMA_CHANGED);
    trial.stage().target().execute(WIDENING);
    trial.resume("t1");
    killAt(trial, app, givingBack);
    awaitGivenBack(trial);
    late.run();
    trial.workload().mix("t1", "t2");
    trial.converges();
  }

  private static void muchMoreThanTheBudgetIsWritten(Trial trial) throws Exception {
    int budget = 8 << 20;
    App app = begin(trial, budget);
    for (int i = 0; i < 100; i++) {
      trial
          .workload()
          .commit(
              transaction ->
                  transaction.insert(
                      "t1", 64, "CONCAT(" + (ConsumerCases.NOISE + ", ").repeat(12) + "'')"));
      assertThat(trial.probe().root("log_bytes")).isLessThan(budget);
    }
    trial.awaitStored();
    long began = System.nanoTime();
    requireIsolated(trial, budget, 1);
    assertThat(Duration.ofNanos(System.nanoTime() - began)).isLessThan(Duration.ofSeconds(20));
    trial.load(app, "t3").await();
    trial.consume(app, "t3");
    trial.settle();

    trial.consume(app, "t1");
    Await.until(
        "t1 is given back",
        () -> {
          assertThat(trial.probe().root("log_bytes")).isLessThan(budget);
          return parked(trial) == 0;
        });
    trial.converges();
  }

  /**
   * Nineteen more subscriptions share four tables, and each gets a consumer of its own at the end.
   */
  private static void twentyAreParkedAtOnce(Trial trial) throws Exception {
    App app = begin(trial, 4 * BUDGET);
    CaptureStore store = trial.stage().operator();
    List<Subscription> others =
        store.subscribe(
            IntStream.range(0, 19)
                .mapToObj(
                    i ->
                        SubscriptionRequest.of(
                                "other" + i,
                                new TableName(trial.stage().source().name(), "t" + (4 + i % 4)))
                            .changesOnly())
                .toList(),
            Await.PATIENCE);
    int before = trial.workload().committed().size();
    for (String table : List.of("t1", "t4", "t5", "t6", "t7", "t1", "t4", "t5", "t6", "t7")) {
      overflow(trial, table);
    }
    trial.awaitStored();
    assertThat(store.status().subscriptions())
        .filteredOn(each -> each.parked().isPresent())
        .hasSize(20);
    requireIsolated(trial, 4 * BUDGET, parked(trial));

    trial.consume(app, "t1");
    List<LogConsumer> consumers = new ArrayList<>();
    Map<String, List<String>> given = new HashMap<>();
    try {
      for (Subscription other : others) {
        List<String> own =
            given.computeIfAbsent(other.name(), name -> new CopyOnWriteArrayList<>());
        consumers.add(
            CapturedLogSource.of(store, other)
                .consume(
                    batch -> own.addAll(batch.changes().stream().map(Audit::describe).toList())));
      }
      Await.until(
          "all are given back",
          () -> {
            assertThat(trial.stage().sourceProxy().openConnections()).isLessThan(15);
            assertThat(trial.probe().root("log_bytes")).isLessThan(4 * BUDGET);
            return parked(trial) == 0;
          });
      consumers.forEach(consumer -> consumer.awaitCaughtUp(Await.PATIENCE));
    } finally {
      consumers.forEach(LogConsumer::close);
    }
    List<String> committed = trial.workload().committed();
    for (Subscription other : others) {
      assertThat(given.get(other.name()))
          .isEqualTo(
              committed.stream()
                  .skip(before)
                  .filter(what -> Audit.concerns(what, other.table().table()))
                  .toList());
    }
    trial.converges();
  }

  private static void theSourceIsReplacedWhileItIsParked(Trial trial) throws Exception {
    Replica replica = SourceCases.replicate(trial);
    App app = begin(trial, BUDGET);
    overflow(trial, "t1");
    requireIsolated(trial, BUDGET, 1);
    replica.catchUpAndDetach();
    trial.stage().source().servers().kill();
    SourceCases.promote(trial, replica.server());
    overflow(trial, "t1");
    requireIsolated(trial, BUDGET, 1);

    trial.consume(app, "t1");
    awaitGivenBack(trial);
    trial.workload().mix("t1");
    trial.converges();
  }

  private static App begin(Trial trial, int budget) {
    trial.set(Setting.LOG_BUDGET, budget);
    App app = trial.begin("t2");
    app.call(Command.SUBSCRIBE, "t1").await();
    return app;
  }

  private static void overflow(Trial trial, String table) {
    for (int i = 0; i < 15; i++) {
      trial.workload().commit(transaction -> transaction.insert(table, 10, ConsumerCases.NOISE));
    }
  }

  private static void requireIsolated(Trial trial, int budget, long streams) {
    trial.workload().commit(transaction -> transaction.insert("t2", 1, "'flows'"));
    trial.settle();
    assertThat(parked(trial)).isEqualTo(streams);
    assertThat(trial.probe().root("log_bytes")).isLessThan(budget);
  }

  private static App killAt(Trial trial, App app, Fault fault) {
    fault.awaitFired();
    app.kill();
    fault.drop();
    return trial.restart();
  }

  private static void awaitGivenBack(Trial trial) {
    Await.until("no stream is parked", () -> parked(trial) == 0);
  }

  private static long parked(Trial trial) {
    return trial.stage().store().number("SELECT COUNT(*) FROM capture_parked");
  }
}
