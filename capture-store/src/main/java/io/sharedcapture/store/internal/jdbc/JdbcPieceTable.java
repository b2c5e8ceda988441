package io.sharedcapture.store.internal.jdbc;

import io.sharedcapture.store.internal.frame.PieceRef;
import io.sharedcapture.store.internal.storage.PieceTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The table {@code capture_piece}. */
record JdbcPieceTable(Statements sql, long capture) implements PieceTable {

  @Override
  public Map<Long, byte[]> payloads(Collection<Long> ids) {
    Map<Long, byte[]> payloads = new HashMap<>();
    sql.listByIds(
            "SELECT id, payload FROM capture_piece WHERE capture = ? AND id IN :ids",
            ids,
            row -> Map.entry(row.getLong(1), row.getBytes(2)),
            capture)
        .forEach(entry -> payloads.put(entry.getKey(), entry.getValue()));
    return payloads;
  }

  @Override
  public long unreadChunkBytes(long subscription) {
    return sql.number(
        """
        SELECT SUM(p.size) FROM capture_cursor c
        JOIN capture_piece p ON p.capture = c.capture AND p.subscription = c.subscription
        WHERE c.capture = ? AND c.subscription = ? AND p.frame > c.released_frame""",
        capture,
        subscription);
  }

  @Override
  public void insert(List<Placed> pieces) {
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

  @Override
  public long delete(Collection<Long> ids) {
    String rows = " FROM capture_piece WHERE capture = ? AND id IN :ids";
    List<Long> sizes = sql.listByIds("SELECT size" + rows, ids, row -> row.getLong(1), capture);
    sql.updateByIds("DELETE" + rows, ids, capture);
    return sizes.stream().mapToLong(Long::longValue).sum();
  }

  @Override
  public Map<Long, Long> oldestChunks() {
    return sql.map(
        """
        SELECT subscription, MIN(frame) FROM capture_piece FORCE INDEX (by_load)
        WHERE capture = ? AND subscription > 0 GROUP BY subscription""",
        row -> row.getLong(2),
        capture);
  }

  @Override
  public List<Long> chunksUpTo(long subscription, long frame, int limit) {
    return sql.list(
        """
        SELECT id FROM capture_piece FORCE INDEX (by_load)
        WHERE capture = ? AND subscription = ? AND frame <= ? ORDER BY frame LIMIT ?""",
        row -> row.getLong(1),
        capture,
        subscription,
        frame,
        limit);
  }
}
