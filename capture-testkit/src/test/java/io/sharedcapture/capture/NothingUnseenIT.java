package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.PATIENCE;
import static io.sharedcapture.capture.Rig.await;
import static io.sharedcapture.capture.Rig.refusal;
import static io.sharedcapture.capture.Rig.stopOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.Change;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.Checkpoint;
import io.sharedcapture.source.ConsumerStatus.State;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.Retries;
import io.sharedcapture.source.Sink;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A consumer passes a change only if its sink has seen it, or that is on record. */
@ExtendWith(TestServers.class)
class NothingUnseenIT {
  private final Recorder sink = new Recorder();
  private Rig rig;

  @BeforeEach
  void open(ServerPair servers) {
    rig = new Rig(servers).tables("a", "b").start();
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aSchemaChangeThatIsMetAfterAReloadStopsTheConsumerAndLosesNothing() {
    Subscription a = rig.changesOf("a");
    rig.sql("ALTER TABLE a RENAME COLUMN v TO w", "INSERT INTO a VALUES (1, '')", "DELETE FROM a");
    rig.capture.reload("a");
    LogConsumer consumer = rig.consume(sink, a);
    rig.settle(consumer);
    assertThat(sink.lines()).isEmpty();
    assertThat(stopOf(consumer, "a").reason()).isEqualTo(Reason.SCHEMA_CHANGED);

    rig.store.resume("a");
    consumer.awaitDelivered("a", PATIENCE);
    assertThat(sink.lines())
        .containsExactly("Altered a", "INSERT a 1", "DELETE a 1", "LoadBegan a", "LoadEnded a");
    assertThat(rig.store.skippedChanges()).isEmpty();
  }

  @Test
  void retriesThatAreSpentAfterAReloadStopTheConsumerAndLoseNothing() {
    AtomicBoolean down = new AtomicBoolean(true);
    Recorder failing =
        new Recorder() {
          @Override
          public synchronized void write(Batch batch) {
            if (down.get()) {
              rig.capture.reload("a"); // The consumer is in its sink, and cannot have seen this.
              throw new IllegalStateException("down");
            }
            super.write(batch);
          }
        };
    CapturedLogSource source =
        CapturedLogSource.of(rig.store, rig.changesOf("a")).withRetries(Retries.atMost(0));
    rig.sql("BEGIN", "INSERT INTO a VALUES (1, '')", "DELETE FROM a", "COMMIT");
    LogConsumer consumer = rig.closing(source.consume(failing));
    rig.settle(consumer);
    assertThat(failing.lines()).isEmpty();
    assertThat(stopOf(consumer, "a").reason()).isEqualTo(Reason.SINK_FAILED);

    down.set(false);
    rig.store.resume("a");
    consumer.awaitDelivered("a", PATIENCE);
    assertThat(failing.lines()).startsWith("INSERT a 1", "DELETE a 1", "LoadBegan a");
  }

  @Test
  void aReloadAfterAStopPassesItOnRecordAlthoughNoConsumerRanInBetween() {
    Subscription a = rig.changesOf("a");
    rig.sql("ALTER TABLE a RENAME COLUMN v TO w", "INSERT INTO a VALUES (1, '')");
    try (LogConsumer first = rig.consume(sink, a)) {
      stopOf(first, "a");
    }
    long start = rig.capture.reload("a").start().orElseThrow().value();
    rig.consume(sink, a).awaitDelivered("a", PATIENCE);
    assertThat(sink.lines()).containsExactly("LoadBegan a", "LOAD a 1", "LoadEnded a");
    assertThat(rig.store.skippedChanges())
        .singleElement()
        .satisfies(
            record -> {
              assertThat(record.version()).isEqualTo(start);
              assertThat(record.note()).contains("SCHEMA_CHANGED");
            });
  }

  @Test
  void aGapIsPassedOnlyUpToTheFirstReloadAfterIt() {
    Subscription a = rig.capture.subscribe(rig.request("a").withColumns("v").changesOnly());
    rig.sql("ALTER TABLE a DROP v", "ALTER TABLE a ADD v TEXT");
    rig.capture.reload("a");
    rig.sql("BEGIN", "INSERT INTO a VALUES (1, '')", "DELETE FROM a", "COMMIT");
    rig.capture.reload("a");
    rig.consume(sink, a).awaitDelivered("a", PATIENCE);
    assertThat(sink.lines()).containsSubsequence("INSERT a 1", "DELETE a 1", "LoadEnded a");
    assertThat(rig.store.skippedChanges()).singleElement().asString().contains("GAP");
  }

  @Test
  void aSinkThatIgnoresEventsTakesItsFirstLoadAndStopsAtAReload() {
    rig.fill("a", 1, 2);
    Subscription a = rig.capture.subscribe(rig.request("a"));
    Sink lambda = batch -> sink.write(batch);
    try (LogConsumer consumer = rig.consume(lambda, a)) {
      consumer.awaitDelivered("a", PATIENCE);
      rig.sql("SET binlog_format = STATEMENT", "DELETE FROM a WHERE id = 1");
      stopOf(consumer, "a");
      rig.capture.reload("a");
      assertThat(refusal(() -> consumer.awaitDelivered("a", PATIENCE)).remedy())
          .contains("onEvent", "appending");
    }
    LogConsumer restarted = rig.consume(lambda, a);
    assertThat(stopOf(restarted, "a").remedy()).contains("onEvent");
    assertThat(sink.lines()).containsExactly("LOAD a 1", "LOAD a 2");
    restarted.close();
    rig.consume(Sink.appending(lambda), a).awaitDelivered("a", PATIENCE);
    assertThat(sink.lines()).containsExactly("LOAD a 1", "LOAD a 2", "LOAD a 2");
  }

  @Test
  void aJdbcSinkThatIgnoresEventsIsNotResumedPastATruncate() {
    JdbcSink jdbc =
        JdbcSink.of(
            rig.state.dataSource(rig.state.createDatabase("target")),
            (connection, batch) -> sink.write(batch));
    LogConsumer consumer =
        rig.closing(CapturedLogSource.of(rig.store, rig.changesOf("a")).consume(jdbc));
    rig.sql("INSERT INTO a VALUES (1, '')", "TRUNCATE a", "INSERT INTO a VALUES (2, '')");
    stopOf(consumer, "a");
    await("the store shows the stop", () -> rig.status("a").consumerProblem().isPresent());
    rig.store.resume("a");
    assertThat(refusal(() -> consumer.awaitDelivered("a", PATIENCE)).remedy()).contains("onEvent");
    assertThat(sink.lines()).containsExactly("INSERT a 1");
  }

  @Test
  void aLoadThatAnUnsubscribeCutShortIsNotCalledDelivered() {
    rig.fill("a", 1, 1000);
    rig.start(builder -> builder.loadRate(50));
    Subscription a = rig.capture.subscribe(rig.request("a"));
    LogConsumer consumer = rig.consume(sink, a);
    await("the load is under way", () -> !sink.changes().isEmpty());
    rig.capture.unsubscribe("a");
    assertThat(refusal(() -> consumer.awaitDelivered("a", PATIENCE)).detail())
        .contains("before its load");
    consumer.awaitEnd(PATIENCE);
    assertThat(refusal(() -> rig.consume(sink, a).awaitDelivered("a", PATIENCE)).reason())
        .isEqualTo(Reason.CANCELLED);
  }

  @Test
  void aConsumerThatLostItsClaimInsideTheSinkLeavesTheCheckpointAlone() {
    List<Cursor> saved = new CopyOnWriteArrayList<>();
    Checkpoint checkpoint =
        new Checkpoint() {
          @Override
          public Optional<Cursor> load(String subscription) {
            return saved.stream().reduce((older, newer) -> newer);
          }

          @Override
          public void save(String subscription, Cursor cursor) {
            saved.add(cursor);
          }
        };
    Subscription a = rig.changesOf("a");
    CompletableFuture<Void> entered = new CompletableFuture<>();
    CompletableFuture<Void> thawed = new CompletableFuture<>();
    Sink frozen =
        batch -> {
          entered.complete(null);
          thawed.join();
        };
    try (CaptureStore elsewhere = CaptureStore.open(rig.state.url(rig.storeDb), "shop");
        LogConsumer first =
            CapturedLogSource.of(elsewhere, a).withCheckpoint(checkpoint).consume(frozen)) {
      rig.fill("a", 1, 1);
      await("the first is in its sink", entered::isDone);
      rig.state.execute(
          "KILL "
              + rig.state.value(
                  "SELECT IS_USED_LOCK(runner_lock) FROM " + rig.storeDb + ".capture_cursor"));
      LogConsumer second =
          rig.closing(CapturedLogSource.of(rig.store, a).withCheckpoint(checkpoint).consume(sink));
      await("the second has taken over", () -> !sink.lines().isEmpty());
      rig.fill("a", 2, 1);
      rig.settle(second);
      thawed.complete(null);
      await(first, "a", State.STANDBY);
    }
    assertThat(saved).extracting(Cursor::position).isSorted();
  }

  @Test
  void aVersionOfAnotherTableCannotBeSkipped() {
    rig.changesOf("a");
    LogConsumer other = rig.consume(sink, rig.changesOf("b"));
    rig.sql(
        "BEGIN",
        "INSERT INTO a VALUES (1, '')",
        "INSERT INTO b VALUES (1, '')",
        "INSERT INTO a VALUES (2, '')",
        "COMMIT");
    rig.settle(other);
    Change ofB = sink.changes().get(0);
    assertThat(refusal(() -> rig.store.skip("a", ofB.version(), "a mix-up")).reason())
        .isEqualTo(Reason.INVALID_ARGUMENT);
    rig.store.skip("a", ofB.version() + 1, "its own");
    assertThat(rig.store.skippedChanges()).hasSize(1);
  }

  @Test
  void aRewindToBeforeTheStartThatWouldBringNothingIsRefused() {
    rig.fill("a", 1, 3);
    rig.settle(rig.consume(sink, rig.changesOf("a")));
    assertThat(refusal(() -> rig.store.rewind("a", Instant.now().minusSeconds(3600))).remedy())
        .contains("Reload");
  }
}
