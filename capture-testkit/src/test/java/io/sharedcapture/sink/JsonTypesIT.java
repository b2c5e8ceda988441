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
          TIME '-30:00:01.5', TIMESTAMP '2020-01-02 03:04:05', x'0102', NULL, ts, zero, b, tiny, l,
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

  private long insertsOnTarget() {
    return Long.parseLong(mirror.read("SHOW GLOBAL STATUS LIKE 'Com_insert'").get(0).substring(11));
  }

  private List<String> onTarget(String list) {
    return mirror.servers.state().query("SELECT " + list + " FROM " + mirror.db + ".t").stream()
        .map(row -> String.join(" ", row))
        .toList();
  }

  private Comparison.Verdict compare() {
    return TableComparer.between(mirror.servers.source().url(), mirror.servers.state().url())
        .compare(mirror.db + ".t", mirror.db + ".t")
        .verdict();
  }
}
