package io.sharedcapture.values.internal.row;

import io.sharedcapture.change.EnumValue;
import io.sharedcapture.change.Geometry;
import io.sharedcapture.change.RawText;
import io.sharedcapture.change.SetValue;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One value that is not NULL: {@code image[from, to)}, without its length or padding. */
record Cell(Column column, MySqlCharset charset, byte[] image, int from, int to) {

  /** Returns the value in the Java type that {@code Row.get} documents. */
  Object value() {
    return switch (column.type()) {
      case TINYINT, SMALLINT, MEDIUMINT, YEAR -> Integer.valueOf((int) bits());
      case INT -> column.unsigned() ? (Object) bits() : (Object) (int) bits();
      case BIGINT, BIT -> needsAllBits() ? bigInteger() : Long.valueOf(bits());
      case DECIMAL -> decimal();
      case FLOAT -> Float.valueOf((float) real());
      case DOUBLE -> Double.valueOf(real());
      case DATE, TIME, DATETIME, TIMESTAMP -> moment().toJava(column.type());
      case CHAR, VARCHAR, TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT -> text(charset, image, from, to);
      case BINARY, VARBINARY, TINYBLOB, BLOB, MEDIUMBLOB, LONGBLOB -> bytes();
      case JSON -> {
        byte[] printed = bytes();
        yield text(MySqlCharset.UTF8MB4, printed, 0, printed.length);
      }
      case ENUM, SET -> labelled();
      case GEOMETRY -> geometry();
      case VECTOR -> vector();
    };
  }

  /** Returns the number in an integer, YEAR, BIT, ENUM or SET column; see {@link #needsAllBits}. */
  long bits() {
    int width = to - from;
    if (column.type() == ColumnType.BIT) {
      return reader().bigEndian(width);
    }
    long bits = reader().littleEndian(width);
    if (column.type() == ColumnType.YEAR) {
      return bits == 0 ? 0 : 1900 + bits;
    }
    int spare = Long.SIZE - 8 * width;
    return column.type().isInteger() && !column.unsigned() ? bits << spare >> spare : bits;
  }

  /** Returns whether {@link #bits} is unsigned and may reach the sign bit. */
  boolean needsAllBits() {
    return switch (column.type()) {
      case BIGINT -> column.unsigned();
      case BIT -> column.length() == Long.SIZE;
      case SET -> column.labels().size() == Long.SIZE;
      default -> false;
    };
  }

  BigInteger bigInteger() {
    long bits = bits();
    return bits < 0 && needsAllBits()
        ? BigInteger.valueOf(bits & Long.MAX_VALUE).setBit(Long.SIZE - 1)
        : BigInteger.valueOf(bits);
  }

  BigDecimal decimal() {
    return Decimals.read(reader(), column.length(), column.scale());
  }

  double real() {
    long bits = reader().littleEndian(to - from);
    double value =
        column.type() == ColumnType.FLOAT
            ? Float.intBitsToFloat((int) bits)
            : Double.longBitsToDouble(bits);
    if (!Double.isFinite(value)) {
      throw new MalformedBytesException("a " + column.type() + " is not a finite number");
    }
    return value;
  }

  Moment moment() {
    return Moment.read(column, reader());
  }

  /** Returns the bytes as the server would send them: BINARY padded, and JSON printed. */
  byte[] bytes() {
    if (column.type() == ColumnType.JSON) {
      return JsonDocument.text(image, from, to);
    }
    byte[] bytes =
        new byte
            [column.type() == ColumnType.BINARY ? Math.max(column.length(), to - from) : to - from];
    System.arraycopy(image, from, bytes, 0, to - from);
    return bytes;
  }

  /** Returns whether both hold the same value, given that their columns have the same encoding. */
  boolean isIdenticalTo(Cell other) {
    return Arrays.equals(image, from, to, other.image, other.from, other.to)
        || (column.type() == ColumnType.JSON && JsonDocument.areIdentical(this, other));
  }

  int valueHash() {
    return Arrays.hashCode(bytes());
  }

  private ByteReader reader() {
    return new ByteReader(image, from, to);
  }

  private static Object text(MySqlCharset charset, byte[] bytes, int from, int to) {
    String text = charset.decode(bytes, from, to - from);
    return text != null
        ? text
        : new RawText(charset.sqlName(), Arrays.copyOfRange(bytes, from, to));
  }

  private Object labelled() {
    List<String> labels = labels();
    for (String label : labels) {
      byte[] raw = Labels.isRaw(label) ? Labels.bytes(labels, charset) : null;
      if (raw != null) {
        return new RawText(charset.sqlName(), raw);
      }
    }
    return column.type() == ColumnType.ENUM
        ? new EnumValue((int) bits(), labels.get(0))
        : new SetValue(bits(), labels);
  }

  /** Returns an ENUM's label, or those of a SET's members. */
  List<String> labels() {
    if (column.type() == ColumnType.ENUM) {
      return List.of(bits() == 0 ? "" : label((int) bits() - 1));
    }
    List<String> present = new ArrayList<>();
    for (long left = bits(); left != 0; left &= left - 1) {
      present.add(label(Long.numberOfTrailingZeros(left)));
    }
    return present;
  }

  private String label(int index) {
    if (index >= column.labels().size()) {
      throw new MalformedBytesException("a member of " + column.type() + " has no label");
    }
    return column.labels().get(index);
  }

  private Geometry geometry() {
    // Adding a NOT NULL spatial column can leave values with no bytes at all.
    ByteReader in = reader();
    return new Geometry(from == to ? 0 : in.littleEndian(4), in.raw(in.remaining()));
  }

  private float[] vector() {
    ByteReader in = reader();
    float[] vector = new float[(in.remaining() + Float.BYTES - 1) / Float.BYTES];
    for (int i = 0; i < vector.length; i++) {
      vector[i] = Float.intBitsToFloat((int) in.littleEndian(Float.BYTES));
    }
    return vector;
  }
}
