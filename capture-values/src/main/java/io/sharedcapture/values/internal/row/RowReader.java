package io.sharedcapture.values.internal.row;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.sql.ResultSet;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.time.DateTimeException;

/**
 * Makes row images of results that begin with a {@link SqlValues#select} of each column, and then
 * the {@link SqlValues#jsonTypes} of each JSON column.
 */
public final class RowReader {
  private final RowLayout layout;

  /** For each JSON column, where the result has its types. */
  private final int[] typesAt;

  public RowReader(RowLayout layout) {
    this.layout = layout;
    typesAt = new int[layout.columnCount()];
    int next = typesAt.length + 1;
    for (int i = 0; i < typesAt.length; i++) {
      if (layout.column(i).type() == ColumnType.JSON) {
        typesAt[i] = next++;
      }
    }
  }

  /**
   * Appends the current row.
   *
   * @throws SQLDataException if a value does not fit the schema, so the table was altered
   */
  public void append(ResultSet result, ByteWriter out) throws SQLException {
    int start = RowLayout.startImage(layout.columnCount(), out);
    for (int i = 0; i < layout.columnCount(); i++) {
      try {
        if (!appendValue(result, i, out)) {
          RowLayout.setNull(out, start, i);
        }
      } catch (IllegalArgumentException
          | MalformedBytesException
          | DateTimeException
          | SQLDataException e) {
        // The cause is left out, since the driver's message quotes the value.
        throw new SQLDataException(
            "Column "
                + layout.column(i).name()
                + " of "
                + layout.schema().name()
                + " holds a value that its stored type cannot.",
            "22000");
      }
    }
  }

  /** Returns false for NULL. */
  private boolean appendValue(ResultSet result, int index, ByteWriter out) throws SQLException {
    Column column = layout.column(index);
    switch (column.type()) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, BIT, YEAR, ENUM, SET -> {
        long bits = result.getLong(index + 1);
        if (result.wasNull()) {
          return false;
        }
        ImageWriter.bits(layout, index, bits, out);
      }
      case FLOAT, DOUBLE -> {
        double value = result.getDouble(index + 1);
        if (result.wasNull()) {
          return false;
        }
        ImageWriter.real(column, value, out);
      }
      default -> {
        byte[] value = result.getBytes(index + 1);
        if (value == null) {
          return false;
        }
        if (typesAt[index] > 0) {
          byte[] types = result.getBytes(typesAt[index]);
          ImageWriter.require(types != null);
          value = JsonDocument.stored(value, types);
        }
        ImageWriter.bytes(layout, index, value, out);
      }
    }
    return true;
  }
}
