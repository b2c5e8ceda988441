package io.sharedcapture.compare;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A table and its copy. Columns that only the copy has are never compared. Make one with {@code
 * of}: the constructor may gain components.
 *
 * @param source the table on the source
 * @param target the table on the target
 * @param columns the source columns to compare, or none for all. Key columns always are
 * @param targetColumns the target's name for each source column that is named differently there
 * @param tenantColumn see {@link #withTenant}
 */
public record TablePair(
    TableName source,
    TableName target,
    List<String> columns,
    Map<String, String> targetColumns,
    Optional<String> tenantColumn) {

  /** Pairs a table with a copy that is not merged. */
  public TablePair(
      TableName source, TableName target, List<String> columns, Map<String, String> targetColumns) {
    this(source, target, columns, targetColumns, Optional.empty());
  }

  public TablePair {
    columns = List.copyOf(columns);
    targetColumns = Map.copyOf(targetColumns);
  }

  /** Pairs two tables that are named as in SQL, such as {@code shop.orders}. */
  public static TablePair of(String source, String target) {
    return of(TableName.parse(source), TableName.parse(target));
  }

  public static TablePair of(TableName source, TableName target) {
    return new TablePair(source, target, List.of(), Map.of());
  }

  /** Chooses source columns, in any letter case. */
  public TablePair withColumns(String... names) {
    return new TablePair(source, target, List.of(names), targetColumns, tenantColumn);
  }

  /** Says what one source column is called in the target. */
  public TablePair withColumnName(String sourceColumn, String targetColumn) {
    Map<String, String> names = new HashMap<>(targetColumns);
    names.put(sourceColumn, targetColumn);
    return new TablePair(source, target, columns, names, tenantColumn);
  }

  /** Takes only those rows of a merged copy that have the source database's name in this column. */
  public TablePair withTenant(String column) {
    return new TablePair(source, target, columns, targetColumns, Optional.of(column));
  }

  /** Returns what a column of the source's whole definition is called in the target. */
  String nameInTarget(TableSchema whole, Column column) {
    Map<String, String> renamed = new HashMap<>();
    targetColumns.forEach((name, other) -> renamed.put(whole.column(name).name(), other));
    return renamed.getOrDefault(column.name(), column.name());
  }
}
