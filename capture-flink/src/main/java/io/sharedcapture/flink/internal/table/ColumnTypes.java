package io.sharedcapture.flink.internal.table;

import io.sharedcapture.change.RawText;
import io.sharedcapture.change.Row;
import io.sharedcapture.change.SetValue;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;

/**
 * Which of Flink's types hold a MySQL column exactly. A few are taken although a rare value does
 * not fit, such as a zero date, and such a value fails the job.
 */
final class ColumnTypes {
  private static final int MOST_DIGITS = 38;
  private static final int FLOAT_BITS = 24;
  private static final int DOUBLE_BITS = 53;

  /** Turns what {@code Row.get} returns into Flink's form, or into null if this value has none. */
  interface Conversion {
    @Nullable Object apply(Object value, Row row);
  }

  private ColumnTypes() {}

  /** Returns how to convert a column's values, or null if the type cannot hold them. */
  static @Nullable Conversion conversion(Column column, LogicalType type) {
    ColumnType source = column.type();
    BigInteger most = largestWhole(column);
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> when(isFlag(column), (value, row) -> flag(((Number) value).intValue()));
      case TINYINT -> when(fits(most, Byte.SIZE - 1), (value, row) -> ((Number) value).byteValue());
      case SMALLINT ->
          when(fits(most, Short.SIZE - 1), (value, row) -> ((Number) value).shortValue());
      case INTEGER ->
          when(fits(most, Integer.SIZE - 1), (value, row) -> ((Number) value).intValue());
      case BIGINT -> when(fits(most, Long.SIZE - 1), (value, row) -> ((Number) value).longValue());
      case FLOAT ->
          when(
              source == ColumnType.FLOAT || fits(most, FLOAT_BITS),
              (value, row) -> ((Number) value).floatValue());
      case DOUBLE ->
          when(
              source == ColumnType.FLOAT || source == ColumnType.DOUBLE || fits(most, DOUBLE_BITS),
              (value, row) -> ((Number) value).doubleValue());
      case DECIMAL -> decimal(column, most, (DecimalType) type);
      case CHAR, VARCHAR -> text(column, LogicalTypeChecks.getLength(type));
      case BINARY ->
          when(
              isFixed(column) && bytes(column) == LogicalTypeChecks.getLength(type),
              bytesOf(column));
      case VARBINARY ->
          when(
              bytes(column) >= 0 && bytes(column) <= LogicalTypeChecks.getLength(type),
              bytesOf(column));
      case DATE ->
          when(
              source == ColumnType.DATE,
              (value, row) ->
                  value instanceof LocalDate day ? Integer.valueOf((int) day.toEpochDay()) : null);
      case TIME_WITHOUT_TIME_ZONE ->
          when(
              source == ColumnType.TIME && column.scale() <= 3 && isPrecise(type, column),
              (value, row) -> timeOfDay((Duration) value));
      case TIMESTAMP_WITHOUT_TIME_ZONE ->
          when(
              source == ColumnType.DATETIME && isPrecise(type, column),
              (value, row) ->
                  value instanceof LocalDateTime time
                      ? TimestampData.fromLocalDateTime(time)
                      : null);
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          when(
              source == ColumnType.TIMESTAMP && isPrecise(type, column),
              (value, row) ->
                  value instanceof Instant time ? TimestampData.fromInstant(time) : null);
      case ARRAY -> array(source, ((ArrayType) type).getElementType());
      default -> null;
    };
  }

  /** Returns the type to suggest for a column. */
  static String usual(Column column) {
    BigInteger most = largestWhole(column);
    return switch (column.type()) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, BIT, YEAR ->
          fits(most, Integer.SIZE - 1)
              ? "INT"
              : fits(most, Long.SIZE - 1) ? "BIGINT" : "DECIMAL(20, 0)";
      case DECIMAL ->
          column.length() > MOST_DIGITS
              ? "STRING"
              : "DECIMAL(" + column.length() + ", " + column.scale() + ")";
      case FLOAT, DOUBLE, DATE -> column.type().name();
      case TIME -> column.scale() > 3 ? "STRING" : "TIME(" + column.scale() + ")";
      case DATETIME -> "TIMESTAMP(" + column.scale() + ")";
      case TIMESTAMP -> "TIMESTAMP_LTZ(" + column.scale() + ")";
      case VECTOR -> "ARRAY<FLOAT>";
      default -> hasNoText(column) ? "BYTES" : "STRING";
    };
  }

  private static @Nullable Conversion when(boolean fits, Conversion conversion) {
    return fits ? conversion : null;
  }

  /** Returns the largest value of a column of whole numbers, or null for any other. */
  private static @Nullable BigInteger largestWhole(Column column) {
    int sign = column.unsigned() ? 0 : 1;
    return switch (column.type()) {
      case TINYINT -> ones(8 - sign);
      case SMALLINT -> ones(16 - sign);
      case MEDIUMINT -> ones(24 - sign);
      case INT -> ones(32 - sign);
      case BIGINT -> ones(64 - sign);
      case BIT -> ones(column.length());
      case YEAR -> BigInteger.valueOf(2155);
      case DECIMAL ->
          column.scale() == 0 ? BigInteger.TEN.pow(column.length()).subtract(BigInteger.ONE) : null;
      default -> null;
    };
  }

  private static BigInteger ones(int bits) {
    return BigInteger.ONE.shiftLeft(bits).subtract(BigInteger.ONE);
  }

  private static boolean fits(@Nullable BigInteger most, int bits) {
    return most != null && most.bitLength() <= bits;
  }

  private static boolean isFlag(Column column) {
    return column.type() == ColumnType.TINYINT
        || (column.type() == ColumnType.BIT && column.length() == 1);
  }

  private static @Nullable Boolean flag(int number) {
    return (number == 0 || number == 1) ? Boolean.valueOf(number == 1) : null;
  }

  private static @Nullable Conversion decimal(
      Column column, @Nullable BigInteger most, DecimalType type) {
    int room = type.getPrecision() - type.getScale();
    return when(
        most != null
            ? most.toString().length() <= room
            : column.type() == ColumnType.DECIMAL
                && column.scale() <= type.getScale()
                && column.length() - column.scale() <= room,
        (value, row) ->
            DecimalData.fromBigDecimal(
                value instanceof BigDecimal exact ? exact : new BigDecimal(value.toString()),
                type.getPrecision(),
                type.getScale()));
  }

  private static @Nullable Conversion text(Column column, int length) {
    long longest =
        switch (column.type()) {
          case CHAR, VARCHAR -> column.length();
          case TINYTEXT -> 0xFF;
          case TEXT -> 0xFFFF;
          case MEDIUMTEXT -> 0xFFFFFF;
          case ENUM ->
              column.labels().stream()
                  .mapToInt(label -> label.codePointCount(0, label.length()))
                  .max()
                  .orElse(0);
          case SET -> String.join(",", column.labels()).codePoints().count();
          default -> Integer.MAX_VALUE;
        };
    return when(
        !hasNoText(column) && longest <= length,
        (value, row) ->
            value instanceof RawText
                ? null
                : utf8(value instanceof String text ? text : row.getString(column.name())));
  }

  /** Flink would encode it at its first copy, and far more slowly. */
  private static @Nullable StringData utf8(@Nullable String text) {
    return text == null ? null : StringData.fromBytes(text.getBytes(StandardCharsets.UTF_8));
  }

  private static boolean hasNoText(Column column) {
    return column.type().isBinary()
        || column.type() == ColumnType.GEOMETRY
        || column.type() == ColumnType.VECTOR;
  }

  private static boolean isFixed(Column column) {
    return column.type() == ColumnType.BINARY || column.type() == ColumnType.BIT;
  }

  /** Returns the most bytes that a value has, or -1 for a column that has none to give. */
  private static int bytes(Column column) {
    return switch (column.type()) {
      case BINARY, VARBINARY -> column.length();
      case BIT -> (column.length() + 7) / 8;
      case TINYBLOB -> 0xFF;
      case BLOB -> 0xFFFF;
      case MEDIUMBLOB -> 0xFFFFFF;
      default ->
          hasNoText(column) || column.type().hasCharset() || column.type() == ColumnType.JSON
              ? Integer.MAX_VALUE
              : -1;
    };
  }

  private static Conversion bytesOf(Column column) {
    return (value, row) -> value instanceof byte[] ? value : row.getBytes(column.name());
  }

  private static boolean isPrecise(LogicalType type, Column column) {
    return LogicalTypeChecks.getPrecision(type) >= column.scale();
  }

  private static @Nullable Integer timeOfDay(Duration time) {
    return time.isNegative() || time.toDays() > 0 ? null : Integer.valueOf((int) time.toMillis());
  }

  private static @Nullable Conversion array(ColumnType source, LogicalType element) {
    if (source == ColumnType.VECTOR && element.getTypeRoot() == LogicalTypeRoot.FLOAT) {
      return (value, row) -> new GenericArrayData((float[]) value);
    }
    return when(
        source == ColumnType.SET
            && element.getTypeRoot() == LogicalTypeRoot.VARCHAR
            && LogicalTypeChecks.getLength(element) == Integer.MAX_VALUE,
        (value, row) ->
            new GenericArrayData(
                ((SetValue) value).labels().stream().map(StringData::fromString).toArray()));
  }
}
