package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.PATIENCE;
import static io.sharedcapture.capture.Rig.await;
import static io.sharedcapture.capture.Rig.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.Change;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ChangeHandler;
import io.sharedcapture.source.LogListener;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class ListenersIT {
  private static final String RESET = "reset";

  private final List<String> heard = new CopyOnWriteArrayList<>();
  private Rig rig;

  @BeforeEach
  void create(ServerPair servers) {
    rig = new Rig(servers).tables("t");
    rig.sql("INSERT INTO t VALUES (1, 'before')");
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void allListenersGetEveryChangeFromOneStoredCopyAndLeaveNothing() {
    rig.start();
    List<String> other = new CopyOnWriteArrayList<>();
    try (CaptureStore elsewhere = CaptureStore.openExisting(rig.state.url(rig.storeDb), "shop");
        LogListener all =
            CapturedLogSource.listen(
                elsewhere,
                rig.db + ".*",
                change -> other.add(line(change)),
                () -> other.add(RESET))) {
      try (LogListener one = listen("t")) {
        rig.sql("INSERT INTO t VALUES (2, 'x')", "DELETE FROM t WHERE id = 1");
        await("both hear", () -> heard.size() == 2 && other.size() == 2);
        assertThat(heard).containsExactly("INSERT t 2", "DELETE t 1").isEqualTo(other);
        assertThat(rig.store.subscriptions()).hasSize(1);
        assertThat(one.problem()).isEmpty();
      }
      rig.sql("INSERT INTO t VALUES (3, 'x')");
      await("the other goes on", () -> other.size() == 3);
      assertThat(other).endsWith("INSERT t 3");

      rig.tables("late");
      await("it is told of the new table", () -> other.contains(RESET));
      rig.sql("INSERT INTO late VALUES (4, 'x')");
      await("it hears of it", () -> other.contains("INSERT late 4"));

      rig.capture.close();
      await("it knows that nothing reads", () -> all.problem().isPresent());
    }
    assertThat(rig.store.subscriptions()).isEmpty();
    assertThat(rig.store.status().patterns()).isEmpty();
    rig.assertSound();
  }

  @Test
  void aListenerThatHangsHoldsBackNoLogAndIsToldToReset() {
    rig.start(builder -> builder.logBudget(1 << 20).replayWindow(Duration.ZERO));
    CountDownLatch free = new CountDownLatch(1);
    ChangeHandler hanging =
        change -> {
          heard.add(line(change));
          free.await();
        };
    try (LogListener listener =
        CapturedLogSource.listen(rig.store, rig.db + ".t", hanging, () -> heard.add(RESET))) {
      try {
        rig.sql("INSERT INTO t VALUES (2, 'x')");
        await("it hangs", () -> !heard.isEmpty());
        for (int i = 1; i <= 20; i++) {
          rig.fill("t", i * 1000, 1000);
        }
        rig.capture.awaitCaughtUp(PATIENCE);
        await("the log is pruned", () -> rig.store.status().logBytes() < 50_000);
      } finally {
        free.countDown();
      }
      await("it resets", () -> heard.contains(RESET));
      await("it is well", () -> listener.problem().isEmpty());
      awaitHearing();
    }
  }

  @Test
  void whateverChangesRowsUnseenIsAResetAndTheListenerGoesOnByItself() {
    rig.start();
    try (LogListener listener = listen("t")) {
      for (Runnable unseen :
          List.<Runnable>of(
              () -> rig.sql("TRUNCATE t"),
              () -> rig.sql("SET binlog_format = STATEMENT", "UPDATE t SET v = 'y'"),
              () -> rig.sql("CREATE TABLE n LIKE t", "RENAME TABLE t TO old, n TO t"),
              () -> rig.sql("INSERT INTO t VALUES (-1, 'throws')"),
              () -> rig.store.drop(rig.store.status().patterns().get(0).pattern()))) {
        heard.clear();
        unseen.run();
        await("it resets", () -> heard.contains(RESET));
        awaitHearing();
      }
      assertThat(heard).noneMatch(line -> line.startsWith("LOAD"));
      await("it is well", () -> listener.problem().isEmpty());
    }
  }

  @Test
  void aTableThatCannotBeCapturedIsRefusedAndNothingStays() {
    rig.start().sql("CREATE TABLE other (id INT PRIMARY KEY) ENGINE = MyISAM");
    assertThat(refusal(() -> listen("absent")).reason()).isEqualTo(Reason.TABLE_NOT_FOUND);
    assertThat(refusal(() -> listen("other")).detail()).contains("MyISAM");
    assertThat(rig.store.status().patterns()).isEmpty();
    assertThat(rig.store.subscriptions()).isEmpty();
  }

  /**
   * A change that comes before the last reset may be covered by that, so it writes until one is
   * heard.
   */
  private void awaitHearing() {
    await(
        "it hears again",
        () -> {
          rig.sql("INSERT INTO t VALUES (0, 'probe') ON DUPLICATE KEY UPDATE v = UUID()");
          return Await.within(
              Duration.ofMillis(200), () -> heard.get(heard.size() - 1).endsWith(" t 0"));
        });
  }

  private LogListener listen(String table) {
    return CapturedLogSource.listen(
        rig.store, rig.db + "." + table, change -> heard.add(line(change)), () -> heard.add(RESET));
  }

  private static String line(Change change) {
    if (change.key().equals(List.of(-1))) {
      throw new IllegalArgumentException();
    }
    return change.kind() + " " + change.table().table() + " " + change.key().get(0);
  }
}
