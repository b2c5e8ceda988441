package io.sharedcapture.values.internal.row;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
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
}
