package io.sharedcapture.sink.internal.mysql;

import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.row.ColumnSql;
import io.sharedcapture.values.internal.row.Schemas;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Writes tables and indexes as DDL. */
final class TableSql {
  private TableSql() {}

  /** No row format takes wider rows or longer keys than this one. */
  static String create(TableName name, TableSchema design) {
    return Stream.concat(
            design.columns().stream().map(ColumnSql::definition),
            Schemas.indexes(design).stream().map(TableSql::index))
        .collect(
            Collectors.joining(
                ", ",
                "CREATE TABLE " + name.quoted() + " (",
                ") ENGINE = InnoDB ROW_FORMAT = DYNAMIC COLLATE "
                    + TableName.quote(design.collation())));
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
}
