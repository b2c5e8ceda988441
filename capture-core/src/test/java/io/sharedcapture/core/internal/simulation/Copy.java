package io.sharedcapture.core.internal.simulation;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.TableEvent;
import java.util.Map;
import java.util.TreeMap;

/** The rows that a sink keeps of one subscription. Versions make it proof against repeats. */
final class Copy {
  /** A key's last row, which is empty once it is deleted. */
  private record Kept(long version, Map<String, Integer> row) {}

  private final Map<Integer, Kept> rows = new TreeMap<>();
  private long loadStart;
  private long floor;

  void take(Change change) {
    if (change.before() != null) {
      put(change.before().getInt("id"), new Kept(change.version(), Map.of()));
    }
    if (change.after() != null) {
      put(change.after().getInt("id"), new Kept(change.version(), Audit.values(change.after())));
    }
  }

  /** It ignores the event that rows are stale, as a sink does that was written without it. */
  void take(TableEvent event) {
    if (event instanceof TableEvent.LoadBegan) {
      loadStart = Math.max(loadStart, event.version());
    } else if (event instanceof TableEvent.LoadEnded || event instanceof TableEvent.Truncated) {
      floor = Math.max(floor, event instanceof TableEvent.Truncated ? event.version() : loadStart);
      rows.values().removeIf(kept -> kept.version() < floor);
    }
  }

  Map<Integer, Map<String, Integer>> rows() {
    Map<Integer, Map<String, Integer>> present = new TreeMap<>();
    rows.forEach((key, kept) -> present.put(key, kept.row()));
    present.values().removeIf(Map::isEmpty);
    return present;
  }

  private void put(int key, Kept next) {
    if (next.version() >= floor) {
      rows.merge(key, next, (old, newer) -> newer.version() >= old.version() ? newer : old);
    }
  }
}
