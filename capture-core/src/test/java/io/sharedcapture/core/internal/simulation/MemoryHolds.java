package io.sharedcapture.core.internal.simulation;

import io.sharedcapture.store.internal.state.NamedHold;
import io.sharedcapture.store.internal.storage.HoldTable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The named holds. */
final class MemoryHolds implements HoldTable {
  private final List<NamedHold> rows = new ArrayList<>();

  @Override
  public List<NamedHold> on(Collection<Long> subscriptions, long now) {
    return rows.stream()
        .filter(row -> subscriptions.contains(row.subscription()) && row.until() > now)
        .toList();
  }

  @Override
  public List<String> names(boolean lapsed, long now) {
    Map<String, Long> ends = new TreeMap<>();
    rows.forEach(row -> ends.merge(row.name(), row.until(), Math::max));
    ends.values().removeIf(until -> (until <= now) != lapsed);
    return List.copyOf(ends.keySet());
  }

  @Override
  public void save(Collection<NamedHold> holds) {
    for (NamedHold hold : holds) {
      rows.removeIf(
          row -> row.name().equals(hold.name()) && row.subscription() == hold.subscription());
      rows.add(hold);
    }
  }

  @Override
  public void delete(String name) {
    rows.removeIf(row -> row.name().equals(name));
  }
}
