package io.sharedcapture.store.internal.row;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Base64;
import java.util.stream.Collectors;

/**
 * Moves values over JDBC exactly, on a connection with {@code SessionSettings.EXACT}. The driver
 * sees only numbers, ASCII and raw result bytes, so none of its conversions or settings plays a
 * part.
 */
public final class SqlValues {
  private SqlValues() {}

  /** Returns the expressions that a {@link RowReader} reads for a key's columns. */
  public static String selectList(TableSchema schema) {
    return schema.columns().stream()
        .map(column -> select(column, TableName.quote(column.name())))
        .collect(Collectors.joining(", "));
  }

  /** Returns one item of such a list, for an expression that has the column's type. */
  public static String select(Column column, String expression) {
    return switch (column.type()) {
      case BIT, YEAR, ENUM, SET -> "CAST(" + expression + " AS SIGNED)";
      case BIGINT -> column.unsigned() ? "CAST(" + expression + " AS SIGNED)" : expression;
      // The server prints only six digits of a FLOAT, and only D decimals of a DOUBLE(M,D).
      case FLOAT, DOUBLE -> "CAST(" + expression + " AS DOUBLE)";
      case DATE, TIME, DATETIME, TIMESTAMP, VECTOR -> "CAST(" + expression + " AS BINARY)";
      default -> expression;
    };
  }

  /** Returns SQL for bytes that tell the types within a JSON column, which its text does not. */
  public static String jsonTypes(Column column) {
    return "CAST(" + JsonType.lettersSql(TableName.quote(column.name())) + " AS BINARY)";
  }

  /** Returns SQL with one parameter that stands for a value of a key's column. */
  public static String placeholder(Column column) {
    return switch (column.type()) {
      case TINYINT,
          SMALLINT,
          MEDIUMINT,
          INT,
          BIGINT,
          DECIMAL,
          YEAR,
          ENUM,
          DATE,
          DATETIME,
          TIMESTAMP ->
          "?";
      // The bit operation makes it unsigned; a server-prepared cast would stop at the signed
      // maximum.
      case BIT, SET -> "(CAST(? AS SIGNED) | 0)";
      case FLOAT, DOUBLE -> "CAST(? AS DOUBLE)";
      // Without CONCAT, a server-prepared statement reads 21:05:25 as a day in May 2021.
      case TIME -> "CAST(CONCAT(?) AS TIME(6))";
      case CHAR, VARCHAR, TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT ->
          "CONVERT(FROM_BASE64(?) USING "
              + MySqlCharset.of(column).sqlName()
              + ") COLLATE "
              + TableName.quote(String.valueOf(column.collation()));
      default -> "FROM_BASE64(?)";
    };
  }

  /** Sets the parameter of a placeholder that a column is compared with. */
  public static void bind(PreparedStatement statement, int index, Row row, int column)
      throws SQLException {
    Cell cell = ImageRow.of(row).cell(column);
    if (cell == null) {
      statement.setNull(index, Types.NULL);
      return;
    }
    Column definition = cell.column();
    switch (definition.type()) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, YEAR, ENUM, BIT, SET -> {
        long bits = cell.bits();
        if (bits < 0 && definition.type() == ColumnType.BIGINT && definition.unsigned()) {
          statement.setBigDecimal(index, new BigDecimal(cell.bigInteger()));
        } else {
          statement.setLong(index, bits);
        }
      }
      case DECIMAL -> statement.setBigDecimal(index, cell.decimal());
      case FLOAT, DOUBLE -> statement.setString(index, Double.toString(cell.real()));
      case DATE, TIME, DATETIME, TIMESTAMP ->
          statement.setString(index, cell.moment().format(definition.type(), definition.scale()));
      default -> statement.setString(index, Base64.getEncoder().encodeToString(cell.bytes()));
    }
  }

  /**
   * Returns whether the server finds this value by comparing the bare column with a placeholder.
   * Otherwise the column has to be cast, which no index serves: a SET's 64th member compares as a
   * sign, and the largest FLOAT(M,D) is out of its own range.
   */
  public static boolean isFoundByIndex(Row row, int column) {
    Cell cell = ImageRow.of(row).cell(column);
    return cell == null
        || !(isAboveDeclaredRange(cell)
            || (cell.column().type() == ColumnType.SET && cell.bits() < 0));
  }

  /** FLOAT(10,2) stores 99999999.99 as the nearest float, which is 100000000. */
  static boolean isAboveDeclaredRange(Cell cell) {
    Column column = cell.column();
    return column.type() == ColumnType.FLOAT
        && column.length() > 0
        && Math.abs(cell.real()) > declaredMaximum(column);
  }

  static double declaredMaximum(Column column) {
    return Double.parseDouble("1e" + (column.length() - column.scale()))
        - 1 / Double.parseDouble("1e" + column.scale());
  }
}
