package io.sharedcapture.core.internal.load;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.conf.PropertySet;
import com.mysql.cj.jdbc.JdbcConnection;
import io.sharedcapture.change.Row;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.catalog.Definitions;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Optional;

/**
 * Reads a table in chunks along its key. Only the server ever orders two keys.
 *
 * <p>The rows after key (a, b, c) are read as three ranges in turn: those with the same a and b and
 * a later c, those with the same a and a later b, and those with a later a. Each is a plain index
 * range, whatever the directions of the parts. So a chunk takes several statements, and each sees
 * the table as it is at that time: all after the call began, and before it returned.
 */
public final class ChunkReader {
  private static final int SPARE_ROWS = 1000;
  private static final int SPARE_BYTES = 1 << 20;

  private final TableSchema schema;
  private final ChunkQueries queries;

  public ChunkReader(TableSchema selected) {
    if (!selected.hasKey()) {
      throw new CaptureException(
          Definitions.keyless(selected.name(), "Its load waits. Add a key"), null);
    }
    schema = selected;
    queries = new ChunkQueries(selected);
  }

  /**
   * Reads the next rows: at least one unless the chunk is the last, and beyond the first no more
   * than the bounds allow. If the key was altered since the token was made, the load starts over.
   *
   * @param connection in autocommit mode, with {@code SessionSettings.EXACT}
   * @param resumeToken that of the previous chunk, or empty for the first
   * @throws CaptureException with {@code TABLE_UNSUPPORTED} for a row of more than 16 MiB
   */
  public Chunk read(Connection connection, byte[] resumeToken, int maxRows, int maxBytes)
      throws SQLException {
    PropertySet driver = connection.unwrap(JdbcConnection.class).getPropertySet();
    // It would hold rows to the server's max_allowed_packet, which binds only what the server is
    // sent.
    driver.getMemorySizeProperty(PropertyKey.maxAllowedPacket).setValue(Integer.MAX_VALUE);
    // It would have the server wait ten minutes for a frozen reader, with the table's lock held.
    driver.getIntegerProperty(PropertyKey.netTimeoutForStreamingResults).setValue(0);
    ChunkRows rows = new ChunkRows(schema.name(), Math.max(1, maxRows), Math.max(1, maxBytes));
    ResumeToken token = ResumeToken.decode(resumeToken, queries.keyLayout());
    if (token == null) {
      Row bound = queries.lastKey(connection);
      if (bound == null) {
        return rows.toChunk(new byte[0], true);
      }
      token = new ResumeToken(bound, null, 0);
    }
    Scan scan = new Scan(connection, rows, token);
    scan.fill();
    return rows.toChunk(scan.token.encode(queries.keyLayout()), scan.token.isFinished());
  }

  /**
   * Reads all rows in the range of keys that a chunk has covered, unless there are many more now.
   *
   * @param resumeToken the one with which that chunk was read. It must have a row
   */
  public Optional<Chunk> readAgain(Connection connection, byte[] resumeToken, Chunk first)
      throws SQLException {
    ResumeToken start = ResumeToken.decode(resumeToken, queries.keyLayout());
    ResumeToken end =
        Objects.requireNonNull(ResumeToken.decode(first.resumeToken(), queries.keyLayout()));
    Row bound = end.isFinished() ? end.bound() : Objects.requireNonNull(end.done());
    ResumeToken range =
        start == null
            ? new ResumeToken(bound, null, 0)
            : new ResumeToken(bound, start.done(), start.part());
    Chunk again =
        read(
            connection,
            range.encode(queries.keyLayout()),
            2 * first.ends().length + SPARE_ROWS,
            2 * first.images().length + SPARE_BYTES);
    return Optional.of(again).filter(Chunk::last);
  }

  /** The reading of one chunk. */
  private final class Scan {
    private final Connection connection;
    private final ChunkRows rows;
    private ResumeToken token;

    Scan(Connection connection, ChunkRows rows, ResumeToken token) {
      this.connection = connection;
      this.rows = rows;
      this.token = token;
    }

    void fill() throws SQLException {
      boolean hasRoom = true;
      while (hasRoom && !token.isFinished() && !rows.isFull()) {
        int batch = rows.nextBatch(queries.maxImageBytes());
        hasRoom = queries.isOrdered() ? readInOrder(batch) : readToFence(batch);
      }
    }

    /** Returns false if a row did not fit. */
    private boolean readInOrder(int batch) throws SQLException {
      int before = rows.count();
      int part = token.part();
      int read = queries.readRows(connection, range(), batch, rows);
      if (rows.count() > before) {
        token = token.upTo(queries.keyOf(rows.image(rows.count() - 1)));
      }
      if (read != ChunkQueries.OVERFLOW && read < batch) {
        token = token.afterRange(part);
      }
      return read != ChunkQueries.OVERFLOW;
    }

    /**
     * An index on prefixes finds ranges but cannot order them, and sorting would read the rest of
     * the table. So this picks a key some way ahead, and takes every row up to it in any order. If
     * they are too many, one of them becomes a nearer fence.
     */
    private boolean readToFence(int batch) throws SQLException {
      int before = rows.count();
      Row fence = queries.keyAt(connection, range(), batch - 1);
      while (queries.readRows(
              connection,
              fence == null ? range() : range().upToFence(fence, true),
              rows.roomInRows() + 1L,
              rows)
          == ChunkQueries.OVERFLOW) {
        int fitted = rows.count() - before;
        rows.keepFirst(before);
        if (before > 0) {
          return false;
        }
        Row nearer =
            queries.keyAt(
                connection,
                fence == null ? range() : range().upToFence(fence, false),
                (fitted - 1) / 2);
        fence = nearer != null ? nearer : fence;
      }
      token = fence == null ? token.afterRange(token.part()) : token.upTo(fence);
      return true;
    }

    private KeyCondition range() {
      Row done = token.done();
      return (done == null ? queries.where() : queries.where().after(done, token.part()))
          .notAfter(token.bound());
    }
  }
}
