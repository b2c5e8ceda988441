package io.sharedcapture.values;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.sharedcapture.change.Row;
import io.sharedcapture.core.internal.load.Chunk;
import io.sharedcapture.core.internal.load.ChunkReader;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import io.sharedcapture.values.internal.row.Schemas;
import io.sharedcapture.values.internal.sql.SessionSettings;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

@ExtendWith(TestServers.class)
class ChunkReaderIT {
  private static final byte[] START = new byte[0];

  private Workbench bench;

  @BeforeEach
  void open(ServerPair servers) throws SQLException {
    bench = new Workbench(servers.source());
  }

  @AfterEach
  void close() throws SQLException {
    bench.close();
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("keys.seeds", 56));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyRowUnderARandomKeyIsLoadedOnce(int seed) throws SQLException {
    Random random = new Random(seed * 104_729L);
    List<String> definitions = new ArrayList<>();
    List<String> parts = new ArrayList<>();
    List<List<String>> pools = new ArrayList<>();
    int width = 1 + random.nextInt(3);
    for (int i = 0; i < width; i++) {
      RandomColumn column =
          RandomColumn.of(
              i == 0 ? seed % RandomColumn.KEY_KINDS : random.nextInt(RandomColumn.KEY_KINDS),
              random);
      boolean prefix = column.type().matches("(VAR)?(CHAR|BINARY).*") && random.nextInt(3) == 0;
      definitions.add("k" + i + " " + column.type());
      parts.add("k" + i + (prefix ? "(2)" : "") + (random.nextInt(3) == 0 ? " DESC" : ""));
      pools.add(Stream.generate(column.value()).limit(width == 1 ? 60 : 8).toList());
    }
    String create =
        "CREATE TABLE t (id INT, "
            + String.join(", ", definitions)
            + ", PRIMARY KEY ("
            + String.join(", ", parts)
            + "))";
    bench.execute(
        create,
        IntStream.range(0, 60)
            .mapToObj(
                id ->
                    pools.stream()
                        .map(pool -> pool.get(random.nextInt(pool.size())))
                        .collect(Collectors.joining(", ", "(" + id + ", ", ")")))
            .collect(Collectors.joining(", ", "INSERT IGNORE INTO t VALUES ", "")));

    try (Connection connection =
        bench.connect(random.nextBoolean() ? "" : "useServerPrepStmts=true")) {
      List<Row> rows =
          Workbench.load(
              connection,
              bench.schema("t"),
              1 + random.nextInt(5),
              random.nextBoolean() ? 40 : 100_000);

      assertThat(rows.stream().map(row -> List.of(row.getString("id"))))
          .as(create)
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(bench.query("SELECT id FROM t"));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      a BIGINT                           | a          | CAST(n AS SIGNED) * 1000000007 - 99999999999 |
      a BIGINT UNSIGNED                  | a, n       | ~0 - n % 3                                   |
      a INT                              | a, n       | n > 5900                                     |
      a INT                              | a DESC, n  | n % 3                                        |
      a INT                              | a, n DESC  | n % 3                                        | PARTITION BY HASH (n) PARTITIONS 3
      a ENUM('queued', 'active', 'done') | a, n       | n % 4                                        |
      a ENUM('queued', 'active', 'done') | n, a       | 1 + n % 3                                    |
      a SET('x', 'b', 'c', 'a')          | a DESC, n  | n % 3 * 5                                    |
      a BIT(64)                          | a          | ~0 - n                                       |
      a BIT(9)                           | a, n       | n % 3                                        |
      a FLOAT                            | a          | n / 7                                        |
      a FLOAT                            | a, n       | n % 3 / 7                                    |
      a DECIMAL(30,10)                   | a          | n / 7                                        |
      a TIME(3)                          | a          | SEC_TO_TIME(n * 1.5 - 4000)                  |
      a TIME                             | a, n       | n % 3                                        |
      a DATE                             | a, n       | 20200100 + n % 3                             |
      a DATETIME(6)                      | a          | '2020-01-01' + INTERVAL n MICROSECOND        |
      a TIMESTAMP                        | a, n       | FROM_UNIXTIME(1 + n % 3)                     |
      a BINARY(16)                       | a          | UNHEX(SHA2(n, 256))                          |
      a BINARY(16)                       | a, n       | n % 3                                        |
      a VARCHAR(9) COLLATE latin1_bin    | a          | CONCAT(ELT(1 + n % 3, 'a', 'B', 'é'), n)     |
      a CHAR(9)                          | a, n       | ELT(1 + n % 3, 'a', 'B', 'é')                |
      a TEXT                             | a(12)      | REPEAT(SHA2(n, 256), 20)                     |
      a VARCHAR(80)                      | a(3), n    | SHA2(n, 256)                                 |
      a VARCHAR(80)                      | a(12) DESC | SHA2(n, 256)                                 |
      """)
  void aLoadReadsEachRowOfTheIndexOnlyAFewTimes(
      String column, String key, String value, String options) throws Exception {
    bench.execute(
        "CREATE TABLE t (n INT, "
            + column
            + ", PRIMARY KEY ("
            + key
            + ")) "
            + (options == null ? "" : options),
        "INSERT INTO t " + numbers(6000) + " SELECT n, " + value + " FROM numbers");
    TableSchema schema = bench.schema("t");
    List<Row> rows = new ArrayList<>();

    long read =
        bench.rowsRead(() -> rows.addAll(Workbench.load(bench.reader(), schema, 100, 1 << 20)));

    assertThat(rows.stream().map(row -> row.getInt("n")).sorted())
        .isEqualTo(IntStream.rangeClosed(1, 6000).boxed().toList());
    assertThat(read).isLessThan(6000L * (key.contains("(") ? 6 : 3));
  }

  @Test
  void anEmptyTableHasOneEmptyChunk() throws SQLException {
    bench.execute(
        "CREATE TABLE t (id INT PRIMARY KEY)",
        "CREATE TABLE prefixed (id TEXT, PRIMARY KEY (id(3)))");

    assertThat(bench.load("t")).isEmpty();
    assertThat(bench.load("prefixed")).isEmpty();
  }

  @Test
  void aLoadEndsAtTheKeyThatWasLastWhenItBegan() throws SQLException {
    bench.execute(
        "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY)",
        "INSERT INTO t VALUES (), (), (), (), ()");
    TableSchema schema = bench.schema("t");
    ChunkReader reader = new ChunkReader(schema);
    Chunk first = reader.read(bench.reader(), START, 2, 1000);
    bench.execute("INSERT INTO t VALUES (), (), ()", "DELETE FROM t WHERE id IN (2, 5)");

    Chunk second = reader.read(bench.reader(), first.resumeToken(), 10, 1000);

    assertThat(Workbench.rows(schema, second)).map(row -> row.getInt("id")).containsExactly(3, 4);
    assertThat(second.last()).isTrue();
  }

  @Test
  void aLoadGoesOnAfterANewColumnButStartsOverUnderANewKey() throws SQLException {
    bench.execute(
        "CREATE TABLE t (id VARCHAR(3) COLLATE utf8mb4_bin PRIMARY KEY)",
        "INSERT INTO t VALUES ('a'), ('B'), ('c')");
    byte[] token =
        new ChunkReader(bench.schema("t")).read(bench.reader(), START, 1, 1000).resumeToken();

    bench.execute("ALTER TABLE t ADD n INT FIRST");
    assertThat(idsAfter(token)).containsExactly("a", "c");
    bench.execute("ALTER TABLE t MODIFY id VARCHAR(3) COLLATE utf8mb4_general_ci");
    assertThat(idsAfter(token)).containsExactly("a", "B", "c");
  }

  @Test
  void chosenColumnsAreLoadedAlongAUniqueIndex() throws SQLException {
    bench.execute(
        "CREATE TABLE t (a INT, `b?` INT, `c``'` INT NOT NULL, UNIQUE `k?` (`c``'`))",
        "INSERT INTO t VALUES (1, 2, 9), (3, 4, 8)");

    List<Row> rows =
        Workbench.load(bench.reader(), Schemas.select(bench.schema("t"), List.of("B?")), 1, 1000);

    assertThat(rows)
        .map(row -> row.toMap().toString())
        .containsExactly("{b?=4, c`'=8}", "{b?=2, c`'=9}");
  }

  @Test
  void aChunkOfLargeRowsReceivesLittleMoreThanItKeeps() throws Exception {
    bench.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, body LONGBLOB)",
        "INSERT INTO t " + numbers(100) + " SELECT n, REPEAT('x', 100000) FROM numbers");
    ChunkReader reader = new ChunkReader(bench.schema("t"));

    long read =
        bench.rowsRead(
            () ->
                assertThat(reader.read(bench.reader(), START, 10_000, 1_050_000).ends())
                    .hasSize(10));

    assertThat(read).isLessThan(20);
  }

  @Test
  void aRowOfSixteenMebibytesLoadsAndALargerOneIsRefused() throws SQLException {
    int largest = (16 << 20) - 13;
    bench.execute(
        "SET sql_log_bin = OFF",
        "CREATE TABLE t (id INT PRIMARY KEY, a LONGBLOB, b LONGTEXT)",
        "INSERT INTO t VALUES (1, REPEAT('x', " + largest + "), '')");
    assertThat(bench.load("t").get(0).getBytes("a").length).isEqualTo(largest);

    for (int more : new int[] {1, 100}) {
      bench.execute("UPDATE t SET b = REPEAT('y', " + more + ")");
      assertThatExceptionOfType(CaptureException.class)
          .isThrownBy(() -> bench.load("t"))
          .matches(e -> e.reason() == Reason.TABLE_UNSUPPORTED)
          .withMessageContaining("16 MiB");
    }
  }

  @Test
  void theDeepestAndAVeryLongJsonDocumentLoadWithNothingButSelect(ServerPair servers)
      throws Exception {
    bench.execute("CREATE TABLE t (id INT PRIMARY KEY, doc JSON)");
    List<Row> streamed =
        bench.stream(
                "t",
                """
                INSERT INTO t VALUES
                  (1, JSON_REPLACE(CONCAT(REPEAT('[', 99), 1, REPEAT(']', 99)), CONCAT('$', REPEAT('[0]', 99)), 1.5)),
                  (2, JSON_ARRAY_APPEND(CONCAT('[', REPEAT('{"a": 1.5},', 100000), '1]'), '$', 1.5))""")
            .rows();
    String user = bench.name("t").database();
    bench.execute("CREATE USER " + user, "GRANT SELECT ON t TO " + user);

    try (Connection connection =
            DriverManager.getConnection(
                "jdbc:mysql://127.0.0.1:" + servers.source().port() + "/", user, "");
        Statement statement = connection.createStatement()) {
      SessionSettings.EXACT.setOn(statement.getConnection());
      assertThat(Workbench.load(connection, bench.schema("t"), 10, 1 << 20))
          .hasSize(2)
          .isEqualTo(streamed);
    }
  }

  @Test
  void aValueThatTheSealedTypeCannotHoldIsAnErrorThatDoesNotShowIt() throws SQLException {
    bench.execute("CREATE TABLE t (id INT PRIMARY KEY, n TINYINT)");
    TableSchema sealed = bench.schema("t");
    bench.execute("ALTER TABLE t MODIFY n INT", "INSERT INTO t VALUES (1, 31337)");

    assertThatExceptionOfType(SQLException.class)
        .isThrownBy(() -> Workbench.load(bench.reader(), sealed, 10, 1000))
        .withMessageContaining("Column n")
        .withMessageNotContaining("31337")
        .withNoCause();
  }

  private List<String> idsAfter(byte[] token) throws SQLException {
    TableSchema schema = bench.schema("t");
    return Workbench.rows(schema, new ChunkReader(schema).read(bench.reader(), token, 10, 1000))
        .stream()
        .map(row -> row.getString("id"))
        .toList();
  }

  private static String numbers(int count) {
    return "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < "
        + count
        + ")";
  }
}
