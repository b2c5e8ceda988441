package io.sharedcapture.sink.internal.mysql;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnDefault;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.sink.internal.Alteration;
import io.sharedcapture.sink.internal.Target;
import io.sharedcapture.values.internal.catalog.Expressions;
import io.sharedcapture.values.internal.row.ColumnSql;
import io.sharedcapture.values.internal.row.Schemas;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The one ALTER TABLE that takes a target from one source schema to the next.
 *
 * <p>Drops and index changes are planned against what the table has, so planning them again yields
 * nothing. Adding or changing a column is not safe to repeat, so each such column gets the plan's
 * proof as its comment. A table comment would do too, but makes InnoDB rebuild the table.
 */
final class AlterPlan {
  private final MySqlTable table;
  private final TableSchema before;
  private final TableSchema after;
  private final TableSchema oldDesign;
  private final TableSchema design;
  private final Alteration alteration;
  private final List<String> actions = new ArrayList<>();

  AlterPlan(Target target, MySqlTable table, Alteration alteration) throws SQLException {
    this.table = table;
    this.alteration = alteration;
    this.before = alteration.before();
    this.after = alteration.after();
    Index key = table.schema().key();
    boolean ownsPrimaryKey =
        key.isPrimary()
            && key.columnNames().stream()
                .allMatch(name -> before.indexOf(name) >= 0 || after.indexOf(name) >= 0);
    this.oldDesign = CopyDesign.of(target, before, ownsPrimaryKey);
    this.design = CopyDesign.of(target, after, ownsPrimaryKey);

    dropColumns();
    placeColumns();
    changeIndexes();
    if (!before.collation().equals(after.collation())) {
      actions.add("DEFAULT COLLATE " + TableName.quote(after.collation()));
    }
  }

  Optional<String> statement() {
    return actions.isEmpty()
        ? Optional.empty()
        : Optional.of("ALTER TABLE " + table.name().quoted() + " " + String.join(", ", actions));
  }

  /**
   * Returns the statement that must follow, if the source has new virtual columns. The copy
   * computes those for its old rows, and then makes them ordinary.
   *
   * @param altered whether the table has had the first statement already
   */
  Optional<String> afterwards(boolean altered) {
    String changes =
        after.columns().stream()
            .filter(this::isComputedOnce)
            .filter(column -> !altered || table.schema().column(column.name()).isGenerated())
            .map(column -> "MODIFY COLUMN " + definition(design.column(column.name())))
            .collect(Collectors.joining(", "));
    return Optional.of("ALTER TABLE " + table.name().quoted() + " " + changes)
        .filter(statement -> !changes.isEmpty());
  }

  private boolean isComputedOnce(Column column) {
    return alteration.exact()
        && !alteration.origins().containsKey(column.name())
        && Expressions.isVirtual(column)
        && !design.column(column.name()).isGenerated();
  }

  private void dropColumns() {
    for (Column column : table.schema().columns()) {
      if (before.indexOf(column.name()) >= 0 && alteration.newName(column.name()).isEmpty()) {
        actions.add("DROP COLUMN " + TableName.quote(column.name()));
      }
    }
  }

  private void placeColumns() {
    List<String> order = new ArrayList<>();
    before.columns().forEach(column -> alteration.newName(column.name()).ifPresent(order::add));
    for (int i = 0; i < after.columns().size(); i++) {
      Column column = after.columns().get(i);
      String place = "";
      if (order.indexOf(column.name()) != i) {
        order.remove(column.name());
        order.add(i, column.name());
        place = i == 0 ? " FIRST" : " AFTER " + TableName.quote(order.get(i - 1));
      }
      String origin = alteration.origins().get(column.name());
      if (origin == null) {
        actions.add("ADD COLUMN " + definition(added(column)) + place);
      } else if (!place.isEmpty() || differs(column, origin)) {
        String definition = definition(changed(column, origin));
        actions.add("CHANGE COLUMN " + TableName.quote(origin) + " " + definition + place);
      }
    }
  }

  private boolean differs(Column column, String origin) {
    return !before
            .findColumn(origin)
            .map(AlterPlan::unnumbered)
            .equals(Optional.of(unnumbered(column)))
        || Fit.columnFault(column, table).isPresent();
  }

  /** A server that writes a binlog refuses to fill old rows from an expression such as UUID(). */
  private Column added(Column column) {
    Column wanted = design.column(column.name());
    if (isComputedOnce(column)) {
      return wanted.toBuilder()
          .generation(new Column.Generation(Expressions.of(column), true))
          .build();
    }
    ColumnDefault value = wanted.defaultValue();
    return value != null && value.kind() == ColumnDefault.Kind.EXPRESSION
        ? wanted.toBuilder().defaultValue(null).build()
        : wanted;
  }

  private Column changed(Column column, String origin) {
    boolean virtual = table.schema().findColumn(origin).filter(Expressions::isVirtual).isPresent();
    return design.column(column.name()).toBuilder()
        .generation(virtual ? column.generation() : null)
        .build();
  }

  private String definition(Column column) {
    return ColumnSql.definition(column) + " COMMENT '" + alteration.proof() + "'";
  }

  private void changeIndexes() {
    List<Index> old = renamedIndexes(oldDesign);
    List<Index> present = renamedIndexes(table.schema());
    List<Index> wanted = Schemas.indexes(design);
    List<Index> missing =
        wanted.stream().filter(index -> !old.contains(index) && !present.contains(index)).toList();
    for (Index index : present) {
      boolean copied = names(old, index) || names(before.otherIndexes(), index);
      if (names(missing, index) || (copied && !names(wanted, index))) {
        actions.add(
            index.isPrimary() ? "DROP PRIMARY KEY" : "DROP INDEX " + TableName.quote(index.name()));
      }
    }
    missing.forEach(index -> actions.add("ADD " + TableSql.index(index)));
  }

  /** A dropped column gets no name, so that an index on it equals no index afterwards. */
  private List<Index> renamedIndexes(TableSchema schema) {
    return Schemas.indexes(schema).stream()
        .map(
            index ->
                new Index(
                    index.name(),
                    index.unique(),
                    index.parts().stream()
                        .map(
                            part ->
                                new Index.Part(
                                    alteration.newName(part.column()).orElse(""),
                                    part.prefixLength(),
                                    part.descending()))
                        .toList()))
        .toList();
  }

  private static boolean names(List<Index> indexes, Index index) {
    return indexes.stream().anyMatch(other -> other.name().equalsIgnoreCase(index.name()));
  }

  /** Whether a column is AUTO_INCREMENT is each table's own affair. */
  private static Column unnumbered(Column column) {
    return column.toBuilder().autoIncrement(false).build();
  }
}
