package io.sharedcapture.sink.internal.mysql;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.catalog.Expressions;
import io.sharedcapture.values.internal.row.Capacity;
import io.sharedcapture.values.internal.row.ColumnSql;
import io.sharedcapture.values.internal.row.Schemas;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Whether a table keeps every row of a source unchanged, and tells the same rows apart. */
final class Fit {
  private Fit() {}

  static List<String> faults(TableSchema source, MySqlTable table) {
    return Stream.of(
            source.columns().stream().flatMap(column -> columnFault(column, table).stream()),
            keyFault(source, table).stream(),
            table.ownColumns(source).stream()
                .filter(column -> !column.nullable() && column.defaultValue() == null)
                .filter(column -> !column.name().equals(table.counter()))
                .map(column -> "its own column " + column.name() + " has no default"))
        .flatMap(stream -> stream)
        .toList();
  }

  static Optional<String> columnFault(Column column, MySqlTable table) {
    Column found = table.schema().findColumn(column.name()).orElse(null);
    if (found == null) {
      return Optional.of("it lacks column " + column.name() + " " + type(column));
    }
    String name = "column " + found.name();
    if (!Capacity.holds(found, column)) {
      return Optional.of(name + " is " + type(found) + ", and needs to hold " + type(column));
    } else if (column.nullable() && (!found.nullable() || found.name().equals(table.counter()))) {
      return Optional.of(name + " cannot hold NULL");
    } else if (found.isGenerated() && !Expressions.areSame(found, column)) {
      return Optional.of(name + " is not generated as the source's is");
    } else if (Expressions.readsTimeZone(found, table.schema())
        && !(Expressions.isVirtual(found) && Expressions.isVirtual(column))) {
      return Optional.of(name + " depends on the time zone, and so must be an ordinary column");
    }
    return Optional.empty();
  }

  /** Returns whether two indexes take the same rows for duplicates, collations aside. */
  static boolean isSameConstraint(Index one, Index other) {
    return one.unique() && other.unique() && parts(one).equals(parts(other));
  }

  private static Optional<String> keyFault(TableSchema source, MySqlTable table) {
    if (Schemas.indexes(table.schema()).stream()
        .noneMatch(index -> isSameConstraint(index, source.key()))) {
      return Optional.of("it has no primary or unique key on " + source.key().columnNames());
    }
    for (Column column : source.keyColumns()) {
      Column found = table.schema().findColumn(column.name()).orElse(column);
      if (!Objects.equals(found.collation(), column.collation())) {
        return Optional.of("key column " + found.name() + " needs collation " + column.collation());
      }
    }
    return Optional.empty();
  }

  private static Set<String> parts(Index index) {
    return index.parts().stream()
        .map(part -> part.prefixLength() + " " + part.column().toLowerCase(Locale.ROOT))
        .collect(Collectors.toSet());
  }

  private static String type(Column column) {
    return ColumnSql.type(column) + (column.charset() == null ? "" : " in " + column.charset());
  }
}
