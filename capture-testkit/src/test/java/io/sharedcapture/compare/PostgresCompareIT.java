package io.sharedcapture.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.PostgresServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestPostgres;
import io.sharedcapture.testkit.server.TestServers;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith({TestServers.class, TestPostgres.class})
class PostgresCompareIT {
  private final MySqlServer source;
  private final PostgresServer postgres;
  private final String shop;
  private final String copy;
  private final TableComparer comparer;

  PostgresCompareIT(ServerPair servers, PostgresServer postgres) {
    source = servers.source();
    this.postgres = postgres;
    shop = source.createDatabase("compared");
    copy = postgres.createDatabase("compared");
    comparer =
        TableComparer.between(source.url(), postgres.url(copy))
            .withChunkRows(2)
            .withCatchUp(timeout -> {});
  }

  @Test
  void keysAreMatchedByTheirExactTextThoughTheServersOrderThemDifferently() {
    source.execute(
        "USE " + shop,
        "CREATE TABLE t (k CHAR(3), n INT, PRIMARY KEY (k, n))",
        "INSERT INTO t VALUES ('a', 1), ('B', 1), ('c', 1), ('é', 1), ('''?', 1), ('Z', 1)");
    postgres.execute(
        copy,
        "CREATE TABLE t (n NUMERIC, k TEXT, own INT, PRIMARY KEY (n, k))",
        "INSERT INTO t VALUES (1, 'a'), (1.0, 'B'), (1, 'c'), (1, 'é'), (1, '''?'), (1, 'Z')");
    assertThat(compare()).isEqualTo(new Comparison(6, 6, List.of(), List.of(), true));

    postgres.execute(
        copy,
        "UPDATE t SET k = 'b' WHERE k = 'B'",
        "INSERT INTO t VALUES (1, 'A'), (1, 'c '), (1, 'long'), (1.5, 'a')");

    assertThat(compare().differences())
        .extracting(each -> each.kind() + " " + each.key().key())
        .containsExactlyInAnyOrder(
            "MISSING [B, 1]",
            "EXTRA [b, 1]",
            "EXTRA [A, 1]",
            "EXTRA [c , 1]",
            "EXTRA [long, 1]",
            "EXTRA [a, 1.5]");
  }

  @Test
  void theSmallestDifferenceInAnyTypeIsFound() {
    source.execute(
        "USE " + shop,
        "SET time_zone = '+00:00'",
        """
        CREATE TABLE t (id INT PRIMARY KEY, a DECIMAL(5,2), b FLOAT, c TIMESTAMP(6), d TIME, e JSON, f BLOB, g SET('x','y'), h TEXT, i BIT(3))""",
        """
        INSERT INTO t WITH RECURSIVE s (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM s WHERE n < 9)
        SELECT n, 1.5, 0.1, '2020-01-01 00:00:00', '30:00:00', '{"b": 1, "aa": [2.5]}', 0x00, 'x,y', '', 1 FROM s""");
    postgres.execute(
        copy,
        "CREATE TABLE t (id BIGINT PRIMARY KEY, a NUMERIC(9,4), b REAL, c TIMESTAMPTZ, d INTERVAL, e JSONB, f BYTEA, g TEXT[], h TEXT, i BIT(3))",
        """
        INSERT INTO t SELECT n, 1.5, 0.1, '2020-01-01 01:00+01', '30:00', '{"aa":[2.5],"b":1}', '\\x00', '{x,y}', '', '001'
        FROM generate_series(0, 9) n""");
    assertThat(compare().verdict()).isEqualTo(Comparison.Verdict.EQUAL);

    List<String> changes =
        List.of(
            "a = 1.5001",
            "b = 0.10000001",
            "c = c + '1 microsecond'",
            "d = -d",
            "e = e || '{\"b\": \"1\"}'",
            "f = ''",
            "g = '{x}'",
            "h = NULL",
            "i = '100'");
    for (int i = 0; i < changes.size(); i++) {
      postgres.execute(copy, "UPDATE t SET " + changes.get(i) + " WHERE id = " + i);
    }

    assertThat(compare().differences())
        .hasSize(9)
        .allMatch(each -> each.kind() == Difference.Kind.CHANGED);
    assertThat(
            comparer.compare(TablePair.of(shop + ".t", "public.t").withColumns("a")).differences())
        .hasSize(1);
  }

  @Test
  void aRowThatArrivesDuringTheCatchUpIsNoDifference() {
    source.execute("CREATE TABLE " + shop + ".t (id INT PRIMARY KEY) SELECT 1 AS id");
    postgres.execute(copy, "CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (2)");

    Comparison result =
        comparer
            .withCatchUp(timeout -> postgres.execute(copy, "UPDATE t SET id = 1"))
            .compare(shop + ".t", "public.t");

    assertThat(result.verdict()).isEqualTo(Comparison.Verdict.EQUAL);
  }

  private Comparison compare() {
    return comparer.compare(shop + ".t", "public.t");
  }
}
