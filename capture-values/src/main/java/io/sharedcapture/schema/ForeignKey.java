package io.sharedcapture.schema;

import java.util.List;

/**
 * A foreign key, and what it does to its table's rows. Only the library makes one, and it may gain
 * components.
 *
 * @param name the constraint's name
 * @param table the table that has the key
 * @param columns its columns, in the key's order
 * @param parent the table that it refers to
 * @param parentColumns the columns that it refers to, in the same order
 * @param onDelete what happens to the rows that refer to a deleted one
 * @param onUpdate what happens to them when the values that they refer to change
 */
public record ForeignKey(
    String name,
    TableName table,
    List<String> columns,
    TableName parent,
    List<String> parentColumns,
    Action onDelete,
    Action onUpdate) {

  /** What a key does to the rows that refer to a parent's row. */
  public enum Action {
    /** Nothing: {@code RESTRICT} or {@code NO ACTION}. */
    NONE,
    /** They are deleted with it, or take its new values. */
    CASCADE,
    /** The key's columns become NULL. */
    SET_NULL
  }

  public ForeignKey {
    columns = List.copyOf(columns);
    parentColumns = List.copyOf(parentColumns);
  }

  /** Returns whether it can change its table's rows. */
  public boolean cascades() {
    return onDelete != Action.NONE || onUpdate != Action.NONE;
  }
}
