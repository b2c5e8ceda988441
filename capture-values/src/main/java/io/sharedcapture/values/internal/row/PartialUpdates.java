package io.sharedcapture.values.internal.row;

import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;

/**
 * Makes ordinary updates of those that are logged under {@code
 * binlog_row_value_options=PARTIAL_JSON}. There the image after the update starts with a bit for
 * each JSON column, which is set if the column holds edits to its value in the image before.
 */
public final class PartialUpdates {
  private static final int HAS_EDITS = 1;
  private static final int LENGTH_BYTES = 4;

  private PartialUpdates() {}

  /**
   * Reads an event's pairs of images, and returns them with whole values.
   *
   * @throws MalformedBytesException if they do not fit the layout, or an edit does not fit its
   *     value
   */
  public static byte[] expand(RowLayout layout, ByteReader in) {
    long jsonColumns =
        layout.schema().columns().stream().filter(each -> each.type() == ColumnType.JSON).count();
    ByteWriter out = new ByteWriter(2 * in.remaining());
    while (in.remaining() > 0) {
      byte[] before = image(layout, in);
      long options = in.packedInteger();
      if (options != 0 && options != HAS_EDITS) {
        throw new MalformedBytesException("an update has value options that are not known");
      }
      byte[] edited = in.raw(options == HAS_EDITS ? (jsonColumns + 7) / 8 : 0);
      out.raw(before);
      writeWhole(layout, before, edited, image(layout, in), out);
    }
    return out.toByteArray();
  }

  private static void writeWhole(
      RowLayout layout, byte[] before, byte[] edited, byte[] after, ByteWriter out) {
    int[] was = layout.bounds(before, 0, before.length);
    int[] now = layout.bounds(after, 0, after.length);
    int copied = 0;
    for (int i = 0, bit = 0; i < layout.columnCount() && edited.length > 0; i++) {
      if (layout.column(i).type() == ColumnType.JSON) {
        if ((edited[bit / 8] >> (bit % 8) & 1) != 0) {
          JsonTree document = JsonTree.read(value(before, was, i));
          JsonEdits.apply(value(after, now, i), document);
          byte[] whole = document.toBytes();
          out.raw(after, copied, now[i] - copied);
          out.littleEndian(whole.length, LENGTH_BYTES).raw(whole);
          copied = now[i + 1];
        }
        bit++;
      }
    }
    out.raw(after, copied, after.length - copied);
  }

  private static byte[] image(RowLayout layout, ByteReader in) {
    return in.raw(layout.end(in.array(), in.offset(), in.limit()) - in.offset());
  }

  private static ByteReader value(byte[] image, int[] bounds, int column) {
    ByteReader in = new ByteReader(image, bounds[column], bounds[column + 1]);
    in.skip(LENGTH_BYTES);
    return in;
  }
}
