package io.sharedcapture.benchmarks.migrations;

import io.sharedcapture.benchmarks.migrations.Table.Column;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Makes up statements for a table as it is at present. The server refuses some, which does no harm.
 * Every table keeps its columns {@code id} and {@code at}, and some key on {@code id}.
 */
record RandomSql(Random random) {
  static final List<String> PARENT =
      List.of(
          "CREATE TABLE parent (id INT PRIMARY KEY)",
          "INSERT INTO parent VALUES (0), (1), (2), (3), (7)");

  private static final int KEYS = 40;

  /** Types that can be changed into one another, and values that often collide. */
  private record Family(String pattern, List<String> types, List<String> values) {
    Family(String pattern, String types, String values) {
      this(pattern, List.of(types.split("\\|", -1)), List.of(values.split("\\|", -1)));
    }
  }

  private static final List<Family> FAMILIES =
      List.of(
          new Family(".*int.*", "INT|INT|INT|BIGINT|SMALLINT UNSIGNED", "0|1|2|3|7"),
          new Family(
              "decimal.*|float|double",
              "DECIMAL(9,2)|DECIMAL(20,6)|FLOAT|DOUBLE",
              "0|1.5|-0.25|0.1"),
          new Family(
              ".*char.*|.*text",
              "VARCHAR(20)|VARCHAR(60)|VARCHAR(1000)|CHAR(20)|TEXT|VARCHAR(20) CHARSET latin1"
                  + "|VARCHAR(20) COLLATE utf8mb4_bin",
              "''|'a'|'A'|'é'|'a  '|'it''s \\\\ long'|'🙂'"),
          new Family(".*binary.*|.*blob", "BINARY(4)|VARBINARY(9)|BLOB", "''|X'00ff'|'a '|X'5c27'"),
          new Family(
              "date.*",
              "DATE|DATETIME|DATETIME(6)",
              "'2020-02-03'|'1999-12-31 23:59:59.5'|'0001-01-01'"),
          new Family(
              "enum.*|set.*",
              "ENUM('a','b')|ENUM('a','b','c')|ENUM('b','a')|SET('a','b')",
              "'a'|'b'"),
          new Family("json", "JSON", "'{\"a\": [1, 2.5, null]}'|'\"x\"'|JSON_ARRAY(1.50)"));

  String create(String name) {
    return """
        CREATE TABLE %s (id INT PRIMARY KEY, at TIMESTAMP NULL, p INT, %s,
          FOREIGN KEY (p) REFERENCES parent (id))"""
        .formatted(
            name,
            IntStream.range(0, 3)
                .mapToObj(i -> "c" + i + " " + definition(pick(FAMILIES)))
                .collect(Collectors.joining(", ")));
  }

  /** Returns a statement that changes rows. */
  String write(String table, List<Column> all) {
    List<Column> columns = all.stream().filter(column -> column.expression().isEmpty()).toList();
    Column column = pick(columns);
    int id = random.nextInt(KEYS);
    String where = " WHERE id BETWEEN %d AND %d".formatted(id, id + pick(List.of(0, 0, 2, 9)));
    return switch (random.nextInt(8)) {
      case 0, 1, 2, 3 ->
          "%s INTO %s (%s) VALUES %s, %s"
              .formatted(
                  one("INSERT IGNORE", "INSERT IGNORE", "REPLACE"),
                  table,
                  columns.stream().map(Column::name).collect(Collectors.joining(", ")),
                  row(columns),
                  row(columns));
      case 4 -> "DELETE FROM " + table + where;
      case 5 -> "UPDATE IGNORE %s SET id = %d - id".formatted(table, KEYS) + where;
      default ->
          "UPDATE IGNORE %s SET %s = %s".formatted(table, column.name(), value(column)) + where;
    };
  }

  /** Returns the statements of one migration. */
  List<String> migrate(Table table) {
    String name = table.name();
    return switch (random.nextInt(40)) {
      case 0 -> List.of("TRUNCATE " + name);
      case 1 -> List.of("DROP TABLE " + name, create(name));
      case 2 ->
          List.of(
              "CREATE TABLE shadow LIKE " + name,
              "ALTER TABLE shadow " + action(table),
              "INSERT IGNORE INTO shadow (id, at) SELECT id, at FROM " + name,
              "RENAME TABLE %1$s TO past, shadow TO %1$s".formatted(name),
              "DROP TABLE past");
      case 3, 4, 5, 6, 7, 8 ->
          List.of("ALTER TABLE %s %s, %s".formatted(name, action(table), action(table)));
      default -> List.of("ALTER TABLE " + name + " " + action(table));
    };
  }

  private String action(Table table) {
    List<Column> all = table.columns();
    List<Column> free = all.stream().filter(c -> !c.name().matches("id|at")).toList();
    String fresh = "n" + random.nextInt(10_000);
    String place = one("", "", " FIRST", " AFTER " + pick(all).name());
    if (free.size() < 3) {
      return "ADD " + fresh + " " + definition(pick(FAMILIES)) + place;
    }
    Column column = pick(free);
    String name = column.name();
    String other = pick(free).name();
    String parts = "(" + part(column) + one("", ", id", ", " + part(pick(all))) + ")";
    String index =
        pickOr(table.names("index_name", "statistics", "index_name NOT IN ('PRIMARY', 'spare')"));
    return switch (all.size() > 12 ? 0 : random.nextInt(24)) {
      case 0, 1 -> "DROP " + name;
      case 2, 3, 4 -> "ADD " + fresh + " " + definition(pick(FAMILIES)) + place;
      case 5 -> "ADD " + fresh + " " + generated(name) + one(" VIRTUAL", " VIRTUAL", " STORED");
      case 6, 7, 8 -> "MODIFY " + name + " " + definition(familyOf(column)) + place;
      case 9 -> "RENAME COLUMN " + name + " TO " + fresh;
      case 10 -> "RENAME COLUMN %1$s TO %2$s, RENAME COLUMN %2$s TO %1$s".formatted(name, other);
      case 11 -> "ALTER " + name + one(" SET INVISIBLE", " SET VISIBLE", " DROP DEFAULT");
      case 12, 13, 14 -> "ADD " + one("INDEX ", "UNIQUE ", "INDEX " + fresh) + parts;
      case 15 -> one("ADD FULLTEXT (%s)", "ADD INDEX ((LEFT(%s, 2)))").formatted(name);
      case 16, 17 -> "DROP INDEX " + index;
      case 18 -> "RENAME INDEX " + index + " TO " + fresh;
      case 19, 20 ->
          "ADD %s FOREIGN KEY (%s) REFERENCES parent (id)"
              .formatted(
                  one("", "CONSTRAINT " + fresh),
                  pickOr(table.names("column_name", "columns", "column_type = 'int'")));
      case 21 ->
          "DROP FOREIGN KEY "
              + pickOr(
                  table.names(
                      "constraint_name", "table_constraints", "constraint_type = 'FOREIGN KEY'"));
      case 22 ->
          one(
              "DROP PRIMARY KEY, ADD PRIMARY KEY (id, " + part(column) + ")",
              "DROP PRIMARY KEY, ADD UNIQUE spare (id)",
              "ADD PRIMARY KEY (id)",
              "MODIFY id BIGINT NOT NULL");
      default -> one("CONVERT TO CHARACTER SET ", "DEFAULT CHARSET ") + one("latin1", "utf8mb4");
    };
  }

  private String generated(String input) {
    return one("VARCHAR(3) AS (CONCAT(@))", "INT AS (LENGTH(@))", "DATE AS (DATE(at))")
        .replace("@", input);
  }

  private String part(Column column) {
    return column.name() + (column.type().matches(".*text|.*blob") ? "(3)" : one("", "", " DESC"));
  }

  private String definition(Family family) {
    String type = pick(family.types());
    boolean takesDefault = !type.matches("TEXT|BLOB|JSON");
    return type
        + (takesDefault && random.nextInt(3) == 0
            ? one("", " NOT NULL") + " DEFAULT " + family.values().get(random.nextInt(2))
            : "");
  }

  private String row(List<Column> columns) {
    return columns.stream().map(this::value).collect(Collectors.joining(", ", "(", ")"));
  }

  private String value(Column column) {
    if (column.name().equals("id")) {
      return String.valueOf(random.nextInt(KEYS));
    } else if (column.name().equals("at")) {
      return "'2024-05-%02d %02d:30'".formatted(1 + random.nextInt(28), random.nextInt(24));
    }
    boolean isNull = column.rest().startsWith("YES") && random.nextInt(3) == 0;
    return isNull ? "NULL" : pick(familyOf(column).values());
  }

  private static Family familyOf(Column column) {
    return FAMILIES.stream()
        .filter(family -> column.type().matches(family.pattern()))
        .findFirst()
        .orElseThrow();
  }

  private String pickOr(List<String> names) {
    return names.isEmpty() ? "missing" : pick(names);
  }

  private String one(String... choices) {
    return pick(List.of(choices));
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
