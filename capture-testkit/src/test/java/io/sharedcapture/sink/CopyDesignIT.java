package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.error.Reason;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Tables whose definition cannot be copied word for word. */
@ExtendWith(TestServers.class)
class CopyDesignIT {
  private static final String EAST = "SET time_zone = '+08:00'";
  private static final String DAYS =
      """
      CREATE TABLE t (id INT PRIMARY KEY, at TIMESTAMP NOT NULL, day DATE AS (DATE(at)),
        next DATE AS (day + INTERVAL 1 DAY), UNIQUE (day), KEY (next), KEY (at))""";
  private static final String CITY = "ALTER TABLE t ADD city VARCHAR(5) AS (doc->>'$.city')";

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
  void aVirtualColumnThatReadsTheTimeZoneAnswersInEveryZoneAsTheSourceDoes() throws SQLException {
    mirror.source(DAYS, EAST, day(1, "01 23:00"), day(2, "02 07:00"));
    mirror.follow(mirror.sink(), "t");
    mirror.source(EAST, day(3, "03 23:00"), day(4, "04 07:00"));

    mirror.assertEqual("t");
    assertThat(idInTheEast("day = '2024-05-02'")).isEqualTo(2);
    assertThat(idInTheEast("next = '2024-05-05'")).isEqualTo(4);
  }

  @Test
  void anEarlierCopyLosesItsIndexesOnSuchAColumn() throws SQLException {
    mirror.source(DAYS, EAST, day(1, "02 07:00"));
    mirror.follow(mirror.sink(), "t");
    replaceCopy(DAYS, "SET time_zone = '+00:00'", day(1, "01 23:00"));
    mirror.source(EAST, day(2, "01 23:00"));
    mirror.start(mirror.sink());

    mirror.assertEqual("t");
    assertThat(idInTheEast("day = '2024-05-02'")).isEqualTo(1);
    assertThat(mirror.indexes(mirror.servers.state(), "t"))
        .extracting(index -> index.get(0))
        .containsExactlyInAnyOrder("PRIMARY", "at");
  }

  @Test
  void aTargetMayNotStoreWhatItComputesFromTheTimeZone() {
    String table = "CREATE TABLE t (id INT KEY, at TIMESTAMP NULL, day DATE AS (DATE(at)) STORED)";
    mirror.source(table);
    mirror.target(table);
    mirror.follow(mirror.sink(), "t");

    assertThat(mirror.problem("t").reason()).isEqualTo(Reason.TARGET_UNFIT);
    assertThat(mirror.problem("t").detail()).contains("column day", "time zone");
  }

  @Test
  void aVirtualColumnThatOldRowsDoNotSuitGetsTheSourcesValues() {
    mirror.source(
        "CREATE TABLE t (id INT PRIMARY KEY, doc JSON)",
        "INSERT INTO t VALUES (1, JSON_OBJECT('city', 'Aberystwyth'))");
    mirror.follow(mirror.sink().followingSchema(), "t");
    mirror.source(CITY);

    mirror.assertEqual("t");
    assertThat(mirror.read("SHOW CREATE TABLE $.t").get(0)).doesNotContain("VIRTUAL");
  }

  @Test
  void virtualColumnsGetTheSourcesValuesFromEveryKindOfWrite() {
    boolean logsCascades = mirror.servers.source().isAtLeast(9, 7);
    mirror.source(
        "CREATE TABLE parent (id INT PRIMARY KEY)",
        """
        CREATE TABLE t (id INT PRIMARY KEY, p INT, n INT, doc JSON, twice INT AS (p * 2),
          part JSON AS (doc->'$.a'), words TEXT AS (REPEAT(doc, n)), size INT AS (LENGTH(words)),
          KEY (size)%s)"""
            .formatted(
                logsCascades
                    ? ", FOREIGN KEY (p) REFERENCES parent (id) ON UPDATE CASCADE ON DELETE SET NULL"
                    : ""),
        "INSERT INTO parent VALUES (1), (2), (3)");
    mirror.follow(mirror.sink(), "t");
    for (String write :
        List.of(
            "INSERT INTO t (id, p, n, doc) SELECT id, id, id, JSON_OBJECT('a', 'long') FROM parent",
            "UPDATE t SET id = id + 10",
            "UPDATE t SET doc = JSON_SET(doc, '$.a', 'x')",
            "INSERT INTO t (id) VALUES (11) ON DUPLICATE KEY UPDATE n = 500",
            "REPLACE INTO t (id, p, n, doc) VALUES (13, 3, 2, '[]')",
            "UPDATE t JOIN parent ON p = parent.id SET n = n + parent.id",
            "UPDATE parent SET id = 7 WHERE id = 1",
            "DELETE FROM parent WHERE id = 2")) {
      mirror.source(write);
      mirror.assertEqual("t");
    }
  }

  @Test
  void anEarlierCopyWithVirtualColumnsTakesSuchRowsAndFollowsItsSource() {
    String table = "CREATE TABLE t (id INT PRIMARY KEY, doc JSON)";
    mirror.source(table, CITY);
    mirror.follow(mirror.sink(), "t");
    replaceCopy(table, CITY);
    mirror.source(
        "SET sql_mode = ''",
        "INSERT INTO t (id, doc) VALUES (1, JSON_OBJECT('city', 'Aberystwyth')), (2, '{}')",
        "ALTER TABLE t RENAME COLUMN city TO town, ADD n INT");
    mirror.start(mirror.sink().followingSchema());
    mirror.assertEqual("t");

    mirror.capture.reload("t");
    mirror.assertEqual("t");
  }

  @Test
  void aNewTypeForTheInputOfAVirtualColumnIsNoticedThoughItsNameWasNotQuoted() {
    mirror.source(
        "SET sql_quote_show_create = OFF",
        "CREATE TABLE t (id INT PRIMARY KEY, d DECIMAL(4,1), shown VARCHAR(9) AS (CONCAT(d)))",
        "INSERT INTO t (id, d) VALUES (1, 1.5)");
    mirror.follow(mirror.sink().followingSchema(), "t");
    mirror.source("ALTER TABLE t MODIFY d DECIMAL(6,3)");

    mirror.assertEqual("t");
  }

  @Test
  void aTableThatIsTooWideForStrictInnoDbIsCreatedAndAltered() {
    mirror.source(
        "SET innodb_strict_mode = OFF",
        IntStream.range(0, 60)
            .mapToObj(i -> "c" + i + " VARCHAR(40)")
            .collect(Collectors.joining(", ", "CREATE TABLE t (id INT PRIMARY KEY, ", ")")),
        "INSERT INTO t (id, c1) VALUES (1, 'a')");
    mirror.follow(mirror.sink().followingSchema(), "t");
    mirror.source("SET innodb_strict_mode = OFF", "ALTER TABLE t ADD more VARCHAR(40) FIRST");

    mirror.assertEqual("t");
  }

  @Test
  void aHoleInTheColumnPositionsIsNoHiddenColumn() {
    mirror.source(
        "CREATE TABLE t (id INT PRIMARY KEY, v INT, INDEX i1 ((v + 1)))",
        "INSERT INTO t VALUES (1, 1)",
        "ALTER TABLE t ADD w INT, RENAME INDEX i1 TO i2");
    mirror.follow(mirror.sink(), "t");
    mirror.source("INSERT INTO t VALUES (2, 20, 200)", "UPDATE t SET w = 7 WHERE id = 1");

    mirror.assertEqual("t");
  }

  @Test
  void aSpatialReferenceSystemThatOnlyTheSourceHasIsNotRequired() {
    mirror.source(
        """
        CREATE OR REPLACE SPATIAL REFERENCE SYSTEM 2100000001 NAME 'site'
        DEFINITION 'GEOGCS["site",DATUM["d",SPHEROID["s",6378137,298.25]],PRIMEM["Greenwich",0],\
        UNIT["degree",0.017453292519943278],AXIS["Lat",NORTH],AXIS["Lon",EAST]]'""",
        "CREATE TABLE t (id INT PRIMARY KEY, own POINT SRID 2100000001, gps POINT SRID 4326)",
        "INSERT INTO t (id, own) VALUES (1, ST_SRID(POINT(1, 2), 2100000001))");
    mirror.follow(mirror.sink().followingSchema(), "t");
    mirror.source("ALTER TABLE t ADD more POINT SRID 2100000001", "UPDATE t SET more = own");

    mirror.assertEqual("t");
    assertThat(mirror.read("SHOW CREATE TABLE $.t").get(0)).contains("SRID 4326");
  }

  /** Puts a copy in place such as the first release made: with the source's own definition. */
  private void replaceCopy(String... statements) {
    mirror.stop();
    mirror.target("DROP TABLE t");
    mirror.target(statements);
  }

  private static String day(int id, String time) {
    return "INSERT INTO t (id, at) VALUES (%d, '2024-05-%s')".formatted(id, time);
  }

  private int idInTheEast(String condition) throws SQLException {
    try (Connection connection = mirror.servers.state().connect(mirror.db);
        Statement statement = connection.createStatement()) {
      statement.execute(EAST);
      ResultSet row = statement.executeQuery("SELECT id FROM t WHERE " + condition);
      return row.next() ? row.getInt(1) : -1;
    }
  }
}
