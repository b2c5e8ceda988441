package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.compare.Comparison;
import io.sharedcapture.compare.TableComparer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Values within JSON that print alike, and that only {@code JSON_TYPE} tells apart. */
@ExtendWith(TestServers.class)
class JsonTypesIT {
  private Mirror mirror;

  @BeforeEach
  void createTable(ServerPair servers) {
    mirror = new Mirror(servers);
    // The names are also those of columns in the library's own subqueries.
    mirror.source("CREATE TABLE t (n INT PRIMARY KEY, m JSON, made JSON)");
  }

  @AfterEach
  void close() {
    mirror.close();
  }

  @Test
  void everyTypeReachesTheTargetFromALoadAndFromTheStream() {
    String insert =
        """
        INSERT INTO t SELECT %s, JSON_OBJECT('z', 1.5, 'a"🙂', JSON_ARRAY(1.10, 1.5e0,
          CAST(7 AS UNSIGNED), 5000000000, CAST(7 AS DECIMAL), DATE '2020-01-02', '2020-01-02',
          TIME '-700:00:01.5', TIMESTAMP '2020-01-02 03:04:05', x'0102', NULL, ts, zero, b, tiny, l,
          med, lon, bin)), CAST(ts AS JSON) FROM typed""";
    mirror.source(
        "SET sql_mode = ''",
        """
        CREATE TABLE typed (ts TIMESTAMP(3), zero TIMESTAMP, b BIT(9), tiny TINYBLOB, l BLOB,
          med MEDIUMBLOB, lon LONGBLOB, bin BINARY(3))""",
        "INSERT INTO typed VALUES ('2020-01-01 00:00:01.5', 0, 261, '', REPEAT(x'FF', 200), 'm', 'l', 'b')",
        insert.formatted(1));
    mirror.follow(mirror.sink(), "t");
    mirror.source(insert.formatted(2));

    mirror.assertEqual("t");
    String elements =
        IntStream.range(0, 19)
            .mapToObj(i -> "JSON_TYPE(JSON_EXTRACT(JSON_EXTRACT(m, '$.*'), '$[1][" + i + "]'))")
            .collect(Collectors.joining(", "));
    String types =
        "TIMESTAMP DECIMAL DECIMAL DOUBLE UNSIGNED INTEGER INTEGER DECIMAL DATE STRING TIME DATETIME"
            + " BLOB NULL TIMESTAMP TIMESTAMP BIT BLOB BLOB BLOB BLOB BLOB";
    assertThat(onTarget("JSON_TYPE(made), JSON_TYPE(m->'$.z'), " + elements))
        .containsExactly(types, types);
    assertThat(compare()).isEqualTo(Comparison.Verdict.EQUAL);
  }

  @Test
  void anUpdateThatChangesOnlyATypeIsApplied() {
    mirror.follow(mirror.sink(), "t");
    mirror.source(
        "INSERT INTO t (n) VALUES (1), (2), (3), (4)", "UPDATE t SET m = JSON_ARRAY('2020-01-02')");
    mirror.settle();

    mirror.source("UPDATE t SET m = JSON_ARRAY(DATE '2020-01-02')");

    mirror.settle();
    assertThat(onTarget("JSON_TYPE(m->'$[0]')")).hasSize(4).containsOnly("DATE");
  }

  @Test
  void aDocumentReplacesOneThatTheServerTakesForEqual() {
    mirror.source("CREATE TABLE own LIKE t");
    mirror.target("CREATE TABLE own (n INT PRIMARY KEY, m JSON, made JSON, note INT DEFAULT 0)");
    mirror.follow(mirror.sink(), "t", "own");
    for (String table : List.of("t", "own")) {
      mirror.source("INSERT INTO " + table + " (n, m) VALUES (1, '[1.5]'), (2, '[2]'), (3, '3')");
      mirror.settle();
      mirror.target("UPDATE own SET note = 7");

      mirror.source("REPLACE INTO " + table + " (n, m) VALUES (1, JSON_ARRAY(1.5))");
      mirror.settle();
      assertThat(onTarget(table, "JSON_TYPE(m->'$[0]')"))
          .containsExactly("DECIMAL", "INTEGER", "INTEGER");

      mirror.target("UPDATE " + table + " SET m = NULL", "UPDATE " + table + " SET m = '[2.0]'");
      mirror.capture.reload(table);
      mirror.settle();
      mirror.assertSameRows(table);
    }
    assertThat(mirror.read("SELECT note FROM $.own")).containsOnly("7");
  }

  @Test
  void documentsThatTakeTemporaryTablesAreWrittenAFewAtATimeAndALongOneLosesNoType() {
    mirror.source(
        "SET cte_max_recursion_depth = 3000",
        "CREATE TABLE typed (n INT PRIMARY KEY, ts TIMESTAMP)",
        """
        INSERT INTO typed WITH RECURSIVE s (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 2000)
        SELECT n, FROM_UNIXTIME(1e9 + n) FROM s""",
        "INSERT INTO t (n, m) SELECT n, JSON_ARRAY(ts) FROM typed WHERE n <= 200",
        "INSERT INTO t (n, m) SELECT 0, JSON_ARRAYAGG(ts) FROM typed");
    long before = insertsOnTarget();

    mirror.follow(mirror.sink(), "t");

    mirror.assertEqual("t");
    assertThat(onTarget("JSON_TYPE(m->'$[last]')")).hasSize(201).containsOnly("TIMESTAMP");
    assertThat(insertsOnTarget() - before).isGreaterThan(200 / 8);
  }

  @Test
  void rareValuesAndKeysAreExactAloneAndAmongMany() {
    String rare =
        """
        JSON_OBJECT('', CONVERT('é' USING utf16), 'a\\0"\\\\', JSON_ARRAY(-0e0, 5e-324, '\\\\"'),
          '🙂', JSON_OBJECT('*', JSON_ARRAY(0, JSON_OBJECT('x', '[', 'y', 1.50), '}')),
          'long', 0.%s1, 'many', %s., 'bytes', JSON_ARRAY(x'', x'%s'), 'none', JSON_ARRAY(),
          'day', CAST('2020-00-31' AS DATE), 'big', 9223372036854775807,
          'times', JSON_ARRAY(TIME '42:00:00', TIME '831:59:59.5', TIME '-838:00:00'))"""
            .formatted("0".repeat(37), "9".repeat(70), "FF".repeat(70_000));
    String insert =
        """
        INSERT INTO t SELECT %s, doc, JSON_ARRAY(doc, CAST('[%s1e300]' AS JSON), doc)
        FROM (SELECT %s doc) rare""";
    String lenient = "SET sql_mode = 'ALLOW_INVALID_DATES'";
    mirror.source(lenient, insert.formatted(1, "1e300,".repeat(500), rare));
    mirror.follow(mirror.sink(), "t");
    mirror.source(lenient, insert.formatted(2, "1e300,".repeat(500), rare));

    mirror.assertEqual("t");
    assertThat(compare()).isEqualTo(Comparison.Verdict.EQUAL);
  }

  @ParameterizedTest
  @CsvSource({"early, a TIMESTAMP", "bytes, bytes of field type 254", "label, not UTF-8"})
  void aValueThatNoStatementCanWriteStopsItsTable(String column, String reason) {
    mirror.follow(mirror.sink(), "t");
    mirror.source(
        "SET time_zone = '-05:00'",
        """
        CREATE TABLE typed (early TIMESTAMP, label ENUM(x'E9') CHARSET utf8mb4,
          bytes SET('%s', '%s') CHARSET binary)"""
            .formatted("a".repeat(200), "b".repeat(200)),
        "INSERT INTO typed VALUES (FROM_UNIXTIME(1), 1, 3)",
        "INSERT INTO t (n, m) SELECT 1, '1' UNION SELECT 2, '2'",
        "INSERT INTO t (n, m) SELECT 3, JSON_ARRAY(" + column + ") FROM typed");

    assertThat(mirror.problem("t").detail()).contains("JSON", reason);
    assertThat(onTarget("n")).containsExactly("1", "2");
  }

  private long insertsOnTarget() {
    return Long.parseLong(mirror.read("SHOW GLOBAL STATUS LIKE 'Com_insert'").get(0).substring(11));
  }

  private List<String> onTarget(String list) {
    return onTarget("t", list);
  }

  private List<String> onTarget(String table, String list) {
    return mirror
        .servers
        .state()
        .query("SELECT " + list + " FROM " + mirror.db + "." + table)
        .stream()
        .map(row -> String.join(" ", row))
        .toList();
  }

  private Comparison.Verdict compare() {
    return TableComparer.between(mirror.servers.source().url(), mirror.servers.state().url())
        .compare(mirror.db + ".t", mirror.db + ".t")
        .verdict();
  }
}
