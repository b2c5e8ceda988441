package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.PATIENCE;
import static io.sharedcapture.capture.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.Change;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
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
    LogConsumer consumer = consumeAndHoldTheFirstBatch(a, b);

    consumer.remove("b");
    released.complete(null);
    rig.settle(consumer);
    assertThat(ids("a")).isEqualTo(upTo(3 * BATCH));
    assertThat(ids("b")).isEmpty();

    consumer.add(b);
    rig.settle(consumer);
    assertThat(ids("b")).isEqualTo(upTo(3 * BATCH));
  }

  @Test
  void catchingUpIncludesWhatWasStoredAfterTheHeadWasReadAhead() {
    Subscription a = rig.changesOf("a");
    rig.fill("a", 0, BATCH);
    rig.fill("a", BATCH, BATCH);
    LogConsumer consumer = consumeAndHoldTheFirstBatch(a);
    await("the read ahead is over", () -> !isRunning("shared-capture-read-ahead"));
    rig.fill("a", 2 * BATCH, 1);
    rig.capture.awaitCaughtUp(PATIENCE);

    FutureTask<List<Integer>> caughtUp =
        new FutureTask<>(
            () -> {
              consumer.awaitCaughtUp(PATIENCE);
              return ids("a");
            });
    Thread caller = new Thread(caughtUp);
    caller.start();
    await("the caller waits", () -> caller.getState() == Thread.State.TIMED_WAITING);
    released.complete(null);

    assertThat(caughtUp).succeedsWithin(PATIENCE).isEqualTo(upTo(2 * BATCH + 1));
  }

  private LogConsumer consumeAndHoldTheFirstBatch(Subscription... subscriptions) {
    rig.capture.awaitCaughtUp(PATIENCE);
    LogConsumer consumer =
        rig.closing(
            CapturedLogSource.of(rig.store, subscriptions)
                .withBatchLimit(BATCH, 1 << 20)
                .consume(
                    (Batch batch) -> {
                      entered.complete(null);
                      released.join();
                      sink.write(batch);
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
