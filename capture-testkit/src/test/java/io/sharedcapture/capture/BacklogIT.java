package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.PATIENCE;
import static io.sharedcapture.capture.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.Change;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus.State;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.Sink;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** In a backlog a consumer reads the next batch while its sink has the present one. */
@ExtendWith(TestServers.class)
class BacklogIT {
  private static final int BATCH = 500;

  private final CompletableFuture<Void> entered = new CompletableFuture<>();
  private final CompletableFuture<Void> released = new CompletableFuture<>();
  private final Recorder sink = new Recorder();
  private final AtomicInteger rows = new AtomicInteger();
  private final Set<State> states = ConcurrentHashMap.newKeySet();
  private Rig rig;

  @BeforeEach
  void open(ServerPair servers) {
    rig = new Rig(servers).tables("a", "b").start();
  }

  @AfterEach
  void close() {
    released.complete(null);
    rig.close();
  }

  @Test
  void aSubscriptionThatIsRemovedGetsNothingThatWasReadAheadAndLosesNothing() {
    Subscription a = rig.changesOf("a");
    Subscription b = rig.changesOf("b");
    for (int round = 0; round < 3; round++) {
      rig.fill("a", round * BATCH, BATCH);
      rig.fill("b", round * BATCH, BATCH);
    }
    LogConsumer consumer = consumeAndHoldTheFirstBatch(BATCH, a, b);

    consumer.remove("b");
    released.complete(null);
    rig.settle(consumer);
    assertThat(ids("a")).isEqualTo(upTo(3 * BATCH));
    assertThat(ids("b")).isEmpty();
    assertThat(states).doesNotContain(State.RETRYING);

    consumer.add(b);
    rig.settle(consumer);
    assertThat(ids("b")).isEqualTo(upTo(3 * BATCH));
  }

  @Test
  void catchingUpIncludesWhatWasStoredAfterTheHeadWasReadAhead() {
    Subscription a = rig.changesOf("a");
    // The large transactions each fill a page, so the last one is fetched only when reading ahead.
    int large = 25_000;
    for (int i = 0; i < 3; i++) {
      rig.fill("a", i * large, i < 2 ? large : 1);
      rig.capture.awaitCaughtUp(PATIENCE);
    }
    LogConsumer consumer = consumeAndHoldTheFirstBatch(large + 1, a);
    await("the read ahead is over", () -> !isRunning("shared-capture-read-ahead"));
    rig.fill("a", 2 * large + 1, 1);
    rig.capture.awaitCaughtUp(PATIENCE);

    FutureTask<Integer> caughtUp =
        new FutureTask<>(
            () -> {
              consumer.awaitCaughtUp(PATIENCE);
              return rows.get();
            });
    Thread caller = new Thread(caughtUp);
    caller.start();
    await("the caller waits", () -> caller.getState() == Thread.State.TIMED_WAITING);
    released.complete(null);

    assertThat(caughtUp).succeedsWithin(PATIENCE).isEqualTo(2 * large + 2);
    assertThat(ids("a")).isEqualTo(upTo(2 * large + 2));
  }

  @Test
  void aConsumerThatNeverSeesTheHeadStillCatchesUpWithWhatWasThere() {
    Subscription a = rig.changesOf("a");
    for (int id = 0; id < 3; id++) {
      rig.fill("a", id, 1);
    }
    rig.capture.awaitCaughtUp(PATIENCE);
    Sink feedingItself =
        batch -> {
          rig.fill("a", 100 + 2 * rows.get(), 1);
          rig.fill("a", 101 + 2 * rows.getAndIncrement(), 1);
          rig.capture.awaitCaughtUp(PATIENCE);
          sink.write(batch);
        };
    try (LogConsumer consumer =
        CapturedLogSource.of(rig.store, a).withBatchLimit(1, 1 << 20).consume(feedingItself)) {
      consumer.awaitCaughtUp(Duration.ofSeconds(20));
    }

    assertThat(ids("a")).startsWith(0, 1, 2);
  }

  private LogConsumer consumeAndHoldTheFirstBatch(int limit, Subscription... subscriptions) {
    rig.capture.awaitCaughtUp(PATIENCE);
    LogConsumer consumer =
        rig.closing(
            CapturedLogSource.of(rig.store, subscriptions)
                .withBatchLimit(limit, 64 << 20)
                .withListener(status -> states.add(status.state()))
                .consume(
                    (Batch batch) -> {
                      entered.complete(null);
                      released.join();
                      sink.write(batch);
                      rows.addAndGet(batch.changes().size());
                    }));
    await("the sink has its first batch", entered::isDone);
    return consumer;
  }

  private List<Integer> ids(String subscription) {
    return sink.changes().stream()
        .filter(change -> change.subscription().equals(subscription))
        .map(Change::row)
        .map(row -> row.getInt("id"))
        .toList();
  }

  private static List<Integer> upTo(int end) {
    return IntStream.range(0, end).boxed().toList();
  }

  private static boolean isRunning(String thread) {
    return Thread.getAllStackTraces().keySet().stream()
        .anyMatch(each -> each.getName().equals(thread));
  }
}
