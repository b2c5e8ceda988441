package io.sharedcapture.benchmarks.migrations;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a server says about one table, asked without any of the library's code. */
record Table(Application session, String database, String name) {
  record Column(String name, String type, String expression, String rest) {}

  List<Column> columns() {
    return rows(
            """
            SELECT column_name, column_type, generation_expression,
              CONCAT_WS(' ', is_nullable, collation_name, extra LIKE '%%INVISIBLE%%')
            FROM information_schema.columns WHERE table_schema = '%s' AND table_name = '%s'
            ORDER BY ordinal_position"""
                .formatted(database, name))
        .stream()
        .map(row -> new Column(row.get(0), row.get(1), row.get(2), row.get(3)))
        .toList();
  }

  /** Returns the names that a query on a view of {@code information_schema} finds for it. */
  List<String> names(String column, String view, String condition) {
    return rows(
            """
            SELECT DISTINCT %s FROM information_schema.%s
            WHERE table_schema = '%s' AND table_name = '%s' AND %s ORDER BY 1"""
                .formatted(column, view, database, name, condition))
        .stream()
        .map(row -> row.get(0))
        .toList();
  }

  /** Returns a line for each column and each row, with values in a form that hides nothing. */
  List<String> contents() {
    List<Column> columns = columns();
    List<String> lines = new ArrayList<>();
    for (Column column : columns) {
      lines.add(
          "column %d %s %s %s".formatted(lines.size(), column.name, column.type, column.rest));
    }
    String values = columns.stream().map(Table::exact).collect(Collectors.joining(", "));
    rows("SELECT %s FROM %s.%s".formatted(values, database, name)).stream()
        .map(row -> "row " + row)
        .sorted()
        .forEach(lines::add);
    return lines;
  }

  List<String> indexes() {
    return indexes("TRUE");
  }

  private List<String> indexes(String condition) {
    return rows(
            """
            SELECT index_name, MAX(non_unique), GROUP_CONCAT(
              CONCAT_WS(' ', column_name, sub_part, collation) ORDER BY seq_in_index)
            FROM information_schema.statistics
            WHERE table_schema = '%s' AND table_name = '%s' GROUP BY 1 HAVING %s ORDER BY 1"""
                .formatted(database, name, condition))
        .stream()
        .map(row -> "index " + row)
        .toList();
  }

  /**
   * Leaves out full-text and functional indexes, and those on virtual columns that read {@code at}.
   */
  List<String> indexesForACopy() {
    return indexes(
        "MIN(index_type = 'BTREE' AND COALESCE(column_name NOT IN ('%s'), FALSE))"
            .formatted(String.join("', '", zonedColumns())));
  }

  /** Returns the virtual columns that read {@code at}. */
  List<String> zonedColumns() {
    List<String> virtual = names("column_name", "columns", "extra LIKE 'VIRTUAL%'");
    List<String> zoned = new ArrayList<>();
    for (Column column : columns()) {
      if (virtual.contains(column.name)
          && Stream.concat(Stream.of("at"), zoned.stream())
              .anyMatch(input -> column.expression.contains("`" + input + "`"))) {
        zoned.add(column.name);
      }
    }
    return zoned;
  }

  private static String exact(Column column) {
    String form =
        switch (column.type.replaceFirst("\\W.*", "")) {
          case "timestamp" -> "UNIX_TIMESTAMP(@)";
          case "float", "double" -> "CONCAT(CAST(@ AS DOUBLE))";
          case "enum", "set" -> "CONCAT(@ + 0, @)";
          default -> "HEX(CAST(@ AS BINARY))";
        };
    return form.replace("@", "`" + column.name + "`");
  }

  private List<List<String>> rows(String query) {
    return session.query(query);
  }
}
