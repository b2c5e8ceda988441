package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.PATIENCE;
import static io.sharedcapture.capture.Rig.await;
import static io.sharedcapture.capture.Rig.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.ConsumerStatus.State;
import io.sharedcapture.source.LogReader;
import io.sharedcapture.source.LogReader.Polled;
import io.sharedcapture.source.Page;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.TablePattern;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class LogReaderIT {
  private final Map<String, Cursor> cursors = new HashMap<>();
  private Rig rig;
  private Subscription a;
  private Subscription b;

  @BeforeEach
  void open(ServerPair servers) {
    rig = new Rig(servers).tables("a", "b").start();
    a = rig.changesOf("a");
    b = rig.changesOf("b");
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void subscriptionsComeInCommitOrderAndOnlyWhatIsReleasedIsNotReadAgain() {
    CapturedLogSource source = CapturedLogSource.of(rig.store, a, b).withBatchLimit(1, 1 << 20);
    for (int id = 1; id <= 2; id++) {
      rig.fill("b", id, 1);
      rig.fill("a", id, 1);
    }
    try (LogReader reader = source.openReader()) {
      assertThat(take(reader, 2)).containsExactly("b 1", "a 1");
      assertThat(rig.status("a").hasConsumer()).isTrue();
      Map<String, Cursor> saved = Map.copyOf(cursors);
      assertThat(take(reader, 2)).containsExactly("b 2", "a 2");
      saved.values().forEach(reader::release);
      await("the store hears of it with no further poll", () -> rig.status("a").lagChanges() == 1);
    }
    assertThat(rig.status("a").hasConsumer()).isFalse();
    try (LogReader reader = source.openReader()) {
      assertThat(take(reader, 2)).containsExactly("b 2", "a 2");
    }
  }

  @Test
  void aSavedCursorSaysWhereToGoOnAndARewindIsObeyed() {
    try (LogReader reader = CapturedLogSource.of(rig.store, a).openReader()) {
      rig.fill("a", 1, 1);
      take(reader, 1);
      Cursor afterFirst = cursors.get("a");
      rig.fill("a", 2, 1);
      take(reader, 1);
      Cursor afterSecond = cursors.get("a");
      reader.add(a, afterFirst);
      assertThat(take(reader, 1)).containsExactly("a 2");

      reader.release(afterSecond);
      await("it is released", () -> rig.status("a").lagChanges() == 0);
      rig.store.rewind("a", afterFirst);
      assertThat(reader.poll(PATIENCE).cursors()).containsEntry("a", afterFirst);
      reader.release(afterSecond); // It is late, and must not undo the rewind.
    }
    assertThat(rig.status("a").lagChanges()).isOne();
  }

  @Test
  void aPatternIsRefusedACursorAndTheReaderGoesOn() {
    Subscription pattern =
        rig.capture.subscribe(
            SubscriptionRequest.of("all", TablePattern.of(a.request().table().database() + ".z*")));
    CapturedLogSource source = CapturedLogSource.of(rig.store, a);
    try (LogReader reader = source.openReader()) {
      assertThat(refusal(() -> reader.add(pattern, source.startCursor())).reason())
          .isEqualTo(Reason.INVALID_ARGUMENT);

      rig.fill("a", 1, 1);
      assertThat(take(reader, 1)).containsExactly("a 1");
    }
  }

  @Test
  void aPollWaitsForAChangeItsTimeoutOrAWakeUp() {
    try (LogReader reader = CapturedLogSource.of(rig.store).openReader()) {
      assertThat(reader.poll(Duration.ofMillis(50)).cursors()).isEmpty();
      FutureTask<Polled> waiting = new FutureTask<>(() -> reader.poll(Duration.ofDays(1)));
      Thread poller = new Thread(waiting);
      poller.start();
      await("it waits", () -> poller.getState() == Thread.State.TIMED_WAITING);
      reader.wakeUp();
      assertThat(waiting).succeedsWithin(PATIENCE);
      reader.add(b);
      assertThat(reader.poll(PATIENCE).event()).containsInstanceOf(TableEvent.Started.class);
    }
  }

  @Test
  void aGapIsThrownOnceWhileTheOthersGoOnAndAReloadLeadsPastIt() {
    try (LogReader reader = CapturedLogSource.of(rig.store, a, b).openReader()) {
      rig.sql("SET binlog_format = STATEMENT", "INSERT INTO a VALUES (1, '')");
      assertThat(refusal(() -> take(reader, 1)).reason()).isEqualTo(Reason.GAP);
      rig.fill("b", 1, 1);
      assertThat(take(reader, 1)).containsExactly("b 1");
      assertThat(rig.status("a").consumerProblem()).isPresent();
      rig.capture.reload("a");
      assertThat(take(reader, 1)).containsExactly("a 1");
    }
  }

  @Test
  void aSecondReaderStandsByUntilTheFirstLetsGo() {
    CapturedLogSource source = CapturedLogSource.of(rig.store, a);
    rig.fill("a", 1, 1);
    try (LogReader first = source.openReader();
        LogReader second = source.openReader()) {
      take(first, 1);
      assertThat(second.poll(Duration.ZERO).cursors()).isEmpty();
      assertThat(second.status()).extracting(ConsumerStatus::state).containsExactly(State.STANDBY);
      first.release(cursors.get("a"));
      first.remove("a");
      first.poll(Duration.ZERO);
      rig.fill("a", 2, 1);
      assertThat(take(second, 1)).containsExactly("a 2");
    }
  }

  @Test
  void pagesThatFollowEachOtherShareTheirQueriesAndStillSeeASkip() {
    int rows = 2000;
    rig.fill("a", 1, rows);
    rig.capture.awaitCaughtUp(PATIENCE);
    CapturedLogSource source = CapturedLogSource.of(rig.store, a).withBatchLimit(1, 1 << 20);
    Page page = source.read(source.read(source.startCursor()).next());
    rig.store.skip("a", page.changes().get(0).version() + 1, "the second row");
    List<Integer> ids = new ArrayList<>();
    long queries = selects();
    while (!page.atHead()) {
      page = source.read(page.next());
      page.changes().forEach(change -> ids.add(change.row().getInt("id")));
    }
    assertThat(selects() - queries).isLessThan(rows);
    assertThat(ids).hasSize(rows - 2).startsWith(3, 4).isSorted();
  }

  private long selects() {
    return Long.parseLong(
        rig.state.value(
            "SELECT SUM(count_star) FROM performance_schema.events_statements_summary_global_by_event_name"
                + " WHERE event_name = 'statement/sql/select'"));
  }

  private List<String> take(LogReader reader, int count) {
    List<String> lines = new ArrayList<>();
    while (lines.size() < count) {
      Polled polled = reader.poll(PATIENCE);
      assertThat(polled.cursors()).as("the poll did not time out").isNotEmpty();
      polled
          .changes()
          .forEach(change -> lines.add(change.subscription() + " " + change.key().get(0)));
      cursors.putAll(polled.cursors());
    }
    return lines;
  }
}
