package io.sharedcapture.store.internal.registry;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.store.internal.Tokens;
import io.sharedcapture.store.internal.bytes.ByteReader;
import io.sharedcapture.store.internal.bytes.ByteWriter;
import io.sharedcapture.store.internal.frame.Problems;
import io.sharedcapture.store.internal.jdbc.Sql;
import io.sharedcapture.store.internal.scan.Bookmark;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The consumers' side of subscriptions: {@code capture_cursor}, and the skips in {@code
 * capture_skip}. A runner's writes take effect only while the row names that runner.
 */
public record CursorTable(Sql sql, long capture) {
  private static final String UNCLAIMED = "(runner_lock IS NULL OR IS_FREE_LOCK(runner_lock))";
  private static final String SELECT =
      "SELECT subscription, released, released_frame, rewind, resume_id, runner, problem, NOT "
          + UNCLAIMED
          + " FROM capture_cursor WHERE capture = ?";
  private static final String OF_RUNNER =
      " WHERE capture = ? AND runner = ? AND subscription IN :ids";

  /**
   * One row.
   *
   * @param released null if the stored text is not this row's cursor
   * @param consumed whether the runner's process is alive
   */
  public record Row(
      long subscription,
      @Nullable Bookmark released,
      @Nullable Bookmark rewind,
      long resumeId,
      long runner,
      @Nullable Report report,
      boolean consumed) {
    public @Nullable Problem problem() {
      return report == null ? null : report.problem();
    }
  }

  /** What keeps a consumer back, and its last stop if it has not got past that. */
  public record Report(Problem problem, @Nullable StopMark stop) {}

  /**
   * Where and when a consumer stopped.
   *
   * @param generation the newest that had been asked for by then. Whoever asks for a later one has
   *     chosen a reload as the way past this stop
   */
  public record StopMark(long position, int generation) {}

  public Map<Long, Row> all() throws SQLException {
    return byId(sql.list(SELECT, CursorTable::map, capture));
  }

  public Map<Long, Row> find(Collection<Long> ids) throws SQLException {
    return byId(
        sql.listByIds(SELECT + " AND subscription IN :ids", ids, CursorTable::map, capture));
  }

  public void createIfMissing(List<Bookmark> cursors) throws SQLException {
    List<@Nullable Object[]> rows = new ArrayList<>();
    for (Bookmark cursor : cursors) {
      rows.add(
          new Object[] {capture, cursor.subscription(), cursor.toText(), cursor.releasedFrame()});
    }
    sql.insert(
        "INSERT IGNORE INTO capture_cursor (capture, subscription, released, released_frame) VALUES :rows",
        rows);
  }

  /** Gives a runner those of these subscriptions that no live process consumes. */
  public int claim(Collection<Long> ids, String lock, long runner) throws SQLException {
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

  public int unclaim(Collection<Long> ids, long runner) throws SQLException {
    return sql.updateByIds(
        "UPDATE capture_cursor SET runner_lock = NULL, runner = 0" + OF_RUNNER,
        ids,
        capture,
        runner);
  }

  /** Moves a runner's cursors, and returns whether it still had them all. */
  public boolean release(Collection<Bookmark> cursors, long runner) throws SQLException {
    int count = 0;
    for (List<Bookmark> part : Sql.parts(cursors)) {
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

  /** Moves a cursor that no runner has, never backwards. A reader of pages takes no rewind. */
  public int releaseUnclaimed(Bookmark cursor) throws SQLException {
    return sql.update(
        "UPDATE capture_cursor SET released = ?, released_frame = ?, rewind = NULL, rewind_frame = NULL"
            + " WHERE capture = ? AND subscription = ? AND released_frame <= ? AND "
            + UNCLAIMED,
        cursor.toText(),
        cursor.releasedFrame(),
        capture,
        cursor.subscription(),
        cursor.releasedFrame());
  }

  public int report(Collection<Long> ids, long runner, @Nullable Report report)
      throws SQLException {
    return sql.updateByIds(
        "UPDATE capture_cursor SET problem = ?" + OF_RUNNER,
        ids,
        report == null ? null : bytes(report),
        capture,
        runner);
  }

  void askToRewind(Bookmark to) throws SQLException {
    sql.update(
        "UPDATE capture_cursor SET rewind = ?, rewind_frame = ? WHERE capture = ? AND subscription = ?",
        to.toText(),
        to.releasedFrame(),
        capture,
        to.subscription());
  }

  /** Clears a rewind that has been carried out, unless another has replaced it. */
  public int rewound(Bookmark to) throws SQLException {
    return sql.update(
        """
        UPDATE capture_cursor SET rewind = NULL, rewind_frame = NULL
        WHERE capture = ? AND subscription = ? AND rewind = ?""",
        capture,
        to.subscription(),
        to.toText());
  }

  void askToResume(long subscription) throws SQLException {
    sql.update(
        "UPDATE capture_cursor SET resume_id = ? WHERE capture = ? AND subscription = ?",
        Tokens.next(),
        capture,
        subscription);
  }

  public int resumed(long subscription, long resumeId) throws SQLException {
    return sql.update(
        "UPDATE capture_cursor SET resume_id = 0 WHERE capture = ? AND subscription = ? AND resume_id = ?",
        capture,
        subscription,
        resumeId);
  }

  /** Returns the positions that each of these subscriptions skips. */
  public Map<Long, Set<Long>> skips(Collection<Long> ids) throws SQLException {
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

  /** Records that a subscription's sink is not given a change, or those before a boundary. */
  public int addSkip(Registration row, long position, String note, long now) throws SQLException {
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

  public void delete(long subscription) throws SQLException {
    sql.update(
        "DELETE FROM capture_cursor WHERE capture = ? AND subscription = ?", capture, subscription);
  }

  public void deleteUnreadable() throws SQLException {
    for (Row row : all().values()) {
      if (row.released() == null) {
        delete(row.subscription());
      }
    }
  }

  private static Map<Long, Row> byId(List<Row> rows) {
    Map<Long, Row> result = new HashMap<>();
    rows.forEach(row -> result.put(row.subscription(), row));
    return result;
  }

  private static Row map(ResultSet row) throws SQLException {
    Bookmark released = bookmark(row.getString(2));
    boolean fits =
        released != null
            && released.subscription() == row.getLong(1)
            && released.releasedFrame() == row.getLong(3);
    return new Row(
        row.getLong(1),
        fits ? released : null,
        bookmark(row.getString(4)),
        row.getLong(5),
        row.getLong(6),
        report(row.getBytes(7)),
        row.getBoolean(8));
  }

  /** The mark follows the problem, where a process of format 1 neither reads nor keeps it. */
  private static byte[] bytes(Report report) {
    ByteWriter out = Problems.write(report.problem());
    StopMark stop = report.stop();
    return (stop == null ? out : out.varint(stop.position()).varint(stop.generation()))
        .toByteArray();
  }

  private static @Nullable Report report(byte @Nullable [] bytes) {
    if (bytes == null) {
      return null;
    }
    ByteReader in = new ByteReader(bytes);
    return new Report(
        Problems.read(in),
        in.remaining() == 0 ? null : new StopMark(in.varint(), (int) in.varint()));
  }

  private static @Nullable Bookmark bookmark(@Nullable String text) {
    try {
      return text == null ? null : Bookmark.parse(text);
    } catch (CaptureException altered) {
      return null;
    }
  }
}
