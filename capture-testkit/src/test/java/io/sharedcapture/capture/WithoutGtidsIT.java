package io.sharedcapture.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.error.Problem;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A source without GTIDs, which is the only kind that gets a control table. */
@ExtendWith(TestServers.class)
class WithoutGtidsIT {
  private static MySqlServer source;

  private final Recorder sink = new Recorder();
  private Rig rig;

  @BeforeAll
  static void startTheSource() {
    source = MySqlServer.start("--gtid-mode=OFF");
  }

  @AfterAll
  static void stopTheSource() {
    source.close();
  }

  @BeforeEach
  void open(ServerPair servers) {
    rig = new Rig(source, servers.state()).tables("orders", "other");
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void theControlTableIsAskedForAndCreatedOnlyOnceEveryPrivilegeIsThere() {
    String control = rig.db + "_control";
    source.execute(
        "CREATE USER " + rig.db,
        "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + rig.db,
        "GRANT CREATE, SELECT, INSERT ON " + control + ".* TO " + rig.db);
    CaptureBuilder builder =
        rig.builder().source(source.url(), rig.db, "").controlTable(control + ".markers");

    Problem problem = Rig.refusal(builder::start);
    assertThat(problem.remedy()).contains("DELETE ON `" + control + "`", "turn GTIDs on");
    assertThat(source.query("SHOW DATABASES LIKE '" + control + "'")).isEmpty();

    source.execute("GRANT DELETE ON " + control + ".* TO " + rig.db);
    builder.check().requireFit();
    assertThat(source.value("SELECT COUNT(*) FROM " + control + ".markers")).isEqualTo("0");
  }

  @Test
  void aLoadAndAStartWaitForCommitsThatAreOnlyLogged() {
    rig.start(builder -> builder.loadChunk(10, 1 << 20)).fill("orders", 0, 40);
    try (DelayedCommits delayed = new DelayedCommits(rig, source)) {
      delayed.checkThatALoadEndsEqual();
      delayed.checkThatAStartWaitsForWhatItLeavesOut();
    }
  }

  @Test
  void aReadOnlySourceIsToldToTurnGtidsOn() {
    source.execute("SET GLOBAL super_read_only = ON");
    try {
      Problem problem = Rig.refusal(rig::start);
      assertThat(problem.toString()).contains("read-only", "turn GTIDs on");
    } finally {
      source.execute("SET GLOBAL read_only = OFF");
    }
  }

  @Test
  void aLockedControlTableHoldsUpNeitherRequestsNorChanges() throws SQLException {
    UnaryOperator<CaptureBuilder> settings = builder -> builder.controlTable(rig.db + ".markers");
    rig.start(settings).sql("INSERT INTO other VALUES (7, 'old')");
    LogConsumer consumer = rig.consume(sink, rig.changesOf("orders"));
    try (Connection backup = source.connect(rig.db);
        Statement statement = backup.createStatement()) {
      statement.execute("LOCK TABLES markers READ");

      rig.start(settings).sql("INSERT INTO orders VALUES (1, 'a')");
      rig.settle(consumer);
      rig.consume(sink, rig.capture.subscribe(rig.request("other")));
      Rig.await("the load ends", () -> sink.lines().contains("LoadEnded other"));
    }
    assertThat(sink.lines()).contains("INSERT orders 1", "LOAD other 7");
  }

  @Test
  void aControlTableThatIsDroppedUnderARunningCaptureIsMadeAgainWhenItIsNeeded() {
    rig.start(builder -> builder.controlTable(rig.db + ".markers")).sql("DROP TABLE markers");
    try (DelayedCommits delayed = new DelayedCommits(rig, source)) {
      delayed.log("INSERT INTO other VALUES (1, '')");

      assertThat(rig.changesOf("orders").state()).isEqualTo(Subscription.State.STREAMING);
    }
    assertThat(source.value("SELECT COUNT(*) FROM " + rig.db + ".markers")).isEqualTo("0");
    assertThat(rig.capture.readerStatus().toString()).doesNotContain("SOURCE_UNAVAILABLE");
  }
}
