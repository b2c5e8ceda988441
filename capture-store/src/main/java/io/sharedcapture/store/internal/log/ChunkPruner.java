package io.sharedcapture.store.internal.log;

import io.sharedcapture.store.internal.StoreParts;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * Removes the rows of a load's chunks once their one subscription has released them, even while
 * another subscription holds the stream's floor. The SNAPSHOT frames stay in the chain.
 */
record ChunkPruner(StoreParts store) {
  private record Due(long piece, long stream) {}

  /** Prunes some chunks, and returns whether there were any. */
  boolean prune() {
    return !store.use(ChunkPruner::due).isEmpty() && store.transaction(ChunkPruner::remove);
  }

  private static List<Due> due(Tables tables) throws SQLException {
    return tables
        .sql()
        .list(
            """
            SELECT p.id, u.stream FROM capture_piece p FORCE INDEX (by_load)
            STRAIGHT_JOIN capture_subscription u ON u.capture = p.capture AND u.id = p.subscription
            LEFT JOIN capture_cursor c ON c.capture = u.capture AND c.subscription = u.id
            WHERE p.capture = ? AND p.subscription > 0
              AND (u.phase = 'DROPPED'
                   OR p.frame <= LEAST(?, c.released_frame, IFNULL(c.rewind_frame, p.frame)))
            LIMIT 8""",
            row -> new Due(row.getLong(1), row.getLong(2)),
            tables.capture(),
            Pruner.windowEdge(tables));
  }

  private static boolean remove(Tables tables) throws SQLException {
    tables.root().lock();
    List<Due> chunks = due(tables);
    for (Due chunk : chunks) {
      long freed = tables.pieces().delete(List.of(chunk.piece()));
      Optional<Chain> chain = tables.streams().find(chunk.stream());
      if (chain.isPresent()) {
        tables.streams().save(List.of(chain.get().lessBytes(freed)));
        tables.root().free(freed);
      }
    }
    return !chunks.isEmpty();
  }
}
