package io.sharedcapture.core.internal.marker;

import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.core.internal.server.SourceFacts;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.values.internal.RandomIds;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.sql.Sql;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/**
 * The one table that capture writes on the source. Captures can share it. It is always empty, since
 * a marker is deleted in the transaction that inserts it: only the binlog keeps it.
 *
 * @param captureToken marks this capture's markers
 */
public record ControlTable(TableName name, long captureToken) {
  private static final String SHAPE = "id bigint NO,capture bigint NO,marker longblob NO";
  private static final String BRIEF_LOCK_WAIT =
      "SET SESSION lock_wait_timeout = 1, innodb_lock_wait_timeout = 1";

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
      insertAndDelete(sql, List.of(new Marker.Sync()));
      sql.execute("ROLLBACK");
      return Optional.empty();
    } catch (SQLException e) {
      if (SqlErrors.isLockTimeout(e) && !shape(sql).isEmpty()) {
        return Optional.empty(); // Changes can be read all the same.
      } else if (SqlErrors.isReadOnly(e)) {
        return unfit(
            "The source is read-only.", "Capture from the primary, since markers must be written.");
      } else if (!SqlErrors.isDenied(e)) {
        throw e;
      }
      return unfit(
          "The source account cannot create or write the control table " + name + ".",
          "Run: GRANT CREATE, SELECT, INSERT, DELETE ON "
              + TableName.quote(name.database())
              + ".* TO "
              + Source.account(sql)
              + ";");
    }
  }

  /** Writes a marker in a transaction of its own. */
  public void write(Sql sql, Marker marker) throws SQLException {
    sql.transaction("START TRANSACTION", same -> insertAndDelete(sql, List.of(marker)));
  }

  /** Writes a marker, or returns false if another session's lock is in the way for a second. */
  public boolean writeUnlessLocked(Sql sql, Marker marker) throws SQLException {
    try {
      sql.execute(BRIEF_LOCK_WAIT);
      write(sql, marker);
      return true;
    } catch (SQLException e) {
      if (!SqlErrors.isLockTimeout(e)) {
        throw e;
      }
      return false;
    }
  }

  /** Returns the problem of a write that another session's lock holds up. */
  public Problem locked(String remedy) {
    return new Problem(
        Reason.SOURCE_BUSY,
        "The control table " + name + " is locked by another session, such as a backup's.",
        remedy);
  }

  /** Writes markers in the caller's transaction, and returns how many. */
  int insertAndDelete(Sql sql, List<Marker> markers) throws SQLException {
    if (markers.isEmpty()) {
      return 0;
    }
    // Rows of one statement reach the binlog in the order in which they are given.
    long firstId = RandomIds.next() / 2;
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < markers.size(); i++) {
      values.addAll(List.of(firstId + i, captureToken, markers.get(i).toBytes()));
    }
    String rows = String.join(",", Collections.nCopies(markers.size(), Sql.marks(3)));
    sql.update(
        "INSERT INTO " + name.quoted() + " (id, capture, marker) VALUES " + rows, values.toArray());
    return sql.update(
        "DELETE FROM " + name.quoted() + " WHERE id BETWEEN ? AND ?",
        firstId,
        firstId + markers.size() - 1);
  }

  /** Returns this capture's markers among the row images of an insert into the table. */
  public List<Marker> read(ByteReader images) {
    List<Marker> markers = new ArrayList<>(1);
    while (images.remaining() > 0) {
      images.skip(1 + Long.BYTES); // The null bitmap and the id.
      long capture = images.littleEndian(Long.BYTES);
      int start = images.skip(images.littleEndian(Integer.BYTES));
      if (capture == captureToken) {
        markers.add(Marker.read(new ByteReader(images.array(), start, images.offset())));
      }
    }
    return markers;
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
        ) ENGINE = InnoDB COMMENT 'Markers of Shared Capture; always empty'"""
            .formatted(name.quoted()));
  }

  private static Optional<Problem> unfit(String detail, String remedy) {
    return Optional.of(new Problem(Reason.SOURCE_UNFIT, detail, remedy));
  }
}
