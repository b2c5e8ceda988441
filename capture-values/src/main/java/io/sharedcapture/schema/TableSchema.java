package io.sharedcapture.schema;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * A table's definition, or the part of it that a subscription chose. Column names are looked up in
 * any letter case, as MySQL does. The constructor may gain components: to make one for a test, use
 * {@link #of}.
 *
 * @param name the table, as the server spells it
 * @param columns the columns in table order, with invisible and generated ones
 * @param key what identifies a row: the primary key, else a unique index on NOT NULL columns, else
 *     {@link Index#NO_KEY}
 * @param otherIndexes the remaining indexes
 * @param collation the table's default collation
 */
public record TableSchema(
    TableName name, List<Column> columns, Index key, List<Index> otherIndexes, String collation) {

  public TableSchema {
    columns = List.copyOf(columns);
    otherIndexes = List.copyOf(otherIndexes);
    collation = collation.intern();
  }

  /** Returns a schema with a primary key on the named columns, if any, and no other index. */
  public static TableSchema of(TableName name, List<Column> columns, String... keyColumns) {
    List<Index.Part> parts =
        Arrays.stream(keyColumns).map(column -> new Index.Part(column, 0, false)).toList();
    Index key = parts.isEmpty() ? Index.NO_KEY : new Index(Index.PRIMARY, true, parts);
    return new TableSchema(name, columns, key, List.of(), "utf8mb4_0900_ai_ci");
  }

  /**
   * Returns whether rows can be told apart. If not, the table can be subscribed for changes only.
   */
  public boolean hasKey() {
    return !key.parts().isEmpty();
  }

  /** Returns the column's place in {@link #columns}, or -1 if there is no such column. */
  public int indexOf(String column) {
    int found = -1;
    for (int i = 0; i < columns.size(); i++) {
      String candidate = columns.get(i).name();
      if (candidate.equals(column)) {
        return i;
      }
      if (found < 0 && candidate.equalsIgnoreCase(column)) {
        found = i;
      }
    }
    return found;
  }

  /** Returns the column, if there is one of that name. */
  public Optional<Column> findColumn(String column) {
    int index = indexOf(column);
    return index < 0 ? Optional.empty() : Optional.of(columns.get(index));
  }

  /**
   * Returns the column.
   *
   * @throws CaptureException with {@code INVALID_ARGUMENT} if there is none of that name
   */
  public Column column(String column) {
    return findColumn(column)
        .orElseThrow(
            () ->
                new CaptureException(
                    Reason.INVALID_ARGUMENT,
                    name + " has no column named '" + column + "'.",
                    "Use one of " + String.join(", ", columnNames()) + "."));
  }

  /** Returns the names of the columns, in table order. */
  public List<String> columnNames() {
    return columns.stream().map(Column::name).toList();
  }

  /** Returns the key's columns, in the key's order. */
  public List<Column> keyColumns() {
    return key.parts().stream().map(part -> column(part.column())).toList();
  }
}
