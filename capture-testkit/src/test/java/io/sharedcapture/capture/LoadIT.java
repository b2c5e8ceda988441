package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.core.ReaderStatus;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.ConsumerStatus.State;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.SubscriptionStatus;
import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.internal.fault.FaultProxy;
import io.sharedcapture.testkit.internal.fault.Request;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class LoadIT {
  private static final Request CHUNK = Request.matching("SELECT .*`v`.* FROM .*`big`.* ORDER BY ");

  private final Recorder sink = new Recorder();
  private Rig rig;

  @BeforeEach
  void open(ServerPair servers) {
    rig = new Rig(servers).tables("big", "live");
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aTableThatIsWrittenWhileItLoadsEndsEqualAcrossARestart() {
    rig.fill("big", 1, 3000);
    rig.start(builder -> builder.loadChunk(50, 1 << 20).loadRate(2000));
    LogConsumer consumer = rig.consume(sink, rig.capture.subscribe(rig.request("big")));
    Random random = new Random(7);
    for (int round = 0; consumer.status().get(0).state() != State.STREAMING; round++) {
      int id = 1 + random.nextInt(3000);
      rig.sql(
          "UPDATE big SET v = 'round " + round + "' WHERE id % 20 = " + round % 20,
          "UPDATE IGNORE big SET id = " + (3001 - id) + " WHERE id = " + (id + 1),
          "DELETE FROM big WHERE id = " + id,
          "INSERT IGNORE INTO big VALUES (" + (id - 1) + ", 'new')");
      if (round == 3) {
        rig.start(builder -> builder.loadChunk(50, 1 << 20).loadRate(2000));
      }
    }
    rig.settle(consumer);

    Map<String, String> target = new TreeMap<>();
    for (Change change : sink.changes()) {
      if (change.before() != null) {
        target.remove(change.before().getInt("id").toString());
      }
      if (change.after() != null) {
        target.put(change.after().getInt("id").toString(), change.after().getString("v"));
      }
    }
    assertThat(target)
        .isEqualTo(
            rig.source.query("SELECT * FROM " + rig.db + ".big").stream()
                .collect(Collectors.toMap(row -> row.get(0), row -> row.get(1))));
    assertThat(sink.changes())
        .anyMatch(change -> change.kind() == ChangeKind.UPDATE && change.duringLoad());
    rig.assertSound();
  }

  @Test
  void aLoadLargerThanTheBudgetWaitsForItsConsumerAndLeavesRoomForLiveChanges() {
    rig.fill("big", 1, 20_000);
    rig.start(builder -> builder.logBudget(400_000));
    Recorder others = new Recorder();
    // This one shares the table's stream, and is never consumed.
    rig.capture.subscribe(SubscriptionRequest.of("idle", rig.db + ".big").changesOnly());
    LogConsumer live =
        rig.consume(
            others,
            rig.changesOf("live"),
            rig.capture.subscribe(SubscriptionRequest.of("twin", rig.db + ".big").changesOnly()));
    Subscription loading = rig.capture.subscribe(rig.request("big"));
    await("a quarter of the budget is used", () -> rig.store.status().logBytes() > 100_000);

    rig.sql("INSERT INTO live VALUES (1, '')");
    rig.settle(live);
    SubscriptionStatus.Load progress = rig.status("big").load().orElseThrow();
    assertThat(progress.rows()).isBetween(500L, 3000L);
    assertThat(progress.estimatedRows()).isBetween(5000L, 40_000L);
    assertThat(progress.rowsPerSecond()).isPositive();

    await(rig.consume(sink, loading), "big", State.STREAMING);

    assertThat(sink.changes()).hasSize(20_000);
    assertThat(others.lines()).containsExactly("INSERT live 1");
    assertThat(rig.capture.readerStatus())
        .extracting(ReaderStatus::lastError)
        .asString()
        .contains("empty");
    rig.assertSound();
  }

  @Test
  void anXaCommitBetweenLowAndHighCostsTheChunkOnlyItsOwnRows() {
    rig.fill("big", 1, 3);
    try (FaultProxy proxy = FaultProxy.to(rig.source)) {
      Fault read = proxy.holdReply(CHUNK);
      rig.start(builder -> builder.source(proxy.url()));
      LogConsumer consumer = rig.consume(sink, rig.capture.subscribe(rig.request("big")));
      read.awaitFired();
      rig.sql(
          "XA START 'x'",
          "UPDATE big SET v = 'new' WHERE id = 2",
          "XA END 'x'",
          "XA PREPARE 'x'",
          "XA COMMIT 'x'");
      read.release();
      await(consumer, "big", State.STREAMING);
      rig.capture.close();

      assertThat(sink.lines())
          .containsExactly(
              "LoadBegan big", "UPDATE big 2", "LOAD big 1", "LOAD big 3", "LoadEnded big");
    }
  }

  @Test
  void aHugeTransactionInAChunksWindowCostsTheChunkOnlyItsOwnRows() {
    rig.fill("big", 1, 3);
    try (FaultProxy proxy = FaultProxy.to(rig.source)) {
      Fault read = proxy.holdReply(CHUNK);
      rig.start(builder -> builder.source(proxy.url()).lease(Rig.PATIENCE));
      LogConsumer consumer = rig.consume(sink, rig.capture.subscribe(rig.request("big")));
      read.awaitFired();
      try (Fault high = proxy.hold(Request.containing("UTC_TIMESTAMP(6)"))) {
        read.release();
        high.awaitFired();
        rig.sql(
            "SET cte_max_recursion_depth = 200000",
            "BEGIN",
            "UPDATE big SET v = 'first' WHERE id = 1",
            """
            INSERT INTO big WITH RECURSIVE n (i) AS (SELECT 10 UNION ALL SELECT i + 1 FROM n WHERE i < 150000)
            SELECT i, NULL FROM n""",
            "UPDATE big SET v = 'last' WHERE id = 3",
            "COMMIT");
      }
      await(consumer, "big", State.STREAMING);
      rig.capture.close();

      assertThat(loadedIds()).containsExactly(2);
    }
  }

  @Test
  void aLoadThatLargeXaTransactionsKeepSettingBackSaysSoAndThenGoesOn() {
    rig.fill("big", 1, 3);
    try (FaultProxy proxy = FaultProxy.to(rig.source)) {
      Fault read = proxy.holdReply(CHUNK);
      rig.start(builder -> builder.source(proxy.url()).commitLimit(1));
      LogConsumer consumer = rig.consume(sink, rig.capture.subscribe(rig.request("big")));
      for (int round = 0; round < 3; round++) {
        read.awaitFired();
        rig.sql(
            "XA START 'x'",
            "UPDATE big SET v = '" + round + "'",
            "XA END 'x'",
            "XA PREPARE 'x'",
            round == 0 ? "XA ROLLBACK 'x'" : "XA COMMIT 'x'");
        Fault next = proxy.holdReply(CHUNK);
        read.release();
        read = next;
      }
      read.awaitFired();

      assertThat(rig.status("big").problem().orElseThrow().reason()).isEqualTo(Reason.LOAD_DELAYED);

      read.release();
      await(consumer, "big", State.STREAMING);
      assertThat(rig.status("big").problem()).isEmpty();
      assertThat(loadedIds()).containsExactly(1, 2, 3);
      rig.capture.close();
    }
  }

  private List<Integer> loadedIds() {
    return sink.changes().stream()
        .filter(change -> change.kind() == ChangeKind.LOAD)
        .map(change -> change.row().getInt("id"))
        .toList();
  }

  @Test
  void theRateLimitHoldsForAllLoadsTogether() {
    rig.fill("big", 1, 600);
    rig.fill("live", 1, 600);
    rig.start(builder -> builder.loadRate(800));
    long began = System.nanoTime();

    LogConsumer consumer =
        rig.consume(
            sink,
            rig.capture
                .subscribe(List.of(rig.request("big"), rig.request("live")))
                .toArray(Subscription[]::new));
    await(consumer, "big", State.STREAMING);
    await(consumer, "live", State.STREAMING);

    assertThat(sink.changes()).hasSize(1200);
    assertThat(Duration.ofNanos(System.nanoTime() - began)).isGreaterThan(Duration.ofMillis(1200));
  }

  @Test
  void aReloadFirstDeliversWhatTheOldGenerationHolds() {
    rig.start();
    Subscription subscription = rig.changesOf("big");
    rig.sql("INSERT INTO big VALUES (1, 'a')");

    assertThat(rig.capture.reload("big").generation()).isEqualTo(2);
    await(rig.consume(sink, subscription), "big", State.STREAMING);

    assertThat(sink.lines())
        .containsExactly("INSERT big 1", "LoadBegan big", "LOAD big 1", "LoadEnded big");
    assertThat(sink.events().get(1)).isInstanceOf(TableEvent.LoadBegan.class);
    assertThat(sink.changes().get(1).row()).isEqualTo(sink.changes().get(0).row());
    assertThat(sink.changes().get(1).version()).isGreaterThan(sink.changes().get(0).version());
  }
}
