package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.PATIENCE;
import static io.sharedcapture.capture.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.Change;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ChangeHandler;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.DeadLetters;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.Retries;
import io.sharedcapture.source.Sink;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import io.sharedcapture.values.internal.sql.Sql;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class DeadLettersIT {
  private static final Retries QUICKLY =
      new Retries(Long.MAX_VALUE, Duration.ofMillis(1), Duration.ofMillis(5));

  private final List<Integer> tried = new CopyOnWriteArrayList<>();
  private final List<String> dead = new CopyOnWriteArrayList<>();
  private final DeadLetters letters =
      DeadLetters.to(
              (change, error) -> dead.add(id(change) + " " + error.getClass().getSimpleName()))
          .afterAttempts(2);
  private Rig rig;
  private CapturedLogSource source;

  @BeforeEach
  void writeSixMessagesInOneTransaction(ServerPair servers) {
    rig = new Rig(servers).tables("outbox").start();
    source = CapturedLogSource.of(rig.store, rig.changesOf("outbox")).withRetries(QUICKLY);
    rig.fill("outbox", 1, 6);
    rig.capture.awaitCaughtUp(PATIENCE);
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void byDefaultOnlyTheFailingChangeIsRetriedAndNothingIsPassed() {
    AtomicBoolean mended = new AtomicBoolean();
    LogConsumer consumer =
        rig.closing(source.consumeEach(change -> send(change, id -> id == 3 && !mended.get())));
    await("it is tried often", () -> Collections.frequency(tried, 3) > 10);
    assertThat(consumer.status().get(0).problem().orElseThrow().detail())
        .containsPattern("on version \\d+,");
    mended.set(true);
    rig.settle(consumer);
    assertThat(tried).filteredOn(id -> id != 3).containsExactly(1, 2, 4, 5, 6);
    assertThat(rig.store.skippedChanges()).isEmpty();
  }

  @Test
  void aRewindInTheMiddleOfABatchRepeatsItsFirstPartToo() {
    try (LogConsumer first = source.consumeEach(change -> {})) {
      rig.settle(first);
    }
    rig.fill("outbox", 7, 2);
    rig.closing(source.consumeEach(change -> send(change, id -> id == 8)));
    await("8 fails", () -> tried.contains(8));
    rig.store.rewind("outbox", source.startCursor());
    await("7 comes again", () -> Collections.frequency(tried, 7) == 2);
    assertThat(tried).filteredOn(id -> id != 8).containsExactly(7, 1, 2, 3, 4, 5, 6, 7);
  }

  @Test
  void badChangesAreHandedOverOnRecordAndTheOthersAreSentOnce() {
    DeadLetters policy = letters.atMostInARow(2);
    rig.settle(
        rig.closing(
            source
                .withDeadLetters(policy)
                .consumeEach(change -> send(change, Set.of(2, 3, 5, 6)::contains))));
    assertThat(tried).containsExactly(1, 2, 2, 3, 3, 4, 5, 5, 6, 6);
    assertThat(dead).hasSize(4).startsWith("2 IllegalArgumentException");
    assertThat(rig.store.skippedChanges())
        .hasSize(4)
        .allSatisfy(
            skip ->
                assertThat(skip.note())
                    .contains("IllegalArgumentException")
                    .doesNotContain("secret"));
    assertThat(rig.status("outbox").lagChanges()).isZero();
    assertThat(rig.status("outbox").problem()).isEmpty();
  }

  @Test
  void theBadChangeIsFoundWithinABatchEvenWithNoRetries() {
    Sink sink = batch -> batch.changes().forEach(change -> send(change, id -> id == 3));
    rig.settle(
        rig.closing(source.withRetries(Retries.atMost(0)).withDeadLetters(letters).consume(sink)));
    assertThat(tried).containsExactly(1, 2, 3, 1, 2, 3, 4, 5, 6);
    assertThat(dead).containsExactly("3 IllegalArgumentException");
  }

  @Test
  void aJdbcSinkKeepsNothingOfABadChangeAndEveryOtherOnce() {
    String target = rig.state.createDatabase("target");
    rig.state.execute("CREATE TABLE " + target + ".t (id INT CHECK (id NOT IN (-2, -5)))");
    JdbcSink sink =
        JdbcSink.appending(
            rig.state.dataSource(target),
            (connection, batch) -> {
              for (Change change : batch.changes()) {
                new Sql(connection).update("INSERT INTO t VALUES (?)", id(change));
                new Sql(connection).update("INSERT INTO t VALUES (?)", -id(change));
              }
            });
    rig.settle(rig.closing(source.withDeadLetters(letters).consume(sink)));
    assertThat(rig.state.value("SELECT GROUP_CONCAT(id ORDER BY id) FROM " + target + ".t"))
        .isEqualTo("-6,-4,-3,-1,1,3,4,6");
    assertThat(dead).containsExactly("2 SQLException", "5 SQLException");
  }

  @Test
  void anOutageThatLooksLikeBadChangesCostsThreeOfThemHoweverOftenTheConsumerRestarts() {
    for (int start = 0; start < 2; start++) {
      tried.clear();
      try (LogConsumer down =
          source.withDeadLetters(letters).consumeEach(change -> send(change, id -> true))) {
        await("4 is kept", () -> Collections.frequency(tried, 4) > 10);
        assertThat(down.status().get(0).problem().orElseThrow().detail())
            .contains("may be an outage");
      }
    }
    tried.clear();
    rig.settle(
        rig.closing(
            source.withDeadLetters(letters).consumeEach(change -> send(change, id -> id == 5))));
    assertThat(tried).containsExactly(4, 5, 5, 6);
    assertThat(dead).hasSize(4);
  }

  @Test
  void nothingIsPassedForALostConnectionOrWhileTheDeadLettersCannotBeKept() {
    ChangeHandler refused =
        change -> {
          tried.add(id(change));
          throw new UncheckedIOException(new ConnectException());
        };
    DeadLetters full =
        DeadLetters.to(
            (change, error) -> {
              throw new IllegalStateException();
            });
    for (DeadLetters policy : List.of(letters, full.when(error -> true))) {
      tried.clear();
      try (LogConsumer down = source.withDeadLetters(policy).consumeEach(refused)) {
        await("it is tried often", () -> tried.size() > 10);
        assertThat(down.status().get(0).state()).isEqualTo(ConsumerStatus.State.RETRYING);
      }
      assertThat(tried).containsOnly(1);
    }
    assertThat(rig.store.skippedChanges()).isEmpty();
  }

  @Test
  void badChangesOfASubscriptionAndOfOneThatJoinsLateAreBothHandedOver() {
    Subscription late = rig.tables("late").changesOf("late");
    rig.fill("late", 100, 1);
    rig.fill("outbox", 7, 1);
    rig.capture.awaitCaughtUp(PATIENCE);
    CompletableFuture<LogConsumer> consumer = new CompletableFuture<>();
    ChangeHandler handler =
        change -> {
          if (id(change) == 8) {
            consumer.join().add(late);
          }
          send(change, id -> id >= 8);
        };
    consumer.complete(
        rig.closing(source.withDeadLetters(letters.afterAttempts(5)).consumeEach(handler)));
    rig.settle(consumer.join());

    rig.fill("outbox", 8, 1);

    await("both are dead letters", () -> dead.size() == 2 || tried.size() > 100);
    assertThat(tried).filteredOn(id -> id >= 8).hasSize(10);
  }

  @Test
  void aJdbcSinkThatFailsOnlyOnSeveralChangesAtOnceGetsThroughALongTransaction() {
    JdbcSink sink =
        JdbcSink.appending(
            rig.state.dataSource(rig.state.createDatabase("target")),
            (connection, batch) ->
                batch.changes().forEach(change -> send(change, id -> batch.changes().size() > 1)));

    rig.closing(source.withBatchLimit(3, 1 << 20).withDeadLetters(letters).consume(sink));

    await("it is through", () -> rig.status("outbox").lagChanges() == 0 || tried.size() > 100);
    assertThat(tried).containsExactly(1, 1, 2, 3, 4, 1, 2, 3, 4, 5, 6);
    assertThat(dead).isEmpty();
  }

  private void send(Change change, IntPredicate fails) {
    tried.add(id(change));
    if (fails.test(id(change))) {
      throw new IllegalArgumentException("secret");
    }
  }

  private static int id(Change change) {
    return change.row().getInt("id");
  }
}
