package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.sharedcapture.change.Change;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.SchemaPolicy;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.ChildJvm;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * An outbox, whose every event is inserted and deleted in one transaction, is relayed by a process
 * that is killed again and again.
 */
@ExtendWith(TestServers.class)
class OutboxIT {
  private static final List<String> ADD_CLOCK =
      List.of("ALTER TABLE outbox ADD created TIMESTAMP DEFAULT CURRENT_TIMESTAMP");
  private static final List<String> DROP_PARTITION =
      List.of("ALTER TABLE outbox DROP PARTITION old");

  /** The statements of gh-ost. */
  private static final List<String> SWAP =
      List.of(
          "CREATE TABLE _outbox_gho LIKE outbox",
          "ALTER TABLE _outbox_gho ADD topic CHAR(9) DEFAULT 'orders' AFTER id",
          "INSERT IGNORE INTO _outbox_gho (id, body) SELECT id, body FROM outbox",
          "RENAME TABLE outbox TO _outbox_del, _outbox_gho TO outbox",
          "DROP TABLE _outbox_del");

  private final AtomicInteger events = new AtomicInteger();
  private Rig rig;
  private String target;
  private ChildJvm relay;

  /** Runs the capture and a sink that appends each change to a table, in small steps. */
  static final class Relay {
    public static void main(String[] urls) throws Exception {
      CaptureStore store = CaptureStore.open(urls[1], "shop");
      HikariDataSource target = new HikariDataSource();
      target.setJdbcUrl(urls[2]);
      CapturedLogSource.named(store, "outbox")
          .withSchemaPolicy(SchemaPolicy.FOLLOW)
          .withBatchLimit(4, 1 << 20)
          .consume(JdbcSink.of(target, Relay::append));
      SharedCapture.builder().source(urls[0]).store(store).commitLimit(4).start();
    }

    private static void append(Connection connection, Batch batch) throws SQLException {
      try (PreparedStatement insert =
          connection.prepareStatement("INSERT INTO sent (line) VALUES (?)")) {
        for (Change change : batch.changes()) {
          insert.setString(
              1,
              change.kind()
                  + " "
                  + change.row().getInt("id")
                  + " "
                  + change.row().getString("body"));
          insert.executeUpdate();
        }
      }
    }
  }

  @BeforeEach
  void open(ServerPair servers) {
    rig = new Rig(servers);
    rig.sql(
        """
        CREATE TABLE outbox (id INT PRIMARY KEY, body VARCHAR(20))
        PARTITION BY RANGE (id) (PARTITION old VALUES LESS THAN (-5), PARTITION new VALUES LESS THAN MAXVALUE)""",
        "INSERT INTO outbox VALUES (-9, 'old'), (-1, 'old')");
    rig.start().changesOf("outbox");
    rig.capture.close();
    target = rig.state.createDatabase("relay");
    rig.state.execute(
        "CREATE TABLE " + target + ".sent (n INT AUTO_INCREMENT PRIMARY KEY, line VARCHAR(50))");
  }

  @AfterEach
  void close() {
    if (relay != null) {
      relay.close();
    }
    rig.close();
  }

  @Test
  void everyEventArrivesOnceAndInOrderWhileTheTableIsMigrated() throws Exception {
    restartRelay();
    whileEventsFlow(
        () -> {
          for (List<String> migration : List.of(SWAP, ADD_CLOCK, DROP_PARTITION)) {
            awaitSent(events.get() + 1);
            migration.forEach(rig::sql);
            restartRelay();
          }
        });
    assertEachEventWasSentOnce();
  }

  /** The swap comes first, so the source cannot say what it led to. */
  @Test
  void everyEventArrivesOnceAndInOrderFromABacklogOfMigrations() {
    for (String statement :
        Stream.of(SWAP, ADD_CLOCK, DROP_PARTITION).flatMap(List::stream).toList()) {
      publish(30);
      rig.sql(statement);
    }
    publish(30);
    relayWithKillsAt(65, 150);
  }

  @Test
  @Tag("external")
  void everyEventArrivesOnceAndInOrderThroughPtOnlineSchemaChange() throws Exception {
    restartRelay();
    whileEventsFlow(
        () -> {
          awaitSent(1);
          Process tool = onlineSchemaChange("ADD topic CHAR(9) DEFAULT 'orders' AFTER id");
          await(
              "the tool has made its triggers",
              () -> !tool.isAlive() || !rig.source.query("SHOW TRIGGERS FROM " + rig.db).isEmpty());
          restartRelay();
          assertSucceeds(tool);
          awaitSent(events.get() + 1);
          restartRelay();
        });
    assertEachEventWasSentOnce();
  }

  @Test
  @Tag("external")
  void everyEventArrivesOnceAndInOrderFromABacklogOfTwoRunsOfPtOnlineSchemaChange()
      throws Exception {
    whileEventsFlow(
        () -> {
          assertSucceeds(onlineSchemaChange("ADD topic CHAR(9) DEFAULT 'orders' AFTER id"));
          assertSucceeds(
              onlineSchemaChange(
                  "DROP topic, MODIFY body TEXT FIRST, ADD created TIMESTAMP DEFAULT CURRENT_TIMESTAMP"));
        });
    publish(30);
    relayWithKillsAt(events.get() / 4, events.get() / 2);
  }

  private void relayWithKillsAt(int... sentEvents) {
    restartRelay();
    for (int sent : sentEvents) {
      awaitSent(sent);
      restartRelay();
    }
    assertEachEventWasSentOnce();
  }

  private void restartRelay() {
    if (relay != null) {
      relay.close();
    }
    relay =
        ChildJvm.start(
            Relay.class, rig.source.url(), rig.state.url(rig.storeDb), rig.state.url(target));
  }

  private void whileEventsFlow(Runnable work) throws Exception {
    ScheduledExecutorService application = Executors.newSingleThreadScheduledExecutor();
    Future<?> flow =
        application.scheduleWithFixedDelay(() -> publish(1), 0, 20, TimeUnit.MILLISECONDS);
    try {
      work.run();
      if (flow.isDone()) {
        flow.get(); // It has failed.
      }
    } finally {
      application.shutdown();
      assertThat(application.awaitTermination(1, TimeUnit.MINUTES)).isTrue();
    }
  }

  private void publish(int count) {
    List<String> statements = new ArrayList<>();
    for (int id = events.get() + 1; id <= events.get() + count; id++) {
      statements.addAll(
          List.of(
              "BEGIN",
              "INSERT INTO outbox (id, body) VALUES (%1$d, 'event %1$d')".formatted(id),
              "DELETE FROM outbox WHERE id = " + id,
              "COMMIT"));
    }
    try {
      rig.sql(statements.toArray(String[]::new));
      events.addAndGet(count);
    } catch (RuntimeException e) {
      assertThat(e)
          .as("only the tool's triggers can fail an event")
          .hasStackTraceContaining("Deadlock");
    }
  }

  private Process onlineSchemaChange(String alteration) {
    try {
      return new ProcessBuilder(
              "pt-online-schema-change",
              "--execute",
              "--no-version-check",
              "--recursion-method=none",
              "--quiet",
              "--alter",
              alteration,
              "h=127.0.0.1,P=" + rig.source.port() + ",u=root,D=" + rig.db + ",t=outbox")
          .redirectErrorStream(true)
          .start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void assertSucceeds(Process tool) {
    try {
      assertThat(tool.onExit()).succeedsWithin(Rig.PATIENCE);
      assertThat(tool.exitValue())
          .as(tool.inputReader(StandardCharsets.UTF_8).lines().collect(Collectors.joining("\n")))
          .isZero();
    } finally {
      tool.destroyForcibly();
    }
  }

  private void awaitSent(int count) {
    Await.until(
        () ->
            count
                + " events are sent, with "
                + rig.status("outbox").consumerProblem()
                + " and "
                + relay.output(),
        () ->
            Integer.parseInt(rig.state.value("SELECT COUNT(*) FROM " + target + ".sent"))
                >= 2 * count);
  }

  private void assertEachEventWasSentOnce() {
    awaitSent(events.get());
    assertThat(rig.state.query("SELECT line FROM " + target + ".sent ORDER BY n"))
        .extracting(row -> row.get(0))
        .containsExactlyElementsOf(
            IntStream.rangeClosed(1, events.get())
                .boxed()
                .flatMap(
                    id ->
                        Stream.of("INSERT", "DELETE").map(kind -> kind + " " + id + " event " + id))
                .toList());
    assertThat(rig.status("outbox").subscription().generation()).isOne();
    assertThat(rig.store.skippedChanges()).isEmpty();
    rig.assertSound();
  }
}
