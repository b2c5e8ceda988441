package io.sharedcapture.store.internal.registry;

import io.sharedcapture.store.StoreStatus;
import io.sharedcapture.store.SubscriptionStatus;
import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.bytes.ByteReader;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.jdbc.StoreFormat;
import io.sharedcapture.store.internal.log.Chain;
import io.sharedcapture.store.internal.log.Freshness;
import io.sharedcapture.store.internal.log.Root;
import io.sharedcapture.store.internal.log.Tables;
import io.sharedcapture.store.internal.registry.Registration.Phase;
import io.sharedcapture.store.internal.scan.Bookmark;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a capture's status in one snapshot, with the same few queries for any number of rows. */
public record StatusQuery(StoreParts store) {
  /**
   * What a subscription has yet to read.
   *
   * @param changesAtEnd the stream's count at the subscription's end
   * @param firstPosition that of its next frame, or 0 if that is no longer kept
   * @param storedAt when its oldest frame was stored
   */
  private record Unread(long changesAtEnd, long firstPosition, long storedAt) {
    /** A position is a commit time in microseconds, unless earlier ones have run ahead of that. */
    Duration age(@Nullable Bookmark released, long now) {
      long position = Math.max(firstPosition, released == null ? 0 : released.position());
      long committed = position == 0 ? storedAt : Math.min(position / 1000, storedAt);
      return Duration.ofMillis(Math.max(1, now - committed));
    }
  }

  public StoreStatus read() {
    boolean hasNotes = store.connections().use(StoreFormat::found) >= 2;
    return store.snapshot(
        tables -> {
          boolean owned = store.isOwned(tables.sql());
          Optional<Root> found = tables.root().find();
          if (found.isEmpty()) {
            return new StoreStatus(owned, Optional.empty(), Optional.empty(), 0, 0, List.of());
          }
          Root root = found.get();
          Freshness freshness = ReaderNotes.freshness(tables, root, owned, hasNotes);
          return new StoreStatus(
              owned,
              Optional.ofNullable(root.readerProblem()),
              Optional.ofNullable(root.resumePoint())
                  .map(bytes -> ResumePoint.read(new ByteReader(bytes)).toString()),
              root.logBytes(),
              root.budgetBytes(),
              subscriptions(tables, root, freshness.lagAt(root.now())));
        });
  }

  /** Returns those that are behind the log, rather than just with it behind the source. */
  List<SubscriptionStatus> withUnreadChanges() {
    return store
        .snapshot(tables -> subscriptions(tables, tables.root().read(), Duration.ZERO))
        .stream()
        .filter(status -> !status.lag().isZero())
        .toList();
  }

  private static List<SubscriptionStatus> subscriptions(
      Tables tables, Root root, Duration readerLag) throws SQLException {
    Map<Long, Chain> chains = tables.streams().all();
    Map<Long, CursorTable.Row> cursors = tables.cursors().all();
    Map<Long, Unread> unread = unread(tables, root.now());
    List<SubscriptionStatus> result = new ArrayList<>();
    for (Registration row : tables.subscriptions().all()) {
      if (row.phase() == Phase.DROPPED) {
        continue;
      }
      Optional<CursorTable.Row> cursor = Optional.ofNullable(cursors.get(row.id()));
      Optional<Unread> behind = Optional.ofNullable(unread.get(row.id()));
      Bookmark released = cursor.map(CursorTable.Row::released).orElse(null);
      long read = released == null ? 0 : released.changes();
      Chain chain =
          row.hasStarted() && (row.isLive() || behind.isPresent())
              ? chains.get(row.range().stream())
              : null;
      result.add(
          new SubscriptionStatus(
              row.toSubscription(),
              load(row, root),
              cursor.map(CursorTable.Row::consumed).orElse(false),
              cursor.map(CursorTable.Row::problem),
              behind.map(rest -> Math.max(0, rest.changesAtEnd() - read)).orElse(0L),
              behind
                  .map(rest -> rest.age(released, root.now()))
                  .orElse(row.hasStarted() && row.isLive() ? readerLag : Duration.ZERO),
              chain == null ? 0 : chain.bytes()));
    }
    return result;
  }

  private static Optional<SubscriptionStatus.Load> load(Registration row, Root root) {
    Registration.Load load = row.load();
    double seconds = Math.max(1, root.now() - load.beganAt()) / 1000.0;
    return Optional.of(
            new SubscriptionStatus.Load(load.rows(), load.estimatedRows(), load.rows() / seconds))
        .filter(progress -> row.phase() == Phase.LOADING);
  }

  private static Map<Long, Unread> unread(Tables tables, long now) throws SQLException {
    Map<Long, Unread> unread = new HashMap<>();
    tables
        .sql()
        .list(
            """
            SELECT u.id, IFNULL(k.changes, s.changes),
                   IF(c.released_frame < s.floor_frame, 0, f.first_position),
                   IFNULL(f.stored_at, ?)
            FROM capture_subscription u
            JOIN capture_cursor c ON c.capture = u.capture AND c.subscription = u.id
            JOIN capture_stream s ON s.capture = u.capture AND s.id = u.stream
            LEFT JOIN capture_frame k ON k.capture = u.capture AND k.number = u.stop_frame
            LEFT JOIN capture_frame f ON f.capture = u.capture AND f.number =
                  (SELECT n.number FROM capture_frame n FORCE INDEX (by_stream)
                   WHERE n.capture = u.capture AND n.stream = u.stream
                     AND n.number > GREATEST(c.released_frame, s.floor_frame)
                   ORDER BY n.number LIMIT 1)
            WHERE u.capture = ? AND u.stream <> 0 AND u.phase <> 'DROPPED'
              AND c.released_frame < IF(u.stop_frame > 0, u.stop_frame, s.head_frame)""",
            row ->
                Map.entry(
                    row.getLong(1), new Unread(row.getLong(2), row.getLong(3), row.getLong(4))),
            now,
            tables.capture())
        .forEach(entry -> unread.put(entry.getKey(), entry.getValue()));
    return unread;
  }
}
