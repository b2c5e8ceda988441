package io.sharedcapture.store.internal.log;

import io.sharedcapture.store.internal.frame.Digest;
import io.sharedcapture.store.internal.frame.Frame;
import io.sharedcapture.store.internal.frame.FrameHeader;
import io.sharedcapture.store.internal.frame.FrameKind;
import io.sharedcapture.store.internal.frame.FrameRef;
import io.sharedcapture.store.internal.frame.Link;
import io.sharedcapture.store.internal.frame.PieceRef;
import io.sharedcapture.store.internal.jdbc.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The table {@code capture_frame}. Queries for links leave the payloads unread. */
public record FrameTable(Sql sql, long capture) {
  private static final String LINK =
      """
      number, stream, kind, previous, previous_digest, schema_frame, subscription, first_position,
      last_position, changes, stored_at, payload_size, piece, piece_size, piece_digest, digest""";
  private static final String BY_NUMBER =
      " FROM capture_frame WHERE capture = ? AND number IN :ids";
  private static final int PAYLOAD_COLUMN = 17;
  private static final int DELETE_STEP = 200;

  /** Returns the next links of all streams. */
  public List<Link> linksAfter(long number, int limit) throws SQLException {
    return sql.list(
        "SELECT "
            + LINK
            + " FROM capture_frame FORCE INDEX (PRIMARY)"
            + " WHERE capture = ? AND number > ? ORDER BY number LIMIT ?",
        FrameTable::link,
        capture,
        number,
        limit);
  }

  /** Returns the next links of one stream, in the range (after, upTo]. */
  public List<Link> linksOf(long stream, long after, long upTo, int limit) throws SQLException {
    return sql.list(
        "SELECT "
            + LINK
            + " FROM capture_frame FORCE INDEX (by_stream)"
            + " WHERE capture = ? AND stream = ? AND number > ? AND number <= ?"
            + " ORDER BY number LIMIT ?",
        FrameTable::link,
        capture,
        stream,
        after,
        upTo,
        limit);
  }

  public Map<Long, Link> links(Collection<Long> numbers) throws SQLException {
    Map<Long, Link> links = new HashMap<>();
    sql.listByIds("SELECT " + LINK + BY_NUMBER, numbers, FrameTable::link, capture)
        .forEach(link -> links.put(link.number(), link));
    return links;
  }

  /** Returns the highest number of any frame, or 0. */
  public long lastNumber() throws SQLException {
    return sql.number("SELECT MAX(number) FROM capture_frame WHERE capture = ?", capture);
  }

  public Optional<Link> link(long number) throws SQLException {
    return Optional.ofNullable(links(List.of(number)).get(number));
  }

  public Map<Long, Frame> frames(Collection<Long> numbers) throws SQLException {
    Map<Long, Frame> frames = new HashMap<>();
    sql.listByIds(
            "SELECT " + LINK + ", payload" + BY_NUMBER,
            numbers,
            row -> new Frame(link(row), row.getBytes(PAYLOAD_COLUMN)),
            capture)
        .forEach(frame -> frames.put(frame.link().number(), frame));
    return frames;
  }

  void insert(List<Frame> frames) throws SQLException {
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

  void delete(Collection<Long> numbers) throws SQLException {
    sql.updateByIds("DELETE" + BY_NUMBER, numbers, capture);
  }

  /** Deletes a stream's frames with their pieces, in steps that each end within the timeout. */
  void deleteStream(long stream) throws SQLException {
    List<Link> links = linksOf(stream, 0, Long.MAX_VALUE, DELETE_STEP);
    while (!links.isEmpty()) {
      new PieceTable(sql, capture).deleteOf(links);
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
