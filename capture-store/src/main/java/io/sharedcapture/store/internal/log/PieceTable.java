package io.sharedcapture.store.internal.log;

import io.sharedcapture.store.internal.frame.Link;
import io.sharedcapture.store.internal.frame.Piece;
import io.sharedcapture.store.internal.frame.PieceRef;
import io.sharedcapture.store.internal.jdbc.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The table {@code capture_piece}. */
public record PieceTable(Sql sql, long capture) {
  /** A piece to store; a load's chunk names its subscription and frame. */
  record Placed(Piece piece, long subscription, long frame) {}

  public Map<Long, byte[]> payloads(Collection<Long> ids) throws SQLException {
    Map<Long, byte[]> payloads = new HashMap<>();
    sql.listByIds(
            "SELECT id, payload FROM capture_piece WHERE capture = ? AND id IN :ids",
            ids,
            row -> Map.entry(row.getLong(1), row.getBytes(2)),
            capture)
        .forEach(entry -> payloads.put(entry.getKey(), entry.getValue()));
    return payloads;
  }

  /** Returns the bytes of a load's chunks that its consumer has not released. */
  public long unreadChunkBytes(long subscription) throws SQLException {
    return sql.number(
        """
        SELECT SUM(p.size) FROM capture_cursor c
        JOIN capture_piece p ON p.capture = c.capture AND p.subscription = c.subscription
        WHERE c.capture = ? AND c.subscription = ? AND p.frame > c.released_frame""",
        capture,
        subscription);
  }

  void insert(List<Placed> pieces) throws SQLException {
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Placed placed : pieces) {
      PieceRef ref = placed.piece().ref();
      rows.add(
          new Object[] {
            capture,
            ref.id(),
            placed.subscription(),
            placed.frame(),
            (long) ref.size(),
            placed.piece().payload()
          });
    }
    sql.insert(
        "INSERT INTO capture_piece (capture, id, subscription, frame, size, payload) VALUES :rows",
        rows);
  }

  /** Deletes pieces, and returns the bytes of those that were still there. */
  long delete(Collection<Long> ids) throws SQLException {
    String rows = " FROM capture_piece WHERE capture = ? AND id IN :ids";
    List<Long> sizes = sql.listByIds("SELECT size" + rows, ids, row -> row.getLong(1), capture);
    sql.updateByIds("DELETE" + rows, ids, capture);
    return sizes.stream().mapToLong(Long::longValue).sum();
  }

  long deleteOf(List<Link> links) throws SQLException {
    return delete(idsOf(links));
  }

  public static List<Long> idsOf(Collection<Link> links) {
    List<Long> ids = new ArrayList<>();
    for (Link link : links) {
      PieceRef piece = link.header().piece();
      if (piece != null) {
        ids.add(piece.id());
      }
    }
    return ids;
  }
}
