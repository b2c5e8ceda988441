package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.error.Reason;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.internal.fault.FaultProxy;
import io.sharedcapture.testkit.internal.fault.Request;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class FollowingIT {
  private static final String SWAP = "ALTER TABLE t RENAME COLUMN a TO b, RENAME COLUMN b TO a";
  private static final String SWAP_IN_PLACE =
      "ALTER TABLE t CHANGE a b INT AFTER a, CHANGE b a INT AFTER id";

  private Mirror mirror;

  @BeforeEach
  void open(ServerPair servers) {
    mirror = new Mirror(servers);
    mirror.source(
        "CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT)",
        "INSERT INTO t VALUES (1, 10, 20), (2, 30, 40)");
  }

  @AfterEach
  void close() {
    mirror.close();
  }

  @Test
  void eachAlterationRunsOnceThoughTheConnectionDiesBeforeItsCursorMoves() {
    mirror.follow(WatchedSink.dying(mirror.sink().followingSchema()), "t");
    for (String statement :
        List.of(
            SWAP,
            SWAP,
            SWAP_IN_PLACE,
            "ALTER TABLE t ADD c VARCHAR(5) CHARSET latin1 NOT NULL DEFAULT 'é' FIRST, ADD d DATE NOT NULL DEFAULT '2020-01-02'",
            "ALTER TABLE t ADD UNIQUE ua (a), ADD KEY cb (c(2), b DESC)",
            "ALTER TABLE t RENAME COLUMN a TO `a b`, RENAME INDEX cb TO by_c",
            "ALTER TABLE t MODIFY c TEXT CHARSET utf8mb4 AFTER d, MODIFY id BIGINT AFTER b",
            "ALTER TABLE t DROP d, ADD d DATE",
            "ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (b, id)",
            "UPDATE t SET b = b + 1, d = '2021-01-01'",
            "ALTER TABLE t DROP INDEX ua, DROP c",
            "ALTER TABLE t DEFAULT CHARSET latin1",
            "TRUNCATE t",
            "INSERT INTO t (id, b) VALUES (1, 1)")) {
      mirror.source(statement);

      mirror.assertEqual("t");
      assertThat(mirror.indexes(mirror.servers.state(), "t"))
          .isEqualTo(mirror.indexes(mirror.servers.source(), "t"));
      assertThat(mirror.store.subscription("t").orElseThrow().generation()).as(statement).isOne();
    }
  }

  @Test
  void addingAColumnDoesNotRebuildTheTarget() {
    mirror.follow(mirror.sink().followingSchema(), "t");
    String id = "SELECT table_id FROM information_schema.innodb_tables WHERE name = '$/t'";
    List<String> before = mirror.read(id);
    mirror.source("ALTER TABLE t ADD c INT DEFAULT 3");

    mirror.assertEqual("t");
    assertThat(mirror.read(id)).hasSize(1).isEqualTo(before);
  }

  @Test
  void anAlterationThatTheTargetRefusesStopsOnlyThatTable() {
    mirror.source("CREATE TABLE u (id INT PRIMARY KEY)");
    mirror.follow(mirror.sink().followingSchema(), "t", "u");
    mirror.target("ALTER TABLE t ADD c INT");
    mirror.source("ALTER TABLE t ADD c INT DEFAULT 3", "INSERT INTO u VALUES (1)");

    assertThat(mirror.problem("t").toString())
        .contains("TARGET_UNFIT", "Duplicate column name 'c'");
    mirror.assertEqual("u");

    mirror.target("ALTER TABLE t DROP c");
    resume();
  }

  @Test
  void byDefaultItHoldsAndAResumeNeedsTheTargetAdapted() {
    mirror.follow(mirror.sink(), "t");
    for (List<String> step :
        List.of(
            List.of("ALTER TABLE t ADD c INT", "lacks column c"),
            List.of("TRUNCATE t", "still has rows"))) {
      mirror.source(step.get(0), "INSERT INTO t VALUES (3, 0, 0, 7)");
      assertThat(mirror.problem("t").reason()).isEqualTo(Reason.SCHEMA_CHANGED);

      mirror.store.resume("t");
      mirror.await(() -> mirror.status("t").problem().toString().contains(step.get(1)));
      mirror.settle();

      mirror.target(step.get(0));
      resume();
    }
  }

  @Test
  void aSuccessorWaitsUntilAStaleConsumersTruncateCanNoLongerArrive() {
    try (FaultProxy toTarget = FaultProxy.to(mirror.servers.state());
        FaultProxy toStore = FaultProxy.to(mirror.servers.state());
        CaptureStore staleStore = CaptureStore.open(toStore.url(mirror.db + "_state"), "shop")) {
      mirror.follow(mirror.sink().followingSchema(), "t");
      mirror.stop();
      // The TRUNCATE's implicit commit frees the ledger's row.
      Fault sent = toTarget.holdReply(Request.containing("TRUNCATE"));
      MySqlTableSink staleSink = MySqlTableSink.into(mirror.pool(toTarget.url(mirror.db)));
      try (var stale =
          CapturedLogSource.named(staleStore, "t").consume(staleSink.followingSchema())) {
        mirror.source("TRUNCATE t", "INSERT INTO t VALUES (5, 5, 5)");
        sent.awaitFired();
        toStore.cutAll();
        mirror.start(mirror.sink().followingSchema());
        mirror.await(() -> mirror.status("t").state() == ConsumerStatus.State.RETRYING);
        assertThat(mirror.read("SELECT id FROM $.t")).doesNotContain("5");

        sent.release();
        mirror.await(() -> mirror.read("SELECT id FROM $.t").equals(List.of("5")));
        mirror.await(() -> stale.status().get(0).state() == ConsumerStatus.State.STANDBY);
      }
      mirror.assertEqual("t");
    }
  }

  private void resume() {
    mirror.store.resume("t");
    mirror.await(() -> mirror.status("t").state() == ConsumerStatus.State.STREAMING);
    mirror.assertEqual("t");
  }
}
