package io.sharedcapture.values.internal.row;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.values.internal.bytes.ByteWriter;

/**
 * Appends single values to a row image: the inverse of {@link Cell}. A value that the column cannot
 * hold gives an {@link IllegalArgumentException}.
 */
final class ImageWriter {
  private ImageWriter() {}

  /** Writes an integer, YEAR, BIT, ENUM or SET. */
  static void bits(RowLayout layout, int index, long bits, ByteWriter out) {
    Column column = layout.column(index);
    int width = layout.width(index);
    int spare =
        Long.SIZE
            - switch (column.type()) {
              case BIT -> column.length();
              case SET -> column.labels().size();
              default -> 8 * width;
            };
    require(
        switch (column.type()) {
          case YEAR -> bits == 0 || (bits > 1900 && bits < 2156);
          case ENUM -> bits >= 0 && bits <= column.labels().size();
          default ->
              bits
                  == (column.type().isInteger() && !column.unsigned()
                      ? bits << spare >> spare
                      : bits << spare >>> spare);
        });
    switch (column.type()) {
      case BIT -> out.bigEndian(bits, width);
      case YEAR -> out.u8(bits == 0 ? 0 : (int) bits - 1900);
      default -> out.littleEndian(bits, width);
    }
  }

  static void real(Column column, double value, ByteWriter out) {
    if (column.type() == ColumnType.FLOAT) {
      require(Float.isFinite((float) value));
      out.littleEndian(Float.floatToRawIntBits((float) value), Float.BYTES);
    } else {
      require(Double.isFinite(value));
      out.littleEndian(Double.doubleToRawLongBits(value), Double.BYTES);
    }
  }

  /**
   * Writes any other type, from the bytes that the server sends for it as text, or from the stored
   * form of JSON.
   */
  static void bytes(RowLayout layout, int index, byte[] value, ByteWriter out) {
    Column column = layout.column(index);
    int lengthBytes = layout.lengthBytes(index);
    switch (column.type()) {
      case DECIMAL -> Decimals.write(value, column.length(), column.scale(), out);
      case DATE, TIME, DATETIME, TIMESTAMP -> Moment.parse(column.type(), value).write(column, out);

      default -> {
        int length = layout.unpaddedEnd(index, value, 0, value.length);
        require(length < 1L << (8 * lengthBytes));
        out.littleEndian(length, lengthBytes).raw(value, 0, length);
      }
    }
  }

  static void require(boolean fits) {
    if (!fits) {
      throw new IllegalArgumentException("the value does not fit");
    }
  }
}
