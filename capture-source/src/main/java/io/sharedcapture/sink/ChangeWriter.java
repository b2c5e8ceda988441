package io.sharedcapture.sink;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import io.sharedcapture.change.Change;
import io.sharedcapture.change.Row;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.values.internal.row.SqlLiterals;
import io.sharedcapture.values.internal.sql.SessionSettings;
import java.sql.SQLException;
import java.util.List;

/** Writes one change as the source made it, and stops the subscription if that cannot be done. */
record ChangeWriter(Target target, Feed feed, RowSql rows) {
  private static final int INCORRECT_VALUE = 1366;
  private static final SessionSettings LENIENT =
      SessionSettings.NONE.with("sql_mode", "'ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO'");

  void write(Change change) throws SQLException {
    try {
      applyDespiteComputedColumns(change);
    } catch (SQLException e) {
      feed.route().throwUnlessLasting(e);
      if (e.getErrorCode() == MysqlErrorNumbers.ER_DUP_ENTRY && !change.duringLoad()) {
        throw drift("already has a row with the key, or with a unique value, of", change);
      }
      throw feed.route()
          .unfit(
              "refuses " + name(change) + ": " + ServerErrors.describe(e),
              "Mend that and resume the subscription, or skip the change.");
    }
  }

  /**
   * The source can hold a row whose virtual column is computed with a warning, which strict mode
   * makes an error. While the table fits, leniency can touch no value that is stored.
   */
  private void applyDespiteComputedColumns(Change change) throws SQLException {
    try {
      apply(change);
    } catch (SQLException e) {
      if (!isAboutAValue(e) || !computesOnlyWhatTheSourceDoes()) {
        throw e;
      }
      try (var unused = LENIENT.applyTo(target.sql().connection())) {
        apply(change);
      }
    }
  }

  private static boolean isAboutAValue(SQLException e) {
    String state = String.valueOf(e.getSQLState());
    return state.startsWith("22") || state.equals("01000") || e.getErrorCode() == INCORRECT_VALUE;
  }

  private boolean computesOnlyWhatTheSourceDoes() throws SQLException {
    List<Column> computed =
        feed.table().schema().columns().stream().filter(Column::isGenerated).toList();
    return !computed.isEmpty()
        && !feed.table().hasTriggers()
        && computed.stream().allMatch(column -> feed.route().schema().indexOf(column.name()) >= 0)
        && Fit.fault(feed.route().schema(), Feed.find(target, feed.route()).table()).isEmpty();
  }

  private void apply(Change change) throws SQLException {
    if (change.duringLoad()) {
      load(change);
    } else {
      stream(change);
    }
  }

  private void stream(Change change) throws SQLException {
    Row before = change.before();
    Row after = change.after();
    if (before == null) {
      rows.insert(target, List.of(change.row()));
    } else if (after == null
        ? rows.delete(target, List.of(before)) == 0
        : !rows.update(target, before, after)) {
      throw drift("has no row for", change);
    }
  }

  private void load(Change change) throws SQLException {
    Row after = change.after();
    if (after == null) {
      rows.delete(target, List.of(change.row()));
      return;
    }
    Row before = change.before();
    Row keyed = before != null && change.keyChanged() ? before : after;
    if (!feed.sweeping()) {
      upsert(keyed, after);
      return;
    }
    WrittenKeys written = new WrittenKeys(target, feed.route());
    try {
      upsert(keyed, after);
    } catch (SQLException e) {
      if (e.getErrorCode() != MysqlErrorNumbers.ER_DUP_ENTRY) {
        throw e;
      }
      evictStaleRivals(written, keyed, after);
      upsert(keyed, after);
    }
    written.add(List.of(after));
  }

  private void upsert(Row keyed, Row after) throws SQLException {
    if (!rows.update(target, keyed, after)
        && (keyed.equals(after) || !rows.update(target, after, after))) {
      rows.insert(target, List.of(after));
    }
  }

  /**
   * Removes rows from before the reload that hold one of this row's unique values. A row that the
   * reload has written is never removed: a clash with one means a constraint that the source lacks.
   */
  private void evictStaleRivals(WrittenKeys written, Row keyed, Row after) throws SQLException {
    for (Index index : TargetTable.indexes(feed.table().schema())) {
      if (index.unique()
          && index.columnNames().stream().allMatch(name -> after.schema().indexOf(name) >= 0)) {
        StringBuilder sql = new StringBuilder("DELETE FROM " + feed.table().name().quoted());
        rows.appendCondition(sql.append(" WHERE NOT "), keyed);
        index.parts().forEach(part -> appendClash(sql.append(" AND "), part, after));
        target.update(sql.append(" AND ").append(written.isStale()));
      }
    }
  }

  private static void appendClash(StringBuilder sql, Index.Part part, Row row) {
    int column = row.schema().indexOf(part.column());
    if (part.prefixLength() == 0) {
      SqlLiterals.appendEquals(sql, row, column);
    } else {
      String end = "," + part.prefixLength() + ")";
      sql.append("LEFT(").append(TableName.quote(part.column())).append(end).append("=LEFT(");
      SqlLiterals.appendCompared(sql, row, column);
      sql.append(end);
    }
  }

  private RuntimeException drift(String fault, Change change) {
    return feed.route()
        .stop(
            Reason.TARGET_DRIFT,
            fault + " " + name(change),
            "Something else has written to it, or it has a unique key that the source lacks. Reload"
                + " the subscription, or mend the table and resume it.");
  }

  private static String name(Change change) {
    return "the " + change.kind() + " of version " + change.version();
  }
}
