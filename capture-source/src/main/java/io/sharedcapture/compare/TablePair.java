package io.sharedcapture.compare;

import io.sharedcapture.schema.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A table and its copy. Columns that only the copy has are never compared. Make one with {@code
 * of}: the constructor may gain components.
 *
 * @param source the table on the source
 * @param target the table on the target
 * @param columns the source columns to compare, or none for all. Key columns always are
 * @param targetColumns the target's name for each source column that is named differently there
 */
public record TablePair(
    TableName source, TableName target, List<String> columns, Map<String, String> targetColumns) {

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
    return new TablePair(source, target, List.of(names), targetColumns);
  }

  /** Says what one source column is called in the target. */
  public TablePair withColumnName(String sourceColumn, String targetColumn) {
    Map<String, String> names = new HashMap<>(targetColumns);
    names.put(sourceColumn, targetColumn);
    return new TablePair(source, target, columns, names);
  }
}
