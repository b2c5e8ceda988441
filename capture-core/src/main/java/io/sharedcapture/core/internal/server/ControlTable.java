package io.sharedcapture.core.internal.server;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.values.internal.RandomIds;
import io.sharedcapture.values.internal.sql.Sql;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.sql.SQLException;
import java.util.Optional;

/**
 * The one table that capture writes on a source without GTIDs. Captures can share it. It is always
 * empty and nobody reads it: a write is made only so that its commit can be waited for.
 */
public record ControlTable(TableName name) {
  /** That of the first release, whose processes may share the table. */
  private static final String SHAPE = "id bigint NO,capture bigint NO,marker longblob NO";

  private static final String BRIEF_LOCK_WAIT =
      "SET SESSION lock_wait_timeout = 1, innodb_lock_wait_timeout = 1";
  private static final String OR_GTIDS = " Or turn GTIDs on, with which nothing is written.";

  /** Creates the table if it is missing, and returns what keeps it from being used. */
  public Optional<Problem> prepare(Sql sql, SourceFacts source) throws SQLException {
    if (!source.logs(name) || sql.number("SELECT @@session.sql_log_bin") == 0) {
      return unfit(
          "The source does not log what this account writes to " + name + ".",
          "Choose a controlTable that binlog-do-db and binlog-ignore-db let through, and leave sql_log_bin on.");
    }
    try {
      sql.execute(BRIEF_LOCK_WAIT);
      if (shape(sql).isEmpty()) {
        sql.rehearseWrites(name.quoted());
        create(sql);
      }
      if (!shape(sql).equals(SHAPE)) {
        return unfit(
            "The table " + name + " exists, and is not a control table.",
            "Choose another controlTable.");
      }
      sql.execute("START TRANSACTION");
      insertAndDelete(sql);
      sql.execute("ROLLBACK");
      return Optional.empty();
    } catch (SQLException e) {
      if (SqlErrors.isLockTimeout(e) && !shape(sql).isEmpty()) {
        return Optional.empty(); // Changes can be read all the same.
      } else if (SqlErrors.isReadOnly(e)) {
        return unfit(
            "The source is read-only and has no GTIDs, so the control table cannot be written.",
            "Capture from the primary.");
      } else if (!SqlErrors.isDenied(e)) {
        throw e;
      }
      return unfit(
          "The source has no GTIDs, and the account cannot create or write the control table "
              + name
              + ".",
          "Run: GRANT CREATE, SELECT, INSERT, DELETE ON "
              + TableName.quote(name.database())
              + ".* TO "
              + Source.account(sql)
              + ";");
    }
  }

  /** Commits a write, or returns false if another session's lock is in the way for a second. */
  boolean writeUnlessLocked(Sql sql) throws SQLException {
    try {
      sql.execute(BRIEF_LOCK_WAIT);
      sql.transaction("START TRANSACTION", this::insertAndDelete);
      return true;
    } catch (SQLException e) {
      if (SqlErrors.isMissing(e)) {
        create(sql);
      } else if (SqlErrors.isDenied(e) || SqlErrors.isReadOnly(e)) {
        throw new CaptureException(
            Reason.SOURCE_UNFIT,
            "The source has no GTIDs, and the control table " + name + " can no longer be written.",
            "Let the account write it." + OR_GTIDS,
            e);
      } else if (!SqlErrors.isLockTimeout(e)) {
        throw e;
      }
      return false;
    }
  }

  private int insertAndDelete(Sql sql) throws SQLException {
    long id = RandomIds.next();
    sql.update("INSERT INTO " + name.quoted() + " (id, capture, marker) VALUES (?, 0, '')", id);
    return sql.update("DELETE FROM " + name.quoted() + " WHERE id = ?", id);
  }

  private String shape(Sql sql) throws SQLException {
    return String.join(
        ",",
        sql.list(
            """
            SELECT CONCAT_WS(' ', column_name, data_type, is_nullable) FROM information_schema.columns
            WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position""",
            row -> row.getString(1),
            name.database(),
            name.table()));
  }

  private void create(Sql sql) throws SQLException {
    if (sql.number(
            "SELECT COUNT(*) FROM information_schema.schemata WHERE schema_name = ?",
            name.database())
        == 0) {
      sql.execute("CREATE DATABASE IF NOT EXISTS " + TableName.quote(name.database()));
    }
    sql.execute(
        """
        CREATE TABLE IF NOT EXISTS %s (
          id      BIGINT   NOT NULL PRIMARY KEY,
          capture BIGINT   NOT NULL,
          marker  LONGBLOB NOT NULL
        ) ENGINE = InnoDB COMMENT 'Control table of Shared Capture; always empty'"""
            .formatted(name.quoted()));
  }

  private static Optional<Problem> unfit(String detail, String remedy) {
    return Optional.of(new Problem(Reason.SOURCE_UNFIT, detail, remedy + OR_GTIDS));
  }
}
