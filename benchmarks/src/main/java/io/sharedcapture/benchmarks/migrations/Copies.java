package io.sharedcapture.benchmarks.migrations;

import java.sql.SQLException;
import java.util.List;

/** The server that the tables are copied to, and how it is held against the source. */
interface Copies extends AutoCloseable {
  String url();

  /** Returns a line for each column, row and index that a table's copy must have. */
  List<String> expected(Table source);

  /** Returns the same lines of the copy. It may throw while that is missing or being altered. */
  List<String> found(Table source);

  /** Returns how many ALTER statements the server has begun. */
  long alters();

  /** Leaves the server alone for a moment. */
  void rest();

  @Override
  void close() throws SQLException;
}
