package io.sharedcapture.sink.internal;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.row.SqlLiterals;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The keys that a reload has written. They lie in a table beside the target and commit with its
 * rows, so they survive a kill. Its columns are named by their place in the key.
 */
record WrittenKeys(Target target, Route route) {

  /** Returns whether the keys that were noted before an alteration are keys after it. */
  static boolean survive(Alteration alteration) {
    List<String> oldNames =
        alteration.after().key().columnNames().stream()
            .map(name -> alteration.origins().getOrDefault(name, ""))
            .toList();
    return oldNames.equals(alteration.before().key().columnNames())
        && definition(alteration.before()).equals(definition(alteration.after()));
  }

  void create() throws SQLException {
    target.dialect().create(target, route, route.writtenKeys(), definition(route.schema()));
  }

  /** Returns the condition that nothing has written a row of the target since the load began. */
  String isStale(TargetTable table) throws SQLException {
    List<String> key = route.schema().key().columnNames();
    return IntStream.range(0, key.size())
        .mapToObj(
            i ->
                "capture_key.k"
                    + i
                    + " = "
                    + target.quoted(route.table())
                    + "."
                    + table.column(key.get(i)))
        .collect(
            Collectors.joining(
                " AND ",
                target.scope(route, table)
                    + " AND NOT EXISTS (SELECT 1 FROM "
                    + target.quoted(route.writtenKeys())
                    + " capture_key WHERE ",
                ")"));
  }

  /** Removes the stale rows, all at once for readers, and then the keys. */
  void sweep(TargetTable table) throws SQLException {
    target.update("DELETE FROM " + target.quoted(route.table()) + " WHERE " + isStale(table));
    target.update("DROP TABLE " + target.quoted(route.writtenKeys()));
  }

  private static TableSchema definition(TableSchema source) {
    List<Column> columns = new ArrayList<>();
    List<Index.Part> parts = new ArrayList<>();
    for (Index.Part part : source.key().parts()) {
      String name = "k" + parts.size();
      Column column = source.column(part.column());
      Column.Builder builder = column.toBuilder();
      if (SqlLiterals.rounds(column)) {
        builder.length(0).scale(0); // Or the key would be rounded.
      }
      columns.add(
          builder
              .name(name)
              .defaultValue(null)
              .generation(null)
              .autoIncrement(false)
              .invisible(false)
              .build());
      parts.add(new Index.Part(name, part.prefixLength(), part.descending()));
    }
    return new TableSchema(
        source.name(), columns, new Index(Index.PRIMARY, true, parts), List.of(), "utf8mb4_bin");
  }
}
