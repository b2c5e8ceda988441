package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.catalog.Expressions;
import io.sharedcapture.values.internal.row.Schemas;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a statement's text says of a table's new definition. That is enough to read its rows.
 *
 * @param origins maps a column's name after to its name before; new columns are absent
 * @param inDoubt the indexes that the server may have dropped, shortened or named otherwise
 * @param unsure the columns whose default or expression the server reports otherwise
 * @param toRows how the statement removes or replaces rows, if it does
 * @param mayCopy whether the server can have copied the table row by row
 */
public record Alteration(
    TableSchema after,
    Map<String, String> origins,
    Set<Index> inDoubt,
    Set<String> unsure,
    Optional<Harm> toRows,
    boolean mayCopy) {

  /**
   * Returns the definition to go on with while the source cannot confirm one. An index in doubt is
   * left out unless the source still has it: one too few harms nobody, while one too many can
   * refuse a row.
   *
   * @param later the table as it is after further statements, if it still exists
   */
  public TableSchema unconfirmed(@Nullable TableSchema later) {
    return new TableSchema(
        after.name(),
        after.columns().stream()
            .map(column -> unsure.contains(column.name()) ? likely(column, later) : column)
            .toList(),
        after.key(),
        after.otherIndexes().stream()
            .filter(
                index ->
                    !inDoubt.contains(index)
                        || (later != null && later.otherIndexes().contains(index)))
            .toList(),
        after.collation());
  }

  /**
   * A copy keeps a column that reads the time zone virtual, and needs the server's own text for
   * that.
   */
  private Column likely(Column column, @Nullable TableSchema later) {
    Optional<Column> namesake =
        Optional.ofNullable(later)
            .flatMap(table -> table.findColumn(column.name()))
            .filter(found -> Schemas.haveSameEncoding(found, column));
    if (!column.isGenerated()) {
      return column.toBuilder()
          .defaultValue(namesake.map(Column::defaultValue).orElse(null))
          .build();
    }
    return Expressions.isVirtual(column) && Expressions.readsTimeZone(column, after)
        ? column.toBuilder().generation(namesake.map(Column::generation).orElse(null)).build()
        : column;
  }
}
