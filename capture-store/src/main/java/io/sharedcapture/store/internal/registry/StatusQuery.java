package io.sharedcapture.store.internal.registry;

import io.sharedcapture.store.StoreStatus;
import io.sharedcapture.store.SubscriptionStatus;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.CursorRow;
import io.sharedcapture.store.internal.state.Freshness;
import io.sharedcapture.store.internal.state.ParkedStream;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Registration.Phase;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.CursorTable.Unread;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.store.internal.storage.Tables;
import io.sharedcapture.values.internal.bytes.ByteReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a capture's status in one snapshot, with the same few queries for any number of rows. */
public record StatusQuery(Storage store) {
  public StoreStatus read() {
    return store.snapshot(
        tables -> {
          boolean owned = tables.root().isOwned();
          Optional<Root> found = tables.root().find();
          if (found.isEmpty()) {
            return new StoreStatus(owned, Optional.empty(), Optional.empty(), 0, 0, List.of());
          }
          Root root = found.get();
          Freshness freshness = Freshness.of(root, owned, tables.root().lastNote());
          List<SubscriptionStatus> all = subscriptions(tables, root, freshness.lagAt(root.now()));
          return new StoreStatus(
              owned,
              Optional.ofNullable(root.readerProblem()),
              Optional.ofNullable(root.resumePoint())
                  .map(bytes -> ResumePoint.read(new ByteReader(bytes)).toString()),
              root.logBytes(),
              root.budgetBytes(),
              all,
              Patterns.status(tables, all));
        });
  }

  /** Returns those that are behind the log, rather than just with it behind the source. */
  public List<SubscriptionStatus> withUnreadChanges() {
    return store
        .snapshot(tables -> subscriptions(tables, tables.root().read(), Duration.ZERO))
        .stream()
        .filter(status -> !status.lag().isZero())
        .toList();
  }

  private static List<SubscriptionStatus> subscriptions(
      Tables tables, Root root, Duration readerLag) {
    Map<Long, Chain> chains = tables.streams().all();
    Map<Long, CursorRow> cursors = tables.cursors().all();
    Map<Long, Unread> unread = tables.cursors().unread(root.now());
    Map<Long, ParkedStream> parkedStreams = tables.parking().parked();
    List<SubscriptionStatus> result = new ArrayList<>();
    for (Registration row : tables.subscriptions().all()) {
      if (row.phase() == Phase.DROPPED) {
        continue;
      }
      Optional<CursorRow> cursor = Optional.ofNullable(cursors.get(row.id()));
      Optional<Unread> behind = Optional.ofNullable(unread.get(row.id()));
      Bookmark released = cursor.map(CursorRow::released).orElse(null);
      long read = released == null ? 0 : released.changes();
      Chain chain =
          row.hasStarted() && (row.isLive() || behind.isPresent())
              ? chains.get(row.range().stream())
              : null;
      Optional<ParkedStream> parked =
          Optional.ofNullable(parkedStreams.get(row.range().stream()))
              .filter(stream -> row.isParked());
      Duration lag =
          behind
              .map(rest -> age(rest, released, root.now()))
              .orElse(row.hasStarted() && row.isLive() ? readerLag : Duration.ZERO);
      Duration inBinlog =
          parked
              .map(stream -> new Freshness(stream.place().completeTo(), false).lagAt(root.now()))
              .orElse(Duration.ZERO);
      result.add(
          new SubscriptionStatus(
              row.toSubscription(),
              load(row, root),
              cursor.map(CursorRow::consumed).orElse(false),
              cursor.map(CursorRow::problem),
              behind.map(rest -> Math.max(0, rest.changesAtEnd() - read)).orElse(0L),
              lag.compareTo(inBinlog) > 0 ? lag : inBinlog,
              chain == null ? 0 : chain.bytes(),
              parked.map(
                  stream ->
                      new SubscriptionStatus.Parked(
                          stream.place().point().toString(),
                          stream.expiry(),
                          stream.warning(root.now())))));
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

  /** A position is a commit time in microseconds, unless earlier ones have run ahead of that. */
  private static Duration age(Unread rest, @Nullable Bookmark released, long now) {
    long position = Math.max(rest.firstPosition(), released == null ? 0 : released.position());
    long committed = position == 0 ? rest.storedAt() : Math.min(position / 1000, rest.storedAt());
    return Duration.ofMillis(Math.max(1, now - committed));
  }
}
