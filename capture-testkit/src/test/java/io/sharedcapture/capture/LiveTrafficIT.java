package io.sharedcapture.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** How the reader weighs delay against size under a steady flow of small transactions. */
@ExtendWith(TestServers.class)
class LiveTrafficIT {
  private static final int TRANSACTIONS = 100;

  private final Rig rig;

  LiveTrafficIT(ServerPair servers) {
    rig = new Rig(servers).tables("t").start();
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void changesThatNoCallbackAwaitsShareTheirCommits() {
    rig.changesOf("t");
    long before = rig.storeRows("capture_frame");
    long began = System.nanoTime();
    for (int id = 1; id <= TRANSACTIONS; id++) {
      rig.fill("t", id, 1);
    }
    long millis = Duration.ofNanos(System.nanoTime() - began).toMillis();
    rig.capture.awaitCaughtUp(Rig.PATIENCE);

    long commits = (rig.storeRows("capture_frame") - before) / 2;
    assertThat(commits).isBetween(1L, millis / 60 + 5);
  }

  @Test
  void commitsGoOnFromWhatThePrunerHasLeftBetweenThem() {
    rig.capture.close();
    rig.start(builder -> builder.replayWindow(Duration.ZERO));
    AtomicLong given = new AtomicLong();
    LogConsumer consumer =
        rig.consume(batch -> given.addAndGet(batch.changes().size()), rig.changesOf("t"));
    String floor = "SELECT MIN(floor_frame) FROM %s.capture_stream".formatted(rig.storeDb);
    Set<String> floors = new HashSet<>();
    AtomicInteger id = new AtomicInteger();
    Rig.await(
        "three rounds of pruning",
        () -> {
          for (int i = 0; i < 20; i++) {
            rig.fill("t", id.incrementAndGet(), 1);
          }
          floors.add(rig.state.value(floor));
          return floors.size() > 3;
        });
    rig.settle(consumer);

    assertThat(given).hasValue(id.get());
    rig.assertSound();
  }
}
