package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.schema.TableSchema;
import java.util.Map;

/**
 * The result of an ALTER.
 *
 * @param origins maps a column's name after to its name before; new columns are absent
 */
public record Alteration(TableSchema after, Map<String, String> origins) {
  /** Equal schemas are not enough: two like columns may have been swapped, or one made anew. */
  public boolean changes(TableSchema before) {
    return !after.equals(before)
        || !after.columnNames().stream().allMatch(name -> name.equals(origins.get(name)));
  }
}
