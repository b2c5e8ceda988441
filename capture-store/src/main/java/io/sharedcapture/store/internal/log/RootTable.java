package io.sharedcapture.store.internal.log;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.store.internal.Tokens;
import io.sharedcapture.store.internal.frame.Problems;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.jdbc.Sql;
import io.sharedcapture.store.internal.jdbc.StoreFormat;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The table {@code capture_root}. Each read of it also checks that the format is still known. */
public record RootTable(Sql sql, long capture) {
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

  public Optional<Root> find() throws SQLException {
    return sql.first(READ, RootTable::map, capture);
  }

  public Root read() throws SQLException {
    return find().orElseThrow(RootTable::missing);
  }

  public Optional<Root> lockIfPresent() throws SQLException {
    return sql.first(LOCK, RootTable::map, capture);
  }

  /** Takes the lock that orders every change to the log and the registry. */
  public Root lock() throws SQLException {
    return lockIfPresent().orElseThrow(RootTable::missing);
  }

  /** Counts a change to the registry, and returns the version for the rows that it changes. */
  public long nextRegistryVersion(Root locked) throws SQLException {
    long version = locked.registryVersion() + 1;
    sql.update("UPDATE capture_root SET registry_version = ? WHERE capture = ?", version, capture);
    return version;
  }

  void create(String name) throws SQLException {
    sql.update(
        """
        INSERT INTO capture_root (capture, name, token, epoch, epoch_token, source_uuid, head_frame,
                                  head_position, log_bytes, budget_bytes, registry_version)
        VALUES (?, ?, ?, 0, 0, '', 0, 0, 0, 0, 0)""",
        capture,
        name,
        Tokens.next());
  }

  void claim(Root.Epoch epoch, long budgetBytes, @Nullable Problem standing) throws SQLException {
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

  void advance(ResumePoint resumePoint, long headFrame, long headPosition, long logBytes)
      throws SQLException {
    sql.update(
        """
        UPDATE capture_root
        SET source_uuid = ?, resume_point = ?, head_frame = ?, head_position = ?, log_bytes = ?,
            reader_problem = NULL
        WHERE capture = ?""",
        resumePoint.serverUuid(),
        resumePoint.toBytes(),
        headFrame,
        headPosition,
        logBytes,
        capture);
  }

  void free(long bytes) throws SQLException {
    sql.update(
        "UPDATE capture_root SET log_bytes = log_bytes - ? WHERE capture = ?", bytes, capture);
  }

  /** Records why an owner is not reading, unless another has taken over. */
  public int report(Root.Epoch epoch, @Nullable Problem problem) throws SQLException {
    return sql.update(
        "UPDATE capture_root SET reader_problem = ? WHERE capture = ? AND epoch_token = ?",
        Problems.toColumn(problem),
        capture,
        epoch.token());
  }

  /** Records why nobody is reading, unless someone holds the owner's lock. */
  public int reportIfFree(String ownerLock, Problem problem) throws SQLException {
    return sql.update(
        "UPDATE capture_root SET reader_problem = ? WHERE capture = ? AND IS_FREE_LOCK(?)",
        Problems.toColumn(problem),
        capture,
        ownerLock);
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

  private static CaptureException missing() {
    return new CaptureException(Problems.damage("The capture's root row is missing."), null);
  }
}
