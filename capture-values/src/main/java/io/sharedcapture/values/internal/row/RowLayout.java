package io.sharedcapture.values.internal.row;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds the values in one schema's row images. An image is what the binlog holds under {@code
 * binlog_row_image=FULL}: a bit for each column, set if it is NULL, and then the other columns'
 * values. A layout is safe to share between threads.
 */
public final class RowLayout {
  /** The largest row image, in bytes. An update has two. */
  public static final int MAX_ROW_BYTES = 16 << 20;

  private final TableSchema schema;
  private final byte[] widths;
  private final MySqlCharset[] charsets;
  private final int[] keyColumns;
  private volatile @Nullable Map<String, Integer> places;

  private RowLayout(TableSchema schema) {
    List<Column> columns = schema.columns();
    this.schema = schema;
    widths = new byte[columns.size()];
    charsets = new MySqlCharset[columns.size()];
    for (int i = 0; i < widths.length; i++) {
      widths[i] = (byte) Widths.width(columns.get(i));
      charsets[i] = MySqlCharset.of(columns.get(i));
    }
    keyColumns =
        schema.keyColumns().stream().mapToInt(column -> schema.indexOf(column.name())).toArray();
  }

  public static RowLayout of(TableSchema schema) {
    return new RowLayout(schema);
  }

  public TableSchema schema() {
    return schema;
  }

  /** Returns the size that no image exceeds. */
  public long maxImageBytes() {
    long bytes = bitmapBytes();
    for (int i = 0; i < widths.length; i++) {
      bytes += lengthBytes(i) + Widths.maxBytes(column(i));
    }
    return bytes;
  }

  /**
   * Returns where the image that starts at {@code offset} ends.
   *
   * @throws MalformedBytesException if that is beyond {@code limit}
   */
  public int end(byte[] bytes, int offset, int limit) {
    int at = firstValue(offset, limit);
    for (int i = 0; i < widths.length; i++) {
      if (!isNull(bytes, offset, i)) {
        at = valueEnd(bytes, at, limit, widths[i]);
      }
    }
    return at;
  }

  /** Returns a view of the image. The bytes must never change afterwards. */
  public Row row(byte[] bytes, int offset, int end) {
    return new ImageRow(this, bytes, offset, end);
  }

  /** Returns bytes that are equal for two images exactly if their keys' values are identical. */
  public ByteBuffer key(byte[] bytes, int offset, int end) {
    int[] bounds = bounds(bytes, offset, end);
    ByteWriter key = new ByteWriter(32);
    for (int i : keyColumns) {
      if (isNull(bytes, offset, i)) {
        throw new MalformedBytesException("a row's key is NULL");
      }
      int from = bounds[i] + lengthBytes(i);
      int length = unpaddedEnd(i, bytes, from, bounds[i + 1]) - from;
      key.varint(length).raw(bytes, from, length);
    }
    return ByteBuffer.wrap(key.toByteArray());
  }

  /**
   * Says how a TABLE_MAP event differs from the schema, if it does.
   *
   * @param tableMap stands at the event's column count, and ends before its checksum
   */
  public Optional<String> mismatch(ByteReader tableMap) {
    return Optional.ofNullable(TableMapCheck.mismatch(schema.columns(), tableMap));
  }

  /** Returns what cuts this layout's images down to some of their columns. */
  public Projection onto(TableSchema selected) {
    return new Projection(this, selected);
  }

  /** Returns where each column starts, and then where the last ends. NULL takes no room. */
  int[] bounds(byte[] bytes, int offset, int end) {
    int[] bounds = new int[widths.length + 1];
    int at = firstValue(offset, end);
    for (int i = 0; i < widths.length; i++) {
      bounds[i] = at;
      if (!isNull(bytes, offset, i)) {
        at = valueEnd(bytes, at, end, widths[i]);
      }
    }
    if (at != end) {
      throw new MalformedBytesException("a row image has bytes left over");
    }
    bounds[widths.length] = at;
    return bounds;
  }

  /** Returns the column's place, or throws what {@link TableSchema#column} throws. */
  int placeOf(String name) {
    Map<String, Integer> known = places;
    if (known == null) {
      known = new HashMap<>();
      for (int i = 0; i < widths.length; i++) {
        known.put(column(i).name(), i);
      }
      places = known;
    }
    Integer place = known.get(name);
    return place != null ? place : schema.indexOf(schema.column(name).name());
  }

  /** Returns where the value ends without the padding that CHAR and BINARY may or may not have. */
  int unpaddedEnd(int column, byte[] bytes, int from, int to) {
    ColumnType type = column(column).type();
    return type == ColumnType.CHAR || type == ColumnType.BINARY
        ? charsets[column].endWithoutPadding(bytes, from, to)
        : to;
  }

  Column column(int index) {
    return schema.columns().get(index);
  }

  MySqlCharset charset(int column) {
    return charsets[column];
  }

  int width(int column) {
    return widths[column];
  }

  int lengthBytes(int column) {
    return Math.max(0, -widths[column]);
  }

  int columnCount() {
    return widths.length;
  }

  int[] keyColumns() {
    return keyColumns;
  }

  /** Appends a bitmap in which no column is NULL, and returns where it starts. */
  static int startImage(int columns, ByteWriter out) {
    int start = out.size();
    for (int i = 0; i < columns; i += 8) {
      out.u8(0);
    }
    return start;
  }

  static void setNull(ByteWriter out, int imageStart, int column) {
    out.array()[imageStart + (column >>> 3)] |= (byte) (1 << (column & 7));
  }

  static boolean isNull(byte[] bytes, int imageStart, int column) {
    return (bytes[imageStart + (column >>> 3)] & 1 << (column & 7)) != 0;
  }

  private int bitmapBytes() {
    return (widths.length + 7) >>> 3;
  }

  private int firstValue(int offset, int limit) {
    return advance(offset, bitmapBytes(), limit);
  }

  private static int valueEnd(byte[] bytes, int at, int limit, int width) {
    if (width > 0) {
      return advance(at, width, limit);
    }
    int from = advance(at, -width, limit);
    long length = 0;
    for (int i = from - 1; i >= at; i--) {
      length = length << 8 | (bytes[i] & 0xFF);
    }
    return advance(from, length, limit);
  }

  private static int advance(int at, long length, int limit) {
    if (length > limit - at) {
      throw new MalformedBytesException("a row image is cut short");
    }
    return at + (int) length;
  }
}
