package io.sharedcapture.core.internal.server;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import io.sharedcapture.core.internal.binlog.GtidSet;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/**
 * Waits until a query on the source sees all that its binlog holds up to a point. MySQL logs a
 * transaction first and commits it afterwards, in the binlog's order.
 */
public record Visibility(ControlTable control) {
  /** Why something waits, once that has taken a while. */
  public static final Problem UNCOMMITTED =
      new Problem(
          Reason.SOURCE_BUSY,
          "The source has logged a transaction and has yet to commit it, as when it waits for a semi-synchronous replica.",
          "Capture goes on when the source commits it, with nothing lost. Check the source's replicas."
              + " Without GTIDs, a lock on the control table can have the same effect.");

  private static final Duration PAUSE = Duration.ofMillis(100);

  /** Returns whether that is so for a point, after waiting about a second at most. */
  public boolean await(Sql sql, ResumePoint point) throws SQLException {
    if (!point.anonymous()) {
      try {
        return awaitGtids(sql, point.gtids());
      } catch (SQLException e) {
        if (e.getErrorCode() != MysqlErrorNumbers.ER_GTID_MODE_OFF) {
          throw e;
        }
      }
    }
    boolean noneUnderWay =
        sql.list(
                "SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'",
                row -> row.getString(2))
            .contains("0");
    if (sql.number("SELECT @@global.gtid_mode LIKE 'ON%'") == 0) {
      // A busy server always has some under way. A commit of this session comes after them.
      return noneUnderWay || control.writeUnlessLocked(sql);
    } else if (noneUnderWay) {
      return awaitGtids(sql, point.gtids());
    }
    // GTIDs are being turned on, and a write would give a replica one of its own.
    LockSupport.parkNanos(PAUSE.toNanos());
    return false;
  }

  /**
   * Returns the binlog's end with the GTIDs of all before it, unless the source has yet to commit
   * some of that. A transaction owns its GTID from before it is logged until it has committed.
   */
  public Optional<ResumePoint> present(Sql sql) throws SQLException {
    BinlogPlace place = BinlogStatus.read(sql).end();
    return await(sql, at(sql, place, "gtid_owned"))
        ? Optional.of(at(sql, place, "gtid_executed"))
        : Optional.empty();
  }

  private static ResumePoint at(Sql sql, BinlogPlace place, String gtids) throws SQLException {
    return sql.first(
            "SELECT @@server_uuid, @@global." + gtids + ", @@global.gtid_mode <> 'ON'",
            row -> {
              String withoutOwners = row.getString(2).replaceAll("#\\d+", "");
              String set = GtidSet.parse(withoutOwners).toString();
              return new ResumePoint(row.getString(1), place, 0, 0, set, row.getBoolean(3));
            })
        .orElseThrow();
  }

  private static boolean awaitGtids(Sql sql, String gtids) throws SQLException {
    return sql.number("SELECT WAIT_FOR_EXECUTED_GTID_SET(?, 1)", gtids) == 0;
  }
}
