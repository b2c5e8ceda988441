package io.sharedcapture.store.internal.jdbc;

import io.sharedcapture.error.Problem;
import io.sharedcapture.store.internal.frame.Problems;
import io.sharedcapture.store.internal.storage.Eraser;
import io.sharedcapture.values.internal.sql.Sql;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Removes a capture's rows, and with the last capture the tables, which frees their disk. */
record JdbcEraser(StoreConnections connections, long capture) implements Eraser {
  /** Held while the store's tables may be dropped. A new capture looks for it before it commits. */
  static final String LOCK = "CONCAT('shared_capture.removal.', CRC32(DATABASE()))";

  private static final String ROOT = "capture_root";

  /** Rows to a transaction, few where they may have megabytes each. */
  private static final Map<String, Integer> STEPS =
      Map.of("capture_frame", 100, "capture_piece", 8);

  private static final int STEP = 1000;

  @Override
  public boolean retire(Problem why) {
    return connections.transaction(
        sql -> {
          lockRoot(sql);
          if (isLive(sql, "capture_cursor", "runner_lock")
              || isLive(sql, "capture_pattern", "listener_lock")) {
            return false;
          }
          sql.update("DELETE FROM capture_cursor WHERE capture = ?", capture);
          sql.update(
              "UPDATE capture_root SET resume_point = NULL, reader_problem = ? WHERE capture = ?",
              Problems.toColumn(why),
              capture);
          return true;
        });
  }

  @Override
  public Rest erase() {
    Rest rest = connections.use(this::dropTablesIfLast);
    if (rest == Rest.DROPPED) {
      return rest;
    }
    List<String> tables = StoreFormat.tablesOfCaptures();
    for (String table : tables) {
      boolean more = !table.equals(ROOT);
      while (more) {
        more =
            connections.use(
                    sql ->
                        sql.update(
                            delete(table) + " LIMIT ?", capture, STEPS.getOrDefault(table, STEP)))
                > 0;
      }
    }
    // A request that was saved meanwhile must not outlast the root.
    return connections.transaction(
        sql -> {
          lockRoot(sql);
          for (String table : tables) {
            sql.update(delete(table), capture);
          }
          return rest;
        });
  }

  private Rest dropTablesIfLast(Sql sql) throws SQLException {
    if (sql.number("SELECT GET_LOCK(" + LOCK + ", 5)") != 1) {
      return Rest.IN_USE;
    }
    try {
      // A locking read waits for a capture that is being created. A damaged one may have no root.
      for (String table : List.of(ROOT, "capture_stream")) {
        String others = "SELECT 1 FROM " + table + " WHERE capture <> ? LIMIT 1 FOR SHARE";
        if (sql.transaction("START TRANSACTION", same -> sql.number(others, capture)) == 1) {
          return Rest.IN_USE;
        }
      }
      sql.execute("DROP TABLE IF EXISTS " + String.join(", ", StoreFormat.allTables()));
      return Rest.DROPPED;
    } catch (SQLException e) {
      if (!SqlErrors.isDenied(e)) {
        throw e;
      }
      return Rest.EMPTY;
    } finally {
      sql.number("SELECT RELEASE_LOCK(" + LOCK + ")");
    }
  }

  /** The rows stay locked, so that nobody claims one after this look. */
  private boolean isLive(Sql sql, String table, String lock) throws SQLException {
    String live =
        "SELECT COUNT(*) FROM %s WHERE capture = ? AND IF(%2$s IS NULL, FALSE, NOT IS_FREE_LOCK(%2$s)) FOR UPDATE";
    return sql.number(live.formatted(table, lock), capture) > 0;
  }

  private void lockRoot(Sql sql) throws SQLException {
    sql.number("SELECT 1 FROM capture_root WHERE capture = ? FOR UPDATE", capture);
  }

  private static String delete(String table) {
    return "DELETE FROM " + table + " WHERE capture = ?";
  }
}
