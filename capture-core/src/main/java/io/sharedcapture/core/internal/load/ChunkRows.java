package io.sharedcapture.core.internal.load;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.values.internal.Heap;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.row.RowLayout;
import io.sharedcapture.values.internal.row.RowReader;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;

/** The rows of a chunk that is being read, kept within its bounds. The first row always fits. */
final class ChunkRows {

  /** Loading a row takes several copies of it. */
  static final int LARGEST_ROW = Math.min(RowLayout.MAX_ROW_BYTES, Heap.roomFor(7));

  private static final int FIRST_BATCH = 8;
  private static final int MAX_BATCH = 4096;

  private final TableName table;
  private final int maxRows;
  private final int maxBytes;
  private final ByteWriter images = new ByteWriter(8192);
  private int[] ends = new int[64];
  private int count;

  ChunkRows(TableName table, int maxRows, int maxBytes) {
    this.table = table;
    this.maxRows = maxRows;
    this.maxBytes = maxBytes;
  }

  int count() {
    return count;
  }

  int roomInRows() {
    return maxRows - count;
  }

  boolean isFull() {
    return count >= maxRows || images.size() >= maxBytes;
  }

  /** Returns whether so many rows of the largest possible size would fit in a chunk. */
  boolean surelyHolds(long rows, long maxImageBytes) {
    return maxImageBytes <= maxBytes / rows;
  }

  /**
   * Returns how many rows to ask for next. Rows beyond the bounds have to be received and thrown
   * away, so where sizes are open the batches start small and follow what was seen.
   */
  int nextBatch(long maxImageBytes) {
    long room = (long) maxBytes - images.size();
    long likely =
        count == 0
            ? FIRST_BATCH
            : Math.min(
                Math.min((long) FIRST_BATCH * count, MAX_BATCH), room * count / images.size() + 1);
    return (int) Math.min(maxRows - count, Math.max(room / maxImageBytes, likely));
  }

  /** Adds the result's current row, or returns false if there is no room for it. */
  boolean add(RowReader reader, ResultSet result) throws SQLException {
    int start = images.size();
    reader.append(result, images);
    if (images.size() - start > LARGEST_ROW) {
      throw tooLarge();
    }
    if (count > 0 && (count >= maxRows || images.size() > maxBytes)) {
      images.truncate(start);
      return false;
    }
    if (count == ends.length) {
      ends = Arrays.copyOf(ends, 2 * count);
    }
    ends[count++] = images.size();
    return true;
  }

  CaptureException tooLarge() {
    if (LARGEST_ROW < RowLayout.MAX_ROW_BYTES) {
      return new CaptureException(Heap.tooSmallFor("A row of " + table), null);
    }
    return new CaptureException(
        Reason.TABLE_UNSUPPORTED,
        table + " has a row of more than 16 MiB, the largest that can be captured.",
        "Subscribe without the large column, or shrink the row and reload.");
  }

  /** Returns a copy of one row's image. */
  byte[] image(int row) {
    return Arrays.copyOfRange(images.array(), row == 0 ? 0 : ends[row - 1], ends[row]);
  }

  void keepFirst(int rows) {
    count = rows;
    images.truncate(rows == 0 ? 0 : ends[rows - 1]);
  }

  Chunk toChunk(byte[] resumeToken, boolean last) {
    return new Chunk(images.toByteArray(), Arrays.copyOf(ends, count), resumeToken, last);
  }
}
