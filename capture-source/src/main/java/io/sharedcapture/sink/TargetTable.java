package io.sharedcapture.sink;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.catalog.Definition;
import io.sharedcapture.values.internal.catalog.Definitions;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A table as the target has it.
 *
 * @param counter the AUTO_INCREMENT column, or the empty string
 * @param uniqueIndexes how many there are, with the key and those on expressions
 */
record TargetTable(TableSchema schema, String counter, long uniqueIndexes, boolean hasTriggers) {

  /** Reads the route's table, or a working table. It stops at a view, or at no key or no InnoDB. */
  static Optional<TargetTable> read(Target target, Route route, TableName name)
      throws SQLException {
    if (!target.exists(name)) {
      return Optional.empty();
    }
    Definition definition =
        Objects.requireNonNull(
            Definitions.read(target.sql().connection(), List.of(name)).get(name));
    if (!(definition instanceof Definition.Found found)) {
      throw route.unfit(
          "is not an InnoDB table with a key and with columns that this account can read",
          "Make it one, or drop it so that the sink creates it, and resume the subscription.");
    }
    return target
        .sql()
        .first(
            """
            SELECT (SELECT COALESCE(MAX(column_name), '') FROM information_schema.columns
                    WHERE table_schema = ? AND table_name = ? AND extra LIKE '%auto_increment%'),
                   (SELECT COUNT(DISTINCT index_name) FROM information_schema.statistics
                    WHERE table_schema = ? AND table_name = ? AND non_unique = 0),
                   (SELECT COUNT(*) FROM information_schema.triggers
                    WHERE event_object_schema = ? AND event_object_table = ?)""",
            row ->
                new TargetTable(
                    found.schema(), row.getString(1), row.getLong(2), row.getLong(3) > 0),
            name.database(),
            name.table(),
            name.database(),
            name.table(),
            name.database(),
            name.table());
  }

  static TargetTable require(Target target, Route route) throws SQLException {
    return read(target, route, route.table())
        .orElseThrow(() -> route.unfit("does not exist", "Reload the subscription."));
  }

  static List<Index> indexes(TableSchema schema) {
    return Stream.concat(Stream.of(schema.key()), schema.otherIndexes().stream()).toList();
  }

  TableName name() {
    return schema.name();
  }

  /** Returns the stored columns that the source does not have. */
  List<Column> ownColumns(TableSchema source) {
    return schema.columns().stream()
        .filter(column -> !column.isGenerated() && source.indexOf(column.name()) < 0)
        .toList();
  }
}
