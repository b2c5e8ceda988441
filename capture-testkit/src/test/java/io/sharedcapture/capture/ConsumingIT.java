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
import io.sharedcapture.source.Page;
import io.sharedcapture.source.Retries;
import io.sharedcapture.source.Sink;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.SkippedChange;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class ConsumingIT {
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
  void pagesAreBoundedRepeatableAndEndAtTheStop() {
    CapturedLogSource source =
        CapturedLogSource.of(rig.store, rig.changesOf("a")).withBatchLimit(3, 1 << 20);
    rig.fill("a", 1, 7);
    rig.capture.unsubscribe("a");

    List<Change> changes = new ArrayList<>();
    Cursor cursor = source.startCursor();
    for (boolean ended = false; !ended; ) {
      Page page = source.read(new Cursor(cursor.text()));
      assertThat(page.changes())
          .hasSizeLessThanOrEqualTo(3)
          .isEqualTo(source.read(cursor).changes());
      changes.addAll(page.changes());
      cursor = page.next();
      ended = page.ended();
    }

    assertThat(changes)
        .extracting(change -> change.row().getInt("id"))
        .containsExactly(1, 2, 3, 4, 5, 6, 7);
    assertThat(rig.status("a").lagChanges())
        .as("reading retains nothing, and releases nothing")
        .isEqualTo(7);
    source.release(cursor);
    assertThat(rig.status("a").lagChanges()).isZero();
  }

  @Test
  void readingFromTheHeadGivesOnlyWhatComesNextAndNeverPassesAGap() {
    CapturedLogSource source =
        CapturedLogSource.of(
            rig.store, rig.capture.subscribe(rig.request("a").withColumns("v").changesOnly()));
    rig.fill("a", 1, 2);
    rig.capture.awaitCaughtUp(PATIENCE);
    Cursor head = source.headCursor();
    rig.fill("a", 3, 1);
    rig.sql("ALTER TABLE a DROP v");
    rig.capture.awaitCaughtUp(PATIENCE);

    assertThat(source.read(head).changes()).extracting(Change::key).containsExactly(List.of(3));
    assertThat(refusal(source::headCursor).reason()).isEqualTo(Reason.GAP);
  }

  @Test
  void aCursorIsRefusedOnAnotherSubscriptionAndOnANewUseOfItsName() {
    Subscription first = rig.changesOf("a");
    Cursor cursor = CapturedLogSource.of(rig.store, first).startCursor();
    rig.sql("INSERT INTO a VALUES (1, '')");
    rig.capture.unsubscribe("a");

    for (Subscription other : List.of(rig.changesOf("b"), rig.changesOf("a"))) {
      assertThat(refusal(() -> CapturedLogSource.of(rig.store, other).read(cursor)).reason())
          .isEqualTo(Reason.CURSOR_MISMATCH);
    }
    assertThat(rig.store.subscription("a").orElseThrow().generation()).isEqualTo(2);
    rig.consume(sink, first).awaitEnd(PATIENCE);
    assertThat(sink.lines()).as("the old range can still be drained").containsExactly("INSERT a 1");
  }

  @Test
  void awaitingDeliveryWaitsForTheLoadAndNeverVouchesForAStandbyOrAStop() {
    rig.fill("a", 1, 30);
    rig.start(builder -> builder.loadRate(40));
    Subscription a = rig.capture.subscribe(rig.request("a"));
    LogConsumer consumer = rig.consume(sink, a);

    consumer.awaitDelivered("a", PATIENCE);
    assertThat(sink.lines()).hasSize(32).endsWith("LoadEnded a");

    LogConsumer standby = rig.consume(new Recorder(), a);
    assertThat(refusal(() -> standby.awaitDelivered("a", Duration.ofMillis(500))).reason())
        .isEqualTo(Reason.TIMEOUT);
    assertThat(refusal(() -> consumer.awaitDelivered("b", PATIENCE)).reason())
        .isEqualTo(Reason.UNKNOWN_SUBSCRIPTION);
    rig.sql("TRUNCATE a");
    rig.capture.awaitCaughtUp(PATIENCE);
    assertThat(refusal(() -> consumer.awaitDelivered("a", PATIENCE)).reason())
        .isEqualTo(Reason.SCHEMA_CHANGED);
  }

  @Test
  void aListenerThatThrowsAnErrorDoesNotEndTheConsumer() {
    AtomicBoolean failed = new AtomicBoolean();
    Sink failingOnce =
        batch -> {
          if (!failed.getAndSet(true)) {
            throw new IllegalStateException("not yet");
          }
          sink.write(batch);
        };
    CapturedLogSource source =
        CapturedLogSource.of(rig.store, rig.changesOf("a"))
            .withListener(
                status -> {
                  throw new LinkageError("a class of the host is missing");
                });
    rig.fill("a", 1, 1);

    rig.settle(rig.closing(source.consume(failingOnce)));

    assertThat(sink.lines()).containsExactly("INSERT a 1");
  }

  @Test
  void aHostsCheckpointSaysWhereAConsumerGoesOn() {
    Map<String, Cursor> saved = new ConcurrentHashMap<>();
    Checkpoint checkpoint =
        new Checkpoint() {
          @Override
          public Optional<Cursor> load(String subscription) {
            return Optional.ofNullable(saved.get(subscription));
          }

          @Override
          public void save(String subscription, Cursor cursor) {
            saved.put(subscription, cursor);
          }
        };
    CapturedLogSource source =
        CapturedLogSource.of(rig.store, rig.changesOf("a")).withCheckpoint(checkpoint);
    Cursor afterFirst;
    try (LogConsumer consumer = source.consume(sink)) {
      rig.sql("INSERT INTO a VALUES (1, '')");
      rig.settle(consumer);
      afterFirst = saved.get("a");
      rig.sql("INSERT INTO a VALUES (2, '')");
      rig.settle(consumer);
    }
    saved.put("a", afterFirst);
    rig.settle(rig.closing(source.consume(sink)));

    assertThat(sink.lines()).containsExactly("INSERT a 1", "INSERT a 2", "INSERT a 2");
    assertThat(sink.changes().get(1).id())
        .isEqualTo(sink.changes().get(2).id())
        .isNotEqualTo(sink.changes().get(0).id());
  }

  @Test
  void aChangeThatTheSinkCannotTakeIsSkippedOnlyByAnExplicitCallThatLeavesARecord() {
    AtomicLong poison = new AtomicLong();
    Recorder picky =
        new Recorder() {
          @Override
          public synchronized void write(Batch batch) {
            for (Change change : batch.changes()) {
              if (change.row().getString("v").equals("poison")) {
                poison.set(change.version());
                throw new IllegalArgumentException("cannot take " + change.row().getString("v"));
              }
            }
            super.write(batch);
          }
        };
    LogConsumer consumer =
        rig.closing(
            CapturedLogSource.of(rig.store, rig.changesOf("a"))
                .withRetries(Retries.atMost(1))
                .consume(picky));
    rig.sql("INSERT INTO a VALUES (1, ''), (2, 'poison'), (3, '')");
    assertThat(stopOf(consumer, "a").toString())
        .contains("SINK_FAILED", "IllegalArgumentException")
        .doesNotContain("poison");
    assertThat(refusal(() -> rig.store.skip("a", poison.get() + 1000, "typo")).reason())
        .isEqualTo(Reason.INVALID_ARGUMENT);

    rig.store.skip("a", poison.get(), "the index rejects it");
    await(consumer, "a", State.STREAMING);
    rig.settle(consumer);

    assertThat(picky.lines()).containsExactly("INSERT a 1", "INSERT a 3");
    assertThat(rig.store.skippedChanges())
        .extracting(SkippedChange::version)
        .containsExactly(poison.get());
  }

  @Test
  void aRunningConsumerIsRewoundByTimeOrCursorButNeverMovedAhead() {
    Subscription subscription = rig.changesOf("a");
    CapturedLogSource source = CapturedLogSource.of(rig.store, subscription);
    rig.sql("INSERT INTO a VALUES (1, '')");
    rig.capture.awaitCaughtUp(PATIENCE);
    Cursor afterFirst = source.read(source.read(source.startCursor()).next()).next();
    assertThat(refusal(() -> rig.store.rewind("a", afterFirst)).detail()).contains("ahead");
    LogConsumer consumer = rig.consume(sink, subscription);
    rig.sql("INSERT INTO a VALUES (2, '')");
    rig.settle(consumer);

    rig.store.rewind("a", afterFirst);
    rig.settle(consumer);
    rig.store.rewind("a", Instant.now().minusSeconds(3600));
    rig.settle(consumer);

    assertThat(sink.lines())
        .containsExactly("INSERT a 1", "INSERT a 2", "INSERT a 2", "INSERT a 1", "INSERT a 2");
  }

  @Test
  void aRewindNeverPassesWhatASinkLacks() {
    String target = rig.state.createDatabase("target");
    JdbcSink jdbc =
        JdbcSink.of(rig.state.dataSource(target), (connection, batch) -> sink.write(batch));
    CapturedLogSource source = CapturedLogSource.of(rig.store, rig.changesOf("a"));
    Function<String, Optional<Cursor>> ledger = JdbcSink.cursorsIn(jdbc.dataSource(), rig.store);
    Cursor backup;
    try (LogConsumer consumer = source.consume(jdbc)) {
      rig.settle(consumer);
      backup = ledger.apply("a").orElseThrow();
      rig.sql("INSERT INTO a VALUES (1, '')");
      rig.settle(consumer);
    }
    rig.store.rewind("a", ledger.apply("a").orElseThrow());
    rig.state.execute("UPDATE " + target + ".capture_ledger SET cursor_text = '" + backup + "'");

    rig.settle(rig.closing(source.consume(jdbc)));

    assertThat(sink.lines()).containsExactly("INSERT a 1", "INSERT a 1");
  }

  @Test
  void aStoppedJdbcSinkFollowsAReloadAlthoughItsTargetWasMadeAnew() {
    String target = rig.state.createDatabase("target");
    JdbcSink jdbc =
        JdbcSink.appending(rig.state.dataSource(target), (connection, batch) -> sink.write(batch));
    LogConsumer consumer =
        rig.closing(CapturedLogSource.of(rig.store, rig.changesOf("a")).consume(jdbc));
    rig.sql("TRUNCATE a", "INSERT INTO a VALUES (1, '')");
    stopOf(consumer, "a");
    rig.state.execute("DROP TABLE " + target + ".capture_ledger");

    rig.capture.reload("a");
    await(consumer, "a", State.STREAMING);

    assertThat(sink.lines()).containsExactly("LOAD a 1");
  }

  @Test
  void aJdbcSinkThatFirstRunsAfterAReloadGetsTheOldGenerationToo() {
    Subscription subscription = rig.changesOf("a");
    rig.sql("INSERT INTO a VALUES (1, '')");
    rig.capture.reload("a");
    JdbcSink jdbc =
        JdbcSink.appending(
            rig.state.dataSource(rig.state.createDatabase("target")),
            (connection, batch) -> sink.write(batch));

    await(
        rig.closing(CapturedLogSource.of(rig.store, subscription).consume(jdbc)),
        "a",
        State.STREAMING);

    assertThat(sink.lines()).containsExactly("INSERT a 1", "LOAD a 1");
  }

  @Test
  void anUndrainedRangeIsNotPushedAsideByItsNamesakeAndCanBeDroppedAlone() {
    Subscription old = rig.changesOf("a");
    rig.capture.unsubscribe("a");
    Subscription live = rig.changesOf("a");

    assertThat(refusal(() -> rig.consume(sink, old, live)).reason())
        .isEqualTo(Reason.SUBSCRIPTION_CONFLICT);
    rig.store.drop(old);
    assertThat(rig.store.subscriptions()).containsExactly(live);
  }

  @Test
  void aMemberThatJoinsFarBehindDoesNotHoldUpTheOthers() {
    Subscription behind = rig.changesOf("b");
    rig.fill("b", 1, 400);
    AtomicBoolean written = new AtomicBoolean();
    Recorder writing =
        new Recorder() {
          @Override
          public synchronized void write(Batch batch) {
            super.write(batch);
            if (!written.getAndSet(true)) {
              rig.sql("INSERT INTO a VALUES (1, '')");
              rig.capture.awaitCaughtUp(PATIENCE);
            }
          }
        };
    LogConsumer consumer =
        rig.closing(
            CapturedLogSource.of(rig.store, rig.changesOf("a"))
                .withBatchLimit(10, 1 << 20)
                .consume(writing));
    rig.settle(consumer);

    consumer.add(behind);
    await("all arrive", () -> writing.lines().size() == 401);

    assertThat(writing.lines().indexOf("INSERT a 1")).isBetween(10, 100);
    consumer.remove("b");
    await("it has let go", () -> !rig.status("b").hasConsumer());
    assertThat(consumer.status()).hasSize(1);
  }

  @Test
  void aSecondConsumerStandsByAndTakesOverWhereTheFirstStopped() {
    Subscription subscription = rig.changesOf("a");
    LogConsumer first = rig.consume(sink, subscription);
    rig.sql("INSERT INTO a VALUES (1, '')");
    rig.settle(first);
    Recorder other = new Recorder();
    LogConsumer second = rig.consume(other, subscription);
    await(second, "a", State.STANDBY);

    first.close();
    rig.sql("INSERT INTO a VALUES (2, '')");

    await("the second has it", () -> !other.lines().isEmpty());
    assertThat(other.lines()).containsExactly("INSERT a 2");
  }

  @Test
  void aJdbcSinkCannotCommitByItselfAndItsFailedWorkIsUndone() {
    String target = rig.state.createDatabase("target");
    rig.state.execute("CREATE TABLE " + target + ".applied (id INT)");
    AtomicBoolean commits = new AtomicBoolean(true);
    JdbcSink jdbc =
        JdbcSink.of(
            rig.state.dataSource(target),
            (connection, batch) -> {
              try (connection;
                  Statement statement = connection.createStatement()) {
                for (Change change : batch.changes()) {
                  statement.execute(
                      "INSERT INTO applied VALUES (" + change.row().getInt("id") + ")");
                }
                if (commits.get()) {
                  connection.commit();
                }
              }
            });
    LogConsumer consumer =
        rig.closing(
            CapturedLogSource.of(rig.store, rig.changesOf("a"))
                .withBatchLimit(2, 1 << 20)
                .consume(jdbc));
    rig.fill("a", 1, 5);
    await(consumer, "a", State.RETRYING);
    assertThat(rig.state.value("SELECT COUNT(*) FROM " + target + ".applied")).isEqualTo("0");

    commits.set(false);
    await(consumer, "a", State.STREAMING);
    rig.settle(consumer);

    assertThat(rig.state.value("SELECT GROUP_CONCAT(id ORDER BY id) FROM " + target + ".applied"))
        .isEqualTo("1,2,3,4,5");
    assertThat(rig.store.verify(JdbcSink.cursorsIn(jdbc.dataSource(), rig.store)).damage())
        .isEmpty();
    Cursor start = CapturedLogSource.named(rig.store, "a").startCursor();
    assertThat(rig.store.verify(name -> Optional.of(start)).damage())
        .singleElement()
        .asString()
        .contains("behind");
  }
}
