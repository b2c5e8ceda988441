package io.sharedcapture.values;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.EnumValue;
import io.sharedcapture.change.InvalidDate;
import io.sharedcapture.change.Row;
import io.sharedcapture.change.SetValue;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.row.RowImages;
import io.sharedcapture.values.internal.row.RowLayout;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(TestServers.class)
class ExactValuesIT {
  private Workbench bench;

  @BeforeEach
  void open(ServerPair servers) throws SQLException {
    bench = new Workbench(servers.source());
  }

  @AfterEach
  void close() throws SQLException {
    bench.close();
  }

  @Test
  void eachTypeHasItsDocumentedJavaValue() throws Exception {
    Row row =
        onBothPaths(
            """
        id BIGINT UNSIGNED PRIMARY KEY, a TINYINT(1), b MEDIUMINT, c INT UNSIGNED, d FLOAT, e DECIMAL(8,2), f BIT(12), g YEAR,
        h DATE, i DATE, j DATETIME(6), k DATETIME, l TIMESTAMP(3), m TIMESTAMP, n TIME(1), o VARCHAR(9) CHARSET latin1,
        p BINARY(3), q ENUM('a', '🙂', ''), r ENUM('a', ''), s SET('süß', 'it''s', 'x'), t JSON, u JSON""",
            """
        18446744073709551615, 6, -8388608, 4294967295, 7.654321, 9.5, 0x0A05, 0,
        '0050-01-02', '2023-02-31', '2025-03-30 02:30:00.000001', '2019-00-00 08:00:00', '2025-10-26 06:00:00.5', 0, '-00:00:00.4', x'8081E9',
        0xAB, 2, 'neither', 3, 'null', NULL""");

    assertThat(row.toMap().values())
        .containsExactly(
            new BigInteger("18446744073709551615"),
            6,
            -8388608,
            4294967295L,
            7.654321f,
            new BigDecimal("9.50"),
            0x0A05L,
            0,
            LocalDate.of(50, 1, 2),
            new InvalidDate(2023, 2, 31, 0, 0, 0, 0),
            LocalDateTime.parse("2025-03-30T02:30:00.000001"),
            new InvalidDate(2019, 0, 0, 8, 0, 0, 0),
            Instant.parse("2025-10-26T00:30:00.500Z"),
            InvalidDate.ZERO,
            Duration.ofMillis(-400),
            "€\u0081é",
            new byte[] {(byte) 0xAB, 0, 0},
            new EnumValue(2, "🙂"),
            new EnumValue(0, ""),
            new SetValue(3, List.of("süß", "it's")),
            "null",
            null);
  }

  @Test
  void generatedAndInvisibleColumnsArriveAndAFunctionalIndexAddsNone() throws Exception {
    Row row =
        onBothPaths(
            "id INT PRIMARY KEY, v INT AS (id * 2), s INT AS (id + 1) STORED, m CHAR(3) DEFAULT 'one' INVISIBLE, INDEX ((id + 7))",
            "4, DEFAULT, DEFAULT");

    assertThat(row.toMap().values()).containsExactly(4, 8, 5, "one");
  }

  @Test
  void paddedKeysAreEqualOnBothPaths() throws Exception {
    bench.execute("SET sql_mode = 'PAD_CHAR_TO_FULL_LENGTH'");

    Row row =
        onBothPaths(
            "b BINARY(4), c CHAR(5) CHARSET utf16le, d CHAR(70), PRIMARY KEY (d, c, b)",
            "0xAB120000, '†  ', 'x '");

    assertThat(row.key()).startsWith("x", "†");
  }

  @Test
  void jsonDoublesPrintAsTheServerPrintsThemAndSurviveBeingWrittenBack() throws Exception {
    Random random = new Random(1);
    String doubles =
        DoubleStream.concat(
                IntStream.rangeClosed(-1074, 1023)
                    .mapToDouble(exponent -> Math.scalb(1.0, exponent)),
                IntStream.range(-2000, 2000)
                    .mapToDouble(
                        i ->
                            i % 2 == 0
                                ? Double.parseDouble(random.nextInt(999) + "e" + i / 80)
                                : random.nextGaussian() * Math.pow(10, i / 80.0)))
            .mapToObj(value -> "CAST('" + value + "' AS DOUBLE)")
            .collect(Collectors.joining(","));

    Row row = onBothPaths("id INT PRIMARY KEY, doc JSON", "1, JSON_ARRAY(" + doubles + ")");
    bench.execute("CREATE TABLE copy LIKE t");
    RandomRowsIT.insert(bench.reader(), "copy", List.of(row));

    String[] printed = bench.query("SELECT doc FROM t").get(0).get(0).split(", ", -1);
    assertThat(row.getString("doc").split(", ", -1)).containsExactly(printed);
    assertThat(bench.query("SELECT doc FROM copy").get(0).get(0).split(", ", -1))
        .containsExactly(printed);
  }

  @Test
  void jsonThatWasUpdatedInPlaceOrNeverSetPrintsAsTheServerPrintsIt() throws Exception {
    bench.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, doc JSON NOT NULL, b BIT(9), y YEAR, l BLOB, p POINT)",
        "CREATE TABLE copy LIKE t",
        "INSERT INTO t VALUES (1, '{\"a\": \"a long text\", \"b\": [1, 2.5, 3]}', 0, 0, '', NULL), (2, '1', 5, 2020, 'x', POINT(1, 2))",
        "UPDATE t SET doc = JSON_REMOVE(JSON_SET(doc, '$.a', 'short'), '$.b[1]') WHERE id = 1",
        "UPDATE t SET doc = JSON_ARRAY(b, y, l, p) WHERE id = 2",
        "INSERT INTO t (id) VALUES (3)");

    List<Row> streamed = bench.stream("copy", "INSERT INTO copy SELECT * FROM t").rows();

    assertThat(streamed.stream().map(row -> List.of(row.getString("doc"))))
        .isEqualTo(bench.query("SELECT doc FROM t"));
  }

  @Test
  void columnsOfLengthZeroTakeOneByteEach() throws Exception {
    bench.execute("CREATE TABLE t (id INT PRIMARY KEY, c CHAR(0), b BINARY(0), v VARCHAR(0))");

    List<Row> streamed = bench.stream("t", "INSERT INTO t VALUES (1, '', '', '')").rows();

    assertThat(bench.load("t")).isEqualTo(streamed);
    assertThat(RowImages.size(streamed.get(0))).isEqualTo(8);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      INT                        | BIGINT                       | another type
      INT                        | INT UNSIGNED                 | another sign
      INT                        | INT, w INT                   | has 5 columns
      DECIMAL(8,2)               | DECIMAL(8,3)                 | another size
      DATETIME(1)                | DATETIME(2)                  | another size
      BIT(9)                     | BIT(10)                      | another size
      CHAR(10)                   | CHAR(74)                     | another size
      TEXT                       | MEDIUMTEXT                   | another size
      TEXT                       | BLOB                         | another character set
      VARCHAR(9) CHARSET latin1  | VARCHAR(9) CHARSET cp1251    | another character set
      ENUM('a')                  | SET('a')                     | another size
      """)
  void aTableMapOfAnotherDefinitionIsAMismatch(String sealed, String actual, String difference)
      throws Exception {
    bench.execute(
        "CREATE TABLE sealed (id INT PRIMARY KEY, y YEAR, s CHAR(1), v " + sealed + ")",
        "CREATE TABLE t (id INT PRIMARY KEY, y YEAR, s CHAR(1), v " + actual + ")");

    byte[] tableMap = bench.stream("t", "INSERT INTO t (id) VALUES (1)").tableMaps().get(0);

    assertThat(
            RowLayout.of(bench.schema("sealed")).mismatch(new ByteReader(tableMap)).orElseThrow())
        .contains(difference);
  }

  @Test
  void fullRowMetadataAlsoRevealsOtherNamesAndLabels() throws Exception {
    try (MySqlServer server = MySqlServer.start("--binlog-row-metadata=FULL");
        Workbench full = new Workbench(server)) {
      full.execute(
          "CREATE TABLE t (id INT PRIMARY KEY, s SET('x', 'y'), e ENUM('é', '🙂') CHARSET utf16)",
          "CREATE TABLE renamed (id INT PRIMARY KEY, s SET('x', 'y'), f ENUM('é', '🙂') CHARSET utf16)",
          "CREATE TABLE relabelled (id INT PRIMARY KEY, s SET('x', 'y'), e ENUM('🙂', 'é') CHARSET utf16)");

      byte[] tableMap = full.stream("t", "INSERT INTO t (id) VALUES (1)").tableMaps().get(0);

      assertThat(
              RowLayout.of(full.schema("renamed")).mismatch(new ByteReader(tableMap)).orElseThrow())
          .contains("another name");
      assertThat(
              RowLayout.of(full.schema("relabelled"))
                  .mismatch(new ByteReader(tableMap))
                  .orElseThrow())
          .contains("another label");
    }
  }

  /** Returns the streamed row, having checked that the loaded one is the same. */
  private Row onBothPaths(String definition, String values) throws Exception {
    bench.execute("CREATE TABLE t (" + definition + ")");
    Row streamed = bench.stream("t", "INSERT INTO t VALUES (" + values + ")").rows().get(0);
    Row loaded = bench.load("t").get(0);
    RowLayout layout = RowLayout.of(streamed.schema());
    assertThat(loaded.toMap()).usingRecursiveComparison().isEqualTo(streamed.toMap());
    assertThat(loaded).isEqualTo(streamed);
    assertThat(layout.key(RowImages.bytes(loaded), 0, RowImages.size(loaded)))
        .isEqualTo(layout.key(RowImages.bytes(streamed), 0, RowImages.size(streamed)));
    return streamed;
  }
}
