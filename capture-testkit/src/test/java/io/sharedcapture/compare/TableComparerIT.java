package io.sharedcapture.compare;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TestServers.class)
class TableComparerIT {
  private ServerPair servers;
  private Twins twins;

  @BeforeEach
  void createDatabases(ServerPair servers) {
    this.servers = servers;
    twins = new Twins(servers);
  }

  @Test
  void missingExtraAndChangedKeysAreNamedAlsoBeyondTheSourcesEnds() {
    twins.both("CREATE TABLE t (id INT PRIMARY KEY, v INT)", Twins.numbers("t", "n, n", 500));
    assertThat(twins.compare()).isEqualTo(new Comparison(500, 500, List.of(), List.of(), true));

    twins.target(
        "DELETE FROM t WHERE id IN (1, 250)",
        "INSERT INTO t VALUES (-5, 0), (9000, 0)",
        "UPDATE t SET v = 0 WHERE id = 500");

    assertThat(Twins.keys(twins.compare().differences()))
        .containsExactlyInAnyOrder(
            "EXTRA [-5]", "MISSING [1]", "MISSING [250]", "CHANGED [500]", "EXTRA [9000]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          a VARCHAR(9), b VARCHAR(9)      | NULL, 'x'                     | '', 'x'
          a VARCHAR(9), b VARCHAR(9)      | NULL, 'x'                     | 'N', 'x'
          a VARCHAR(9), b VARCHAR(9)      | NULL, 'x'                     | 'x', NULL
          a VARCHAR(9), b VARCHAR(9)      | 'ab', 'c'                     | 'a', 'bc'
          a VARCHAR(9)                    | 'a'                           | 'A'
          a VARCHAR(9)                    | 'a'                           | 'a '
          a VARCHAR(9) CHARSET cp1250     | x'81'                         | x'83'
          a TEXT                          | NULL                          | ''
          a LONGBLOB                      | REPEAT('a', 3000000)          | CONCAT(REPEAT('a', 2999999), 'b')
          a BINARY(3)                     | x'FF'                         | x'FE'
          a FLOAT                         | 1.0000001                     | 1.0000002
          a DOUBLE                        | 0.1e0 + 0.2e0                 | 0.3e0
          a DECIMAL(65,30)                | 1.000000000000000000000000000001 | 1
          a BIGINT UNSIGNED               | 18446744073709551615          | 18446744073709551614
          a BIT(64)                       | x'FFFFFFFFFFFFFFFF'           | x'FFFFFFFFFFFFFFFE'
          a YEAR                          | 0                             | 2000
          a DATE                          | '0000-00-00'                  | NULL
          a DATETIME(6)                   | '2023-02-31 00:00:00.000001'  | '2023-02-31'
          a TIMESTAMP(6) NULL             | FROM_UNIXTIME(1000000.000001) | FROM_UNIXTIME(1000000)
          a TIME(2)                       | '-00:00:00.01'                | '00:00:00.01'
          a ENUM('', 'b')                 | ''                            | 'invalid'
          a SET('', 'b')                  | 0                             | 1
          a JSON                          | 'null'                        | NULL
          a JSON                          | '[1]'                         | '[1.0]'
          a JSON                          | JSON_ARRAY(1.5)               | '[1.5]'
          a JSON                          | CAST(DATE '2020-01-02' AS JSON) | JSON_QUOTE('2020-01-02')
          a JSON                          | JSON_ARRAY(1.5, 1.5e0)        | JSON_ARRAY(1.5e0, 1.5)
          a JSON | JSON_ARRAY_APPEND(CONCAT('[', REPEAT('1,', 2000), '1]'), '$', 1.5) | CONCAT('[', REPEAT('1,', 2001), '1.5]')
          a GEOMETRY                      | POINT(1, 2)                   | ST_SRID(POINT(1, 2), 4326)
          """)
  void valuesThatLookAlikeAreToldApart(String columns, String one, String other) {
    twins.both(
        "CREATE TABLE t (id INT PRIMARY KEY, " + columns + ")",
        "INSERT INTO t VALUES (1, " + one + "), (2, " + other + ")");
    twins.source("INSERT INTO t VALUES (3, " + one + ")");
    twins.target("INSERT INTO t VALUES (3, " + other + ")");

    assertThat(Twins.keys(twins.compare().differences())).containsExactly("CHANGED [3]");
  }

  @Test
  void differencesDoNotCancel() {
    twins.both("CREATE TABLE t (id INT PRIMARY KEY, v INT)");
    twins.source("INSERT INTO t VALUES (1, 10), (2, 20), (3, 7), (4, 7)");
    twins.target("INSERT INTO t VALUES (1, 20), (2, 10), (3, 8), (4, 8)");

    assertThat(twins.compare().differences()).hasSize(4);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          a INT, b INT, PRIMARY KEY (b DESC, a)                                  | n % 9, n DIV 9
          a VARCHAR(9), b INT, PRIMARY KEY (a, b DESC)                           | ELT(1 + n % 4, 'a', 'A', 'ä', 'Z'), n
          a VARCHAR(9) CHARSET latin1, b CHAR(9) CHARSET utf16, PRIMARY KEY (a, b) | ELT(1 + n % 3, 'å', 'z', ''), n
          a ENUM('z', '1', 'a'), b INT, PRIMARY KEY (a, b)                       | n % 4, n
          a INT, b SET('z', 'y', 'x'), PRIMARY KEY (b DESC, a)                   | n, n % 8
          a VARBINARY(40), b INT, PRIMARY KEY (a)                                | UNHEX(SHA2(n, 224)), n
          a TEXT, b INT, PRIMARY KEY (a(2), b)                                   | CONCAT(n % 3, '-', 999 - n), n
          a DATE, b TIME(3), PRIMARY KEY (a, b)                                  | ELT(1 + n % 3, '0000-00-00', '2023-02-31', '2020-01-00'), SEC_TO_TIME(n / 4 - 9)
          a TIMESTAMP(3), b YEAR, PRIMARY KEY (b, a)                             | FROM_UNIXTIME(1e9 + n / 8), IF(n % 2, 0, 1999)
          a FLOAT, b DECIMAL(30,25), PRIMARY KEY (a, b)                          | n % 7 / 3, n / 7
          a BIGINT UNSIGNED, b BIT(64), PRIMARY KEY (b, a)                       | 18446744073709551615 - n, ~(n % 3)
          a INT NOT NULL, b INT NOT NULL, UNIQUE KEY u (b, a)                    | n, n % 5
          """)
  void everyKindOfKeyIsWalkedWithoutLosingOrRepeatingARow(String definition, String values) {
    twins.both(
        "CREATE TABLE t (n INT, v INT, " + definition + ")",
        Twins.numbers("t", "n, 0, " + values, 120));
    twins.target("UPDATE t SET v = 1 WHERE n % 10 = 0", "DELETE FROM t WHERE n = 33");
    twins.source("DELETE FROM t WHERE n IN (1, 77)");

    Comparison result = twins.compare();

    assertThat(List.of(result.sourceRows(), result.targetRows())).containsExactly(118L, 119L);
    assertThat(
            result.differences().stream()
                .collect(Collectors.groupingBy(Difference::kind, Collectors.counting())))
        .isEqualTo(
            Map.of(
                Difference.Kind.CHANGED,
                12L,
                Difference.Kind.MISSING,
                1L,
                Difference.Kind.EXTRA,
                2L));
  }

  @Test
  void aPartitionedTableAndATargetWithFarMoreRowsAreBothCovered() {
    twins.both("CREATE TABLE t (id INT PRIMARY KEY) PARTITION BY HASH (id) PARTITIONS 5");
    twins.source(Twins.numbers("t", "n * 20", 30));
    twins.target(Twins.numbers("t", "n", 600));

    Comparison result = twins.comparer().withKeyLimit(1000).compare(twins.pair());

    assertThat(result.differences())
        .hasSize(570)
        .allMatch(it -> it.kind() == Difference.Kind.EXTRA);
    assertThat(List.of(result.sourceRows(), result.targetRows())).containsExactly(30L, 600L);
  }

  @Test
  void aTableThatDiffersThroughoutIsLeftAtTheLimitOnKeys() {
    twins.both("CREATE TABLE t (id INT PRIMARY KEY)");
    twins.source(Twins.numbers("t", "n", 40_000));

    Comparison result = twins.comparer().withChunkRows(2000).withKeyLimit(5).compare(twins.pair());

    assertThat(result.differences()).hasSize(5);
    assertThat(result.complete()).isFalse();
    assertThat(result.sourceRows()).isLessThan(20_000);
  }

  @Test
  void chosenRenamedAndWiderColumnsAreComparedByValue() {
    twins.source(
        """
        CREATE TABLE t (`i?d` INT(5) ZEROFILL PRIMARY KEY, `it's` VARCHAR(9) CHARSET latin1,
          d DECIMAL(5,1), s DATETIME, e ENUM('a', 'b'), secret INT)""",
        Twins.numbers("t", "n, 'é', n / 2, '2020-01-01', 'b', n", 40));
    twins.target(
        """
        CREATE TABLE t (own INT AUTO_INCREMENT PRIMARY KEY, `a``b` TEXT, id BIGINT NOT NULL UNIQUE,
          d DECIMAL(9,3), s DATETIME(3), e ENUM('b', 'c', 'a'))""",
        Twins.numbers("t", "n, IF(n = 9, 'e', 'é'), n, n / 2, '2020-01-01', 'b'", 40));
    TablePair pair =
        twins
            .pair()
            .withColumns("IT'S", "d", "s", "e")
            .withColumnName("i?d", "id")
            .withColumnName("it's", "a`b");

    assertThat(Twins.keys(twins.comparer().compare(pair).differences()))
        .containsExactly("CHANGED [9]");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "other (id VARCHAR(9) PRIMARY KEY, v INT)",
        "t (id VARCHAR(9) PRIMARY KEY)",
        "t (id VARCHAR(9) COLLATE utf8mb4_bin PRIMARY KEY, v INT)",
        "t (id VARCHAR(9) NOT NULL, v INT PRIMARY KEY)"
      })
  void aTargetThatCannotBeWalkedInStepIsRefused(String table) {
    twins.source("CREATE TABLE t (id VARCHAR(9) PRIMARY KEY, v INT)");
    twins.target("CREATE TABLE " + table);

    assertThatThrownBy(twins::compare).hasMessageEndingWith("[TARGET_UNFIT]");
  }

  @Test
  void aTableIsNotDeclaredEqualToItself() {
    twins.source("CREATE TABLE t (id INT PRIMARY KEY)");
    TableName table = twins.pair().source();
    TableComparer comparer = TableComparer.between(servers.source().url(), servers.source().url());

    assertThatThrownBy(() -> comparer.compare(TablePair.of(table, table)))
        .hasMessageContaining("the same table");
  }

  @Test
  void aPooledConnectionGoesBackWithItsOwnSettings() throws SQLException {
    twins.both("CREATE TABLE t (id INT PRIMARY KEY)");
    try (var pool = new HikariDataSource()) {
      pool.setDataSource(servers.source().dataSource(""));
      pool.setMaximumPoolSize(1);
      String before = settings(pool);

      TableComparer.between(pool, servers.state().dataSource("")).compare(twins.pair());

      assertThat(settings(pool)).isEqualTo(before);
    }
  }

  private static String settings(DataSource pool) throws SQLException {
    try (Connection connection = pool.getConnection();
        Statement statement = connection.createStatement();
        ResultSet row =
            statement.executeQuery(
                "SELECT CONCAT_WS(' ', @@time_zone, @@sql_mode, @@character_set_results, @@group_concat_max_len)")) {
      row.next();
      return row.getString(1);
    }
  }
}
