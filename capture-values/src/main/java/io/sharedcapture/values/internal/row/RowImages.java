package io.sharedcapture.values.internal.row;

import static io.sharedcapture.values.internal.row.ImageWriter.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.change.EnumValue;
import io.sharedcapture.change.Geometry;
import io.sharedcapture.change.InvalidDate;
import io.sharedcapture.change.RawText;
import io.sharedcapture.change.Row;
import io.sharedcapture.change.SetValue;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes rows of Java values, and gives a row's image. */
public final class RowImages {
  private RowImages() {}

  /**
   * Returns a row. A column that is not named is NULL. Besides the types that {@code Row.get}
   * returns, any number or Boolean does for a number, and a String for a label, a date or a time.
   *
   * @throws CaptureException with {@code INVALID_ARGUMENT} if a column cannot hold its value
   */
  public static Row of(TableSchema schema, Map<String, ? extends @Nullable Object> javaValues) {
    RowLayout layout = RowLayout.of(schema);
    Map<Integer, @Nullable Object> values = new HashMap<>();
    javaValues.forEach((name, value) -> values.put(layout.placeOf(name), value));
    ByteWriter out = new ByteWriter();
    RowLayout.startImage(layout.columnCount(), out);
    for (int i = 0; i < layout.columnCount(); i++) {
      append(layout, i, values.get(i), out);
    }
    return layout.row(out.toByteArray(), 0, out.size());
  }

  /** Appends a column's value to an image that begins where the writer does. */
  static void append(RowLayout layout, int i, @Nullable Object value, ByteWriter out) {
    TableSchema schema = layout.schema();
    Column column = layout.column(i);
    try {
      if (value == null) {
        require(column.nullable() && !schema.keyColumns().contains(column));
        RowLayout.setNull(out, 0, i);
      } else {
        write(layout, i, value, out);
      }
    } catch (IllegalArgumentException
        | ArithmeticException
        | ClassCastException
        | DateTimeException
        | MalformedBytesException e) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "Column "
              + column.name()
              + " of "
              + schema.name()
              + " cannot hold "
              + (value == null ? "NULL" : "this " + value.getClass().getSimpleName())
              + ".",
          "Give it a value that fits " + ColumnSql.type(column) + " exactly.");
    }
  }

  /** Returns a copy of the row's image. */
  public static byte[] bytes(Row row) {
    return ImageRow.of(row).image();
  }

  public static ByteWriter append(Row row, ByteWriter out) {
    return ImageRow.of(row).appendTo(out);
  }

  /** Returns the size of the row's image in bytes. */
  public static int size(Row row) {
    return ImageRow.of(row).size();
  }

  private static void write(RowLayout layout, int index, Object value, ByteWriter out) {
    Column column = layout.column(index);
    switch (column.type()) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, BIT, YEAR ->
          ImageWriter.bits(layout, index, integer(column, value), out);
      case ENUM, SET -> ImageWriter.bits(layout, index, members(column, value), out);
      case FLOAT, DOUBLE -> ImageWriter.real(column, ((Number) value).doubleValue(), out);
      case DECIMAL -> {
        BigDecimal number = new BigDecimal(value.toString());
        require(number.signum() >= 0 || !column.unsigned());
        ImageWriter.bytes(layout, index, number.toPlainString().getBytes(UTF_8), out);
      }
      case DATE, TIME, DATETIME, TIMESTAMP -> {
        Moment moment = moment(column.type(), value).checked(column.type());
        int start = out.size();
        moment.write(column, out);
        Cell stored = new Cell(column, MySqlCharset.BINARY, out.array(), start, out.size());
        require(
            moment.equals(stored.moment())
                && moment.micros() % Decimals.powerOfTen(6 - column.scale()) == 0);
      }
      default -> {
        byte[] bytes = content(column, value);
        require(bytes.length <= Widths.maxBytes(column));
        boolean isJson = column.type() == ColumnType.JSON;
        ImageWriter.bytes(layout, index, isJson ? JsonDocument.stored(bytes) : bytes, out);
      }
    }
  }

  private static long integer(Column column, Object value) {
    if (value instanceof Boolean flag) {
      return flag ? 1 : 0;
    }
    BigInteger number = new BigDecimal(((Number) value).toString()).toBigIntegerExact();
    boolean signed = column.type().isInteger() && !column.unsigned();
    require(
        signed
            ? number.bitLength() < Long.SIZE
            : number.signum() >= 0 && number.bitLength() <= Long.SIZE);
    return number.longValue();
  }

  private static long members(Column column, Object value) {
    if (value instanceof Number) {
      return integer(column, value);
    }
    if (column.type() == ColumnType.ENUM) {
      return value instanceof EnumValue member
          ? member.number()
          : place(column, (String) value) + 1;
    }
    if (value instanceof SetValue members) {
      return members.bits();
    }
    long bits = 0;
    for (String label : ((String) value).split(",", -1)) {
      bits |= label.isEmpty() ? 0 : 1L << place(column, label);
    }
    return bits;
  }

  private static int place(Column column, String label) {
    require(column.labels().contains(label));
    return column.labels().indexOf(label);
  }

  private static Moment moment(ColumnType type, Object value) {
    if (value instanceof String || value instanceof InvalidDate) {
      return Moment.parse(type, value.toString().getBytes(UTF_8));
    }
    if (type == ColumnType.TIME) {
      Duration signed =
          value instanceof LocalTime time ? Duration.ofNanos(time.toNanoOfDay()) : (Duration) value;
      Duration length = signed.abs();
      require(length.toNanosPart() % 1000 == 0);
      return new Moment(
          signed.isNegative(),
          0,
          0,
          0,
          Math.toIntExact(length.toHours()),
          length.toMinutesPart(),
          length.toSecondsPart(),
          length.toNanosPart() / 1000);
    }
    LocalDateTime time =
        switch (type) {
          case DATE -> ((LocalDate) value).atStartOfDay();
          case TIMESTAMP -> LocalDateTime.ofInstant((Instant) value, ZoneOffset.UTC);
          default -> (LocalDateTime) value;
        };
    require(time.truncatedTo(ChronoUnit.MICROS).equals(time));
    return Moment.of(time);
  }

  private static byte[] content(Column column, Object value) {
    if (value instanceof String text
        && (column.type().isText() || column.type() == ColumnType.JSON)) {
      byte[] bytes = MySqlCharset.of(column).encode(text);
      if (bytes == null || (column.length() > 0 && text.codePoints().count() > column.length())) {
        throw new IllegalArgumentException("the text does not fit");
      }
      return bytes;
    }
    ByteWriter out = new ByteWriter();
    if (value instanceof RawText raw && raw.charset().equals(column.charset())) {
      out.raw(raw.bytes());
    } else if (value instanceof Geometry shape && column.type() == ColumnType.GEOMETRY) {
      out.littleEndian(shape.srid(), 4).raw(shape.wkb());
    } else if (value instanceof float[] vector && column.type() == ColumnType.VECTOR) {
      for (float element : vector) {
        out.littleEndian(Float.floatToRawIntBits(element), Float.BYTES);
      }
    } else {
      out.raw((byte[]) value);
    }
    return out.toByteArray();
  }
}
