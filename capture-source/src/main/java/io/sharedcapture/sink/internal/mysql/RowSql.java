package io.sharedcapture.sink.internal.mysql;

import com.mysql.cj.jdbc.JdbcStatement;
import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.sink.internal.Target;
import io.sharedcapture.values.internal.row.SqlLiterals;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The statements on one table's rows; each returns the server's count. All name every column that
 * can be written, so that no default or ON UPDATE of the target's has a say.
 */
final class RowSql {
  private static final String VALUE_COLUMN = "capture_value_";

  private final String table;
  private final List<String> names;
  private final int[] written;
  private final int[] key;

  /** The FLOAT(M,D) and DOUBLE(M,D) columns among the written ones. */
  private final int[] rounding;

  private final int[] json;
  private final int[] enums;
  private final String into;
  private final boolean listsKeys;
  private final Bulk insert;
  private final Bulk upsert;
  private final Bulk delete;
  private final Bulk count;

  RowSql(TableSchema source, MySqlTable target) {
    table = target.name().quoted();
    names = source.columnNames().stream().map(TableName::quote).toList();
    written =
        IntStream.range(0, names.size())
            .filter(i -> !target.schema().column(source.columns().get(i).name()).isGenerated())
            .toArray();
    key = places(source, source.key());
    listsKeys = source.keyColumns().stream().allMatch(column -> isListable(column.type()));
    rounding = written(source, SqlLiterals::rounds);
    json = written(source, column -> column.type() == ColumnType.JSON);
    enums = written(source, column -> column.type() == ColumnType.ENUM);
    into = "INSERT INTO " + table + " (" + joined(written, "%s") + ") ";
    insert = new Bulk(into + "VALUES ", ",", "");
    upsert =
        new Bulk(
            into + "VALUES ",
            ",",
            Arrays.stream(written)
                .mapToObj(i -> assignment(source.columns().get(i)))
                .collect(Collectors.joining(",", " AS capture_row ON DUPLICATE KEY UPDATE ", "")));
    delete = byKeys("DELETE FROM ", "");
    count = byKeys("SELECT COUNT(*) FROM ", " FOR UPDATE");
  }

  static int[] places(TableSchema schema, Index index) {
    return index.columnNames().stream().mapToInt(schema::indexOf).toArray();
  }

  long insert(Target target, List<Row> rows) throws SQLException {
    List<Row> apart = new ArrayList<>();
    List<Row> together = without(rows, this::needsColumns, apart);
    long inserted = insert.run(together, this::appendValues, updating(target, 1));
    for (Row row : apart) {
      StringBuilder sql = new StringBuilder(into).append("SELECT ");
      for (int i = 0; i < written.length; i++) {
        appendValue(sql.append(i == 0 ? "" : ","), row, written[i]);
      }
      inserted += target.update(sql.append(" FROM (SELECT 1) capture_row").append(columns(row)));
    }
    return inserted;
  }

  /** Counts 2 for each row that it changes, and at most 1 for any other. See {@link #hasJson}. */
  long upsert(Target target, List<Row> rows) throws SQLException {
    List<Row> apart = new ArrayList<>();
    List<Row> together = without(rows, row -> needsColumns(row) || hasInvalidLabel(row), apart);
    long counted = upsert.run(together, this::appendValues, updating(target, 2));
    for (Row row : apart) {
      counted += update(target, row, row) ? 2 : insert(target, List.of(row));
    }
    return counted;
  }

  long delete(Target target, List<Row> rows) throws SQLException {
    return delete.run(rows, this::appendKey, updating(target, 1));
  }

  /** Locks and counts the rows with these keys, for each of which so many are expected. */
  long count(Target target, List<Row> rows, long each) throws SQLException {
    return count.run(
        rows,
        this::appendKey,
        (sql, named) -> target.pipeline().run(each * named, () -> target.number(sql)));
  }

  /** Overwrites the row that has one row's key with another, and returns whether there was one. */
  boolean update(Target target, Row keyed, Row values) throws SQLException {
    StringBuilder sql = new StringBuilder("UPDATE " + table + columns(values) + " SET ");
    for (int i = 0; i < written.length; i++) {
      sql.append(i == 0 ? "" : ",").append(names.get(written[i])).append('=');
      appendValue(sql, values, written[i]);
    }
    appendCondition(sql.append(" WHERE "), keyed);
    // Under the driver's useAffectedRows, a row that stays as it was does not count.
    long counted = target.update(sql);
    boolean mayBeStale = hasJson() && !changedOneRow(target);
    boolean found =
        counted > 0
            || count.run(List.of(keyed), this::appendKey, (query, one) -> target.number(query)) > 0;
    if (found && mayBeStale && unsetOtherJson(target, keyed, values)) {
      target.update(sql);
    }
    return found;
  }

  /** The server skips a write that changes JSON only to what it takes for equal, as 1.5 to 1.50. */
  boolean hasJson() {
    return json.length > 0;
  }

  /** Makes a document that is not just the wanted one unequal to it, and says if there was one. */
  private boolean unsetOtherJson(Target target, Row keyed, Row values) throws SQLException {
    for (int column : json) {
      if (!values.isNull(values.schema().columns().get(column).name())) {
        String unset = "UPDATE %s SET %2$s = IF(JSON_TYPE(%2$s) = 'ARRAY', '{}', '[]') WHERE ";
        StringBuilder sql = new StringBuilder(unset.formatted(table, names.get(column)));
        appendCondition(sql, keyed);
        sql.append(" AND NOT ").append(SqlLiterals.holdsJson(values, column));
        if (target.update(sql) > 0) {
          return true;
        }
      }
    }
    return false;
  }

  /** Appends the condition that finds a row by its key. */
  void appendCondition(StringBuilder sql, Row row) {
    for (int i = 0; i < key.length; i++) {
      SqlLiterals.appendEquals(sql.append(i == 0 ? "(" : " AND "), row, key[i]);
    }
    sql.append(')');
  }

  /** Runs statements that are expected to count so much for each row. */
  private static Bulk.Runner updating(Target target, long each) {
    return (sql, rows) -> target.pipeline().run(each * rows, () -> target.update(sql));
  }

  /** Returns whether the last UPDATE changed a row. Its count also has those that it only found. */
  private static boolean changedOneRow(Target target) throws SQLException {
    String report =
        target.statement().unwrap(JdbcStatement.class).getResultSetInternal().getServerInfo();
    return report != null && report.contains("Changed: 1 ");
  }

  private int[] written(TableSchema source, Predicate<Column> wanted) {
    return Arrays.stream(written).filter(i -> wanted.test(source.columns().get(i))).toArray();
  }

  /** An ENUM or a SET would be copied by its text, which two of its values can share. */
  private static String assignment(Column column) {
    return (column.labels().isEmpty() ? "%1$s=capture_row.%1$s" : "%1$s=capture_row.%1$s|0")
        .formatted(TableName.quote(column.name()));
  }

  /** Returns the rows that one statement can write together, and adds the others to a list. */
  private static List<Row> without(List<Row> rows, Predicate<Row> isOdd, List<Row> odd) {
    List<Row> usual = new ArrayList<>(rows.size());
    rows.forEach(row -> (isOdd.test(row) ? odd : usual).add(row));
    return usual;
  }

  /** Strict mode refuses the number 0 for an ENUM. */
  private boolean hasInvalidLabel(Row row) {
    return enums.length > 0
        && Arrays.stream(enums)
            .anyMatch(i -> Objects.equals(row.getInt(row.schema().columns().get(i).name()), 0));
  }

  private boolean needsColumns(Row row) {
    return rounding.length > 0
        && Arrays.stream(rounding).anyMatch(column -> SqlLiterals.needsColumn(row, column));
  }

  /** Returns a table to join for each value that only a column can give, with a comma before it. */
  private String columns(Row row) {
    return Arrays.stream(rounding)
        .filter(column -> SqlLiterals.needsColumn(row, column))
        .mapToObj(column -> "," + SqlLiterals.asColumn(row, column, VALUE_COLUMN + column))
        .collect(Collectors.joining());
  }

  private static void appendValue(StringBuilder sql, Row row, int column) throws SQLException {
    if (SqlLiterals.needsColumn(row, column)) {
      sql.append(VALUE_COLUMN).append(column);
    } else {
      SqlLiterals.appendStored(sql, row, column);
    }
  }

  private void appendValues(StringBuilder sql, Row row) throws SQLException {
    for (int i = 0; i < written.length; i++) {
      SqlLiterals.appendStored(sql.append(i == 0 ? '(' : ','), row, written[i]);
    }
    sql.append(')');
  }

  private void appendKey(StringBuilder sql, Row row) {
    if (listsKeys) {
      appendKeyValues(sql, row);
    } else {
      appendCondition(sql, row);
    }
  }

  private void appendKeyValues(StringBuilder sql, Row row) {
    for (int i = 0; i < key.length; i++) {
      SqlLiterals.appendCompared(sql.append(i == 0 ? '(' : ','), row, key[i]);
    }
    sql.append(')');
  }

  private Bulk byKeys(String verb, String tail) {
    String where = verb + table + " WHERE ";
    return listsKeys
        ? new Bulk(where + "(" + joined(key, "%s") + ") IN (", ",", ")" + tail)
        : new Bulk(where, " OR ", tail);
  }

  private String joined(int[] places, String format) {
    return Arrays.stream(places)
        .mapToObj(place -> format.formatted(names.get(place)))
        .collect(Collectors.joining(","));
  }

  /** For the other types, IN does not convert a literal as = does. */
  static boolean isListable(ColumnType type) {
    return type.isInteger() || type.isText() || type.isBinary();
  }
}
