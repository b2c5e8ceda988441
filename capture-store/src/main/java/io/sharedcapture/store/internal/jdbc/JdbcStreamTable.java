package io.sharedcapture.store.internal.jdbc;

import io.sharedcapture.store.internal.frame.FrameRef;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.storage.StreamTable;
import io.sharedcapture.values.internal.bytes.Digest;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The table {@code capture_stream}. */
record JdbcStreamTable(Statements sql, long capture) implements StreamTable {
  private static final String COLUMNS =
      "id, head_frame, head_digest, head_schema, changes, floor_frame, floor_digest, floor_schema, bytes";
  private static final String SELECT = "SELECT " + COLUMNS + " FROM capture_stream ";

  @Override
  public Map<Long, Chain> all() {
    return byId(sql.list(SELECT + "WHERE capture = ?", JdbcStreamTable::map, capture));
  }

  @Override
  public Map<Long, Chain> find(Collection<Long> ids) {
    return byId(
        sql.listByIds(
            SELECT + "WHERE capture = ? AND id IN :ids", ids, JdbcStreamTable::map, capture));
  }

  @Override
  public List<Chain> movedAfter(long frame) {
    return sql.list(
        SELECT + "FORCE INDEX (by_head) WHERE capture = ? AND head_frame > ?",
        JdbcStreamTable::map,
        capture,
        frame);
  }

  @Override
  public Map<Long, Long> firstFrames() {
    return sql.map(
        """
        SELECT s.id, (SELECT f.number FROM capture_frame f FORCE INDEX (by_stream)
                      WHERE f.capture = s.capture AND f.stream = s.id AND f.number > s.floor_frame
                      ORDER BY f.capture, f.stream, f.number LIMIT 1) AS first_frame
        FROM capture_stream s WHERE s.capture = ? AND s.id <> 0 AND s.floor_frame < s.head_frame
        HAVING first_frame IS NOT NULL""",
        row -> row.getLong(2),
        capture);
  }

  @Override
  public Map<Long, Long> missingHeads() {
    return sql.map(
        """
        SELECT s.id, s.head_frame FROM capture_stream s
        WHERE s.capture = ? AND s.head_frame <> s.floor_frame AND NOT EXISTS (
          SELECT 1 FROM capture_frame f
          WHERE f.capture = s.capture AND f.number = s.head_frame AND f.stream = s.id)""",
        row -> row.getLong(2),
        capture);
  }

  @Override
  public List<Long> unreferenced(long before) {
    return sql.list(
        """
        SELECT s.id FROM capture_stream s
        WHERE s.capture = ? AND s.id <> 0 AND s.floor_frame = s.head_frame AND s.head_frame < ?
          AND NOT EXISTS (SELECT 1 FROM capture_subscription u WHERE u.capture = s.capture AND u.stream = s.id)
          AND NOT EXISTS (SELECT 1 FROM capture_fork k WHERE k.capture = s.capture AND k.parent = s.id)
        LIMIT 100""",
        row -> row.getLong(1),
        capture,
        before);
  }

  @Override
  public void save(Collection<Chain> chains) {
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Chain chain : chains) {
      rows.add(
          new Object[] {
            capture,
            chain.stream(),
            chain.head().number(),
            chain.head().digest().bytes(),
            chain.headSchema(),
            chain.changes(),
            chain.floor().number(),
            chain.floor().digest().bytes(),
            chain.floorSchema(),
            chain.bytes()
          });
    }
    sql.insert("REPLACE INTO capture_stream (capture, " + COLUMNS + ") VALUES :rows", rows);
  }

  @Override
  public void delete(long id) {
    sql.update("DELETE FROM capture_stream WHERE capture = ? AND id = ?", capture, id);
  }

  private static Map<Long, Chain> byId(List<Chain> chains) {
    Map<Long, Chain> result = new HashMap<>();
    chains.forEach(chain -> result.put(chain.stream(), chain));
    return result;
  }

  private static Chain map(ResultSet row) throws SQLException {
    return new Chain(
        row.getLong(1),
        new FrameRef(row.getLong(2), new Digest(row.getBytes(3))),
        row.getLong(4),
        row.getLong(5),
        new FrameRef(row.getLong(6), new Digest(row.getBytes(7))),
        row.getLong(8),
        row.getLong(9));
  }
}
