package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.error.Reason;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Every reload here loses its connection once before each commit of a cursor. */
@ExtendWith(TestServers.class)
class ReloadIT {
  private static final String SIX = "(1, 1), (2, 2), (3, 3), (4, 4), (5, 5), (6, 6)";

  private final List<Integer> rowsSeen = new CopyOnWriteArrayList<>();
  private Mirror mirror;

  @BeforeEach
  void open(ServerPair servers) {
    mirror = new Mirror(servers, capture -> capture.loadChunk(2, 1 << 20).loadRate(10));
  }

  @AfterEach
  void close() {
    mirror.close();
  }

  @Test
  void aReloadRemovesRowsThatTheSourceLacksAndKeepsThoseWrittenMeanwhile() {
    mirror.source("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES " + SIX);
    begin(mirror.sink());
    mirror.source("SET sql_log_bin = 0", "DELETE FROM t WHERE id = 4", "UPDATE t SET n = -n");
    mirror.capture.reload("t");
    mirror.source("INSERT INTO t VALUES (0, 0)", "UPDATE t SET id = -1 WHERE id = 6");

    assertReloaded(5);
  }

  @Test
  void staleRowsGiveUpTheUniqueValuesThatLoadedRowsNeed() {
    mirror.source(
        "CREATE TABLE t (k CHAR(2) PRIMARY KEY, code VARCHAR(9), tag INT, UNIQUE (code(1)), UNIQUE (tag))",
        "INSERT INTO t VALUES ('a', '1x', 1), ('b', '2x', 2), ('c', '3x', 3), ('d', '4x', 4), ('e', NULL, 5)");
    begin(mirror.sink());
    mirror.source(
        "SET sql_log_bin = 0",
        "DELETE FROM t WHERE k <> 'e'",
        "INSERT INTO t VALUES ('A', '4y', 1), ('b', '2x', 3), ('z', '1y', 2)");
    mirror.capture.reload("t");

    assertReloaded(3);
  }

  @Test
  void aTableRenamedIntoPlaceIsFollowedByAlteringTheTarget() {
    mirror.source(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT, gone INT, v INT AS (n), KEY old (gone))",
        "INSERT INTO t (id, n) VALUES " + SIX);
    begin(mirror.sink().followingSchema());
    mirror.target("ALTER TABLE t ADD own INT DEFAULT 8");
    swapIn(
        "(hue CHAR(36) DEFAULT (UUID()), n VARCHAR(9), v INT, id BIGINT, PRIMARY KEY (id, n), KEY (hue))",
        "(id, n, v) SELECT id, n, 0 FROM t WHERE id > 1");

    mirror.settle();
    mirror.assertSameRows("t");
    assertThat(mirror.read("SELECT DISTINCT own FROM $.t")).containsExactly("8");
    mirror.target("ALTER TABLE t DROP own");
    assertReloaded(5);
  }

  @Test
  void aSchemaThatTheOldRowsCannotTakeIsLoadedBesideThem() {
    mirror.source(
        "CREATE TABLE t (id INT PRIMARY KEY, n CHAR(4))",
        "INSERT INTO t VALUES " + SIX + ", (7, 'junk')");
    begin(mirror.sink().followingSchema());
    swapIn("(id INT PRIMARY KEY, n INT)", "SELECT id, id FROM t");
    assertReloaded(7);

    swapIn("(code CHAR(9) PRIMARY KEY, m INT)", "SELECT CONCAT('c', id), n FROM t");
    assertReloaded(7);
  }

  @Test
  void aTableWithPartsOfItsOwnIsNotRebuilt() {
    mirror.source("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES " + SIX);
    begin(mirror.sink().followingSchema());
    mirror.target("ALTER TABLE t ADD own INT");
    swapIn("(code CHAR(9) PRIMARY KEY)", "SELECT id FROM t");

    assertThat(mirror.problem("t").reason()).isEqualTo(Reason.TARGET_UNFIT);
    assertThat(mirror.read("SELECT COUNT(id), COUNT(own) FROM $.t")).containsExactly("6 0");
  }

  @Test
  void alterationsDuringAReloadAreFollowed() {
    mirror.source("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES " + SIX);
    begin(mirror.sink().followingSchema());
    mirror.target("INSERT INTO t VALUES (7, 1)");
    mirror.capture.reload("t");
    mirror.source(
        "INSERT INTO t VALUES (0, 0)",
        "ALTER TABLE t RENAME COLUMN id TO k, ADD m INT",
        "ALTER TABLE t MODIFY k BIGINT, ADD UNIQUE (n)");

    assertReloaded(6);
  }

  @Test
  void aTargetOutlivesItsSourceAndFollowsTheNextTableOfThatName() {
    mirror.source("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES " + SIX);
    begin(mirror.sink().followingSchema());
    mirror.source("DROP TABLE t");
    mirror.await(() -> mirror.status("t").problem().isPresent() && rowsSeen.size() == 2);
    assertThat(mirror.read("SELECT COUNT(*) FROM $.t")).containsExactly("6");

    mirror.source("CREATE TABLE t (PRIMARY KEY (k)) SELECT 1 AS k");
    mirror.await(() -> mirror.read("SELECT * FROM $.t").equals(List.of("1")));
    assertReloaded(1);
  }

  private void begin(JdbcSink sink) {
    mirror.follow(sink, "t");
    mirror.start(
        WatchedSink.dying(
            new WatchedSink(sink, call -> rowsSeen.add(mirror.read("SELECT 1 FROM $.t").size()))));
  }

  private void swapIn(String definition, String fill) {
    mirror.source(
        "CREATE TABLE shadow " + definition,
        "INSERT INTO shadow " + fill,
        "RENAME TABLE t TO past, shadow TO t",
        "DROP TABLE past");
  }

  private void assertReloaded(int leastRows) {
    mirror.assertEqual("t");
    assertThat(mirror.indexes(mirror.servers.state(), "t"))
        .isEqualTo(mirror.indexes(mirror.servers.source(), "t"));
    assertThat(rowsSeen).hasSizeGreaterThan(4).allMatch(rows -> rows >= leastRows);
    assertThat(mirror.read("SHOW TABLES FROM $"))
        .containsExactly("capture_ledger", "capture_tables", "t");
  }
}
