package io.sharedcapture.store.internal.log;

import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.registry.Registration;
import java.sql.SQLException;
import java.util.List;

/** Removes the rows of subscriptions and streams that nothing needs or refers to any more. */
public record Sweeper(StoreParts store) {

  /**
   * Removes a few such rows, and returns whether there were any.
   *
   * @param seenVersion the registry version up to which the reader knows of drops. A later one's
   *     row stays, since the reader must not take a missing row for a drop
   */
  public boolean sweep(long seenVersion) {
    if (store.use(
        tables ->
            deadSubscriptions(tables, seenVersion).isEmpty() && deadStreams(tables).isEmpty())) {
      return false;
    }
    return store.transaction(
        tables -> {
          tables.root().lock();
          for (Registration dead :
              tables.subscriptions().find(deadSubscriptions(tables, seenVersion))) {
            tables
                .sql()
                .update(
                    "DELETE FROM capture_frame WHERE capture = ? AND stream = ? AND subscription = ?",
                    tables.capture(),
                    dead.range().stream(),
                    dead.id());
            tables.cursors().delete(dead.id());
            tables.subscriptions().delete(dead.id());
          }
          for (long stream : deadStreams(tables)) {
            tables.frames().deleteStream(stream);
            tables.streams().delete(stream);
          }
          return true;
        });
  }

  /** Dropped, or drained with the name in new use; and with no frame above its stream's floor. */
  private static List<Long> deadSubscriptions(Tables tables, long seenVersion) throws SQLException {
    return tables
        .sql()
        .list(
            """
            SELECT u.id FROM capture_subscription u
            LEFT JOIN capture_stream s ON s.capture = u.capture AND s.id = u.stream
            WHERE u.capture = ? AND u.version <= ? AND u.phase IN ('DROPPED', 'ENDED')
              AND (u.phase = 'DROPPED' OR EXISTS (
                SELECT 1 FROM capture_subscription n
                WHERE n.capture = u.capture AND n.name = u.name AND n.generation > u.generation))
              AND NOT EXISTS (
                SELECT 1 FROM capture_frame f FORCE INDEX (by_stream)
                WHERE f.capture = u.capture AND f.stream = u.stream AND f.subscription = u.id
                  AND f.number > s.floor_frame)
            LIMIT 100""",
            row -> row.getLong(1),
            tables.capture(),
            seenVersion);
  }

  /** Pruned to the head, without a subscription, and named by no ACK that is kept. */
  private static List<Long> deadStreams(Tables tables) throws SQLException {
    return tables
        .sql()
        .list(
            """
            SELECT s.id FROM capture_stream s
            WHERE s.capture = ? AND s.id <> 0 AND s.floor_frame = s.head_frame AND s.head_frame < ?
              AND NOT EXISTS (SELECT 1 FROM capture_subscription u
                              WHERE u.capture = s.capture AND u.stream = s.id)
            LIMIT 100""",
            row -> row.getLong(1),
            tables.capture(),
            Pruner.windowEdge(tables));
  }
}
