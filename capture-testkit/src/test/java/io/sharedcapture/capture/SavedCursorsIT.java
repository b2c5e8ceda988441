package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.PATIENCE;
import static io.sharedcapture.capture.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.LogReader;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class SavedCursorsIT {
  private static final Duration HOUR = Duration.ofHours(1);

  private Rig rig;

  @BeforeEach
  void open(ServerPair servers) {
    rig = new Rig(servers).tables("a", "b").start(builder -> builder.replayWindow(Duration.ZERO));
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aHoldKeepsLoadedRowsAndChangesUntilItEndsOrLapses() {
    rig.fill("a", 1, 2);
    Subscription a = rig.capture.subscribe(rig.request("a"));
    Subscription b = rig.changesOf("b");
    Cursor startOfA = source(a).startCursor();
    Cursor startOfB = source(b).startCursor();
    try (LogReader reader = CapturedLogSource.of(rig.store, a, b).openReader()) {
      reader.hold("kept", List.of(startOfA), HOUR);
      reader.hold("lapsing", List.of(startOfB), Duration.ofMillis(1));
      consume(reader, 2);
      rig.fill("a", 3, 1);
      rig.fill("b", 1, 1);
      consume(reader, 2);
      await("the hold lapses", () -> isPruned(b, startOfB));

      reader.add(a, startOfA);
      assertThat(consume(reader, 3)).containsExactly(1, 2, 3);
      reader.endHold("kept");
      await("the hold has ended", () -> isPruned(a, startOfA));
    }
  }

  @Test
  void aHoldGivesWayRatherThanStopCapture() {
    rig.start(builder -> builder.logBudget(1 << 20));
    Subscription a = rig.changesOf("a");
    Cursor start = source(a).startCursor();
    try (LogReader reader = source(a).openReader()) {
      reader.hold("kept", List.of(start), HOUR);
      for (int round = 0; round < 8; round++) {
        rig.fill("a", round * 2000, 2000);
        consume(reader, 2000);
      }
    }
    assertThat(isPruned(a, start)).isTrue();
  }

  @Test
  void aReaderDisplacesAnEarlierOneOfItsIdentityForGoodAndNoOther() {
    CapturedLogSource source = source(rig.changesOf("a"));
    try (LogReader first = source.openReader("job");
        LogReader stranger = source.openReader("another job");
        LogReader second = source.openReader("job")) {
      Cursor unread = source.releasedCursor();
      Cursor started = first.poll(PATIENCE).cursors().get("a");
      assertThat(standsBy(stranger)).isTrue();
      assertThat(second.poll(PATIENCE).event()).isPresent();

      first.release(started);
      await("the first reader learns of it", () -> standsBy(first));
      assertThat(source.releasedCursor()).isEqualTo(unread);
      rig.fill("a", 1, 3);
      await("the changes are stored", () -> second.backlog() == 3);
      assertThat(consume(second, 3)).containsExactly(1, 2, 3);
      assertThat(second.backlog()).isZero();
    }
  }

  private CapturedLogSource source(Subscription subscription) {
    return CapturedLogSource.of(rig.store, subscription);
  }

  private boolean isPruned(Subscription subscription, Cursor cursor) {
    return catchThrowable(() -> source(subscription).read(cursor))
            instanceof CaptureException refusal
        && refusal.reason() == Reason.CURSOR_PRUNED;
  }

  private static boolean standsBy(LogReader reader) {
    reader.poll(Duration.ZERO);
    return reader.status().get(0).state() == ConsumerStatus.State.STANDBY;
  }

  private static List<Object> consume(LogReader reader, int count) {
    List<Object> keys = new ArrayList<>();
    while (keys.size() < count) {
      LogReader.Polled polled = reader.poll(PATIENCE);
      assertThat(polled.cursors()).as("the poll did not time out").isNotEmpty();
      polled.changes().forEach(change -> keys.add(change.key().get(0)));
      polled.cursors().values().forEach(reader::release);
    }
    return keys;
  }
}
