package io.sharedcapture.values;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnDefault;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import io.sharedcapture.values.internal.catalog.Definition;
import io.sharedcapture.values.internal.catalog.Definitions;
import io.sharedcapture.values.internal.row.ColumnSql;
import io.sharedcapture.values.internal.sql.SessionSettings;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(TestServers.class)
class DefinitionsIT {
  private static final String AWKWARD =
      """
      CREATE TABLE t (id INT PRIMARY KEY, `é ``x` INT(4) ZEROFILL DEFAULT 7, flag BOOLEAN NOT NULL DEFAULT TRUE,
        e ENUM('a,b', '😀', '😁', '?', 'it''s', 'b\\\\c', 'n\\nl', 'z\\0') COLLATE utf8mb4_bin NOT NULL DEFAULT '😁',
        plain ENUM('x', 'it''s', 'b\\\\c', 'n\\r\\nl', 'z\\0z', ')(', '2', '1') DEFAULT '1', raw ENUM('é') CHARSET binary DEFAULT 'é',
        s SET('😀', 'b') DEFAULT '😀,b', v VARCHAR(10) DEFAULT '😀\\\\''x', nul VARCHAR(4) DEFAULT 'a\\0b', word VARCHAR(20) DEFAULT 'CURRENT_TIMESTAMP',
        wide VARCHAR(3) CHARSET utf16 DEFAULT 'é', odd CHAR(2) CHARSET cp1256 DEFAULT x'8A', b BINARY(4) DEFAULT 0x61FF, vb VARBINARY(8) DEFAULT 'a\\0b',
        nothing VARBINARY(1) DEFAULT '', bits BIT(9) DEFAULT b'101', f FLOAT DEFAULT 1.2345678, d DOUBLE(10,2) DEFAULT 1.5, n DECIMAL(5,2) DEFAULT -1,
        y YEAR DEFAULT 0, zero DATE NOT NULL DEFAULT '0000-00-00', ts TIMESTAMP(3) DEFAULT '2020-01-01 05:30:00.25',
        x VARCHAR(20) DEFAULT (CONCAT('é\\\\''', '😀')), body TEXT DEFAULT ('abc'), doc JSON DEFAULT (JSON_ARRAY(1)),
        g VARCHAR(40) AS (CONCAT(v, 'é''\\\\😀', _latin1 x'E9')), h INT AS (`é ``x` + 1) STORED NOT NULL INVISIBLE,
        j VARCHAR(9) AS (doc ->> '$[0]'), p POINT SRID 4326, shapes GEOMETRYCOLLECTION)""";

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
  void labelsAndDefaultsThatTheCatalogGarblesAreExact() throws SQLException {
    bench.execute(AWKWARD);

    TableSchema schema = bench.schema("t");

    assertThat(schema.column("e").labels())
        .containsExactly("a,b", "😀", "😁", "?", "it's", "b\\c", "n\nl", "z\0");
    assertThat(schema.column("plain").labels())
        .containsExactly("x", "it's", "b\\c", "n\r\nl", "z\0z", ")(", "2", "1");
    assertThat(schema.column("e").defaultValue()).isEqualTo(ColumnDefault.literal("😁"));
    assertThat(schema.column("vb").defaultValue()).isEqualTo(ColumnDefault.bytes("610062"));
    assertThat(schema.column("ts").defaultValue())
        .isEqualTo(ColumnDefault.literal("2020-01-01 00:00:00.250"));
    assertThat(schema.column("x").defaultValue().isConstant()).isFalse();
    assertThat(schema.column("h").generation())
        .isEqualTo(new Column.Generation("(`é ``x` + 1)", true));
  }

  @Test
  void aRecreatedTableHasTheSameColumnsAndFillsInTheSameValues() throws SQLException {
    bench.execute(AWKWARD);
    TableSchema schema = bench.schema("t");

    try (Statement statement = bench.reader().createStatement()) {
      statement.execute(
          schema.columns().stream()
              .map(ColumnSql::definition)
              .collect(Collectors.joining(", ", "CREATE TABLE copy (", ", PRIMARY KEY (id))")));
    }
    bench.execute("INSERT INTO t (id) VALUES (1)", "INSERT INTO copy (id) VALUES (1)");

    assertThat(bench.schema("copy").columns()).containsExactlyElementsOf(schema.columns());
    assertThat(bench.load("copy").get(0).toMap())
        .usingRecursiveComparison()
        .isEqualTo(bench.load("t").get(0).toMap());
  }

  @Test
  void aRecreatedColumnNeitherCountsNorUpdatesItself() throws SQLException {
    bench.execute(
        "CREATE TABLE t (id INT AUTO_INCREMENT PRIMARY KEY, at DATETIME(2) DEFAULT NOW(2) ON UPDATE NOW(2))");

    assertThat(bench.schema("t").columns())
        .map(ColumnSql::definition)
        .containsExactly("`id` int NOT NULL", "`at` datetime(2) NULL DEFAULT CURRENT_TIMESTAMP(2)");
  }

  @Test
  void indexesKeepTheirOrderPrefixesAndDirections() throws SQLException {
    bench.execute(
        "CREATE TABLE t (a INT, b TEXT, c INT, PRIMARY KEY (b(7), a DESC), UNIQUE u (c), INDEX i (c, a), FULLTEXT (b), INDEX ((c + 1)))");

    TableSchema schema = bench.schema("t");

    assertThat(schema.key())
        .isEqualTo(
            new Index(
                "PRIMARY",
                true,
                List.of(new Index.Part("b", 7, false), new Index.Part("a", 0, true))));
    assertThat(schema.otherIndexes())
        .containsExactly(
            new Index(
                "i", false, List.of(new Index.Part("c", 0, false), new Index.Part("a", 0, false))),
            new Index("u", true, List.of(new Index.Part("c", 0, false))));
  }

  @Test
  void withoutAPrimaryKeyTheUniqueIndexThatOrdersTheRowsIsTheKey() throws SQLException {
    bench.execute(
        "CREATE TABLE t (a INT, b INT NOT NULL, c INT NOT NULL, UNIQUE a (a), UNIQUE z (c), UNIQUE b (b))");

    assertThat(bench.schema("t").key().name()).isEqualTo("z");
  }

  @Test
  void aGeneratedInvisibleKeyIsFoundEvenWhereTheSessionHidesIt() throws SQLException {
    bench.execute("SET sql_generate_invisible_primary_key = ON", "CREATE TABLE t (n INT)");
    try (Statement statement = bench.reader().createStatement()) {
      statement.execute("SET show_gipk_in_create_table_and_information_schema = OFF");
    }
    SessionSettings.EXACT.setOn(bench.reader());

    assertThat(bench.schema("t").keyColumns())
        .singleElement()
        .matches(column -> column.name().equals("my_row_id") && column.invisible());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      CREATE TABLE other (id INT PRIMARY KEY)                          | TABLE_NOT_FOUND   | does not exist
      CREATE VIEW t AS SELECT 1 AS id                                  | TABLE_UNSUPPORTED | is a view
      CREATE TABLE t (id INT PRIMARY KEY) ENGINE=MyISAM                | TABLE_UNSUPPORTED | ENGINE=InnoDB
      CREATE TABLE t (id INT UNIQUE, n INT NOT NULL, INDEX (n))        | TABLE_UNSUPPORTED | no primary key
      """)
  void whatCannotBeCapturedIsRefusedWithItsCause(String ddl, Reason reason, String cause)
      throws SQLException {
    bench.execute(ddl);

    assertRefused(bench.define("t"), reason, cause);
  }

  @Test
  void aNameInTheWrongCaseResolvesOnlyIfOneTableMatches() throws SQLException {
    bench.execute(
        "CREATE TABLE Orders (id INT PRIMARY KEY)",
        "CREATE TABLE twin (id INT PRIMARY KEY)",
        "CREATE TABLE Twin (id INT PRIMARY KEY)");
    TableName typed = new TableName(bench.name("x").database().toUpperCase(Locale.ROOT), "orders");
    List<TableName> asked =
        List.of(
            typed,
            bench.name("TWIN"),
            bench.name("Twin"),
            bench.name("Orders "),
            bench.name("🙂"),
            bench.name("Order_"));

    Map<TableName, Definition> found = Definitions.read(bench.reader(), asked);

    assertThat(found.keySet()).containsExactlyElementsOf(asked);
    assertThat(((Definition.Found) found.get(typed)).schema().name())
        .isEqualTo(bench.name("Orders"));
    assertThat(((Definition.Found) found.get(asked.get(2))).schema().name())
        .isEqualTo(bench.name("Twin"));
    assertRefused(found.get(asked.get(1)), Reason.TABLE_NOT_FOUND, "only in letter case");
    asked
        .subList(3, 6)
        .forEach(name -> assertRefused(found.get(name), Reason.TABLE_NOT_FOUND, "does not exist"));
  }

  @Test
  void selectOnTheTableIsAllThatTheAccountNeeds(ServerPair servers) throws SQLException {
    String user = bench.name("t").database();
    bench.execute(
        AWKWARD,
        "CREATE TABLE secret (id INT PRIMARY KEY)",
        "CREATE TABLE part (id INT PRIMARY KEY, hidden INT, shown INT)",
        "CREATE TABLE nulled (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES secret (id) ON DELETE SET NULL)",
        "CREATE TABLE `订单 a``b` (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES secret (id) ON UPDATE CASCADE)",
        "CREATE TABLE guarded (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES secret (id))",
        "CREATE USER " + user,
        "GRANT SELECT (id, shown) ON part TO " + user);
    List<TableName> names =
        List.of("t", "nulled", "订单 a`b", "guarded", "secret", "part").stream()
            .map(bench::name)
            .toList();
    for (TableName granted : names.subList(0, 4)) {
      bench.execute("GRANT SELECT ON " + granted.quoted() + " TO " + user);
    }

    try (Connection connection =
        DriverManager.getConnection(servers.source().url().replace("user=root", "user=" + user))) {
      Map<TableName, Definition> found = Definitions.read(connection, names);

      assertThat(found.get(names.get(0))).isEqualTo(bench.define("t"));
      assertThat(names.subList(0, 4))
          .map(name -> !((Definition.Found) found.get(name)).cascades().isEmpty())
          .containsExactly(false, true, true, false);
      assertRefused(found.get(names.get(4)), Reason.TABLE_NOT_FOUND, "cannot see it");
      assertRefused(found.get(names.get(5)), Reason.TABLE_UNSUPPORTED, "GRANT SELECT");
    } finally {
      bench.execute("DROP USER " + user);
    }
  }

  @Test
  void otherTablesCostNothing() throws Exception {
    bench.execute("CREATE TABLE t (id INT PRIMARY KEY)", "CREATE TABLE u (id INT PRIMARY KEY)");
    List<TableName> names = List.of(bench.name("t"), bench.name("u"));
    Definitions.read(bench.reader(), names);
    long alone = bench.rowsRead(() -> Definitions.read(bench.reader(), names));
    for (int i = 0; i < 60; i++) {
      bench.execute("CREATE TABLE other" + i + " (id INT PRIMARY KEY)");
    }

    assertThat(bench.rowsRead(() -> Definitions.read(bench.reader(), names)))
        .isLessThan(alone + 30)
        .isLessThan(300);
  }

  private static void assertRefused(Definition definition, Reason reason, String cause) {
    assertThat(definition)
        .isInstanceOfSatisfying(
            Definition.Refused.class,
            refused -> {
              assertThat(refused.problem().reason()).isEqualTo(reason);
              assertThat(refused.problem().toString()).contains(cause);
            });
  }
}
