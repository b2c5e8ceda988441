package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.PATIENCE;
import static io.sharedcapture.capture.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.internal.fault.FaultProxy;
import io.sharedcapture.testkit.internal.fault.Request;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What live changes cost the store. */
@ExtendWith(TestServers.class)
class StoreTrafficIT {
  private final Recorder sink = new Recorder();

  @Test
  void deletingConsumedChangesDoesNotWriteThemToTheStoresBinlogAgain(ServerPair servers) {
    try (Rig rig =
        new Rig(servers).tables("a").start(builder -> builder.replayWindow(Duration.ZERO))) {
      Subscription a = rig.changesOf("a");
      long before = binlogBytes(rig.state);
      rig.fill("a", 1, 10_000);
      rig.capture.awaitCaughtUp(PATIENCE);
      long stored = rig.store.status().logBytes();

      rig.settle(rig.consume(sink, a));
      await("they are deleted", () -> rig.store.status().logBytes() < stored / 10);

      assertThat(binlogBytes(rig.state) - before).isBetween(stored * 9 / 10, stored * 3 / 2);
    }
  }

  @Test
  void aConsumerThatKeepsUpDoesNotReadChangesBackFromTheStore(ServerPair servers) {
    try (Rig rig = new Rig(servers).tables("a");
        FaultProxy proxy = FaultProxy.to(rig.state);
        CaptureStore store = CaptureStore.open(proxy.url(rig.storeDb), "shop");
        SharedCapture capture = rig.builder().store(store).start();
        LogConsumer consumer =
            CapturedLogSource.of(store, capture.subscribe(rig.request("a").changesOnly()))
                .consume(sink)) {
      rig.fill("a", 1, 1);
      await("the first change arrives", () -> sink.lines().size() == 1);
      consumer.awaitCaughtUp(PATIENCE);

      // The announcement can lose the race with the consumer's regular look at the store.
      await(
          "fifty changes in a row arrive unread",
          () -> {
            try (Fault readBack =
                proxy.holdReply(Request.containing("payload FROM capture_frame"))) {
              for (int left = 50; left > 0 && !readBack.fired(); left--) {
                int before = sink.lines().size();
                rig.fill("a", before + 1, 1);
                await(
                    "it arrives or is read back",
                    () -> sink.lines().size() > before || readBack.fired());
              }
              boolean unread = !readBack.fired();
              readBack.release();
              capture.awaitCaughtUp(PATIENCE);
              consumer.awaitCaughtUp(PATIENCE);
              return unread;
            }
          });

      assertThat(sink.lines())
          .isEqualTo(
              IntStream.rangeClosed(1, sink.lines().size())
                  .mapToObj(id -> "INSERT a " + id)
                  .toList());
    }
  }

  private static long binlogBytes(MySqlServer server) {
    return server.query("SHOW BINARY LOGS").stream()
        .mapToLong(file -> Long.parseLong(file.get(1)))
        .sum();
  }
}
