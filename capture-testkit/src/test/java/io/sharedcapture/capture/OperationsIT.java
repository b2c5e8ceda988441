package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.await;
import static io.sharedcapture.capture.Rig.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.sharedcapture.change.Change;
import io.sharedcapture.core.CaptureMetrics;
import io.sharedcapture.core.ReaderStatus;
import io.sharedcapture.core.ReaderStatus.Health;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus.State;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.LogListener;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.internal.fault.FaultProxy;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TestServers.class)
class OperationsIT {
  private final Recorder sink = new Recorder();
  private Rig rig;

  @BeforeEach
  void open(ServerPair servers) {
    rig = new Rig(servers).tables("a", "b");
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aStandbySubscribesThroughTheOwnerAndTakesOverWhenThatCloses() {
    rig.start();
    List<Health> reported = new CopyOnWriteArrayList<>();
    try (CaptureStore store = CaptureStore.open(rig.state.url(rig.storeDb), "shop");
        SharedCapture standby =
            rig.builder().store(store).listener(status -> reported.add(status.health())).start()) {
      assertThat(refusal(() -> rig.builder().refuseIfOwned().start()).reason())
          .isEqualTo(Reason.OWNED_ELSEWHERE);
      LogConsumer consumer = rig.consume(sink, standby.subscribe(rig.request("a").changesOnly()));

      rig.capture.close();
      rig.sql("INSERT INTO a VALUES (1, '')");
      standby.awaitCaughtUp(Rig.PATIENCE);
      consumer.awaitCaughtUp(Rig.PATIENCE);

      assertThat(sink.lines()).containsExactly("INSERT a 1");
    }
    assertThat(reported).containsExactly(Health.STANDBY, Health.READING, Health.CLOSED);
  }

  @Test
  void aListenerThatThrowsAnErrorDoesNotEndTheReader() {
    rig.start(
        builder ->
            builder.listener(
                status -> {
                  if (status.health() == Health.RECONNECTING) {
                    throw new AssertionError("The host's listener is broken");
                  }
                }));
    LogConsumer consumer = rig.consume(sink, rig.changesOf("a"));
    rig.storeSql("UPDATE capture_root SET epoch = epoch + 1");
    rig.sql("INSERT INTO a VALUES (1, '')");
    rig.settle(consumer);

    assertThat(sink.lines()).containsExactly("INSERT a 1");
  }

  @Test
  void aListenerCanCloseTheCapture() {
    rig.start(
        builder ->
            builder
                .logBudget(100_000)
                .withoutParking()
                .listener(
                    status -> {
                      if (status.health() == Health.WAITING_FOR_ROOM) {
                        rig.capture.close();
                      }
                    }));
    rig.changesOf("a");
    rig.fill("a", 1, 2000);
    await("the budget is spent", () -> rig.store.status().logBytes() > 100_000);
    rig.sql("INSERT INTO a VALUES (0, '')");

    await("it is closed", () -> rig.capture.readerStatus().health() == Health.CLOSED);
    assertThat(rig.store.status().readerRunning()).isFalse();
  }

  @Test
  void aReaderWhoseEpochHasPassedCommitsNothingUnderIt() {
    LogConsumer consumer = rig.start().consume(sink, rig.changesOf("a"));
    rig.storeSql("UPDATE capture_root SET epoch = epoch + 1");

    rig.sql("INSERT INTO a VALUES (1, '')");
    rig.settle(consumer);

    assertThat(rig.capture.readerStatus().lastError())
        .hasValueSatisfying(
            problem -> assertThat(problem.reason()).isEqualTo(Reason.OWNED_ELSEWHERE));
    assertThat(rig.state.value("SELECT epoch FROM " + rig.storeDb + ".capture_root"))
        .isEqualTo("3");
    assertThat(sink.lines()).containsExactly("INSERT a 1");
  }

  @Test
  void aSilentSourceShowsInTheStatusWithin30SecondsUnderDefaultSettings() {
    try (FaultProxy proxy = FaultProxy.to(rig.source)) {
      rig.start(builder -> builder.source(proxy.url()));
      LogConsumer consumer = rig.consume(sink, rig.changesOf("a"));
      long began = System.nanoTime();
      try (Fault silence = proxy.silence()) {
        rig.sql("INSERT INTO a VALUES (1, '')");
        await("the stall shows", () -> rig.capture.readerStatus().health() == Health.RECONNECTING);

        assertThat(Duration.ofNanos(System.nanoTime() - began)).isLessThan(Duration.ofSeconds(30));
        assertThat(rig.capture.readerStatus().lag()).isGreaterThan(Duration.ofSeconds(10));
        silence.release();
      }
      rig.settle(consumer);

      assertThat(sink.lines()).containsExactly("INSERT a 1");
      assertThat(rig.capture.readerStatus().lastError().orElseThrow().reason())
          .isEqualTo(Reason.SOURCE_UNAVAILABLE);
      rig.capture.close();
    }
  }

  @Test
  void acceptingTheGapAfterAPurgeKeepsWhatWasUnreadAndReloadsEverySubscription() {
    try (MySqlServer own = MySqlServer.start();
        Rig purged = new Rig(own, rig.state).tables("a").start()) {
      Subscription subscription = purged.changesOf("a");
      purged.sql("INSERT INTO a VALUES (1, '')");
      purged.capture.awaitCaughtUp(Rig.PATIENCE);
      purged.capture.close();
      purged.sql("INSERT INTO a VALUES (2, '')", "FLUSH BINARY LOGS");
      String newest = own.query("SHOW BINARY LOGS").get(1).get(0);
      await(
          "the file is purged",
          () -> {
            own.execute("PURGE BINARY LOGS TO '" + newest + "'");
            return own.query("SHOW BINARY LOGS").size() == 1;
          });
      assertThat(refusal(purged::start).reason()).isEqualTo(Reason.BINLOG_LOST);

      assertThat(purged.builder().acceptGapNow()).containsExactly("a");
      await(purged.start().consume(sink, subscription), "a", State.STREAMING);
      await("the load has ended", () -> sink.lines().contains("LoadEnded a"));

      assertThat(sink.lines())
          .containsExactly("INSERT a 1", "LoadBegan a", "LOAD a 1", "LOAD a 2", "LoadEnded a");
      purged.assertSound();
    }
  }

  @ParameterizedTest(name = "accepting the gap gets out of: {0}")
  @ValueSource(
      strings = {
        "DELETE FROM capture_frame WHERE kind = 'GROUP' LIMIT 1",
        "DELETE FROM capture_frame WHERE kind = 'SCHEMA' LIMIT 1",
        "DELETE FROM capture_frame WHERE kind = 'BARRIER' LIMIT 1",
        "DELETE FROM capture_frame WHERE kind = 'ACK'",
        "DELETE FROM capture_stream WHERE id > 0 LIMIT 1",
        "DELETE FROM capture_cursor LIMIT 1",
        "DELETE FROM capture_root",
        "UPDATE capture_root SET resume_point = NULL",
        "UPDATE capture_subscription SET source_table = 'a' WHERE name = 'b'",
        "DELETE FROM capture_subscription WHERE name = 'b'"
      })
  void acceptingTheGapGetsOutOfEveryDamage(String damage) {
    rig.start();
    Subscription a = rig.changesOf("a");
    rig.changesOf("b");
    rig.sql("INSERT INTO a VALUES (1, '')", "INSERT INTO b VALUES (1, '')");
    rig.capture.awaitCaughtUp(Rig.PATIENCE);
    rig.capture.close();
    rig.storeSql(damage);
    assertThat(refusal(rig::start).reason()).isEqualTo(Reason.STORE_DAMAGED);

    assertThat(rig.store.verify().isSound()).isFalse();

    assertThat(rig.builder().acceptGapNow()).contains("a");
    rig.start().consume(sink, a);

    await("the load has ended", () -> sink.lines().contains("LoadEnded a"));
    assertThat(sink.lines()).endsWith("LoadBegan a", "LOAD a 1", "LoadEnded a");
    rig.start().assertSound();
  }

  @Test
  void acceptingTheGapMakesALostTableAgain() {
    rig.start().changesOf("a");
    rig.capture.close();
    rig.storeSql("DROP TABLE capture_stream");
    assertThat(refusal(rig::start).reason()).isEqualTo(Reason.STORE_DAMAGED);

    assertThat(rig.builder().acceptGapNow()).containsExactly("a");
    rig.start().assertSound();
  }

  @Test
  void versionsDoNotGoBackWhenTheStoreStartsOver() {
    LogConsumer consumer = rig.start().consume(sink, rig.changesOf("a"));
    rig.fill("a", 1, 100);
    rig.settle(consumer);
    consumer.close();
    try (CaptureStore fresh = CaptureStore.open(rig.state.url(rig.storeDb), "fresh");
        SharedCapture capture = rig.builder().store(fresh).start()) {
      long start = capture.subscribe(rig.request("a")).start().orElseThrow().value();

      assertThat(start).isGreaterThan(sink.changes().get(99).version());
    }
  }

  @Test
  void theVerifierNamesTheFirstDamagedFrame() {
    rig.start().changesOf("a");
    for (int id = 1; id <= 3; id++) {
      rig.sql("INSERT INTO a VALUES (" + id + ", 'value')");
      rig.capture.awaitCaughtUp(Rig.PATIENCE);
    }
    assertThat(rig.store.verify().changes()).isEqualTo(3);
    String second =
        rig.state
            .query(
                "SELECT number FROM "
                    + rig.storeDb
                    + ".capture_frame WHERE kind = 'GROUP' ORDER BY number")
            .get(1)
            .get(0);

    rig.storeSql(
        "UPDATE capture_frame SET payload = REPLACE(payload, 'value', 'valve') WHERE kind = 'GROUP' AND number >= "
            + second);

    assertThat(rig.store.verify().damage())
        .hasSize(2)
        .first()
        .satisfies(first -> assertThat(first.frame()).hasValue(Long.parseLong(second)));
  }

  @Test
  void metersShowTheReaderAndEachSubscription() {
    rig.start().changesOf("a");
    rig.fill("a", 1, 5);
    await("the changes are stored", () -> rig.capture.readerStatus().storedChanges() == 5);
    SimpleMeterRegistry registry = new SimpleMeterRegistry();

    new CaptureMetrics(rig.capture).bindTo(registry);

    assertThat(
            registry.get("shared.capture.reader.health").tag("health", "READING").gauge().value())
        .isEqualTo(1);
    assertThat(registry.get("shared.capture.reader.changes").functionCounter().count())
        .isEqualTo(5);
    assertThat(
            registry
                .get("shared.capture.subscription.lag.changes")
                .tag("subscription", "a")
                .gauge()
                .value())
        .isEqualTo(5);
    await("the lag is gone", () -> rig.capture.readerStatus().lag().isZero());
    assertThat(rig.capture.readerStatus()).extracting(ReaderStatus::lagChanges).isEqualTo(0L);
  }

  @Test
  void aCaptureThatIsRemovedWhileItsReaderRetriesIsNotMadeAgain() {
    String user = rig.db;
    rig.sql(
        "CREATE USER " + user,
        "GRANT REPLICATION SLAVE, REPLICATION CLIENT, SELECT ON *.* TO " + user);
    // Another capture keeps the store's tables.
    try (CaptureStore other = CaptureStore.open(rig.state.url(rig.storeDb), "other");
        FaultProxy address = FaultProxy.to(rig.source)) {
      rig.builder().store(other).start().close();
      rig.start(builder -> builder.source(address.url().replace("user=root", "user=" + user)));
      rig.sql("ALTER USER " + user + " ACCOUNT LOCK");
      address.cutAll();
      Rig.await(
          "it retries", () -> rig.capture.readerStatus().health() != ReaderStatus.Health.READING);
      rig.builder().remove();
      rig.sql("ALTER USER " + user + " ACCOUNT UNLOCK");

      Rig.await(
          "it says so",
          () ->
              rig.capture
                  .readerStatus()
                  .lastError()
                  .filter(why -> why.reason() == Reason.UNKNOWN_CAPTURE)
                  .isPresent());
      assertThat(CaptureStore.captureNames(rig.state.url(rig.storeDb))).containsExactly("other");
    }
  }

  @Test
  void aListenerHearsAgainAfterASilentSourceWithoutWaitingForTheOldSessionsToEnd() {
    List<Change> heard = new CopyOnWriteArrayList<>();
    try (FaultProxy address = FaultProxy.to(rig.source)) {
      rig.start(
          builder ->
              builder.source(address.url() + "&socketTimeout=2000").lease(Duration.ofMinutes(5)));
      try (LogListener unused =
          CapturedLogSource.listen(rig.store, rig.db + ".a", heard::add, () -> {})) {
        rig.fill("a", 1, 1);
        Rig.await("the first is heard", () -> heard.size() == 1);
        address.silence(peer -> true);
        rig.fill("a", 2, 1);

        Rig.await("the second is heard", () -> heard.size() == 2);
      }
      rig.capture.close();
    }
  }
}
