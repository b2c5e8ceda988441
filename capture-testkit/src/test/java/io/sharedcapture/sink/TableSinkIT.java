package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class TableSinkIT {
  private Mirror mirror;

  @BeforeEach
  void open(ServerPair servers) {
    mirror = new Mirror(servers);
  }

  @AfterEach
  void close() {
    mirror.close();
  }

  @Test
  void aMissingTableIsCreatedLoadedAndKeptEqual() {
    mirror.source(
        "CREATE TABLE parent (id INT PRIMARY KEY)",
        "SET sql_generate_invisible_primary_key = ON",
        """
        CREATE TABLE `or``der ?` (n INT DEFAULT 7, twice INT AS (n * 2), at TIMESTAMP NULL,
          day DATE AS (DATE(at)) STORED, `%s` CHAR(3) INVISIBLE, KEY (twice),
          FOREIGN KEY (n) REFERENCES parent (id))""",
        "INSERT INTO parent VALUES (1), (2)",
        "SET time_zone = '+09:00'",
        "INSERT INTO `or``der ?` (n, at, `%s`) VALUES (1, '2024-01-01 03:00', 'a''b'), (1, NULL, 'é')");
    mirror.follow(mirror.sink(), "or`der ?");
    mirror.source("UPDATE `or``der ?` SET n = 2", "INSERT INTO `or``der ?` (n) VALUES (1)");

    mirror.assertEqual("or`der ?");
    assertThat(mirror.read("SHOW CREATE TABLE $.`or``der ?`").get(0))
        .contains("DEFAULT '7'", "PRIMARY KEY (`my_row_id`)", "KEY `twice`")
        .doesNotContain("FOREIGN KEY", "GENERATED");
  }

  @Test
  void aGeneratedColumnWhoseInputsWereNotChosenKeepsItsValues() {
    mirror.source(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT, twice INT AS (n * 2), m INT DEFAULT (n + 1))",
        "INSERT INTO t (id, n) VALUES (1, 4)");
    mirror.capture.subscribe(mirror.request("t").withColumns("twice", "m"));
    mirror.start(mirror.sink());
    mirror.settle();
    mirror.source("INSERT INTO t (id, n) VALUES (2, 5)", "UPDATE t SET n = 6 WHERE id = 1");
    mirror.settle();

    assertThat(mirror.read("SELECT * FROM $.t ORDER BY id")).containsExactly("1 12 5", "2 10 6");
  }

  @Test
  void randomChangesOfKeysAndUniqueValuesEndEqualInEveryKindOfTable() {
    String columns = "(k VARCHAR(3) COLLATE utf8mb4_general_ci PRIMARY KEY, u INT %s, n INT %s)";
    String own = ", own INT DEFAULT 1";
    List<String> tables = List.of("plain", "coded", "plain_own", "coded_own");
    for (String table : tables) {
      String unique = table.startsWith("coded") ? "UNIQUE" : "";
      mirror.source("CREATE TABLE " + table + columns.formatted(unique, ""));
      mirror.target(
          "CREATE TABLE " + table + columns.formatted(unique, table.endsWith("own") ? own : ""));
    }
    String url = mirror.servers.state().url(mirror.db) + "&useAffectedRows=true";
    mirror.follow(MySqlTableSink.into(mirror.pool(url)), tables.toArray(String[]::new));
    Random random = new Random(1);
    for (int round = 0; round < 25; round++) {
      List<String> sql = new ArrayList<>(List.of("BEGIN"));
      for (int i = 0; i < 1 + round * 2; i++) {
        String change = RandomChanges.next(random);
        tables.forEach(table -> sql.add(change.formatted(table)));
      }
      sql.add("COMMIT");
      mirror.source(sql.toArray(String[]::new));
      mirror.settle();
    }

    for (String table : tables) {
      assertThat(mirror.status(table).problem()).isEmpty();
      mirror.assertSameRows(table);
    }
  }

  @Test
  void theTargetsOwnColumnsForeignKeysAndOnUpdateChangeNothing() {
    String album = "CREATE TABLE album (id INT PRIMARY KEY, code INT UNIQUE, seen DATETIME %s)";
    String track = "CREATE TABLE track (id INT PRIMARY KEY, album INT %s)";
    mirror.source(
        album.formatted(""),
        track.formatted(""),
        "INSERT INTO album VALUES (1, 1, '2001-01-01'), (2, 2, '2001-01-01')",
        "INSERT INTO track VALUES (1, 1), (2, 2)");
    mirror.target(
        album.formatted("ON UPDATE CURRENT_TIMESTAMP, note CHAR(4)"),
        track.formatted(", FOREIGN KEY (album) REFERENCES album (id) ON DELETE CASCADE"));
    mirror.follow(mirror.sink(), "track", "album");
    mirror.target("UPDATE album SET note = 'mine', seen = seen");
    mirror.source("UPDATE album SET code = code + 10");
    mirror.settle();
    mirror.source("UPDATE album SET id = id + 10", "INSERT INTO track VALUES (3, 99), (4, 98)");

    mirror.assertEqual("track");
    mirror.assertSameRows("album");
    assertThat(mirror.read("SELECT note FROM $.album")).containsExactly("mine", "mine");
  }

  @Test
  void aTargetsTriggersSeeEachChangeOnceAndInOrder() {
    mirror.source("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "INSERT INTO t VALUES (1, 0)");
    mirror.target(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT)",
        "CREATE TABLE audit (at SERIAL, n INT)",
        "CREATE TRIGGER noted AFTER UPDATE ON t FOR EACH ROW INSERT INTO audit (n) VALUES (NEW.n)");
    mirror.follow(mirror.sink(), "t");
    mirror.source(
        "BEGIN", "UPDATE t SET n = 1", "UPDATE t SET n = 2", "UPDATE t SET n = 0", "COMMIT");
    mirror.settle();

    assertThat(mirror.read("SELECT n FROM $.audit ORDER BY at")).containsExactly("1", "2", "0");
  }

  @Test
  void driftStopsOnlyItsTableWhateverTheBatchNetsOutTo() {
    String lose = "DELETE FROM %s WHERE id = 1";
    String gain = "INSERT INTO %s VALUES (9, 'x')";
    record Drift(String table, String inTarget, List<String> inSource) {}
    List<Drift> drifts =
        List.of(
            new Drift("updated", lose, List.of("UPDATE %s SET v = CONCAT(v, 'secret')")),
            new Drift("coded", lose, List.of("UPDATE %s SET v = CONCAT(v, 'secret')")),
            new Drift("deleted", lose, List.of("DELETE FROM %s")),
            new Drift("restored", lose, List.of("UPDATE %s SET v = 'z'", "UPDATE %s SET v = id")),
            new Drift("inserted", gain, List.of("INSERT INTO %s VALUES (8, ''), (9, 'secret')")),
            new Drift("fleeting", gain, List.of(gain, "DELETE FROM %s WHERE id = 9")));
    List<String> tables = new ArrayList<>(drifts.stream().map(Drift::table).toList());
    tables.add("sound");
    for (String table : tables) {
      mirror.source(
          "CREATE TABLE %s (id INT PRIMARY KEY, v VARCHAR(9) %s)"
              .formatted(table, table.equals("coded") ? "UNIQUE" : ""),
          "INSERT INTO " + table + " VALUES (1, '1'), (2, '2')");
    }
    mirror.follow(mirror.sink(), tables.toArray(String[]::new));
    List<String> transaction = new ArrayList<>(List.of("BEGIN", "UPDATE sound SET v = 'new'"));
    for (Drift drift : drifts) {
      mirror.target(drift.inTarget().formatted(drift.table()));
      drift.inSource().forEach(sql -> transaction.add(sql.formatted(drift.table())));
    }
    transaction.add("COMMIT");
    mirror.source(transaction.toArray(String[]::new));

    mirror.assertEqual("sound");
    for (Drift drift : drifts) {
      Problem problem = mirror.problem(drift.table());
      assertThat(problem.reason()).isEqualTo(Reason.TARGET_DRIFT);
      assertThat(problem.detail()).containsPattern("version \\d+").doesNotContain("secret");
      assertThat(mirror.read("SELECT v FROM $." + drift.table() + " WHERE id = 2"))
          .containsExactly("2");
    }

    mirror.target("INSERT INTO updated VALUES (1, '1')");
    mirror.store.resume("updated");
    mirror.capture.reload("inserted");
    mirror.await(() -> mirror.status("updated").state() == ConsumerStatus.State.STREAMING);
    mirror.await(() -> mirror.status("inserted").state() == ConsumerStatus.State.STREAMING);
    mirror.assertEqual("updated", "inserted");
  }

  @Test
  void aChangeThatTheTargetRefusesStopsItsTableWithoutQuotingTheRow() {
    mirror.source("CREATE TABLE t (id INT PRIMARY KEY, v CHAR(9))");
    mirror.target(
        "CREATE TABLE t (id INT PRIMARY KEY, v CHAR(9))",
        """
        CREATE TRIGGER picky BEFORE INSERT ON t FOR EACH ROW
        BEGIN DECLARE m TEXT DEFAULT NEW.v; SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = m; END""");
    mirror.follow(mirror.sink(), "t");
    mirror.source("INSERT INTO t VALUES (1, 'secret')");

    assertThat(mirror.problem("t").toString())
        .contains("TARGET_UNFIT", "INSERT of version", "1644")
        .doesNotContain("secret");
  }

  @Test
  void noReadOfTheTargetSeesAWrongTotalWhileMoneyMovesBetweenTables() throws SQLException {
    for (String table : List.of("checking", "savings")) {
      mirror.source(
          "CREATE TABLE " + table + " (id INT PRIMARY KEY, cents INT)",
          "INSERT INTO " + table + " VALUES (0, 250), (1, 250)");
    }
    mirror.follow(mirror.sink(), "checking", "savings");
    List<String> transfers = new ArrayList<>();
    for (int i = 1; i <= 300; i++) {
      transfers.add("BEGIN");
      transfers.add("UPDATE checking SET cents = cents - %d WHERE id = %d".formatted(i, i % 2));
      transfers.add("UPDATE savings SET cents = cents + %d WHERE id = %d".formatted(i, i % 2));
      transfers.add("COMMIT");
    }
    CompletableFuture<Void> moved =
        CompletableFuture.runAsync(
            () -> {
              mirror.source(transfers.toArray(String[]::new));
              mirror.settle();
            });
    Set<Long> balances = new HashSet<>();
    try (Connection reader = mirror.servers.state().connect(mirror.db)) {
      while (!moved.isDone()) {
        List<Long> sums =
            new Sql(reader)
                .list(
                    "SELECT SUM(cents) FROM checking UNION ALL SELECT SUM(cents) FROM savings",
                    row -> row.getLong(1));
        assertThat(sums.get(0) + sums.get(1)).isEqualTo(1000);
        balances.add(sums.get(0));
      }
    }
    moved.join();

    assertThat(balances).hasSizeGreaterThan(2);
    mirror.assertEqual("checking", "savings");
  }

  @Test
  void theHostsConnectionGetsItsSettingsBackAlsoAfterAStop() throws SQLException {
    DataSource pool = mirror.pool(mirror.servers.state().url(mirror.db));
    try (Connection connection = pool.getConnection()) {
      new Sql(connection)
          .execute(
              """
              SET time_zone = '+05:00', sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES', sql_safe_updates = ON,
                  lock_wait_timeout = 77, show_gipk_in_create_table_and_information_schema = OFF""");
    }
    List<String> before = settings(pool);
    mirror.source(
        "CREATE TABLE t (id INT PRIMARY KEY, at TIMESTAMP NULL, v TEXT)",
        "INSERT INTO t VALUES (1, NOW(), 'a\\\\b'), (2, NOW(), '\"')");
    mirror.follow(MySqlTableSink.into(pool), "t");
    mirror.assertEqual("t");
    mirror.target("DELETE FROM t");
    mirror.source("DELETE FROM t");
    assertThat(mirror.problem("t").reason()).isEqualTo(Reason.TARGET_DRIFT);
    mirror.stop();

    assertThat(settings(pool)).filteredOn(setting -> !before.contains(setting)).isEmpty();
    assertThat(before).contains("time_zone=+05:00");
  }

  @Test
  void rowsOfSixteenMebibytesPassUnderTheDefaultPacketLimit() {
    String value = "REPEAT(0x27005CFF, 4194000)";
    mirror.source("CREATE TABLE t (id INT PRIMARY KEY, n INT, body LONGBLOB)");
    mirror.follow(mirror.sink(), "t");
    mirror.source(
        "INSERT INTO t VALUES (1, 0, %1$s), (2, 0, %1$s), (3, 0, %1$s), (4, 0, %1$s)"
            .formatted(value),
        "UPDATE t SET n = 1 WHERE id = 1");

    assertThat(mirror.read("SELECT @@max_allowed_packet")).containsExactly("67108864");
    mirror.assertEqual("t");
  }

  @Test
  void aBatchTakesFewStatementsOfBoundedSizeAndNoSecondTry() throws SQLException {
    DataSource pool = mirror.pool(mirror.servers.state().url(mirror.db));
    mirror.source("CREATE TABLE t (id INT PRIMARY KEY, n INT, pad TEXT)");
    mirror.follow(MySqlTableSink.into(pool), "t");
    long inserts = statements(pool, "insert");
    mirror.source(
        """
        INSERT INTO t WITH RECURSIVE s (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s WHERE i < 900)
        SELECT i, 0, REPEAT('p', 2000) FROM s""");
    mirror.settle();
    assertThat(statements(pool, "insert") - inserts).as("for 1.8 MB").isEqualTo(4);

    mirror.source(
        "BEGIN", "UPDATE t SET n = 1, pad = ''", "DELETE FROM t WHERE id > 600", "COMMIT");
    mirror.assertEqual("t");
    assertThat(statements(pool, "insert") - inserts).isEqualTo(5);
    assertThat(statements(pool, "rollback_to_savepoint")).isZero();
  }

  private static long statements(DataSource pool, String kind) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      return new Sql(connection)
          .first("SHOW SESSION STATUS LIKE 'Com_" + kind + "'", row -> row.getLong(2))
          .orElseThrow();
    }
  }

  private static List<String> settings(DataSource pool) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      return new Sql(connection)
          .list(
              """
              SHOW SESSION VARIABLES
              WHERE variable_name NOT IN ('timestamp', 'statement_id', 'gtid_executed', 'warning_count')""",
              row -> row.getString(1) + "=" + row.getString(2));
    }
  }
}
