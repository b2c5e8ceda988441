package io.sharedcapture.values.internal.sql;

import java.io.ByteArrayInputStream;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Inserts many rows to a statement. The statements are prepared on the server, so that bytes travel
 * unescaped, and hold a few rows or a power of two, so that not many are needed for every call.
 */
final class BulkInserts {
  private static final int FEW_ROWS = 16;
  private static final int MAX_ROWS = 128;

  /** The driver keeps its buffer up to a mebibyte, and grows a larger one anew each time. */
  private static final int MAX_BYTES = 768 << 10;

  private static final int WORTH_STREAMING = 10 << 20;
  private static final int WORTH_PLAIN_QUOTING = 256 << 10;

  private final Sql sql;

  BulkInserts(Sql sql) {
    this.sql = sql;
  }

  /**
   * The server copies every parameter into a text of the statement, for its logs. With backslash
   * escapes that takes almost as long as storing the bytes, so they are off during a large insert.
   */
  void insert(String text, List<@Nullable Object[]> rows) throws SQLException {
    if (rows.stream().mapToLong(BulkInserts::bytesOf).sum() < WORTH_PLAIN_QUOTING) {
      send(text, rows);
      return;
    }
    try (var unused = SessionSettings.PLAIN_QUOTING.applyTo(sql.connection())) {
      send(text, rows);
    }
  }

  private void send(String text, List<@Nullable Object[]> rows) throws SQLException {
    for (int done = 0; done < rows.size(); ) {
      int fit = rowsThatFit(rows, done);
      int count = fit <= FEW_ROWS ? fit : Integer.highestOneBit(fit);
      int width = rows.get(done).length;
      PreparedStatement statement =
          sql.prepared(
              count + text,
              () ->
                  text.replace(
                      ":rows", String.join(",", Collections.nCopies(count, Sql.marks(width)))));
      for (int i = 0; i < count; i++) {
        bind(statement, i * width, rows.get(done + i));
      }
      statement.executeUpdate();
      statement.clearParameters();
      done += count;
    }
  }

  /** The driver sends a stream in parts. It would copy an array whole, and keep that buffer. */
  private static void bind(PreparedStatement statement, int offset, @Nullable Object[] row)
      throws SQLException {
    Sql.bind(statement, offset, row);
    for (int i = 0; i < row.length; i++) {
      if (row[i] instanceof byte[] blob && blob.length > WORTH_STREAMING) {
        statement.setBinaryStream(offset + i + 1, new ByteArrayInputStream(blob), blob.length);
      }
    }
  }

  private static int rowsThatFit(List<@Nullable Object[]> rows, int from) {
    long bytes = 0;
    int count = 0;
    while (from + count < rows.size() && count < MAX_ROWS) {
      bytes += bytesOf(rows.get(from + count));
      if (count > 0 && bytes > MAX_BYTES) {
        break;
      }
      count++;
    }
    return count;
  }

  private static long bytesOf(@Nullable Object[] row) {
    long bytes = 0;
    for (Object value : row) {
      bytes += value instanceof byte[] blob ? blob.length : 0;
    }
    return bytes;
  }
}
