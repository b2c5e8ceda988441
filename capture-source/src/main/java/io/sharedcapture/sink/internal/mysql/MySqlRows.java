package io.sharedcapture.sink.internal.mysql;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.sink.internal.Route;
import io.sharedcapture.sink.internal.Rows;
import io.sharedcapture.sink.internal.Target;
import io.sharedcapture.values.internal.row.Schemas;
import io.sharedcapture.values.internal.row.SqlLiterals;
import io.sharedcapture.values.internal.sql.SessionSettings;
import java.sql.SQLException;
import java.util.List;

/** Chooses the statements that write a table's rows soundly, given its keys and its own columns. */
final class MySqlRows implements Rows {
  private static final int INCORRECT_VALUE = 1366;
  private static final SessionSettings LENIENT =
      SessionSettings.NONE.with("sql_mode", "'ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO'");

  private final Route route;
  private final MySqlTable table;
  private final RowSql sql;

  /** Whether a row's key is all that it can collide on, so that an upsert hits no other row. */
  private final boolean onlyKeyIsUnique;

  /** Whether deleting a row and inserting it again would lose something. */
  private final boolean hasOwnColumns;

  private final boolean keyIsPrimary;

  MySqlRows(Route route, MySqlTable table) {
    TableSchema source = route.schema();
    boolean wholeKey = source.key().parts().stream().allMatch(part -> part.prefixLength() == 0);
    this.route = route;
    this.table = table;
    this.sql = new RowSql(source, table);
    this.onlyKeyIsUnique = table.uniqueIndexes() == 1 && wholeKey;
    this.hasOwnColumns = table.hasColumnsBeyond(source);
    this.keyIsPrimary =
        table.schema().key().isPrimary()
            && Fit.isSameConstraint(table.schema().key(), source.key());
  }

  @Override
  public long insert(Target target, List<Row> rows) throws SQLException {
    return sql.insert(target, rows);
  }

  @Override
  public long delete(Target target, List<Row> rows) throws SQLException {
    return sql.delete(target, rows);
  }

  @Override
  public boolean hasAll(Target target, List<Row> rows) throws SQLException {
    return sql.count(target, rows, 1) == rows.size();
  }

  @Override
  public boolean hasNone(Target target, List<Row> rows) throws SQLException {
    return sql.count(target, rows, 0) == 0;
  }

  @Override
  public boolean update(Target target, Row keyed, Row values) throws SQLException {
    return sql.update(target, keyed, values);
  }

  @Override
  public boolean updateAll(Target target, List<Row> rows) throws SQLException {
    if (onlyKeyIsUnique) {
      return sql.upsert(target, rows) == 2L * rows.size();
    } else if (hasOwnColumns) {
      // An upsert tries the primary key first, so it hits the right row if that row is there.
      return rows.isEmpty()
          || (keyIsPrimary && hasAll(target, rows) && sql.upsert(target, rows) == 2L * rows.size());
    }
    // Once all the old rows are gone, unique values can have moved among them in any way.
    return delete(target, rows) == rows.size() && insert(target, rows) == rows.size();
  }

  @Override
  public boolean overwrite(Target target, List<Row> rows) throws SQLException {
    if (onlyKeyIsUnique && !sql.hasJson()) {
      sql.upsert(target, rows);
      return true;
    }
    if (!hasOwnColumns) {
      delete(target, rows);
    }
    return insert(target, rows) == rows.size();
  }

  @Override
  public void noteKeys(Target target, List<Row> rows) throws SQLException {
    int[] key = RowSql.places(route.schema(), route.schema().key());
    new Bulk("REPLACE INTO " + route.writtenKeys().quoted() + " VALUES ", ",", "")
        .run(
            rows,
            (text, row) -> {
              for (int i = 0; i < key.length; i++) {
                SqlLiterals.appendStored(text.append(i == 0 ? '(' : ','), row, key[i]);
              }
              text.append(')');
            },
            (text, count) -> target.update(text));
  }

  @Override
  public void evictRivals(Target target, Row keyed, Row values, String condition)
      throws SQLException {
    for (Index index : Schemas.indexes(table.schema())) {
      if (index.unique()
          && index.columnNames().stream().allMatch(name -> values.schema().indexOf(name) >= 0)) {
        StringBuilder text = new StringBuilder("DELETE FROM " + table.name().quoted());
        sql.appendCondition(text.append(" WHERE NOT "), keyed);
        index.parts().forEach(part -> appendClash(text.append(" AND "), part, values));
        target.update(text.append(" AND ").append(condition));
      }
    }
  }

  /**
   * The source can hold a row whose virtual column is computed with a warning, which strict mode
   * makes an error. While the table fits, leniency can touch no value that is stored.
   */
  @Override
  public void insist(Target target, Target.Work change) throws SQLException {
    try {
      change.run();
    } catch (SQLException e) {
      if (!isAboutAValue(e) || !computesOnlyWhatTheSourceDoes(target)) {
        throw e;
      }
      try (var unused = LENIENT.applyTo(target.sql().connection())) {
        change.run();
      }
    }
  }

  private static boolean isAboutAValue(SQLException e) {
    String state = String.valueOf(e.getSQLState());
    return state.startsWith("22") || state.equals("01000") || e.getErrorCode() == INCORRECT_VALUE;
  }

  private boolean computesOnlyWhatTheSourceDoes(Target target) throws SQLException {
    List<Column> computed = table.schema().columns().stream().filter(Column::isGenerated).toList();
    return !computed.isEmpty()
        && !table.hasTriggers()
        && computed.stream().allMatch(column -> route.schema().indexOf(column.name()) >= 0)
        && MySqlTable.read(target, route, table.name(), table.leftRunning())
            .faults(route.schema())
            .isEmpty();
  }

  private static void appendClash(StringBuilder text, Index.Part part, Row row) {
    int column = row.schema().indexOf(part.column());
    if (part.prefixLength() == 0) {
      SqlLiterals.appendEquals(text, row, column);
    } else {
      String end = "," + part.prefixLength() + ")";
      text.append("LEFT(").append(TableName.quote(part.column())).append(end).append("=LEFT(");
      SqlLiterals.appendCompared(text, row, column);
      text.append(end);
    }
  }
}
