package io.sharedcapture.sink;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnDefault;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.store.internal.row.ColumnSql;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The definition that the sink gives a source's target. */
final class TableSql {
  /** The server prints each column of an expression in backticks. */
  private static final Pattern STRING_OR_NAME =
      Pattern.compile("'(?:[^'\\\\]++|\\\\.)*+'|`((?:[^`]++|``)*+)`", Pattern.DOTALL);

  private TableSql() {}

  static String create(TableName name, TableSchema source) {
    return Stream.concat(
            source.columns().stream().map(column -> ColumnSql.definition(column(column, source))),
            TargetTable.indexes(source).stream().map(TableSql::index))
        .collect(
            Collectors.joining(
                ", ",
                "CREATE TABLE " + name.quoted() + " (",
                ") ENGINE = InnoDB COLLATE " + TableName.quote(source.collation())));
  }

  /**
   * Returns the target's form of a column. A stored generated column becomes an ordinary one, as
   * its values can depend on the time zone and SQL mode of whoever wrote the row. So does a virtual
   * one whose inputs were not all chosen.
   */
  static Column column(Column column, TableSchema source) {
    Column.Builder result = column.toBuilder();
    Column.Generation generation = column.generation();
    if (generation != null
        && (generation.stored() || !hasInputs(generation.expression(), source))) {
      result.generation(null);
    }
    ColumnDefault value = column.defaultValue();
    if (value != null
        && value.kind() == ColumnDefault.Kind.EXPRESSION
        && !hasInputs(value.text(), source)) {
      result.defaultValue(null);
    }
    if (column.invisible() && source.columns().stream().allMatch(Column::invisible)) {
      result.invisible(false);
    }
    return result.build();
  }

  static String index(Index index) {
    String kind =
        index.isPrimary()
            ? "PRIMARY KEY"
            : (index.unique() ? "UNIQUE KEY " : "KEY ") + TableName.quote(index.name());
    return index.parts().stream()
        .map(
            part ->
                TableName.quote(part.column())
                    + (part.prefixLength() > 0 ? "(" + part.prefixLength() + ")" : "")
                    + (part.descending() ? " DESC" : ""))
        .collect(Collectors.joining(", ", kind + " (", ")"));
  }

  private static boolean hasInputs(String expression, TableSchema source) {
    return STRING_OR_NAME
        .matcher(expression)
        .results()
        .map((MatchResult match) -> match.group(1))
        .filter(Objects::nonNull)
        .allMatch(name -> source.indexOf(name.replace("``", "`")) >= 0);
  }
}
