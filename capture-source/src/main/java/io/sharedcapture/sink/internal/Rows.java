package io.sharedcapture.sink.internal;

import io.sharedcapture.change.Row;
import java.sql.SQLException;
import java.util.List;

/**
 * The statements on one table's rows. They name every column that can be written, so that no
 * default of the target's has a say. A method that returns false may have done part of its work.
 */
public interface Rows {
  /** Returns how many rows were inserted. */
  long insert(Target target, List<Row> rows) throws SQLException;

  /** Deletes the rows that have these rows' keys, and returns how many there were. */
  long delete(Target target, List<Row> rows) throws SQLException;

  /** Locks the rows that have these rows' keys, and returns whether each is there. */
  boolean hasAll(Target target, List<Row> rows) throws SQLException;

  /** Returns whether no row has any of these rows' keys. */
  boolean hasNone(Target target, List<Row> rows) throws SQLException;

  /** Overwrites the row that has one row's key with another, and returns whether there was one. */
  boolean update(Target target, Row keyed, Row values) throws SQLException;

  /** Overwrites rows under their own keys, and returns true only if each was there. */
  boolean updateAll(Target target, List<Row> rows) throws SQLException;

  /** Writes rows whether or not they are there, and returns false if that must go one by one. */
  boolean overwrite(Target target, List<Row> rows) throws SQLException;

  /** Adds the rows' keys to the route's {@linkplain Route#writtenKeys written keys}. */
  void noteKeys(Target target, List<Row> rows) throws SQLException;

  /**
   * Deletes the rows that meet a condition and hold a unique value of {@code values}, but not
   * {@code keyed}'s own.
   */
  void evictRivals(Target target, Row keyed, Row values, String condition) throws SQLException;

  /** Runs the statements of one change, in whatever way gets the server to take it unaltered. */
  default void insist(Target target, Target.Work change) throws SQLException {
    change.run();
  }
}
