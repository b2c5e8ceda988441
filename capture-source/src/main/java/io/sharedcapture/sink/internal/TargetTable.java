package io.sharedcapture.sink.internal;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A table as the target had it when it was read, and the DDL that changes it. */
public interface TargetTable {
  TableName name();

  boolean hasTriggers();

  /** Returns whether it has stored columns that the source does not have. */
  boolean hasColumnsBeyond(TableSchema source);

  /** Returns whether it has a unique index on just these of a source's columns. */
  boolean hasUniqueIndexOn(List<String> sourceColumns);

  /** Returns whether it may take two rows for duplicates that the source does not. */
  boolean hasUniqueKeysBeyond(TableSchema source);

  /** Returns whether it has a foreign key, or one refers to it. */
  boolean hasForeignKeys(Target target) throws SQLException;

  /** Returns how a statement names the column that holds a source's. */
  String column(String sourceColumn);

  /** Returns whether the server computes that column, so that no statement may write it. */
  boolean computes(String sourceColumn);

  /** Says why it cannot keep every row of a source unchanged, or tell the same rows apart. */
  List<String> faults(TableSchema source);

  /** Returns the statements on its rows, for a source that fits. It may mend the table first. */
  Rows rows(Target target, Route route) throws SQLException;

  /** Returns how a cascade finds its rows, for a source that fits. */
  RowFinder finder(TableSchema source);

  /** Returns the table's name for each column of a new definition that it can keep, by name. */
  Map<String, String> origins(Target target, TableSchema after) throws SQLException;

  /** Returns the DDL for an alteration, unless there is nothing to do or it has been done. */
  Optional<Target.Work> plan(Target target, Route route, Alteration alteration) throws SQLException;

  void truncate(Target target) throws SQLException;

  /**
   * Creates the route's {@linkplain Route#successor successor}, for a table that followed {@code
   * before}.
   */
  void createSuccessor(Target target, Route route, TableSchema before) throws SQLException;

  /** Gives this table's name to the successor's definition and rows, at once for readers. */
  void yieldToSuccessor(Target target, Route route, TableSchema before) throws SQLException;
}
