package io.sharedcapture.store.internal.log;

import io.sharedcapture.store.internal.frame.Digest;
import io.sharedcapture.store.internal.frame.FrameRef;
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

/** The table {@code capture_stream}. */
public record StreamTable(Sql sql, long capture) {
  private static final String COLUMNS =
      "id, head_frame, head_digest, head_schema, changes, floor_frame, floor_digest, floor_schema, bytes";
  private static final String SELECT = "SELECT " + COLUMNS + " FROM capture_stream ";

  public Map<Long, Chain> all() throws SQLException {
    return byId(sql.list(SELECT + "WHERE capture = ?", StreamTable::map, capture));
  }

  public Map<Long, Chain> find(Collection<Long> ids) throws SQLException {
    return byId(
        sql.listByIds(SELECT + "WHERE capture = ? AND id IN :ids", ids, StreamTable::map, capture));
  }

  public Optional<Chain> find(long id) throws SQLException {
    return Optional.ofNullable(find(List.of(id)).get(id));
  }

  /** Returns the streams that have got frames after a number. */
  public List<Chain> movedAfter(long frame) throws SQLException {
    return sql.list(
        SELECT + "FORCE INDEX (by_head) WHERE capture = ? AND head_frame > ?",
        StreamTable::map,
        capture,
        frame);
  }

  void save(Collection<Chain> chains) throws SQLException {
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

  void delete(long id) throws SQLException {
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
