package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.await;
import static io.sharedcapture.capture.Rig.stopOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.ConsumerStatus.State;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.Sink;
import io.sharedcapture.source.StopSubscriptionException;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A consumer's status says what is so now. */
@ExtendWith(TestServers.class)
class ConsumerStatusIT {
  private final Recorder recorder = new Recorder();
  private final CompletableFuture<Void> entered = new CompletableFuture<>();
  private final CompletableFuture<Void> released = new CompletableFuture<>();
  private final Sink blocking =
      (Batch batch) -> {
        entered.complete(null);
        released.get();
        recorder.write(batch);
      };
  private final List<ConsumerStatus> heard = new CopyOnWriteArrayList<>();
  private Rig rig;

  @BeforeEach
  void open(ServerPair servers) {
    rig = new Rig(servers).tables("a", "b").start(builder -> builder.replayWindow(Duration.ZERO));
  }

  @AfterEach
  void close() {
    released.complete(null);
    rig.close();
  }

  @Test
  void aSinkCallThatHangsIsAProblemOfEveryTableThatWaitsForIt() {
    LogConsumer consumer =
        rig.closing(
            CapturedLogSource.of(rig.store, rig.changesOf("a"), rig.changesOf("b"))
                .withStallLimit(Duration.ofMillis(300))
                .withListener(heard::add)
                .consume(blocking));
    rig.fill("a", 1, 1);
    assertThat(await(consumer, "b", State.RETRYING).problem().orElseThrow().detail())
        .contains("has not returned");
    await("the store shows it", () -> rig.status("a").consumerProblem().isPresent());
    assertThat(heard).extracting(ConsumerStatus::state).contains(State.RETRYING);

    released.complete(null);
    await(consumer, "a", State.STREAMING);
    await("the store shows it no more", () -> rig.status("b").consumerProblem().isEmpty());
    assertThat(recorder.lines()).containsExactly("INSERT a 1");
  }

  @Test
  void aSubscriptionThatTheSinkSetsAsideHoldsUpNoOtherAndComesBackByItself() {
    Problem locked = new Problem(Reason.SINK_FAILED, "Its copy is locked.", "Wait.");
    Sink picky =
        batch -> {
          if (!released.isDone()
              && batch.changes().stream().anyMatch(change -> change.subscription().equals("a"))) {
            throw StopSubscriptionException.forNow("a", locked);
          }
          recorder.write(batch);
        };
    LogConsumer consumer = rig.consume(picky, rig.changesOf("a"), rig.changesOf("b"));
    rig.fill("a", 1, 1);
    rig.fill("b", 1, 1);
    assertThat(await(consumer, "a", State.RETRYING).problem()).contains(locked);
    rig.capture.awaitCaughtUp(Rig.PATIENCE);
    consumer.awaitDelivered("b", Rig.PATIENCE);
    assertThat(recorder.lines()).containsExactly("INSERT b 1");
    released.complete(null);
    consumer.awaitDelivered("a", Rig.PATIENCE);
    assertThat(recorder.lines()).containsExactly("INSERT b 1", "INSERT a 1");
  }

  @Test
  void aConsumerThatWasClosedSaysSo() {
    LogConsumer consumer = rig.consume(recorder, rig.changesOf("a"));
    await(consumer, "a", State.STREAMING);
    consumer.close();
    assertThat(consumer.status()).extracting(ConsumerStatus::state).containsExactly(State.STOPPED);
  }

  @Test
  void aConsumerWhoseStoreWasClosedSaysSoAndTellsItsListener() {
    CaptureStore own = CaptureStore.open(rig.state.url(rig.storeDb), "shop");
    LogConsumer consumer =
        rig.closing(
            CapturedLogSource.of(own, rig.changesOf("a"))
                .withListener(heard::add)
                .consume(recorder));
    await(consumer, "a", State.STREAMING);
    own.close();
    assertThat(stopOf(consumer, "a").reason()).isEqualTo(Reason.CLOSED);
    await("it is heard", () -> heard.get(heard.size() - 1).state() == State.STOPPED);
  }

  @Test
  void aSinkThatLeavesTheInterruptFlagSetGoesOnGettingChanges() {
    Sink careless =
        batch -> {
          recorder.write(batch);
          Thread.currentThread().interrupt();
        };
    LogConsumer consumer = rig.consume(careless, rig.changesOf("a"));
    for (int id = 1; id <= 2; id++) {
      rig.fill("a", id, 1);
      rig.settle(consumer);
    }
    assertThat(recorder.lines()).containsExactly("INSERT a 1", "INSERT a 2");
  }

  @Test
  void aSubscriptionThatIsDroppedWhileItsSinkWorksIsGoneAndNotDamaged() {
    Subscription a = rig.changesOf("a");
    LogConsumer consumer =
        rig.closing(CapturedLogSource.of(rig.store, a).withListener(heard::add).consume(blocking));
    rig.fill("a", 1, 1);
    await("the sink has its batch", entered::isDone);
    rig.fill("a", 2, 1);
    rig.capture.awaitCaughtUp(Rig.PATIENCE);
    rig.store.drop("a");
    await(
        "its row is swept",
        () -> {
          rig.capture.awaitCaughtUp(Rig.PATIENCE);
          return rig.storeRows("capture_subscription") == 0;
        });
    released.complete(null);
    assertThat(stopOf(consumer, "a").reason()).isEqualTo(Reason.UNKNOWN_SUBSCRIPTION);
    assertThat(heard.toString()).doesNotContain("STORE_DAMAGED");
  }

  @Test
  void closingOnAnInterruptedThreadWaitsForTheSinkAndKeepsTheFlag()
      throws ExecutionException, InterruptedException {
    LogConsumer consumer = rig.consume(blocking, rig.changesOf("a"));
    rig.fill("a", 1, 1);
    await("the sink has its batch", entered::isDone);
    FutureTask<Boolean> closing =
        new FutureTask<>(
            () -> {
              Thread.currentThread().interrupt();
              consumer.close();
              return Thread.interrupted();
            });
    Thread closer = new Thread(closing);
    closer.start();
    await("it waits", () -> closing.isDone() || closer.getState() == Thread.State.TIMED_WAITING);
    assertThat(closing).isNotDone();
    released.complete(null);
    assertThat(closing.get()).isTrue();
    assertThat(recorder.lines()).containsExactly("INSERT a 1");
    assertThat(rig.status("a").lagChanges()).isZero();
  }
}
