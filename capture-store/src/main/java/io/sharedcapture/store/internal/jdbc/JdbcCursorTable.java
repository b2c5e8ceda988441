package io.sharedcapture.store.internal.jdbc;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.store.SkippedChange;
import io.sharedcapture.store.internal.frame.Problems;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.CursorRow;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.storage.CursorTable;
import io.sharedcapture.values.internal.Parts;
import io.sharedcapture.values.internal.RandomIds;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The tables {@code capture_cursor} and {@code capture_skip}. */
record JdbcCursorTable(Statements sql, long capture) implements CursorTable {
  private static final String UNCLAIMED = "(runner_lock IS NULL OR IS_FREE_LOCK(runner_lock))";
  private static final String SELECT =
      "SELECT subscription, released, released_frame, rewind, resume_id, runner, problem, NOT "
          + UNCLAIMED
          + " FROM capture_cursor WHERE capture = ?";
  private static final String OF_RUNNER =
      " WHERE capture = ? AND runner = ? AND subscription IN :ids";

  private static final int SEEKS_IN_A_QUERY = 50;

  /** A subscription that has not released its last frame. */
  private record Behind(long id, long changesAtEnd, long stream, long released, long floor) {
    /** Only constants let the server seek. A dependent subquery reads the stream's whole index. */
    String seek(long capture) {
      return String.format(
          Locale.ROOT,
          """
          (SELECT %d, %d, IF(%b, 0, first_position), stored_at FROM capture_frame FORCE INDEX (by_stream)
           WHERE capture = %d AND stream = %d AND number > %d ORDER BY number LIMIT 1)""",
          id,
          changesAtEnd,
          released < floor,
          capture,
          stream,
          Math.max(released, floor));
    }
  }

  @Override
  public Map<Long, CursorRow> all() {
    return byId(sql.list(SELECT, JdbcCursorTable::map, capture));
  }

  @Override
  public Map<Long, CursorRow> find(Collection<Long> ids) {
    return byId(
        sql.listByIds(SELECT + " AND subscription IN :ids", ids, JdbcCursorTable::map, capture));
  }

  @Override
  public void createIfMissing(List<Bookmark> cursors) {
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Bookmark cursor : cursors) {
      rows.add(
          new Object[] {capture, cursor.subscription(), cursor.toText(), cursor.releasedFrame()});
    }
    sql.insert(
        "INSERT IGNORE INTO capture_cursor (capture, subscription, released, released_frame) VALUES :rows",
        rows);
  }

  @Override
  public int claim(Collection<Long> ids, String lock, long runner) {
    return sql.updateByIds(
        "UPDATE capture_cursor SET runner_lock = ?, runner = ?"
            + " WHERE capture = ? AND subscription IN :ids AND (runner = ? OR "
            + UNCLAIMED
            + ")",
        ids,
        lock,
        runner,
        capture,
        runner);
  }

  @Override
  public int unclaim(Collection<Long> ids, long runner) {
    return sql.updateByIds(
        "UPDATE capture_cursor SET runner_lock = NULL, runner = -runner" + OF_RUNNER,
        ids,
        capture,
        runner);
  }

  @Override
  public boolean release(Collection<Bookmark> cursors, long runner) {
    int count = 0;
    for (List<Bookmark> part : Parts.of(cursors)) {
      List<Object> values = new ArrayList<>();
      part.forEach(cursor -> values.addAll(List.of(cursor.subscription(), cursor.toText())));
      part.forEach(cursor -> values.addAll(List.of(cursor.subscription(), cursor.releasedFrame())));
      values.addAll(List.of(capture, runner));
      String choice = "CASE subscription" + " WHEN ? THEN ?".repeat(part.size()) + " END";
      count +=
          sql.updateByIds(
              "UPDATE capture_cursor SET released = "
                  + choice
                  + ", released_frame = "
                  + choice
                  + OF_RUNNER,
              part.stream().map(Bookmark::subscription).toList(),
              values.toArray());
    }
    return count == cursors.size();
  }

  @Override
  public int releaseUnclaimed(Bookmark cursor) {
    return sql.update(
        "UPDATE capture_cursor SET released = ?, released_frame = ?, rewind = NULL, rewind_frame = NULL, runner = 0"
            + " WHERE capture = ? AND subscription = ? AND released_frame <= ? AND "
            + UNCLAIMED,
        cursor.toText(),
        cursor.releasedFrame(),
        capture,
        cursor.subscription(),
        cursor.releasedFrame());
  }

  @Override
  public int report(Collection<Long> ids, long runner, CursorRow.@Nullable Report report) {
    return sql.updateByIds(
        "UPDATE capture_cursor SET problem = ?" + OF_RUNNER,
        ids,
        report == null ? null : bytes(report),
        capture,
        runner);
  }

  @Override
  public void askToRewind(Bookmark to) {
    sql.update(
        "UPDATE capture_cursor SET rewind = ?, rewind_frame = ? WHERE capture = ? AND subscription = ?",
        to.toText(),
        to.releasedFrame(),
        capture,
        to.subscription());
  }

  @Override
  public int rewound(Bookmark to) {
    return sql.update(
        """
        UPDATE capture_cursor SET rewind = NULL, rewind_frame = NULL
        WHERE capture = ? AND subscription = ? AND rewind = ?""",
        capture,
        to.subscription(),
        to.toText());
  }

  @Override
  public void askToResume(long subscription) {
    sql.update(
        "UPDATE capture_cursor SET resume_id = ? WHERE capture = ? AND subscription = ?",
        RandomIds.next(),
        capture,
        subscription);
  }

  @Override
  public int resumed(long subscription, long resumeId) {
    return sql.update(
        "UPDATE capture_cursor SET resume_id = 0 WHERE capture = ? AND subscription = ? AND resume_id = ?",
        capture,
        subscription,
        resumeId);
  }

  @Override
  public Map<Long, Set<Long>> skips(Collection<Long> ids) {
    Map<Long, Set<Long>> skips = new HashMap<>();
    sql.listByIds(
            "SELECT subscription, position FROM capture_skip WHERE capture = ? AND subscription IN :ids",
            ids,
            row -> Map.entry(row.getLong(1), row.getLong(2)),
            capture)
        .forEach(
            skip ->
                skips.computeIfAbsent(skip.getKey(), id -> new HashSet<>()).add(skip.getValue()));
    return skips;
  }

  @Override
  public int addSkip(Registration row, long position, String note, long now) {
    return sql.update(
        """
        INSERT IGNORE INTO capture_skip (capture, subscription, position, name, note, skipped_at)
        VALUES (?, ?, ?, ?, ?, ?)""",
        capture,
        row.id(),
        position,
        row.name(),
        note,
        now);
  }

  @Override
  public void delete(long subscription) {
    sql.update(
        "DELETE FROM capture_cursor WHERE capture = ? AND subscription = ?", capture, subscription);
  }

  @Override
  public List<SkippedChange> skipped() {
    return sql.list(
        "SELECT name, position, note, skipped_at FROM capture_skip WHERE capture = ? ORDER BY skipped_at",
        row ->
            new SkippedChange(
                row.getString(1),
                row.getLong(2),
                row.getString(3),
                Instant.ofEpochMilli(row.getLong(4))),
        capture);
  }

  @Override
  public boolean hasStray() {
    String strays =
        """
        SELECT COUNT(*) FROM capture_cursor c
        LEFT JOIN capture_subscription u ON u.capture = c.capture AND u.id = c.subscription
        WHERE c.capture = ? AND u.id IS NULL""";
    return sql.number(strays, capture) > 0;
  }

  @Override
  public Map<Long, Unread> unread(long now) {
    List<Behind> all =
        sql.list(
            """
        SELECT u.id, IFNULL(k.changes, s.changes), u.stream, c.released_frame, s.floor_frame
        FROM capture_subscription u
        JOIN capture_cursor c ON c.capture = u.capture AND c.subscription = u.id
        JOIN capture_stream s ON s.capture = u.capture AND s.id = u.stream
        LEFT JOIN capture_frame k ON k.capture = u.capture AND k.number = u.stop_frame
        WHERE u.capture = ? AND u.stream <> 0 AND u.phase <> 'DROPPED'
          AND c.released_frame < IF(u.stop_frame > 0, u.stop_frame, s.head_frame)""",
            row ->
                new Behind(
                    row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4), row.getLong(5)),
            capture);
    Map<Long, Unread> unread = new HashMap<>();
    all.forEach(each -> unread.put(each.id(), new Unread(each.changesAtEnd(), 0, now)));
    for (int from = 0; from < all.size(); from += SEEKS_IN_A_QUERY) {
      String seeks =
          all.subList(from, Math.min(all.size(), from + SEEKS_IN_A_QUERY)).stream()
              .map(each -> each.seek(capture))
              .collect(Collectors.joining(" UNION ALL "));
      unread.putAll(
          sql.map(seeks, row -> new Unread(row.getLong(2), row.getLong(3), row.getLong(4))));
    }
    return unread;
  }

  private static Map<Long, CursorRow> byId(List<CursorRow> rows) {
    Map<Long, CursorRow> result = new HashMap<>();
    rows.forEach(row -> result.put(row.subscription(), row));
    return result;
  }

  private static CursorRow map(ResultSet row) throws SQLException {
    Bookmark released = bookmark(row.getString(2));
    boolean fits =
        released != null
            && released.subscription() == row.getLong(1)
            && released.releasedFrame() == row.getLong(3);
    return new CursorRow(
        row.getLong(1),
        fits ? released : null,
        bookmark(row.getString(4)),
        row.getLong(5),
        row.getLong(6),
        report(row.getBytes(7)),
        row.getBoolean(8));
  }

  /** The mark follows the problem, where a process of format 1 neither reads nor keeps it. */
  private static byte[] bytes(CursorRow.Report report) {
    ByteWriter out = Problems.write(report.problem());
    CursorRow.StopMark stop = report.stop();
    if (stop != null) {
      out.varint(stop.position()).varint(stop.generation());
    }
    return (report.aside() ? out.bool(true) : out).toByteArray();
  }

  private static CursorRow.@Nullable Report report(byte @Nullable [] bytes) {
    if (bytes == null) {
      return null;
    }
    ByteReader in = new ByteReader(bytes);
    return new CursorRow.Report(
        Problems.read(in),
        in.remaining() < 2 ? null : new CursorRow.StopMark(in.varint(), (int) in.varint()),
        in.remaining() > 0 && in.bool());
  }

  private static @Nullable Bookmark bookmark(@Nullable String text) {
    try {
      return text == null ? null : Bookmark.parse(text);
    } catch (CaptureException altered) {
      return null;
    }
  }
}
