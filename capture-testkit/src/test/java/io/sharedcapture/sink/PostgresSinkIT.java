package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.error.Reason;
import io.sharedcapture.testkit.server.PostgresServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestPostgres;
import io.sharedcapture.testkit.server.TestServers;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith({TestServers.class, TestPostgres.class})
class PostgresSinkIT {
  private final Mirror mirror;
  private final Copies copies;

  PostgresSinkIT(ServerPair servers, PostgresServer postgres) {
    mirror = new Mirror(servers, builder -> builder.loadChunk(2, 1 << 20));
    copies = new Copies(mirror, postgres);
  }

  @AfterEach
  void close() {
    mirror.close();
  }

  @Test
  void aMissingTableIsCreatedInTheCurrentSchemaWithItsDefaultsAndIndexes() {
    mirror.source(
        """
        CREATE TABLE `Or"der ?` (`Id` INT PRIMARY KEY, `it's` VARCHAR(9) NOT NULL DEFAULT 'a''\\\\', n INT DEFAULT 7,
          twice INT AS (n * 2), body TEXT, at TIMESTAMP DEFAULT NOW(), UNIQUE (`it's`), KEY (n DESC, twice), KEY (body(9)))""",
        "INSERT INTO `Or\"der ?` (id, n) VALUES (1, 2)");
    copies.run("CREATE SCHEMA \"Re port\"");

    mirror.follow(
        PostgresTableSink.into(mirror.pool(copies.url() + "&currentSchema=%22Re+port%22")),
        "Or\"der ?");

    String table = "\"Re port\".\"Or\"\"der ?\"";
    copies.run("INSERT INTO " + table + " (\"Id\", \"it's\") VALUES (2, 'b')");
    assertThat(
            copies.read("SELECT \"it's\", n, twice, at IS NULL FROM " + table + " ORDER BY \"Id\""))
        .containsExactly("a'\\ 2 4 f", "b 7 null f");
    assertThat(indexes("Or\"der ?"))
        .containsExactly("(n DESC, twice)", "UNIQUE (\"Id\")", "UNIQUE (\"it's\")");
  }

  @Test
  void keysThatMySqlTakesForEqualStayOneRowThroughRandomChanges() {
    String columns = "(k VARCHAR(3) COLLATE utf8mb4_general_ci PRIMARY KEY, u INT %s, n INT)";
    mirror.source(
        "CREATE TABLE plain " + columns.formatted(""),
        "CREATE TABLE coded " + columns.formatted("UNIQUE"));
    copies.run(
        "CREATE TABLE coded (own INT NOT NULL DEFAULT 1, N BIGINT, k TEXT PRIMARY KEY, u NUMERIC UNIQUE)");
    mirror.follow(copies.sink(), "plain", "coded");

    Random random = new Random(1);
    for (int round = 0; round < 12; round++) {
      List<String> sql = new ArrayList<>(List.of("BEGIN"));
      for (int i = 0; i < 1 + round * 5; i++) {
        String change = RandomChanges.next(random);
        Stream.of("plain", "coded").forEach(table -> sql.add(change.formatted(table)));
      }
      sql.add("COMMIT");
      mirror.source(sql.toArray(String[]::new));
      copies.assertEqual("plain", "coded");
    }
  }

  @Test
  void aReloadRemovesWhatIsGoneAndNeverShowsAKeyInTwoSpellings() {
    mirror.source(
        "CREATE TABLE t (k VARCHAR(3) PRIMARY KEY, u INT UNIQUE)",
        "INSERT INTO t VALUES ('a', 1), ('b', 2), ('e', 3), ('x', 4), ('y', 5), ('z', 6)");
    mirror.follow(copies.sink(), "t");
    mirror.source(
        "SET sql_log_bin = 0",
        "UPDATE t SET k = 'A', u = 7 WHERE k = 'a'",
        "UPDATE t SET k = 'É', u = 8 WHERE k = 'e'",
        "DELETE FROM t WHERE k IN ('y', 'z')",
        "UPDATE t SET u = 6 WHERE k = 'b'");
    Set<String> seen = ConcurrentHashMap.newKeySet();
    String spellings =
        "SELECT count(*) FILTER (WHERE k IN ('a', 'A')), count(*) FILTER (WHERE k IN ('e', 'É')) FROM t";
    mirror.start(new WatchedSink(copies.sink(), call -> seen.addAll(copies.read(spellings))));

    mirror.capture.reload("t");

    copies.assertEqual("t");
    assertThat(seen).containsExactly("1 1");
    assertThat(
            copies.read("SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1"))
        .containsExactly("capture_ledger", "capture_tables", "t");
  }

  @Test
  void schemaChangesAreFollowedThroughLostConnectionsWithoutAReload() {
    mirror.source(
        "CREATE TABLE t (id INT PRIMARY KEY, a INT, b VARCHAR(3), gone INT, f FLOAT, bits BIT(2), KEY (gone, a), UNIQUE (b))",
        "INSERT INTO t VALUES (1, 10, 'x', 0, 0.1, 1), (2, 20, 'y', 0, NULL, 2)");
    mirror.follow(copies.sink(), "t");
    copies.run(
        "ALTER TABLE t ADD own INT DEFAULT 5",
        "CREATE INDEX ON t (own)",
        "CREATE VIEW v AS SELECT own FROM t");
    mirror.start(WatchedSink.dying(copies.sink().followingSchema()));

    mirror.source(
        "ALTER TABLE t RENAME COLUMN a TO b, RENAME COLUMN b TO a, DROP gone",
        "ALTER TABLE t ADD c DECIMAL(4,1) NOT NULL DEFAULT 1.5 FIRST, ADD d ENUM('p','q') NOT NULL, ADD e TIME NOT NULL,"
            + " MODIFY id BIGINT UNSIGNED, MODIFY f DOUBLE, MODIFY bits BIT(4), DROP PRIMARY KEY, ADD PRIMARY KEY (id, b)",
        "INSERT INTO t (id, b, a, e) VALUES (1, 11, 'z', 0)");
    mirror.settle();

    assertThat(mirror.status("t").problem()).isEmpty();
    assertThat(copies.read("SELECT id, b, a, c, d, e::text, f, bits, own FROM t ORDER BY b"))
        .containsExactly(
            "1 10 x 1.5 p 00:00:00 0.10000000149011612 0001 5",
            "1 11 z 1.5 p 00:00:00 null null 5",
            "2 20 y 1.5 p 00:00:00 null 0010 5");
    assertThat(indexes("t")).containsExactly("(b)", "(own)", "UNIQUE (a)", "UNIQUE (id, b)");
    assertThat(mirror.loadsOf("t")).isOne();

    mirror.source("TRUNCATE t", "INSERT INTO t (id, b, e) VALUES (3, 3, 0)");
    mirror.settle();
    assertThat(copies.read("SELECT id FROM t")).containsExactly("3");
  }

  @Test
  void whatPostgresCannotWorkOutIsLoadedAndTheTableKeepsItsViews() {
    mirror.source(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT, code VARCHAR(3))",
        "INSERT INTO t VALUES (1, 1, 'x'), (2, 2, 'y'), (3, 3, 'z')");
    mirror.follow(copies.sink().followingSchema(), "t");
    copies.run("CREATE VIEW v AS SELECT n FROM t");

    mirror.source(
        "ALTER TABLE t ADD twice INT AS (n * 2)",
        "ALTER TABLE t ADD at DATETIME NOT NULL DEFAULT NOW()");
    mirror.await(
        () -> copies.read("SELECT 1 FROM t WHERE to_jsonb(t) ->> 'at' LIKE '2%'").size() == 3);
    copies.assertEqual("t");

    mirror.source(
        "SET sql_mode = ''",
        "ALTER TABLE t MODIFY code INT, DROP PRIMARY KEY, ADD k SERIAL PRIMARY KEY");
    mirror.await(() -> copies.columns("t").contains("k"));
    copies.assertEqual("t");
    assertThat(copies.read("SELECT sum(n) FROM v")).containsExactly("6");
  }

  @Test
  void theTargetsForeignKeysAreOffAndItsTriggersSeeEachChange() {
    String album = "CREATE TABLE album (id INT PRIMARY KEY)";
    String plays = "CREATE TABLE plays (id INT PRIMARY KEY, n INT)";
    mirror.source(
        album,
        plays,
        "CREATE TABLE track (id INT PRIMARY KEY, album INT)",
        "INSERT INTO album VALUES (1), (2)",
        "INSERT INTO track VALUES (1, 1), (2, 99)",
        "INSERT INTO plays VALUES (1, 0)");
    copies.run(
        album,
        plays,
        "CREATE TABLE track (id INT PRIMARY KEY, album INT REFERENCES album ON DELETE CASCADE)",
        "CREATE TABLE audit (at SERIAL, n INT)",
        "CREATE FUNCTION note() RETURNS trigger AS 'BEGIN INSERT INTO audit (n) VALUES (NEW.n); RETURN NEW; END' LANGUAGE plpgsql",
        "CREATE TRIGGER noted AFTER UPDATE ON plays FOR EACH ROW EXECUTE FUNCTION note()");
    mirror.follow(copies.sink().followingSchema(), "album", "track", "plays");

    mirror.source(
        "BEGIN",
        "DELETE FROM album WHERE id = 1",
        "UPDATE plays SET n = 1",
        "UPDATE plays SET n = 0",
        "COMMIT",
        "INSERT INTO album VALUES (1)",
        "TRUNCATE album");

    copies.assertEqual("album", "track", "plays");
    assertThat(copies.read("SELECT n FROM audit ORDER BY at")).containsExactly("1", "0");
  }

  @Test
  void eachTroubleStopsOrPausesOnlyItsOwnTableAndQuotesNoRow() throws SQLException {
    String[] tables = {"narrow", "drifted", "checked", "locked", "sound"};
    for (String table : tables) {
      mirror.source(
          "CREATE TABLE " + table + " (id INT PRIMARY KEY, v VARCHAR(9))",
          "INSERT INTO " + table + " VALUES (1, ''), (2, '')");
    }
    copies.run(
        "CREATE TABLE narrow (id SMALLINT, v VARCHAR(8) NOT NULL, own INT NOT NULL)",
        "CREATE TABLE checked (id INT PRIMARY KEY, v TEXT CONSTRAINT short CHECK (length(v) < 3))");
    mirror.follow(copies.sink(), tables);
    copies.run("DELETE FROM drifted WHERE id = 1");

    try (Connection holder = DriverManager.getConnection(copies.url())) {
      holder.setAutoCommit(false);
      holder.createStatement().execute("LOCK locked IN SHARE MODE");
      Stream.of(tables).forEach(table -> mirror.source("UPDATE " + table + " SET v = 'secret'"));
      mirror.await(() -> copies.read("SELECT 1 FROM sound WHERE v = 'secret'").size() == 2);
      assertThat(mirror.status("locked").problem().toString()).contains("is locked", "pg_locks");
    }

    copies.assertEqual("locked", "sound");
    assertThat(mirror.problem("narrow").detail())
        .contains(
            "id is smallint, and needs to hold integer",
            "character varying(9)",
            "no primary or unique key",
            "own has no default");
    assertThat(mirror.problem("drifted").reason()).isEqualTo(Reason.TARGET_DRIFT);
    assertThat(mirror.problem("checked").toString())
        .contains("TARGET_UNFIT", "\"short\"")
        .doesNotContain("secret");
  }

  private List<String> indexes(String table) {
    return copies.read(
        "SELECT regexp_replace(indexdef, 'CREATE (UNIQUE )?INDEX .* USING btree ', '\\1') FROM pg_indexes WHERE tablename = '%s' ORDER BY 1"
            .formatted(table));
  }

  @Test
  void rowsThatOnlyTheWritersTimeZoneTellsApartAreBothLoaded() {
    mirror.source(
        "CREATE TABLE t (id INT PRIMARY KEY, at TIMESTAMP, day DATE AS (DATE(at)) VIRTUAL, UNIQUE (day))",
        "SET time_zone = '+01:00'",
        "INSERT INTO t (id, at) VALUES (1, '2024-01-01 23:30'), (2, '2024-01-02 00:30')");
    mirror.follow(copies.sink(), "t");

    assertThat(mirror.status("t").problem()).isEmpty();
    assertThat(copies.read("SELECT id FROM $.t ORDER BY id")).containsExactly("1", "2");
  }

  @Test
  void withoutFollowingItStopsAtAnAlterAndATruncateUntilTheyAreRepeatedByHand() {
    mirror.source("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 1)");
    mirror.follow(copies.sink(), "t");
    mirror.source("ALTER TABLE t RENAME COLUMN n TO m", "INSERT INTO t VALUES (2, 2)");
    assertThat(mirror.problem("t").reason()).isEqualTo(Reason.SCHEMA_CHANGED);
    copies.run("ALTER TABLE t RENAME COLUMN n TO m");
    mirror.store.resume("t");
    mirror.await(() -> copies.read("SELECT m FROM $.t").size() == 2);

    mirror.source("TRUNCATE t", "INSERT INTO t VALUES (3, 3)");
    assertThat(mirror.problem("t").reason()).isEqualTo(Reason.SCHEMA_CHANGED);
    copies.run("TRUNCATE t");
    mirror.store.resume("t");
    mirror.await(() -> copies.read("SELECT m FROM $.t").equals(List.of("3")));
  }
}
