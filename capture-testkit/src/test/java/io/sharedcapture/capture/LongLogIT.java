package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.PATIENCE;
import static io.sharedcapture.capture.Rig.await;
import static io.sharedcapture.capture.Rig.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.ReaderStatus.Health;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.Verification;
import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.internal.fault.FaultProxy;
import io.sharedcapture.testkit.internal.fault.Request;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A log of more frames than one query of the start-up check or of the verifier reads. */
@ExtendWith(TestServers.class)
class LongLogIT {
  private static final int STREAMS = 110;
  private static final int COMMITS = 100;

  private Rig rig;
  private List<Subscription> subscriptions;

  /** Each choice of columns is a stream, and gets a frame in each commit. */
  @BeforeEach
  void fillTheLog(ServerPair servers) {
    rig = new Rig(servers);
    List<String> columns = IntStream.range(0, STREAMS).mapToObj(i -> "c" + i).toList();
    rig.sql("CREATE TABLE t (id INT PRIMARY KEY, " + String.join(" INT, ", columns) + " INT)");
    rig.start(builder -> builder.commitLimit(STREAMS));
    subscriptions =
        rig.capture.subscribe(
            columns.stream()
                .map(name -> SubscriptionRequest.of(name, rig.db + ".t").withColumns("id", name))
                .map(SubscriptionRequest::changesOnly)
                .toList());
    rig.sql(
        IntStream.range(0, COMMITS)
            .mapToObj(id -> "INSERT INTO t (id) VALUES (" + id + ")")
            .toArray(String[]::new));
    rig.capture.awaitCaughtUp(PATIENCE);
    rig.capture.close();
    assertThat(rig.storeRows("capture_frame")).isGreaterThan(STREAMS * COMMITS);
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aHoleDeepInTheLogIsFoundBehindTheReaderWhichThenRefuses() {
    rig.storeSql(
        "DELETE FROM capture_frame WHERE kind = 'GROUP' ORDER BY stream DESC, number LIMIT 1");
    List<Health> seen = new CopyOnWriteArrayList<>();

    rig.start(builder -> builder.listener(status -> seen.add(status.health())));

    await("the reader refuses", () -> seen.contains(Health.REFUSED));
    assertThat(rig.capture.readerStatus().problem().orElseThrow().reason())
        .isEqualTo(Reason.STORE_DAMAGED);
    assertThat(rig.builder().acceptGapNow()).hasSize(STREAMS);
    await("it reads again", () -> rig.capture.readerStatus().health() == Health.READING);
    rig.assertSound();
    assertThat(seen).containsExactly(Health.READING, Health.REFUSED, Health.READING);
  }

  @Test
  void aLostSubscriptionIsRefusedAtOnceWhereverItsFramesLie() {
    rig.storeSql("DELETE FROM capture_subscription ORDER BY stream DESC LIMIT 1");

    assertThat(refusal(rig::start).reason()).isEqualTo(Reason.STORE_DAMAGED);

    assertThat(rig.builder().acceptGapNow()).hasSize(STREAMS - 1);
    rig.start().assertSound();
  }

  @Test
  void theVerifierKeepsNoSnapshotAndTakesNoPrunedFrameForALostOne() {
    try (FaultProxy proxy = FaultProxy.to(rig.state);
        CaptureStore store = CaptureStore.open(proxy.url(rig.storeDb), "shop")) {
      Fault pageRead =
          proxy.holdReply(Request.commitAfter(Request.containing("FORCE INDEX (PRIMARY)")));
      CompletableFuture<Verification> call = CompletableFuture.supplyAsync(store::verify);
      pageRead.awaitFired();

      rig.start(builder -> builder.replayWindow(Duration.ZERO));
      rig.sql("INSERT INTO t (id) VALUES (-1)");
      rig.consume(batch -> {}, subscriptions.subList(10, STREAMS).toArray(Subscription[]::new));
      await("most is pruned", () -> rig.storeRows("capture_frame") < 15 * COMMITS);
      pageRead.release();

      assertThat(call.join().damage()).isEmpty();
      assertThat(call.join().frames()).isBetween(10L * COMMITS, 25L * COMMITS);
    }
  }
}
