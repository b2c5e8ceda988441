package io.sharedcapture.testkit.matrix;

import static io.sharedcapture.testkit.matrix.Case.converges;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.ReaderStatus.Health;
import io.sharedcapture.error.Reason;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.BinlogEvent;
import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.internal.fault.Request;
import io.sharedcapture.testkit.matrix.ChildMain.Command;
import java.time.Duration;
import java.util.List;

/** An owner that dies or freezes, and servers that stall or restart under it. */
final class OwnerCases {
  private static final Duration TAKEOVER_LIMIT = Duration.ofSeconds(5);

  private OwnerCases() {}

  static List<Case> all() {
    return List.of(
        converges("takeover", OwnerCases::theOwnerIsKilled),
        converges("zombie", OwnerCases::theOwnerFreezesInsideAStoreTransaction),
        converges("half-open", OwnerCases::theSourcesConnectionsGoSilent),
        converges("half-open-store", OwnerCases::theStoresConnectionsGoSilent),
        converges("source-restart", OwnerCases::theSourceIsKilled),
        converges("store-restart", OwnerCases::theStoreIsKilled));
  }

  private static void theOwnerIsKilled(Trial trial) throws Exception {
    trial.set(Setting.TRACE_ENGINE, 1);
    App owner = trial.begin();
    App standby = trial.restart();
    standby.awaitReader(Health.STANDBY);
    try (Churn ignored = new Churn(trial.workload(), "t1", "t2")) {
      long batches = owner.passes(Hook.WRITTEN);
      Await.until("changes flow", () -> owner.passes(Hook.WRITTEN) > batches + 2);
      long killed = System.nanoTime();
      owner.kill();
      standby.awaitReader(Health.READING);
      Await.until("the standby stores a batch", () -> standby.passes(Hook.ACKNOWLEDGEMENT) > 0);
      Duration took = Duration.ofNanos(System.nanoTime() - killed);
      assertThat(took).isLessThan(TAKEOVER_LIMIT);
      trial.note("the standby stored its first batch after " + took.toMillis() + " ms");
    }
    trial.converges();
  }

  private static void theOwnerFreezesInsideAStoreTransaction(Trial trial) throws Exception {
    trial.set(Setting.TRACE_ENGINE, 1);
    trial.set(Setting.LEASE_SECONDS, 3);
    App zombie = trial.start();
    zombie.call(Command.SUBSCRIBE, Workload.TABLES.toArray(String[]::new)).await();
    trial.set(Setting.LEASE_SECONDS, 120);
    App heir = trial.start();
    heir.awaitReader(Health.STANDBY);
    trial.consume(heir, Workload.TABLES.toArray(String[]::new));

    Fault insert = trial.stage().storeProxy().holdReply(Requests.frame("GROUP"));
    trial.workload().mixAll();
    insert.awaitFired();
    zombie.freeze();
    insert.release();
    heir.awaitReader(Health.READING);
    trial.workload().mixAll();
    trial.converges();
    trial.awaitStored(); // On one server, the sink's own writes move the head too.
    long epoch = trial.probe().root("epoch");
    long acknowledged = zombie.passes(Hook.ACKNOWLEDGEMENT);
    long position = trial.probe().root("head_position");

    zombie.thaw();
    zombie.awaitReader(Health.STANDBY);
    assertThat(trial.probe().root("head_position")).isEqualTo(position);
    trial.workload().mixAll();
    trial.converges();
    assertThat(zombie.passes(Hook.ACKNOWLEDGEMENT)).isEqualTo(acknowledged);
    assertThat(trial.probe().root("epoch")).isEqualTo(epoch);
  }

  private static void theSourcesConnectionsGoSilent(Trial trial) throws Exception {
    trial.set(Setting.SOURCE_TIMEOUT_MILLIS, 3000);
    App app = trial.begin();
    trial.stage().sourceProxy().silence(peer -> true);
    trial.workload().mixAll();
    app.awaitReader(Health.RECONNECTING, Reason.SOURCE_UNAVAILABLE);
    trial.converges();
  }

  /** The server keeps the silent sessions, and their locks, until their leases run out. */
  private static void theStoresConnectionsGoSilent(Trial trial) throws Exception {
    trial.set(Setting.STORE_TIMEOUT_MILLIS, 3000);
    trial.set(Setting.LEASE_SECONDS, 5);
    App app = trial.begin();
    trial.stage().storeProxy().silence(peer -> true);
    trial.workload().mixAll();
    app.awaitReader(Health.RECONNECTING, Reason.STORE_UNAVAILABLE);
    trial.converges();
  }

  private static void theSourceIsKilled(Trial trial) throws Exception {
    App app = trial.begin();
    Fault stream = trial.stage().sourceProxy().holdBefore(BinlogEvent.rowsContaining("mixed"));
    trial.workload().mixAll();
    stream.awaitFired();
    trial.stage().captured().kill();
    stream.drop();
    trial.awaitLoss(app, Reason.SOURCE_UNAVAILABLE);

    trial.stage().captured().restart();
    trial.workload().mixAll();
    trial.converges();
  }

  /** The target or the source is on the same server, and goes down too. */
  private static void theStoreIsKilled(Trial trial) throws Exception {
    App app = trial.begin();
    trial.workload().mixAll();
    Fault commit = trial.stage().storeProxy().hold(Request.commitAfter(Requests.frame("GROUP")));
    trial.workload().mixAll();
    commit.awaitFired();
    trial.stage().store().server().kill();
    commit.release();
    trial.awaitLoss(app, Reason.STORE_UNAVAILABLE);

    if (!trial.stage().hasStoreOnSource()) {
      trial.workload().mixAll();
    }
    trial.stage().store().server().restart();
    trial.workload().mixAll();
    trial.converges();
  }
}
