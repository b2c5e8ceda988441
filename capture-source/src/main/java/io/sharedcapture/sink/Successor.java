package io.sharedcapture.sink;

import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * A reload into a second table, for a schema to which the old rows cannot be converted. Readers see
 * the old table, whole and unchanged, until one RENAME puts the new one in its place.
 */
record Successor(Target target, Route route) {

  /** Creates it from the source's schema, with the old table's own indexes where they apply. */
  void create(TargetTable old, TableSchema before) throws SQLException {
    requireNothingToLose(old, before);
    TableSchema after = CopyDesign.of(target, route.schema());
    List<Index> indexes = new ArrayList<>(after.otherIndexes());
    for (Index index : old.schema().otherIndexes()) {
      if (!hasIndex(before, index)
          && !hasIndex(route.schema(), index)
          && after.columnNames().containsAll(index.columnNames())) {
        indexes.add(index);
      }
    }
    new Ddl(target, route)
        .run(
            TableSql.create(
                route.successor(),
                new TableSchema(
                    after.name(), after.columns(), after.key(), indexes, after.collation())));
  }

  /** Goes on here with a reload that began in the old table. */
  void takeWrittenRows() throws SQLException {
    TableSchema schema = route.schema();
    target.dropIfPresent(route.successor());
    create(TargetTable.require(target, route), schema);
    String columns =
        CopyDesign.of(target, schema).columns().stream()
            .filter(column -> !column.isGenerated())
            .map(column -> TableName.quote(column.name()))
            .collect(Collectors.joining(", "));
    target.update(
        "INSERT INTO %1$s (%2$s) SELECT %2$s FROM %3$s WHERE NOT (%4$s)"
            .formatted(
                route.successor().quoted(),
                columns,
                route.table().quoted(),
                new WrittenKeys(target, route).isStale()));
    target.update("DROP TABLE " + route.writtenKeys().quoted());
  }

  void takeOver(TargetTable old, TableSchema before) throws SQLException {
    requireNothingToLose(old, before);
    target.update(
        "RENAME TABLE %1$s TO %2$s, %3$s TO %1$s"
            .formatted(
                route.table().quoted(), route.predecessor().quoted(), route.successor().quoted()));
  }

  private void requireNothingToLose(TargetTable old, TableSchema before) throws SQLException {
    TableName name = old.name();
    long foreignKeys =
        target
            .sql()
            .number(
                """
                SELECT COUNT(*) FROM information_schema.referential_constraints
                WHERE (constraint_schema = ? AND table_name = ?)
                   OR (unique_constraint_schema = ? AND referenced_table_name = ?)""",
                name.database(),
                name.table(),
                name.database(),
                name.table());
    if (foreignKeys > 0 || old.hasTriggers() || !old.ownColumns(before).isEmpty()) {
      throw route.unfit(
          "cannot be altered to the new definition of "
              + route.schema().name()
              + ", and has columns, triggers or foreign keys of its own that a rebuild would lose",
          "Remove those and resume the subscription, or empty the table and reload it.");
    }
  }

  private static boolean hasIndex(TableSchema schema, Index index) {
    return TargetTable.indexes(schema).stream()
        .anyMatch(other -> other.name().equalsIgnoreCase(index.name()));
  }
}
