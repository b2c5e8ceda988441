package io.sharedcapture.store.internal.jdbc;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.frame.Problems;
import io.sharedcapture.store.internal.state.Freshness;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.RootTable;
import io.sharedcapture.values.internal.RandomIds;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The table {@code capture_root}. Each read of it also checks that the format is still known. */
record JdbcRootTable(Statements sql, long capture, String ownerLock) implements RootTable {
  // Not UNIX_TIMESTAMP(NOW(3)), which is ambiguous in the hour when clocks go back.
  private static final String SELECT =
      """
      SELECT token, epoch, epoch_token, source_uuid, resume_point, head_frame, head_position,
             log_bytes, budget_bytes, registry_version, reader_problem,
             TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000, (%s)
      FROM capture_root WHERE capture = ?""";

  private static final String READ = SELECT.formatted(StoreFormat.LEAST_TO_KNOW);

  // A plain subquery could fix the transaction's snapshot before the row's lock is granted.
  private static final String LOCK =
      SELECT.formatted(StoreFormat.LEAST_TO_KNOW + " FOR SHARE") + " FOR UPDATE";

  private static final String ADVANCE =
      """
      UPDATE capture_root
      SET source_uuid = ?, resume_point = ?, head_frame = ?, head_position = ?, log_bytes = ?,
          reader_problem = NULL
      WHERE capture = ? AND epoch = ? AND epoch_token = ? AND head_frame = ? AND log_bytes = ?
        AND registry_version = ? AND IFNULL((%s FOR SHARE), 0) <= %d"""
          .formatted(StoreFormat.LEAST_TO_KNOW, StoreFormat.VERSION);

  @Override
  public Optional<Root> find() {
    return sql.first(READ, JdbcRootTable::map, capture);
  }

  @Override
  public Optional<Root> lockIfPresent() {
    return sql.first(LOCK, JdbcRootTable::map, capture);
  }

  @Override
  public long nextRegistryVersion(Root locked) {
    long version = locked.registryVersion() + 1;
    sql.update("UPDATE capture_root SET registry_version = ? WHERE capture = ?", version, capture);
    return version;
  }

  @Override
  public void create(String name) {
    sql.update(
        """
        INSERT INTO capture_root (capture, name, token, epoch, epoch_token, source_uuid, head_frame,
                                  head_position, log_bytes, budget_bytes, registry_version)
        VALUES (?, ?, ?, 0, 0, '', 0, 0, 0, 0, 0)""",
        capture,
        name,
        RandomIds.next());
    if (sql.number("SELECT IS_FREE_LOCK(" + JdbcEraser.LOCK + ")") == 0) {
      throw new CaptureException(
          Reason.STORE_UNAVAILABLE,
          "Another capture is being removed from the store.",
          "Start again in a moment.");
    }
  }

  @Override
  public void claim(Root.Epoch epoch, long budgetBytes, @Nullable Problem standing) {
    sql.update(
        """
        UPDATE capture_root SET epoch = ?, epoch_token = ?, budget_bytes = ?, reader_problem = ?
        WHERE capture = ?""",
        epoch.number(),
        epoch.token(),
        budgetBytes,
        Problems.toColumn(standing),
        capture);
  }

  @Override
  public boolean advance(Root was, Root next) {
    return sql.updatePrepared(
            ADVANCE,
            next.sourceUuid(),
            next.resumePoint(),
            next.headFrame(),
            next.headPosition(),
            next.logBytes(),
            capture,
            was.epoch().number(),
            was.epoch().token(),
            was.headFrame(),
            was.logBytes(),
            was.registryVersion())
        == 1;
  }

  @Override
  public void free(long bytes) {
    sql.update(
        "UPDATE capture_root SET log_bytes = log_bytes - ? WHERE capture = ?", bytes, capture);
  }

  @Override
  public int report(Root.Epoch epoch, @Nullable Problem problem) {
    return sql.update(
        "UPDATE capture_root SET reader_problem = ? WHERE capture = ? AND epoch_token = ?",
        Problems.toColumn(problem),
        capture,
        epoch.token());
  }

  @Override
  public int reportIfUnowned(Problem problem) {
    return sql.update(
        "UPDATE capture_root SET reader_problem = ? WHERE capture = ? AND IS_FREE_LOCK(?)",
        Problems.toColumn(problem),
        capture,
        ownerLock);
  }

  @Override
  public boolean isOwned() {
    return isLockHeld(ownerLock);
  }

  @Override
  public boolean isLockHeld(String name) {
    return sql.number("SELECT IS_FREE_LOCK(?)", name) == 0;
  }

  @Override
  public void note(Freshness.Note note) {
    sql.update(
        """
        INSERT INTO capture_reader (capture, complete_to, behind_epoch) VALUES (?, ?, ?)
        ON DUPLICATE KEY UPDATE behind_epoch = ?, complete_to = IFNULL(NULLIF(?, 0), complete_to)""",
        capture,
        note.completeTo(),
        note.behindEpoch(),
        note.behindEpoch(),
        note.completeTo());
  }

  @Override
  public Optional<Freshness.Note> lastNote() {
    return sql.firstIfTableExists(
        "SELECT complete_to, behind_epoch FROM capture_reader WHERE capture = ?",
        row -> new Freshness.Note(row.getLong(1), row.getLong(2)),
        capture);
  }

  private static Root map(ResultSet row) throws SQLException {
    StoreFormat.require(row.getLong(13));
    return new Root(
        row.getLong(1),
        new Root.Epoch(row.getLong(2), row.getLong(3)),
        row.getString(4),
        row.getBytes(5),
        row.getLong(6),
        row.getLong(7),
        row.getLong(8),
        row.getLong(9),
        row.getLong(10),
        Problems.fromColumn(row.getBytes(11)),
        row.getLong(12));
  }
}
