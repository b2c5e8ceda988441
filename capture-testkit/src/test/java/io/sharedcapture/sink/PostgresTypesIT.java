package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.sink.Substitutes.InvalidDates;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.testkit.server.PostgresServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestPostgres;
import io.sharedcapture.testkit.server.TestServers;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What PostgreSQL itself prints of each value, against text that is written out here. */
@ExtendWith({TestServers.class, TestPostgres.class})
class PostgresTypesIT {
  /**
   * A MySQL type, its PostgreSQL type, and then pairs of a MySQL literal and what PostgreSQL
   * prints.
   */
  private static final String EDGES =
      """
      TINYINT ¦ smallint ¦ -128 ¦ -128 ¦ 127 ¦ 127
      TINYINT(1) ¦ smallint ¦ 6 ¦ 6
      TINYINT UNSIGNED ¦ smallint ¦ 255 ¦ 255
      SMALLINT ¦ smallint ¦ -32768 ¦ -32768
      SMALLINT UNSIGNED ¦ integer ¦ 65535 ¦ 65535
      MEDIUMINT ¦ integer ¦ -8388608 ¦ -8388608
      MEDIUMINT UNSIGNED ZEROFILL ¦ integer ¦ 16777215 ¦ 16777215 ¦ 7 ¦ 7
      INT ¦ integer ¦ -2147483648 ¦ -2147483648
      INT UNSIGNED ¦ bigint ¦ 4294967295 ¦ 4294967295
      BIGINT ¦ bigint ¦ -9223372036854775808 ¦ -9223372036854775808
      BIGINT UNSIGNED ¦ numeric(20,0) ¦ 18446744073709551615 ¦ 18446744073709551615 ¦ 0 ¦ 0
      DECIMAL(65,30) ¦ numeric(65,30) ¦ -99999999999999999999999999999999999.999999999999999999999999999999 ¦ -99999999999999999999999999999999999.999999999999999999999999999999 ¦ 0.000000000000000000000000000001 ¦ 0.000000000000000000000000000001
      DECIMAL(14,5) ¦ numeric(14,5) ¦ 0 ¦ 0.00000 ¦ -0.00001 ¦ -0.00001 ¦ 100000000 ¦ 100000000.00000 ¦ 9999.1 ¦ 9999.10000
      FLOAT ¦ real ¦ 3.402823466e38 ¦ 3.4028235e+38 ¦ 0.1 ¦ 0.1 ¦ 1.4e-45 ¦ 1e-45 ¦ -16777217 ¦ -1.6777216e+07
      DOUBLE ¦ double precision ¦ 1.7976931348623157e308 ¦ 1.7976931348623157e+308 ¦ 5e-324 ¦ 5e-324 ¦ 0.30000000000000004e0 ¦ 0.30000000000000004 ¦ -0e0 ¦ -0
      BIT(1) ¦ bit(1) ¦ 0 ¦ 0 ¦ 1 ¦ 1
      BIT(10) ¦ bit(10) ¦ 5 ¦ 0000000101
      BIT(64) ¦ bit(64) ¦ 0x8000000000000001 ¦ 1000000000000000000000000000000000000000000000000000000000000001
      YEAR ¦ smallint ¦ 0 ¦ 0 ¦ 2155 ¦ 2155
      DATE ¦ date ¦ '9999-12-31' ¦ 9999-12-31 ¦ '0050-01-02' ¦ 0050-01-02 ¦ '1582-10-09' ¦ 1582-10-09 ¦ '0000-01-01' ¦ 0001-01-01 BC
      DATETIME ¦ timestamp(0) without time zone ¦ '2024-03-31 02:30:00' ¦ 2024-03-31 02:30:00 ¦ '0000-12-31 23:59:59' ¦ 0001-12-31 23:59:59 BC
      DATETIME(6) ¦ timestamp(6) without time zone ¦ '9999-12-31 23:59:59.999999' ¦ 9999-12-31 23:59:59.999999 ¦ '0001-01-01 00:00:00.000001' ¦ 0001-01-01 00:00:00.000001
      TIMESTAMP(3) NULL ¦ timestamp(3) with time zone ¦ '1970-01-01 05:30:01' ¦ 1970-01-01 00:00:01+00 ¦ '2038-01-19 08:44:07.999' ¦ 2038-01-19 03:14:07.999+00
      TIME ¦ interval(0) ¦ '838:59:59' ¦ 838:59:59 ¦ '-838:59:59' ¦ -838:59:59 ¦ '24:00:00' ¦ 24:00:00
      TIME(6) ¦ interval(6) ¦ '-00:00:00.000001' ¦ -00:00:00.000001
      CHAR(0) ¦ character varying(1) ¦ '' ¦ ∅
      CHAR(4) ¦ character varying(4) ¦ ' a ' ¦ ·a ¦ 'NULL' ¦ NULL
      VARCHAR(9) ¦ character varying(9) ¦ 'a  ' ¦ a·· ¦ '🙂🙂🙂🙂🙂🙂🙂🙂🙂' ¦ 🙂🙂🙂🙂🙂🙂🙂🙂🙂 ¦ 0x5C4E ¦ \\N ¦ 0x5C2E ¦ \\.
      VARCHAR(9) CHARSET latin1 ¦ character varying(9) ¦ 0x80E9 ¦ €é
      VARCHAR(9) CHARSET sjis ¦ character varying(9) ¦ 0x955C ¦ 表
      VARCHAR(9) CHARSET utf16 ¦ character varying(9) ¦ 0xD83DDE42 ¦ 🙂
      TEXT ¦ text ¦ 0x61090A0D5C22277B2C7D ¦ a⇥↵⇤\\"'{,} ¦ '' ¦ ∅
      BINARY(3) ¦ bytea ¦ 0x5C ¦ \\x5c0000
      BLOB ¦ bytea ¦ 0x00FF0A ¦ \\x00ff0a ¦ '' ¦ \\x
      ENUM('a','b"c','1') ¦ text ¦ 2 ¦ b"c ¦ 3 ¦ 1 ¦ 'none' ¦ ∅
      SET('a','b "c','NULL','d\\\\') ¦ text[] ¦ 15 ¦ {a,"b \\"c","NULL","d\\\\"} ¦ '' ¦ {}
      JSON ¦ jsonb ¦ '{"b": [1.5, null, 18446744073709551615], "a": "\\\\\\\\u0000\\\\n"}' ¦ {"a": "\\\\u0000\\n", "b": [1.5, null, 18446744073709551615]} ¦ 'null' ¦ null ¦ JSON_ARRAY(1.50, DATE '2020-01-02') ¦ [1.50, "2020-01-02"]
      GEOMETRY ¦ bytea ¦ POINT(1, 2) ¦ \\x0101000000000000000000f03f0000000000000040 ¦ ST_GeomFromText('POINT(2 1)', 4326) ¦ \\x0101000020e6100000000000000000f03f0000000000000040
      VECTOR(2) ¦ real[] ¦ STRING_TO_VECTOR('[0.1, -3e38]') ¦ {0.1,-3e+38}
      """;

  private final Mirror mirror;
  private final Copies copies;

  PostgresTypesIT(ServerPair servers, PostgresServer postgres) {
    mirror = new Mirror(servers);
    copies = new Copies(mirror, postgres);
  }

  @AfterEach
  void close() {
    mirror.close();
  }

  @Test
  void everyTypesEdgeValuesArriveByLoadInsertAndUpdate() throws SQLException {
    List<String[]> types =
        EDGES
            .lines()
            .filter(line -> !line.startsWith("VECTOR") || mirror.servers.source().isAtLeast(9, 0))
            .map(line -> line.split(" ¦ ", -1))
            .toList();
    mirror.source(
        "CREATE TABLE t (id INT PRIMARY KEY, "
            + each(types, i -> "c" + i + " " + types.get(i)[0])
            + ")");
    IntFunction<String> row = n -> each(types, i -> edge(types.get(i), n, 0));
    IntFunction<String> insert =
        id -> "INSERT INTO t VALUES (" + id + ", " + row.apply(id % 10) + ")";
    write(IntStream.range(0, 5).mapToObj(insert));
    mirror.follow(copies.sink(), "t");
    write(IntStream.range(10, 15).mapToObj(insert));
    mirror.source("INSERT INTO t (id) VALUES (20), (21), (22), (23), (24)");
    mirror.settle();
    write(
        IntStream.range(0, 5)
            .mapToObj(
                n ->
                    "UPDATE t SET "
                        + each(types, i -> "c" + i + " = " + edge(types.get(i), n, 0))
                        + " WHERE id = 2"
                        + n));
    mirror.settle();

    assertThat(mirror.status("t").problem()).isEmpty();
    try (Connection connection = DriverManager.getConnection(copies.url())) {
      connection.createStatement().execute("SET TimeZone = 'UTC'");
      for (int i = 0; i < types.size(); i++) {
        String[] type = types.get(i);
        ResultSet rows =
            connection
                .createStatement()
                .executeQuery(
                    "SELECT id %% 10, c%1$d::text, format_type(atttypid, atttypmod) FROM t, pg_attribute WHERE attrelid = 't'::regclass AND attname = 'c%1$d'"
                        .formatted(i));
        int count = 0;
        for (; rows.next(); count++) {
          assertThat(rows.getString(3)).as(type[0]).isEqualTo(type[1]);
          assertThat(rows.getString(2))
              .as(type[0])
              .isEqualTo(printed(edge(type, rows.getInt(1), 1)));
        }
        assertThat(count).isEqualTo(15);
      }
    }
  }

  @Test
  void theWiderTypesOfAUsersOwnTableGetTheSameValues() {
    mirror.source(
        "CREATE TABLE t (id TINYINT PRIMARY KEY, a INT, b FLOAT, c BIT(3), d JSON, e DATETIME)",
        "SET sql_mode = ''",
        "INSERT INTO t VALUES (1, -7, 0.1, 1, '[1]', 0), (2, -7, 0.1, 1, '[1]', 0)");
    copies.run(
        "CREATE TABLE t (id BIGINT PRIMARY KEY, a NUMERIC(12,2), b FLOAT8, c VARBIT, d JSON, e TIMESTAMP)");
    mirror.follow(
        copies
            .postgresSink()
            .substituting(Substitutes.NONE.forInvalidDates(InvalidDates.MINUS_INFINITY)),
        "t");

    mirror.source("UPDATE t SET id = 3 WHERE id = 2");
    mirror.settle();

    assertThat(copies.read("SELECT a, b, c, d, e::text FROM t"))
        .hasSize(2)
        .containsOnly("-7.00 0.10000000149011612 001 [1] -infinity");
  }

  @Test
  void rowsOfSixteenMebibytesAreInsertedAndUpdated() {
    mirror.source(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT, body LONGBLOB)",
        "INSERT INTO t VALUES (1, 0, REPEAT(0x27005CFF, 4194000))");
    mirror.follow(copies.sink(), "t");

    mirror.source("UPDATE t SET n = 1, body = REVERSE(body)");
    mirror.settle();

    assertThat(copies.read("SELECT n, encode(sha256(body), 'hex') FROM t"))
        .isEqualTo(copies.inSource("SELECT 1, SHA2(body, 256) FROM $.t"));
  }

  @Test
  void aKeyOfAnyTypeFindsItsRowThroughUpdatesDeletesAndAReload() {
    mirror.source(
        """
        CREATE TABLE t (a BIGINT UNSIGNED, b DECIMAL(5,2), c FLOAT, d BIT(9), e DATE, f DATETIME(3), g TIMESTAMP(2),
          h TIME(1), i VARBINARY(3), j ENUM('x','y'), k SET('x','y'), l TEXT, m YEAR, n INT,
          PRIMARY KEY (a, b, c, d, e, f, g, h, i, j, k, l(3), m))""",
        "INSERT INTO t SELECT 18446744073709551615, s, 0.1, 5, '2020-01-02', '2020-01-02 03:04:05.6', '2020-01-02 03:04:05.6',"
            + " '-30:00:00.1', 0x005C, 'y', 'x,y', 'a\"b\\\\', 0, s FROM (SELECT 1 s UNION SELECT 2 UNION SELECT 3 UNION SELECT 4) s");
    mirror.follow(copies.sink(), "t");

    mirror.source("BEGIN", "UPDATE t SET n = n + 10", "DELETE FROM t WHERE b = 1", "COMMIT");
    mirror.settle();
    mirror.source("UPDATE t SET d = 6 WHERE b = 2");
    mirror.settle();
    assertThat(copies.read("SELECT n, d FROM t ORDER BY n"))
        .containsExactly("12 000000110", "13 000000101", "14 000000101");

    mirror.source("SET sql_log_bin = 0", "DELETE FROM t WHERE b = 3");
    mirror.capture.reload("t");
    mirror.settle();
    assertThat(copies.read("SELECT n FROM t ORDER BY n")).containsExactly("12", "14");
  }

  @Test
  void whatPostgresCannotHoldStopsItsTableUntilASubstituteIsChosen() {
    String name = "é".repeat(32);
    mirror.source(
        "SET sql_mode = 'ALLOW_INVALID_DATES'",
        "CREATE TABLE dates (id INT PRIMARY KEY, due DATE NOT NULL DEFAULT '0000-00-00', at TIMESTAMP NULL)",
        "CREATE TABLE texts (id INT PRIMARY KEY, body VARCHAR(8), doc JSON, raw VARCHAR(3) CHARSET ascii)",
        "CREATE TABLE wide (id INT PRIMARY KEY, `%s` INT)".formatted(name),
        "CREATE TABLE box (id INT PRIMARY KEY, xmin INT)",
        "CREATE TABLE `%s` (id INT PRIMARY KEY)".formatted(name),
        "CREATE TABLE sound (id INT PRIMARY KEY)",
        "INSERT INTO dates VALUES (1, '2020-01-01', NULL), (2, '0000-00-00', 0), (3, '2023-02-31', NULL)",
        "INSERT INTO wide VALUES (1, 2)");
    mirror.follow(copies.sink(), "dates", "texts", "wide", "box", name, "sound");
    mirror.source(
        "INSERT INTO texts VALUES (1, 'secret\\0!', '[\"a\\\\u0000\", \"\\\\\\\\u0000\"]', 0x61)",
        "INSERT INTO sound VALUES (1)");

    assertThat(mirror.problem("dates").toString())
        .contains(
            "TARGET_UNFIT", "column due has a zero date", "forInvalidDates", "--invalid-dates");
    assertThat(mirror.problem("texts").toString())
        .contains("column body has a NUL", "forBadCharacters", "--bad-characters")
        .doesNotContain("secret");
    assertThat(mirror.problem("wide").toString())
        .contains("column " + name, "63 bytes", "forName", "--rename");
    assertThat(mirror.problem("box").toString()).contains("column xmin", "--rename");
    assertThat(mirror.problem(name).toString()).contains("63 bytes", "--rename");
    copies.assertEqual("sound");

    mirror.start(
        copies
            .postgresSink()
            .substituting(
                Substitutes.NONE
                    .forInvalidDates(InvalidDates.NULL)
                    .forBadCharacters("\"")
                    .forName(name, "short")
                    .forName("XMIN", "x_min")));
    mirror.await(() -> resumeAll("dates", "texts", "wide", "box", name));
    mirror.settle();

    assertThat(copies.read("SELECT * FROM dates ORDER BY id"))
        .containsExactly("1 2020-01-01 null", "2 null null", "3 null null");
    assertThat(copies.read("SELECT body, doc ->> 0, doc ->> 1 FROM texts"))
        .containsExactly("secret\"! a\" \\u0000");
    assertThat(copies.read("SELECT short FROM wide")).containsExactly("2");
    assertThat(copies.columns("box")).containsExactly("id", "x_min");
    assertThat(copies.columns("short")).containsExactly("id");
  }

  @Test
  void noSubstituteMakesTwoKeysOne() {
    mirror.source(
        "SET sql_mode = 'ALLOW_INVALID_DATES'",
        "CREATE TABLE days (day DATE PRIMARY KEY)",
        "CREATE TABLE words (word VARCHAR(3) COLLATE utf8mb4_bin PRIMARY KEY)",
        "INSERT INTO days VALUES ('0000-00-00')",
        "INSERT INTO words VALUES ('a?'), ('a\\0')");
    mirror.follow(
        copies
            .postgresSink()
            .substituting(
                Substitutes.NONE
                    .forInvalidDates(InvalidDates.MINUS_INFINITY)
                    .forBadCharacters("?")),
        "days",
        "words");
    assertThat(copies.read("SELECT day::text FROM days")).containsExactly("-infinity");

    mirror.source("SET sql_mode = ''", "INSERT INTO days VALUES ('2020-00-00')");

    assertThat(mirror.problem("days").detail()).contains("key column day", "two rows one");
    assertThat(mirror.problem("words").detail()).contains("key column word", "two rows one");
  }

  private boolean resumeAll(String... names) {
    mirror.settle();
    List<String> stopped =
        Stream.of(names)
            .filter(name -> mirror.status(name).state() == ConsumerStatus.State.STOPPED)
            .toList();
    stopped.forEach(mirror.store::resume);
    return stopped.isEmpty();
  }

  private void write(Stream<String> statements) {
    mirror.source(
        Stream.of(
                Stream.of("SET sql_mode = '', time_zone = '+05:30'", "BEGIN"),
                statements,
                Stream.of("COMMIT"))
            .flatMap(part -> part)
            .toArray(String[]::new));
  }

  private static String each(List<String[]> types, IntFunction<String> item) {
    return IntStream.range(0, types.size()).mapToObj(item).collect(Collectors.joining(", "));
  }

  /** Returns one side of a type's nth pair. Beyond its pairs, a type has NULL. */
  private static String edge(String[] type, int n, int side) {
    return 2 + 2 * n < type.length ? type[2 + 2 * n + side] : side == 0 ? "NULL" : null;
  }

  private static String printed(String text) {
    return text == null
        ? null
        : text.replace("∅", "")
            .replace('·', ' ')
            .replace('⇥', '\t')
            .replace('↵', '\n')
            .replace('⇤', '\r');
  }
}
