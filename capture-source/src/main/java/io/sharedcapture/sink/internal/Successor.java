package io.sharedcapture.sink.internal;

import io.sharedcapture.schema.TableSchema;
import java.sql.SQLException;

/**
 * A reload into a second table, for a schema to which the old rows cannot be converted. Readers see
 * the old table, whole and unchanged, until the new one takes its place.
 */
record Successor(Target target, Route route) {

  void create(TargetTable old, TableSchema before) throws SQLException {
    requireNothingToLose(old, before);
    old.createSuccessor(target, route, before);
  }

  /** Goes on here with a reload that began in the old table. */
  void takeWrittenRows() throws SQLException {
    target.dropIfPresent(route.successor());
    TargetTable old = target.table(route);
    create(old, route.schema());
    TargetTable next = target.dialect().read(target, route, route.successor());
    target.copyRows(
        route.schema(), old, next, "NOT (" + new WrittenKeys(target, route).isStale(old) + ")");
    target.update("DROP TABLE " + target.quoted(route.writtenKeys()));
  }

  void takeOver(TargetTable old, TableSchema before) throws SQLException {
    requireNothingToLose(old, before);
    old.yieldToSuccessor(target, route, before);
  }

  private void requireNothingToLose(TargetTable old, TableSchema before) throws SQLException {
    if (old.hasForeignKeys(target) || old.hasTriggers() || old.hasColumnsBeyond(before)) {
      throw route.unfit(
          "cannot be altered to the new definition of "
              + route.schema().name()
              + ", and has columns, triggers or foreign keys of its own that a rebuild would lose",
          "Remove those and resume the subscription, or empty the table and reload it.");
    }
  }
}
