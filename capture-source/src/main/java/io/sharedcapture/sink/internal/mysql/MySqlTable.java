package io.sharedcapture.sink.internal.mysql;

import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.sink.internal.Alteration;
import io.sharedcapture.sink.internal.Route;
import io.sharedcapture.sink.internal.RowFinder;
import io.sharedcapture.sink.internal.Rows;
import io.sharedcapture.sink.internal.Target;
import io.sharedcapture.sink.internal.TargetTable;
import io.sharedcapture.values.internal.catalog.Definition;
import io.sharedcapture.values.internal.catalog.Definitions;
import io.sharedcapture.values.internal.catalog.Expressions;
import io.sharedcapture.values.internal.row.Schemas;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A table as MySQL has it.
 *
 * @param counter the AUTO_INCREMENT column, or the empty string
 * @param uniqueIndexes how many there are, with the key and those on expressions
 * @param leftRunning see {@link Ddl}
 */
record MySqlTable(
    TableSchema schema,
    String counter,
    long uniqueIndexes,
    boolean hasTriggers,
    Set<TableName> leftRunning)
    implements TargetTable {

  /** It stops at a view, or at no key or no InnoDB. */
  static MySqlTable read(Target target, Route route, TableName name, Set<TableName> leftRunning)
      throws SQLException {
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
                new MySqlTable(
                    found.schema(),
                    row.getString(1),
                    row.getLong(2),
                    row.getLong(3) > 0,
                    leftRunning),
            name.database(),
            name.table(),
            name.database(),
            name.table(),
            name.database(),
            name.table())
        .orElseThrow();
  }

  @Override
  public TableName name() {
    return schema.name();
  }

  /** Returns the stored columns that the source does not have. */
  List<Column> ownColumns(TableSchema source) {
    return schema.columns().stream()
        .filter(column -> !column.isGenerated() && source.indexOf(column.name()) < 0)
        .toList();
  }

  @Override
  public boolean hasColumnsBeyond(TableSchema source) {
    return !ownColumns(source).isEmpty();
  }

  @Override
  public boolean hasUniqueIndexOn(List<String> sourceColumns) {
    Set<String> wanted = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    wanted.addAll(sourceColumns);
    return Schemas.indexes(schema).stream()
        .anyMatch(
            index ->
                index.unique()
                    && index.parts().size() == wanted.size()
                    && wanted.containsAll(index.columnNames()));
  }

  @Override
  public boolean hasUniqueKeysBeyond(TableSchema source) {
    return uniqueIndexes
        > Schemas.indexes(schema).stream()
            .filter(
                index ->
                    Schemas.indexes(source).stream()
                        .anyMatch(other -> Fit.isSameConstraint(index, other)))
            .filter(
                index ->
                    index.columnNames().stream()
                        .allMatch(
                            name ->
                                Objects.equals(
                                    schema.column(name).collation(),
                                    source.column(name).collation())))
            .count();
  }

  @Override
  public RowFinder finder(TableSchema source) {
    return new MySqlFinder(source, this);
  }

  @Override
  public boolean hasForeignKeys(Target target) throws SQLException {
    return target
            .sql()
            .number(
                """
                SELECT COUNT(*) FROM information_schema.referential_constraints
                WHERE (constraint_schema = ? AND table_name = ?)
                   OR (unique_constraint_schema = ? AND referenced_table_name = ?)""",
                name().database(),
                name().table(),
                name().database(),
                name().table())
        > 0;
  }

  @Override
  public String column(String sourceColumn) {
    return TableName.quote(sourceColumn);
  }

  @Override
  public boolean computes(String sourceColumn) {
    return schema.column(sourceColumn).isGenerated();
  }

  @Override
  public List<String> faults(TableSchema source) {
    return Fit.faults(source, this);
  }

  @Override
  public Rows rows(Target target, Route route) throws SQLException {
    dropZonedIndexes(target, route);
    return new MySqlRows(route, this);
  }

  /** The server cannot make a column virtual, or stored. */
  @Override
  public Map<String, String> origins(Target target, TableSchema after) throws SQLException {
    TableSchema design = CopyDesign.of(target, after);
    Map<String, String> origins = new HashMap<>();
    for (Column column : after.columns()) {
      schema
          .findColumn(column.name())
          .filter(
              found ->
                  Expressions.isVirtual(found)
                      ? Expressions.isVirtual(column) && Expressions.areSame(found, column)
                      : !design.column(column.name()).isGenerated())
          .ifPresent(found -> origins.put(column.name(), found.name()));
    }
    return origins;
  }

  @Override
  public Optional<Target.Work> plan(Target target, Route route, Alteration alteration)
      throws SQLException {
    boolean altered = isProven(target, alteration.proof());
    AlterPlan plan = new AlterPlan(target, this, alteration);
    Optional<String> first = altered ? Optional.empty() : plan.statement();
    Optional<String> second = plan.afterwards(altered);
    if (first.isEmpty() && second.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        () -> {
          try {
            for (String statement : Stream.concat(first.stream(), second.stream()).toList()) {
              ddl(target, route).run(statement, alteration.zone());
            }
          } catch (SQLException e) {
            if (alteration.exact()
                && (ServerErrors.isAboutAValue(e)
                    || (second.isPresent() && ServerErrors.isLasting(e)))) {
              throw route.stop(
                  Reason.GAP,
                  "has rows that cannot take its source's new definition: "
                      + ServerErrors.describe(e),
                  "Reload the subscription.");
            }
            throw e;
          }
        });
  }

  @Override
  public void truncate(Target target) throws SQLException {
    target.update("TRUNCATE TABLE " + name().quoted());
  }

  /** It gets this table's own indexes where they apply. */
  @Override
  public void createSuccessor(Target target, Route route, TableSchema before) throws SQLException {
    TableSchema after = CopyDesign.of(target, route.schema());
    List<Index> indexes = new ArrayList<>(after.otherIndexes());
    for (Index index : schema.otherIndexes()) {
      if (!hasIndex(before, index)
          && !hasIndex(route.schema(), index)
          && after.columnNames().containsAll(index.columnNames())) {
        indexes.add(index);
      }
    }
    ddl(target, route)
        .run(
            TableSql.create(
                route.successor(),
                new TableSchema(
                    after.name(), after.columns(), after.key(), indexes, after.collation())));
  }

  @Override
  public void yieldToSuccessor(Target target, Route route, TableSchema before) throws SQLException {
    target.update(
        "RENAME TABLE %1$s TO %2$s, %3$s TO %1$s"
            .formatted(
                route.table().quoted(), route.predecessor().quoted(), route.successor().quoted()));
  }

  private boolean isProven(Target target, String proof) throws SQLException {
    return target
            .sql()
            .number(
                """
                SELECT COUNT(*) FROM information_schema.columns
                WHERE table_schema = ? AND table_name = ? AND column_comment = ?""",
                name().database(),
                name().table(),
                proof)
        > 0;
  }

  /**
   * Mends a table that has the source's index on a column which {@link CopyDesign} leaves without.
   * DDL would commit the consumer's transaction, so that is rolled back, and then tried again.
   */
  private void dropZonedIndexes(Target target, Route route) throws SQLException {
    List<String> copied = route.schema().otherIndexes().stream().map(Index::name).toList();
    String drops =
        schema.otherIndexes().stream()
            .filter(index -> copied.contains(index.name()))
            .filter(index -> CopyDesign.holdsZonedValues(index, schema))
            .map(index -> "DROP INDEX " + TableName.quote(index.name()))
            .collect(Collectors.joining(", "));
    if (drops.isEmpty()) {
      return;
    }
    String statement = "ALTER TABLE " + name().quoted() + " " + drops;
    String fault = "an index on a virtual column that depends on the time zone";
    target.update("ROLLBACK");
    if (!target.succeeds(route, () -> ddl(target, route).run(statement))) {
      throw route.unfit(
          "has " + fault + ", which hides rows from readers outside UTC",
          "Run " + statement + ", or rename the index to keep it, and resume the subscription.");
    }
    throw route.pause("has just lost " + fault, "Nothing is needed.");
  }

  private Ddl ddl(Target target, Route route) {
    return new Ddl(target, route, leftRunning);
  }

  private static boolean hasIndex(TableSchema schema, Index index) {
    return Schemas.indexes(schema).stream()
        .anyMatch(other -> other.name().equalsIgnoreCase(index.name()));
  }
}
