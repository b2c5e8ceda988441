package io.sharedcapture.store.internal.registry;

import io.sharedcapture.store.StoreStatus;
import io.sharedcapture.store.SubscriptionStatus;
import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.bytes.ByteReader;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.log.Chain;
import io.sharedcapture.store.internal.log.Root;
import io.sharedcapture.store.internal.log.Tables;
import io.sharedcapture.store.internal.registry.Registration.Phase;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads a capture's status in one snapshot, with the same few queries for any number of rows. */
public record StatusQuery(StoreParts store) {
  /** What a subscription has yet to read: the stream's count at its end, and the oldest frame. */
  private record Unread(long changesAtEnd, long oldestStoredAt) {}

  public StoreStatus read() {
    return store.snapshot(
        tables -> {
          boolean owned = store.isOwned(tables.sql());
          Optional<Root> found = tables.root().find();
          if (found.isEmpty()) {
            return new StoreStatus(owned, Optional.empty(), Optional.empty(), 0, 0, List.of());
          }
          Root root = found.get();
          return new StoreStatus(
              owned,
              Optional.ofNullable(root.readerProblem()),
              Optional.ofNullable(root.resumePoint())
                  .map(bytes -> ResumePoint.read(new ByteReader(bytes)).toString()),
              root.logBytes(),
              root.budgetBytes(),
              subscriptions(tables, root));
        });
  }

  private static List<SubscriptionStatus> subscriptions(Tables tables, Root root)
      throws SQLException {
    Map<Long, Chain> chains = tables.streams().all();
    Map<Long, CursorTable.Row> cursors = tables.cursors().all();
    Map<Long, Unread> unread = unread(tables);
    List<SubscriptionStatus> result = new ArrayList<>();
    for (Registration row : tables.subscriptions().all()) {
      if (row.phase() == Phase.DROPPED) {
        continue;
      }
      Optional<CursorTable.Row> cursor = Optional.ofNullable(cursors.get(row.id()));
      Optional<Unread> behind = Optional.ofNullable(unread.get(row.id()));
      long read =
          cursor.map(CursorTable.Row::released).map(released -> released.changes()).orElse(0L);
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
              Duration.ofMillis(
                  behind.map(rest -> Math.max(0, root.now() - rest.oldestStoredAt())).orElse(0L)),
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

  private static Map<Long, Unread> unread(Tables tables) throws SQLException {
    Map<Long, Unread> unread = new HashMap<>();
    tables
        .sql()
        .list(
            """
            SELECT u.id, IFNULL(k.changes, s.changes),
                   IFNULL((SELECT f.stored_at FROM capture_frame f FORCE INDEX (by_stream)
                           WHERE f.capture = u.capture AND f.stream = u.stream
                             AND f.number > GREATEST(c.released_frame, s.floor_frame)
                           ORDER BY f.number LIMIT 1), 0)
            FROM capture_subscription u
            JOIN capture_cursor c ON c.capture = u.capture AND c.subscription = u.id
            JOIN capture_stream s ON s.capture = u.capture AND s.id = u.stream
            LEFT JOIN capture_frame k ON k.capture = u.capture AND k.number = u.stop_frame
            WHERE u.capture = ? AND u.stream <> 0 AND u.phase <> 'DROPPED'
              AND c.released_frame < IF(u.stop_frame > 0, u.stop_frame, s.head_frame)""",
            row -> Map.entry(row.getLong(1), new Unread(row.getLong(2), row.getLong(3))),
            tables.capture())
        .forEach(entry -> unread.put(entry.getKey(), entry.getValue()));
    return unread;
  }
}
