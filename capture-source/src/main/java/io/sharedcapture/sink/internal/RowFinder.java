package io.sharedcapture.sink.internal;

import io.sharedcapture.change.Row;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * How one table's rows are found by the values of some columns, as the source would find them.
 * Columns have their source's names, and values are SQL literals.
 */
public interface RowFinder {
  String NULL = "NULL";

  /** Returns the literal for a value that is like those of the table's column of the same name. */
  String literal(Row row, int column) throws SQLException;

  /**
   * Returns the condition that the columns have one of these lists of values, none of them NULL. It
   * returns nothing if the server cannot tell that for sure.
   */
  Optional<String> condition(Target target, List<String> columns, List<List<String>> values)
      throws SQLException;

  /** Returns the condition that a row has one of these keys, which {@link #read} has given. */
  String byKeys(List<List<String>> keys);

  /** Locks some of the rows that meet a condition, and returns their values in these columns. */
  List<List<String>> read(Target target, List<String> columns, String condition, int limit)
      throws SQLException;

  /** Runs statements that change the table, with the target's own foreign keys off. */
  default void unchecked(Target target, Target.Work work) throws SQLException {
    work.run();
  }

  /** Returns the assignments that keep an update from changing columns other than these. */
  default List<String> keepAllBut(Set<String> columns) {
    return List.of();
  }
}
