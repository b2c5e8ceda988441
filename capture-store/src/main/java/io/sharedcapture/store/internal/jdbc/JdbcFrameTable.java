package io.sharedcapture.store.internal.jdbc;

import io.sharedcapture.store.internal.frame.Frame;
import io.sharedcapture.store.internal.frame.FrameHeader;
import io.sharedcapture.store.internal.frame.FrameKind;
import io.sharedcapture.store.internal.frame.FrameRef;
import io.sharedcapture.store.internal.frame.Link;
import io.sharedcapture.store.internal.frame.PieceRef;
import io.sharedcapture.store.internal.storage.FrameTable;
import io.sharedcapture.values.internal.bytes.Digest;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The table {@code capture_frame}. Queries for links leave the payloads unread. */
record JdbcFrameTable(Statements sql, long capture) implements FrameTable {
  private static final String LINK =
      """
      number, stream, kind, previous, previous_digest, schema_frame, subscription, first_position,
      last_position, changes, stored_at, payload_size, piece, piece_size, piece_digest, digest""";
  private static final String BY_NUMBER =
      " FROM capture_frame WHERE capture = ? AND number IN :ids";
  private static final String OF_STREAM =
      "SELECT number FROM capture_frame FORCE INDEX (by_stream) WHERE capture = ? AND stream = ? AND ";
  private static final int PAYLOAD_COLUMN = 17;
  private static final int DELETE_STEP = 200;

  @Override
  public List<Link> linksAfter(long number, int limit) {
    return sql.list(
        "SELECT "
            + LINK
            + " FROM capture_frame FORCE INDEX (PRIMARY)"
            + " WHERE capture = ? AND number > ? ORDER BY number LIMIT ?",
        JdbcFrameTable::link,
        capture,
        number,
        limit);
  }

  @Override
  public List<Link> linksOf(long stream, long after, long upTo, int limit) {
    return sql.list(
        "SELECT "
            + LINK
            + " FROM capture_frame FORCE INDEX (by_stream)"
            + " WHERE capture = ? AND stream = ? AND number > ? AND number <= ?"
            + " ORDER BY number LIMIT ?",
        JdbcFrameTable::link,
        capture,
        stream,
        after,
        upTo,
        limit);
  }

  @Override
  public Map<Long, Link> links(Collection<Long> numbers) {
    Map<Long, Link> links = new HashMap<>();
    sql.listByIds("SELECT " + LINK + BY_NUMBER, numbers, JdbcFrameTable::link, capture)
        .forEach(link -> links.put(link.number(), link));
    return links;
  }

  @Override
  public long lastNumber() {
    return sql.number("SELECT MAX(number) FROM capture_frame WHERE capture = ?", capture);
  }

  @Override
  public Map<Long, Frame> frames(Collection<Long> numbers) {
    Map<Long, Frame> frames = new HashMap<>();
    sql.listByIds(
            "SELECT " + LINK + ", payload" + BY_NUMBER,
            numbers,
            row -> new Frame(link(row), row.getBytes(PAYLOAD_COLUMN)),
            capture)
        .forEach(frame -> frames.put(frame.link().number(), frame));
    return frames;
  }

  @Override
  public List<Entry> entriesAfter(long stream, long number, int limit) {
    return sql.list(
        """
        SELECT stream, number, previous, IF(kind = 'BARRIER', subscription, 0)
        FROM capture_frame FORCE INDEX (by_stream)
        WHERE capture = ? AND (stream > ? OR stream = ? AND number > ?)
        ORDER BY stream, number LIMIT ?""",
        row -> new Entry(row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4)),
        capture,
        stream,
        stream,
        number,
        limit);
  }

  @Override
  public long lastUpTo(long stream, long number) {
    return sql.number(
        OF_STREAM + "number <= ? ORDER BY number DESC LIMIT 1", capture, stream, number);
  }

  @Override
  public long lastStoredBefore(long stream, long from, long millis) {
    return sql.number(
        OF_STREAM + "number >= ? AND stored_at < ? ORDER BY number DESC LIMIT 1",
        capture,
        stream,
        from,
        millis);
  }

  @Override
  public long firstReaching(long stream, long after, long position) {
    return sql.number(
        OF_STREAM + "number > ? AND last_position >= ? ORDER BY number LIMIT 1",
        capture,
        stream,
        after,
        position);
  }

  @Override
  public List<Long> barriersAfter(long stream, long after, long subscription) {
    return sql.list(
        OF_STREAM + "number > ? AND kind = 'BARRIER' AND subscription = ? ORDER BY number",
        row -> row.getLong(1),
        capture,
        stream,
        after,
        subscription);
  }

  @Override
  public boolean lacksChunkAfter(long stream, long after, long subscription) {
    String lacking =
        """
        SELECT f.number FROM capture_frame f FORCE INDEX (by_stream)
        LEFT JOIN capture_piece p ON p.capture = f.capture AND p.id = f.piece
        WHERE f.capture = ? AND f.stream = ? AND f.number > ? AND f.subscription = ?
          AND f.kind = 'SNAPSHOT' AND p.id IS NULL LIMIT 1""";
    return sql.number(lacking, capture, stream, after, subscription) != 0;
  }

  @Override
  public void deleteOf(long stream, long subscription) {
    sql.update(
        "DELETE FROM capture_frame WHERE capture = ? AND stream = ? AND subscription = ?",
        capture,
        stream,
        subscription);
  }

  @Override
  public void insert(List<Frame> frames) {
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Frame frame : frames) {
      FrameHeader header = frame.header();
      PieceRef piece = header.piece();
      rows.add(
          new @Nullable Object[] {
            capture,
            header.number(),
            header.stream(),
            header.kind().name(),
            header.previous().number(),
            header.previous().digest().bytes(),
            header.schemaFrame(),
            header.subscription(),
            header.firstPosition(),
            header.lastPosition(),
            header.changes(),
            header.storedAt(),
            (long) header.payloadSize(),
            piece == null ? 0L : piece.id(),
            piece == null ? 0L : piece.size(),
            piece == null ? null : piece.digest().bytes(),
            frame.link().digest().bytes(),
            frame.payload()
          });
    }
    sql.insert("INSERT INTO capture_frame (capture, " + LINK + ", payload) VALUES :rows", rows);
  }

  @Override
  public void delete(Collection<Long> numbers) {
    sql.updateByIds("DELETE" + BY_NUMBER, numbers, capture);
  }

  @Override
  public void deleteStream(long stream) {
    List<Link> links = linksOf(stream, 0, Long.MAX_VALUE, DELETE_STEP);
    while (!links.isEmpty()) {
      new JdbcPieceTable(sql, capture).delete(Link.pieces(links));
      delete(links.stream().map(Link::number).toList());
      links = linksOf(stream, links.get(links.size() - 1).number(), Long.MAX_VALUE, DELETE_STEP);
    }
  }

  private static Link link(ResultSet row) throws SQLException {
    byte[] pieceDigest = row.getBytes(15);
    FrameHeader header =
        new FrameHeader(
            row.getLong(1),
            row.getLong(2),
            FrameKind.valueOf(row.getString(3)),
            new FrameRef(row.getLong(4), new Digest(row.getBytes(5))),
            row.getLong(6),
            row.getLong(7),
            row.getLong(8),
            row.getLong(9),
            row.getLong(10),
            row.getLong(11),
            row.getInt(12),
            pieceDigest == null
                ? null
                : new PieceRef(row.getLong(13), row.getInt(14), new Digest(pieceDigest)));
    return new Link(header, new Digest(row.getBytes(16)));
  }
}
