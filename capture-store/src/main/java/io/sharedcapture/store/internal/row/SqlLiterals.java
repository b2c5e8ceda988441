package io.sharedcapture.store.internal.row;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableName;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Set;

/**
 * Writes values into a statement's text, for a session in UTC under {@code SessionSettings.EXACT}'s
 * SQL mode. This spares the driver and the server most of what a placeholder costs. A value becomes
 * digits, hexadecimal or base64, or stands in quotes if it is printable ASCII with no quote or
 * backslash, so no value can be taken for SQL.
 */
public final class SqlLiterals {
  private static final int MAX_HEX_BYTES = 1024;
  private static final Set<String> EXTEND_ASCII = Set.of("utf8mb4", "utf8mb3", "latin1", "ascii");

  private SqlLiterals() {}

  /** Appends what stores exactly this value. */
  public static void appendStored(StringBuilder sql, Row row, int column) {
    Cell cell = ImageRow.of(row).cell(column);
    if (cell == null) {
      sql.append("NULL");
    } else if (cell.column().type() == ColumnType.ENUM && cell.bits() == 0) {
      sql.append(
          cell.charset().minBytesPerCharacter() > 1
              ? "_binary'0000'"
              : "'" + zerosThatAreNoLabel(cell.column()) + "'");
    } else if (SqlValues.isAboveDeclaredRange(cell)) {
      real(sql, Math.copySign(SqlValues.declaredMaximum(cell.column()), cell.real()));
    } else {
      append(sql, cell);
    }
  }

  /** Appends what a column that holds this value is equal to. */
  public static void appendCompared(StringBuilder sql, Row row, int column) {
    Cell cell = ImageRow.of(row).cell(column);
    if (cell == null) {
      sql.append("NULL");
    } else {
      append(sql, cell);
    }
  }

  /** Appends a condition that the column of this name has the value, by an index if possible. */
  public static void appendEquals(StringBuilder sql, Row row, int column) {
    Column definition = row.schema().columns().get(column);
    String name = TableName.quote(definition.name());
    if (SqlValues.isFoundByIndex(row, column)) {
      sql.append(name);
    } else {
      sql.append("CAST(").append(name);
      sql.append(definition.type() == ColumnType.SET ? " AS UNSIGNED)" : " AS DOUBLE)");
    }
    appendCompared(sql.append('='), row, column);
  }

  /**
   * Returns whether the values from an offset on take temporary tables. Those cost the server some
   * megabytes until the statement ends, so one statement should have few such rows.
   */
  public static boolean takesTemporaryTables(StringBuilder sql, int from) {
    return sql.indexOf(JsonColumnValues.START, from) >= 0;
  }

  private static void append(StringBuilder sql, Cell cell) {
    Column column = cell.column();
    switch (column.type()) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, YEAR, ENUM, BIT, SET -> {
        long bits = cell.bits();
        if (bits < 0 && cell.needsAllBits()) {
          sql.append(Long.toUnsignedString(bits));
        } else {
          sql.append(bits);
        }
      }
      case DECIMAL -> sql.append(cell.decimal().toPlainString());
      case FLOAT, DOUBLE -> real(sql, cell.real());
      case DATE, DATETIME, TIMESTAMP -> moment(sql, cell);
      case TIME -> moment(sql.append("CAST("), cell).append(" AS TIME(6))");
      case CHAR, VARCHAR, TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT -> text(sql, cell);
      case JSON -> {
        JsonDocument document = JsonDocument.of(cell);
        StringBuilder parsed = bytes(new StringBuilder("CAST(CONVERT("), document.text());
        parsed.append(" USING utf8mb4) AS JSON)");
        sql.append(JsonPatches.exact(document, parsed.toString()));
      }
      default -> bytes(sql, cell.bytes());
    }
  }

  /** Strict mode refuses an ENUM's number 0, but takes it as ASCII digits that are no label. */
  private static String zerosThatAreNoLabel(Column column) {
    String zeros = "0";
    while (column.labels().contains(zeros)) {
      zeros += "0";
    }
    return zeros;
  }

  private static void real(StringBuilder sql, double value) {
    sql.append("CAST('").append(value).append("' AS DOUBLE)");
  }

  private static StringBuilder moment(StringBuilder sql, Cell cell) {
    Column column = cell.column();
    return sql.append('\'')
        .append(cell.moment().format(column.type(), column.scale()))
        .append('\'');
  }

  private static void text(StringBuilder sql, Cell cell) {
    String charset = cell.charset().sqlName();
    int length = cell.to() - cell.from();
    if (EXTEND_ASCII.contains(charset) && isPlain(cell)) {
      sql.append('\'').append(new String(cell.image(), cell.from(), length, US_ASCII)).append('\'');
    } else if (cell.charset() == MySqlCharset.UTF8MB4 && length <= MAX_HEX_BYTES) {
      sql.append("_utf8mb4 x'").append(HexFormat.of().formatHex(cell.bytes())).append('\'');
    } else {
      bytes(sql.append("CONVERT("), cell.bytes()).append(" USING ").append(charset);
      sql.append(") COLLATE ").append(TableName.quote(String.valueOf(cell.column().collation())));
    }
  }

  private static boolean isPlain(Cell cell) {
    byte[] image = cell.image();
    for (int i = cell.from(); i < cell.to(); i++) {
      if (image[i] < ' ' || image[i] > '~' || image[i] == '\'' || image[i] == '\\') {
        return false;
      }
    }
    return true;
  }

  private static StringBuilder bytes(StringBuilder sql, byte[] bytes) {
    if (bytes.length <= MAX_HEX_BYTES) {
      return sql.append("_binary x'").append(HexFormat.of().formatHex(bytes)).append('\'');
    }
    String encoded = Base64.getEncoder().encodeToString(bytes);
    // With room for the rest of the statement, lest a large value's buffer be doubled.
    sql.ensureCapacity(sql.length() + encoded.length() + (1 << 14));
    return sql.append("FROM_BASE64('").append(encoded).append("')");
  }
}
