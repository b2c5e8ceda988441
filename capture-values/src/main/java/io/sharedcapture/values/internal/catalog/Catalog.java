package io.sharedcapture.values.internal.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.schema.ForeignKey;
import io.sharedcapture.schema.TableName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The queries on {@code information_schema}. None asks for a column of statistics, which would open
 * the table.
 */
final class Catalog {
  record Table(
      TableName name,
      boolean isView,
      String engine,
      String collation,
      List<ColumnRow> columns,
      List<IndexRow> indexes,
      List<ForeignKey> cascades) {}

  record ColumnRow(
      int position,
      String name,
      String dataType,
      String columnType,
      boolean nullable,
      @Nullable String collation,
      @Nullable String defaultText,
      String extra,
      String generation,
      @Nullable String srid,
      boolean clustered) {}

  /** One part of an index. A part that is an expression has no column. */
  record IndexRow(
      String index,
      int position,
      boolean unique,
      @Nullable String column,
      int prefixLength,
      boolean descending,
      boolean ordered,
      boolean visible) {}

  /** A result row's values as text, by their place in the select list. */
  private record Values(List<@Nullable String> all) {
    String text(int place) {
      return Objects.requireNonNullElse(all.get(place), "");
    }

    int number(int place) {
      return text(place).isEmpty() ? 0 : Integer.parseInt(text(place));
    }

    boolean is(int place, String expected) {
      return text(place).equals(expected);
    }
  }

  /** Stands for a name. Arguments travel in hex, which every SQL mode reads alike. */
  private static final String NAME = "CONVERT(UNHEX(?) USING utf8)";

  private final Connection connection;
  private final String nameCollation;

  Catalog(Connection connection) throws SQLException {
    this.connection = connection;
    boolean exactCase =
        query(connection, "SELECT CAST(@@lower_case_table_names AS BINARY)", List.of())
            .get(0)
            .is(0, "0");
    nameCollation = exactCase ? "utf8_bin" : "utf8_tolower_ci";
  }

  /** Returns the tables that the server finds under these names, spelled as it spells them. */
  Collection<Table> read(String database, List<String> names) throws SQLException {
    Map<String, Table> tables = new LinkedHashMap<>();
    for (Values row :
        select(
            "TABLES",
            "TABLE_SCHEMA",
            database,
            names,
            "TABLE_SCHEMA, TABLE_TYPE, ENGINE, TABLE_COLLATION")) {
      tables.put(
          row.text(0),
          new Table(
              new TableName(row.text(1).intern(), row.text(0)),
              row.text(2).endsWith("VIEW"),
              row.text(3),
              row.text(4).replaceFirst("^utf8_", "utf8mb3_"),
              new ArrayList<>(),
              new ArrayList<>(),
              new ArrayList<>()));
    }
    List<String> found = List.copyOf(tables.keySet());
    if (tables.isEmpty()) {
      return List.of();
    }
    distribute(
        tables,
        select(
            "COLUMNS",
            "TABLE_SCHEMA",
            database,
            found,
            "ORDINAL_POSITION, COLUMN_NAME, DATA_TYPE, COLUMN_TYPE, IS_NULLABLE, COLLATION_NAME, COLUMN_DEFAULT, EXTRA,"
                + " GENERATION_EXPRESSION, SRS_ID, COLUMN_KEY"),
        (table, row) ->
            table
                .columns()
                .add(
                    new ColumnRow(
                        row.number(1),
                        row.text(2).intern(),
                        row.text(3),
                        row.text(4),
                        row.is(5, "YES"),
                        row.all().get(6),
                        row.all().get(7),
                        row.text(8),
                        row.text(9),
                        row.all().get(10),
                        row.is(11, "PRI"))));
    distribute(
        tables,
        select(
            "STATISTICS",
            "TABLE_SCHEMA",
            database,
            found,
            "INDEX_NAME, SEQ_IN_INDEX, NON_UNIQUE, COLUMN_NAME, SUB_PART, COLLATION, INDEX_TYPE, IS_VISIBLE"),
        (table, row) ->
            table
                .indexes()
                .add(
                    new IndexRow(
                        row.text(1).intern(),
                        row.number(2),
                        row.is(3, "0"),
                        row.all().get(4),
                        row.number(5),
                        row.is(6, "D"),
                        !row.is(7, "FULLTEXT") && !row.is(7, "SPATIAL"),
                        row.is(8, "YES"))));
    readCascades(database, tables);
    tables
        .values()
        .forEach(
            table -> table.columns().sort((a, b) -> Integer.compare(a.position(), b.position())));
    return tables.values();
  }

  private void readCascades(String database, Map<String, Table> tables) throws SQLException {
    List<Values> rules =
        select(
                "REFERENTIAL_CONSTRAINTS",
                "CONSTRAINT_SCHEMA",
                database,
                List.copyOf(tables.keySet()),
                "CONSTRAINT_NAME, DELETE_RULE, UPDATE_RULE, UNIQUE_CONSTRAINT_SCHEMA, REFERENCED_TABLE_NAME")
            .stream()
            .filter(
                rule ->
                    action(rule.text(2)) != ForeignKey.Action.NONE
                        || action(rule.text(3)) != ForeignKey.Action.NONE)
            .toList();
    if (rules.isEmpty()) {
      return;
    }
    Map<List<String>, List<Values>> partsByKey =
        select(
                "KEY_COLUMN_USAGE",
                "TABLE_SCHEMA",
                database,
                rules.stream().map(rule -> rule.text(0)).distinct().toList(),
                "CONSTRAINT_NAME, ORDINAL_POSITION, COLUMN_NAME, REFERENCED_COLUMN_NAME")
            .stream()
            .filter(part -> !part.text(4).isEmpty()) // A unique key can have a foreign key's name.
            .sorted(Comparator.comparingInt(part -> part.number(2)))
            .collect(Collectors.groupingBy(part -> List.of(part.text(0), part.text(1))));
    distribute(
        tables,
        rules,
        (table, rule) -> {
          List<Values> parts =
              partsByKey.getOrDefault(List.of(rule.text(0), rule.text(1)), List.of());
          table
              .cascades()
              .add(
                  new ForeignKey(
                      rule.text(1),
                      table.name(),
                      parts.stream().map(part -> part.text(3)).toList(),
                      new TableName(rule.text(4), rule.text(5)),
                      parts.stream().map(part -> part.text(4)).toList(),
                      action(rule.text(2)),
                      action(rule.text(3))));
        });
  }

  /** Returns the tables whose names equal each given one in any letter case. It reads more. */
  Map<TableName, List<TableName>> inAnyCase(List<TableName> names) throws SQLException {
    Map<TableName, List<TableName>> matches = new HashMap<>();
    for (List<TableName> asked :
        names.stream()
            .distinct()
            .collect(Collectors.groupingBy(name -> lower(name.database())))
            .values()) {
      for (Values database :
          query(
              connection,
              "SELECT "
                  + asBytes("SCHEMA_NAME")
                  + " FROM information_schema.SCHEMATA WHERE LOWER(SCHEMA_NAME) = "
                  + lowerName(),
              List.of(asked.get(0).database()))) {
        List<String> arguments = new ArrayList<>(List.of(database.text(0)));
        asked.forEach(name -> arguments.add(name.table()));
        String sql =
            "SELECT "
                + asBytes("TABLE_NAME")
                + " FROM information_schema.TABLES WHERE TABLE_SCHEMA = "
                + exactName()
                + " AND LOWER(TABLE_NAME) IN ("
                + repeat(lowerName(), asked.size())
                + ") ORDER BY 1";
        for (Values table : query(connection, sql, arguments)) {
          TableName found = new TableName(database.text(0), table.text(0));
          asked.stream()
              .filter(name -> name.quoted().equalsIgnoreCase(found.quoted()))
              .forEach(
                  name -> matches.computeIfAbsent(name, unused -> new ArrayList<>()).add(found));
        }
      }
    }
    return matches;
  }

  /**
   * Selects the table's name and then the given columns. A list after IN would make the server pass
   * over every table of the database; the lateral table, which its LIMIT keeps from being merged,
   * makes it look each name up.
   */
  private List<Values> select(
      String view, String databaseColumn, String database, List<String> tables, String columns)
      throws SQLException {
    String sql =
        """
        SELECT found.*
        FROM JSON_TABLE(%s, '$[*]' COLUMNS (name VARCHAR(64) CHARACTER SET utf8 COLLATE %s PATH '$')) wanted,
          LATERAL (SELECT %s FROM information_schema.%s
                   WHERE %s = %s AND TABLE_NAME = wanted.name LIMIT 100000) found
        LIMIT 100000000"""
            .formatted(
                NAME,
                nameCollation,
                asBytes("TABLE_NAME, " + columns),
                view,
                databaseColumn,
                exactName());
    return query(
        connection,
        sql,
        List.of(
            tables.stream().map(Catalog::jsonString).collect(Collectors.joining(",", "[", "]")),
            database));
  }

  private String exactName() {
    return NAME + " COLLATE " + nameCollation;
  }

  private String lowerName() {
    return "LOWER(" + exactName() + ")";
  }

  private static String jsonString(String text) {
    return text.chars()
        .mapToObj(unit -> "\\u" + HexFormat.of().toHexDigits((char) unit))
        .collect(Collectors.joining("", "\"", "\""));
  }

  private static List<Values> query(Connection connection, String sql, List<String> arguments)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < arguments.size(); i++) {
        statement.setString(i + 1, HexFormat.of().formatHex(arguments.get(i).getBytes(UTF_8)));
      }
      try (ResultSet result = statement.executeQuery()) {
        int width = result.getMetaData().getColumnCount();
        List<Values> rows = new ArrayList<>();
        while (result.next()) {
          List<@Nullable String> values = new ArrayList<>(width);
          for (int i = 1; i <= width; i++) {
            byte[] value = result.getBytes(i);
            values.add(value == null ? null : new String(value, UTF_8));
          }
          rows.add(new Values(values));
        }
        return rows;
      }
    }
  }

  /** Keeps the connection's character set for results out of the way. */
  private static String asBytes(String columns) {
    return columns.replaceAll("\\w+", "CAST($0 AS BINARY)");
  }

  private static void distribute(
      Map<String, Table> tables, List<Values> rows, BiConsumer<Table, Values> add) {
    for (Values row : rows) {
      Table table = tables.get(row.text(0));
      if (table != null) {
        add.accept(table, row);
      }
    }
  }

  /** InnoDB takes SET DEFAULT for RESTRICT. */
  private static ForeignKey.Action action(String rule) {
    return switch (rule) {
      case "CASCADE" -> ForeignKey.Action.CASCADE;
      case "SET NULL" -> ForeignKey.Action.SET_NULL;
      default -> ForeignKey.Action.NONE;
    };
  }

  private static String repeat(String item, int times) {
    return String.join(", ", Collections.nCopies(times, item));
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
