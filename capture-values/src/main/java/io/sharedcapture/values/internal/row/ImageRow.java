package io.sharedcapture.values.internal.row;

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
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A row that decodes its values from an image when they are asked for. */
final class ImageRow implements Row {
  private final RowLayout layout;
  private final byte[] bytes;
  private final int offset;
  private final int end;
  private volatile int @Nullable [] bounds;

  ImageRow(RowLayout layout, byte[] bytes, int offset, int end) {
    this.layout = layout;
    this.bytes = bytes;
    this.offset = offset;
    this.end = end;
  }

  static ImageRow of(Row row) {
    if (row instanceof ImageRow image) {
      return image;
    }
    throw new CaptureException(
        Reason.INVALID_ARGUMENT,
        "The row was not made by this library.",
        "Build rows for tests with the test kit.");
  }

  byte[] image() {
    return Arrays.copyOfRange(bytes, offset, end);
  }

  ByteWriter appendTo(ByteWriter out) {
    return out.raw(bytes, offset, size());
  }

  int size() {
    return end - offset;
  }

  /** Returns the column's value, or null if it is NULL. */
  @Nullable Cell cell(int index) {
    int[] known = bounds;
    if (known == null) {
      known = layout.bounds(bytes, offset, end);
      bounds = known;
    }
    if (RowLayout.isNull(bytes, offset, index)) {
      return null;
    }
    int from = known[index] + layout.lengthBytes(index);
    return new Cell(
        layout.column(index),
        layout.charset(index),
        bytes,
        from,
        layout.unpaddedEnd(index, bytes, from, known[index + 1]));
  }

  @Override
  public TableSchema schema() {
    return layout.schema();
  }

  @Override
  public boolean isNull(String column) {
    return cell(layout.placeOf(column)) == null;
  }

  @Override
  public @Nullable Object get(String column) {
    return get(layout.placeOf(column));
  }

  @Override
  public @Nullable Object get(int index) {
    if (index < 0 || index >= layout.columnCount()) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          schema().name() + " has no column number " + index + ".",
          "Use a number from 0 to " + (layout.columnCount() - 1) + ".");
    }
    Cell cell = cell(index);
    return cell == null ? null : cell.value();
  }

  @Override
  public @Nullable Boolean getBoolean(String column) {
    Cell cell =
        suited(
            column,
            "Boolean",
            type -> type.isInteger() || type == ColumnType.BIT || type == ColumnType.YEAR);
    return cell == null ? null : cell.bits() != 0;
  }

  @Override
  public @Nullable Integer getInt(String column) {
    Cell cell = suited(column, "Integer", ImageRow::isExactNumber);
    return cell == null ? null : (int) whole(cell, Integer.SIZE, "Integer");
  }

  @Override
  public @Nullable Long getLong(String column) {
    Cell cell = suited(column, "Long", ImageRow::isExactNumber);
    return cell == null ? null : whole(cell, Long.SIZE, "Long");
  }

  @Override
  public @Nullable BigInteger getBigInteger(String column) {
    Cell cell = suited(column, "BigInteger", ImageRow::isExactNumber);
    return cell == null ? null : whole(cell, "BigInteger");
  }

  @Override
  public @Nullable BigDecimal getBigDecimal(String column) {
    Cell cell = suited(column, "BigDecimal", ImageRow::isExactNumber);
    if (cell == null) {
      return null;
    }
    return cell.column().type() == ColumnType.DECIMAL
        ? cell.decimal()
        : new BigDecimal(cell.bigInteger());
  }

  @Override
  public @Nullable Float getFloat(String column) {
    return typed(column, ColumnType.FLOAT, Float.class);
  }

  @Override
  public @Nullable Double getDouble(String column) {
    Cell cell =
        suited(column, "Double", type -> type == ColumnType.DOUBLE || type == ColumnType.FLOAT);
    return cell == null ? null : cell.real();
  }

  @Override
  public @Nullable String getString(String column) {
    Cell cell = suited(column, "String", type -> !isBytes(type));
    if (cell == null) {
      return null;
    }
    ColumnType type = cell.column().type();
    return switch (type) {
      case DATE, TIME, DATETIME, TIMESTAMP -> cell.moment().format(type, cell.column().scale());
      case DECIMAL -> cell.decimal().toPlainString();
      case DOUBLE -> Doubles.format(cell.real());
      default -> {
        Object value = cell.value();
        if (value instanceof RawText) {
          throw unrepresentable(
              cell, "String", "has bytes that stand for no Unicode character", "getBytes");
        }
        yield value.toString();
      }
    };
  }

  @Override
  public byte @Nullable [] getBytes(String column) {
    Cell cell =
        suited(
            column,
            "byte[]",
            type ->
                isBytes(type)
                    || type.hasCharset()
                    || type == ColumnType.JSON
                    || type == ColumnType.BIT);
    if (cell == null) {
      return null;
    }
    if (cell.column().labels().isEmpty()) {
      return cell.bytes();
    }
    byte[] labels = Labels.bytes(cell.labels(), cell.charset());
    if (labels == null) {
      throw unrepresentable(
          cell, "byte[]", "has a label that its character set lacks", "getString");
    }
    return labels;
  }

  @Override
  public @Nullable LocalDate getLocalDate(String column) {
    return typed(column, ColumnType.DATE, LocalDate.class);
  }

  @Override
  public @Nullable LocalDateTime getLocalDateTime(String column) {
    return typed(column, ColumnType.DATETIME, LocalDateTime.class);
  }

  @Override
  public @Nullable Instant getInstant(String column) {
    return typed(column, ColumnType.TIMESTAMP, Instant.class);
  }

  @Override
  public @Nullable Duration getDuration(String column) {
    return typed(column, ColumnType.TIME, Duration.class);
  }

  @Override
  public @Nullable EnumValue getEnum(String column) {
    return typed(column, ColumnType.ENUM, EnumValue.class);
  }

  @Override
  public @Nullable SetValue getSet(String column) {
    return typed(column, ColumnType.SET, SetValue.class);
  }

  @Override
  public @Nullable Geometry getGeometry(String column) {
    return typed(column, ColumnType.GEOMETRY, Geometry.class);
  }

  @Override
  public float @Nullable [] getVector(String column) {
    return typed(column, ColumnType.VECTOR, float[].class);
  }

  @Override
  public List<Object> key() {
    int[] columns = layout.keyColumns();
    Object[] values = new Object[columns.length];
    for (int i = 0; i < columns.length; i++) {
      Object value = get(columns[i]);
      if (value == null) {
        throw new MalformedBytesException("a row's key is NULL");
      }
      values[i] = value instanceof byte[] array ? ByteBuffer.wrap(array).asReadOnlyBuffer() : value;
    }
    return List.of(values);
  }

  @Override
  public Map<String, @Nullable Object> toMap() {
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (int i = 0; i < layout.columnCount(); i++) {
      values.put(layout.column(i).name(), get(i));
    }
    return values;
  }

  @Override
  public boolean equals(Object other) {
    if (!(other instanceof ImageRow that)
        || (layout != that.layout && !Schemas.haveSameRows(schema(), that.schema()))) {
      return false;
    }
    for (int i = 0; i < layout.columnCount(); i++) {
      Cell mine = cell(i);
      Cell theirs = that.cell(i);
      if (mine == null ? theirs != null : theirs == null || !mine.isIdenticalTo(theirs)) {
        return false;
      }
    }
    return true;
  }

  @Override
  public int hashCode() {
    int hash = 0;
    for (int i = 0; i < layout.columnCount(); i++) {
      Cell cell = cell(i);
      hash = 31 * hash + (cell == null ? 0 : cell.valueHash());
    }
    return hash;
  }

  @Override
  public String toString() {
    return "Row of " + schema().name() + " " + schema().columnNames();
  }

  private <T> @Nullable T typed(String column, ColumnType wanted, Class<T> javaType) {
    Cell cell = suited(column, javaType.getSimpleName(), type -> type == wanted);
    if (cell == null) {
      return null;
    }
    Object value = cell.value();
    if (value instanceof InvalidDate) {
      throw unrepresentable(
          cell, javaType.getSimpleName(), "is a zero or invalid date", "getString");
    } else if (value instanceof RawText) {
      throw unrepresentable(
          cell, javaType.getSimpleName(), "has a label that is not text", "getBytes");
    }
    return javaType.cast(value);
  }

  /** The type is checked before NULL is, so that a wrong getter fails on the first row. */
  private @Nullable Cell suited(String name, String javaType, Predicate<ColumnType> suits) {
    int index = layout.placeOf(name);
    Column column = layout.column(index);
    if (!suits.test(column.type())) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "Column "
              + column.name()
              + " of "
              + schema().name()
              + " is "
              + column.type()
              + ", which cannot be read as "
              + javaType
              + ".",
          "Use the getter for that type, or get.");
    }
    return cell(index);
  }

  private long whole(Cell cell, int size, String javaType) {
    if (cell.column().type() != ColumnType.DECIMAL && !cell.needsAllBits()) {
      long bits = cell.bits();
      if (size == Long.SIZE || bits == (int) bits) {
        return bits;
      }
    }
    BigInteger value = whole(cell, javaType);
    if (value.bitLength() >= size) {
      throw unrepresentable(cell, javaType, "is out of range", "getBigInteger");
    }
    return value.longValue();
  }

  private BigInteger whole(Cell cell, String javaType) {
    if (cell.column().type() != ColumnType.DECIMAL) {
      return cell.bigInteger();
    }
    BigDecimal value = cell.decimal();
    if (value.stripTrailingZeros().scale() > 0) {
      throw unrepresentable(cell, javaType, "has a fraction", "getBigDecimal");
    }
    return value.toBigInteger();
  }

  private CaptureException unrepresentable(Cell cell, String javaType, String why, String getter) {
    return new CaptureException(
        Reason.VALUE_UNREPRESENTABLE,
        "A value in column "
            + cell.column().name()
            + " of "
            + schema().name()
            + " cannot be read as "
            + javaType
            + ": it "
            + why
            + ".",
        "Read it with " + getter + " or get.");
  }

  private static boolean isExactNumber(ColumnType type) {
    return switch (type) {
      case DECIMAL, BIT, YEAR, ENUM, SET -> true;
      default -> type.isInteger();
    };
  }

  private static boolean isBytes(ColumnType type) {
    return type.isBinary() || type == ColumnType.GEOMETRY || type == ColumnType.VECTOR;
  }
}
