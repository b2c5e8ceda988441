package io.sharedcapture.core.internal.simulation;

import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.CursorRow;
import io.sharedcapture.store.internal.state.Hold;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.storage.SubscriptionTable;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The subscriptions that have not been deleted. */
record MemorySubscriptions(MemoryRows rows, MemoryFrames frames) implements SubscriptionTable {
  @Override
  public List<Stored> stored() {
    return stored(rows.registry.keySet());
  }

  @Override
  public List<Stored> stored(Collection<Long> ids) {
    return find(ids).stream()
        .map(row -> new Stored(row.id(), row.name(), row.range().stream(), row))
        .toList();
  }

  @Override
  public List<Registration> all() {
    return where(row -> true);
  }

  @Override
  public List<Registration> find(Collection<Long> ids) {
    return where(row -> ids.contains(row.id()));
  }

  @Override
  public List<Registration> onStreams(Collection<Long> streams) {
    return where(row -> streams.contains(row.range().stream()));
  }

  @Override
  public List<Registration> changedAfter(long version) {
    return where(row -> rows.versions.get(row.id()) > version);
  }

  @Override
  public List<Registration> named(Collection<String> names) {
    return where(row -> names.contains(row.name()) && row.phase() != Registration.Phase.DROPPED);
  }

  @Override
  public List<Hold> holdsOn(Collection<Long> streams) {
    return onStreams(streams).stream().map(this::hold).toList();
  }

  @Override
  public List<Hold> holdsOf(Collection<Long> ids) {
    return find(ids).stream().map(this::hold).toList();
  }

  /** No name is used twice here, so only dropped rows go. */
  @Override
  public List<Long> unreferenced(long version) {
    return where(
            row ->
                row.phase() == Registration.Phase.DROPPED
                    && rows.versions.get(row.id()) <= version
                    && !hasFrames(row))
        .stream()
        .map(Registration::id)
        .toList();
  }

  @Override
  public void save(Collection<Registration> registrations, long version) {
    for (Registration row : registrations) {
      rows.registry.put(row.id(), row);
      rows.versions.put(row.id(), version);
    }
  }

  @Override
  public void delete(long id) {
    rows.deletedSubscriptions.add(id);
  }

  private boolean hasFrames(Registration row) {
    Chain chain = rows.chains.get(row.range().stream());
    return frames
        .numbers(chain.stream(), chain.floor().number(), frame -> frame.subscription() == row.id())
        .findAny()
        .isPresent();
  }

  private Hold hold(Registration row) {
    Optional<CursorRow> cursor =
        Optional.ofNullable(rows.cursors.find(List.of(row.id())).get(row.id()));
    return new Hold(
        row.id(),
        row.range().stream(),
        row.phase(),
        row.range().startFrame(),
        row.range().stopFrame(),
        cursor.map(CursorRow::released).map(Bookmark::releasedFrame).orElse(0L),
        cursor.map(CursorRow::rewind).map(Bookmark::releasedFrame).orElse(null));
  }

  private List<Registration> where(Predicate<Registration> test) {
    return rows.registry.values().stream()
        .filter(row -> !rows.deletedSubscriptions.contains(row.id()))
        .filter(test)
        .toList();
  }
}
