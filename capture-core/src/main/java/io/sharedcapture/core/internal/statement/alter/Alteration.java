package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The result of an ALTER.
 *
 * @param origins maps a column's name after to its name before; new columns are absent
 * @param inDoubt the indexes that the server may have dropped, or named otherwise
 */
public record Alteration(TableSchema after, Map<String, String> origins, Set<Index> inDoubt) {
  /** Returns this with indexes that are not in doubt. */
  public Alteration withIndexes(Index key, List<Index> others) {
    return new Alteration(
        new TableSchema(after.name(), after.columns(), key, others, after.collation()),
        origins,
        Set.of());
  }

  /** Equal schemas are not enough: two like columns may have been swapped, or one made anew. */
  public boolean changes(TableSchema before) {
    return !after.equals(before)
        || !after.columnNames().stream().allMatch(name -> name.equals(origins.get(name)));
  }
}
