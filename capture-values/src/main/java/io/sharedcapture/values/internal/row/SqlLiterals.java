package io.sharedcapture.values.internal.row;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.sharedcapture.change.RawText;
import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.Digest;
import java.math.BigDecimal;
import java.sql.SQLDataException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Set;
import java.util.zip.Deflater;

/**
 * Writes values into a statement's text, for a session in UTC under {@code SessionSettings.EXACT}'s
 * SQL mode. This spares the driver and the server most of what a placeholder costs. A value becomes
 * digits, hexadecimal or base64, or stands in quotes if it is printable ASCII with no quote or
 * backslash, so no value can be taken for SQL.
 */
public final class SqlLiterals {
  /** How each subquery begins that makes a JSON value. */
  static final String SUBQUERY = "(WITH RECURSIVE capture_";

  private static final int MAX_HEX_BYTES = 1024;
  private static final int BASE64_STEP = 3 << 14;
  private static final int MAX_UNCOMPRESSED_BYTES = 256 << 10;
  private static final Set<String> EXTEND_ASCII = Set.of("utf8mb4", "utf8mb3", "latin1", "ascii");

  private SqlLiterals() {}

  /**
   * Appends what stores exactly this value, unless it {@linkplain #needsColumn needs a column}.
   *
   * @throws SQLDataException if nothing does; its message holds no value
   */
  public static void appendStored(StringBuilder sql, Row row, int column) throws SQLDataException {
    Cell cell = ImageRow.of(row).cell(column);
    if (cell == null) {
      sql.append("NULL");
    } else if (cell.column().type() == ColumnType.ENUM && cell.bits() == 0) {
      sql.append(
          cell.charset().minBytesPerCharacter() > 1
              ? "_binary'0000'"
              : "'" + zerosThatAreNoLabel(cell.column()) + "'");
    } else if (cell.column().type() == ColumnType.JSON) {
      sql.append(JsonSql.of(JsonDocument.of(cell)));
    } else {
      append(sql, cell);
    }
  }

  /** Returns the bytes that a row takes in the log. */
  public static int sizeOf(Row row) {
    return ImageRow.of(row).size();
  }

  /** Returns whether the column is a FLOAT(M,D) or a DOUBLE(M,D). */
  public static boolean rounds(Column column) {
    return (column.type() == ColumnType.FLOAT || column.type() == ColumnType.DOUBLE)
        && column.length() > 0;
  }

  /**
   * Returns whether the server would round or refuse this value on its way into a column that
   * {@link #rounds}. Such a column can hold any number all the same: the server neither checks one
   * that it copies from another column, nor those that are there when ALTER TABLE declares M and D.
   */
  public static boolean needsColumn(Row row, int column) {
    Column definition = row.schema().columns().get(column);
    Cell cell = rounds(definition) ? ImageRow.of(row).cell(column) : null;
    if (cell == null) {
      return false;
    }
    double value = cell.real();
    double unit = powerOfTen(definition.scale());
    double whole = Math.floor(value);
    double rounded = whole + Math.rint((value - whole) * unit) / unit;
    double stored = definition.type() == ColumnType.FLOAT ? (float) rounded : rounded;
    return Double.compare(stored, value) != 0
        || Math.abs(rounded) > powerOfTen(definition.length() - definition.scale()) - 1 / unit;
  }

  /** Returns a table of one row, whose only column has such a value. Both have the given name. */
  public static String asColumn(Row row, int column, String name) {
    Cell cell = Objects.requireNonNull(ImageRow.of(row).cell(column));
    return "JSON_TABLE('\"%s\"', '$' COLUMNS (%s %s%s PATH '$')) %2$s"
        .formatted(
            cell.real(), name, cell.column().type(), cell.column().unsigned() ? " UNSIGNED" : "");
  }

  /** Appends what a column that holds this value is equal to. It must not be JSON. */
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
    if (isFoundByIndex(row, column)) {
      sql.append(name);
    } else {
      sql.append("CAST(").append(name);
      sql.append(definition.type() == ColumnType.SET ? " AS UNSIGNED)" : " AS DOUBLE)");
    }
    appendCompared(sql.append('='), row, column);
  }

  /**
   * Returns a condition that a JSON column has the text and the types of this value, which is not
   * NULL. For {@code =}, 1.50 is 1.5, and a DECIMAL is a double.
   */
  public static String holdsJson(Row row, int column) {
    Cell cell = Objects.requireNonNull(ImageRow.of(row).cell(column));
    JsonDocument document = JsonDocument.of(cell);
    return "(SHA2(%s, 256) = '%s' AND SHA2(%s, 256) = '%s')"
        .formatted(
            TableName.quote(cell.column().name()),
            Digest.of(document.text()),
            SqlValues.jsonTypes(cell.column()),
            Digest.of(document.reportedTypes()));
  }

  /** Returns what {@link #appendCompared} appends. */
  public static String compared(Row row, int column) {
    StringBuilder sql = new StringBuilder();
    appendCompared(sql, row, column);
    return sql.toString();
  }

  /**
   * Returns whether the server finds this value by comparing the bare column with it. Otherwise the
   * column has to be cast, which no index serves: a SET's 64th member compares as a sign, and a
   * number is rounded before it is looked up.
   */
  public static boolean isFoundByIndex(Row row, int column) {
    Cell cell = ImageRow.of(row).cell(column);
    return cell == null
        || !(needsColumn(row, column)
            || (cell.column().type() == ColumnType.SET && cell.bits() < 0));
  }

  /**
   * Returns whether the values from an offset on take temporary tables. Those cost the server some
   * megabytes until the statement ends, so one statement should have few such rows.
   */
  public static boolean takesTemporaryTables(StringBuilder sql, int from) {
    return sql.indexOf(SUBQUERY, from) >= 0;
  }

  /** Returns SQL for text, which gives NULL if that is not UTF-8 or exceeds the packet size. */
  static String utf8(byte[] text) {
    StringBuilder sql = new StringBuilder("CONVERT(");
    if (text.length <= MAX_UNCOMPRESSED_BYTES) {
      bytes(sql, text);
    } else {
      bytes(sql.append("UNCOMPRESS("), compressed(text)).append(')');
    }
    return sql.append(" USING utf8mb4)").toString();
  }

  /** Returns what the server's COMPRESS would. */
  private static byte[] compressed(byte[] bytes) {
    ByteWriter out = new ByteWriter().littleEndian(bytes.length, 4);
    Deflater deflater = new Deflater(Deflater.BEST_SPEED);
    deflater.setInput(bytes);
    deflater.finish();
    byte[] part = new byte[1 << 16];
    while (!deflater.finished()) {
      out.raw(part, 0, deflater.deflate(part));
    }
    deflater.end();
    return out.toByteArray();
  }

  private static double powerOfTen(int exponent) {
    return BigDecimal.ONE.scaleByPowerOfTen(exponent).doubleValue();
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
      if (cell.value() instanceof RawText) {
        // Given invalid bytes, CONVERT would make NULL of them. This fails instead.
        sql.append('_').append(charset).append(" x'");
        sql.append(HexFormat.of().formatHex(cell.bytes())).append('\'');
      } else {
        bytes(sql.append("CONVERT("), cell.bytes()).append(" USING ").append(charset).append(')');
      }
      sql.append(" COLLATE ").append(TableName.quote(String.valueOf(cell.column().collation())));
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
    // With room for the rest of the statement, lest a large value's buffer be doubled.
    sql.ensureCapacity(sql.length() + bytes.length / 3 * 4 + (1 << 14));
    sql.append("FROM_BASE64('");
    for (int at = 0; at < bytes.length; at += BASE64_STEP) {
      byte[] part = Arrays.copyOfRange(bytes, at, Math.min(bytes.length, at + BASE64_STEP));
      sql.append(Base64.getEncoder().encodeToString(part));
    }
    return sql.append("')");
  }
}
