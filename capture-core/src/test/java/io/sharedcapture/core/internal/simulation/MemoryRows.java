package io.sharedcapture.core.internal.simulation;

import io.sharedcapture.store.internal.frame.Frame;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.PieceTable;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * The store's rows in maps. What is deleted is only hidden, so that the audit can read the whole
 * log.
 */
final class MemoryRows {
  /** The columns of the root row that change. */
  static final class RootRow {
    Root.Epoch epoch = new Root.Epoch(0, 0);
    ResumePoint resumePoint;
    long headFrame;
    long headPosition;
    long logBytes;
    long budgetBytes;
    long registryVersion;

    Runnable headRestorer() {
      ResumePoint point = resumePoint;
      long frame = headFrame;
      long position = headPosition;
      long bytes = logBytes;
      return () -> {
        resumePoint = point;
        headFrame = frame;
        headPosition = position;
        logBytes = bytes;
      };
    }
  }

  final NavigableMap<Long, Frame> frames = new TreeMap<>();
  final Map<Long, Chain> chains = new HashMap<>();
  final Map<Long, PieceTable.Placed> pieces = new HashMap<>();
  final Map<Long, Registration> registry = new LinkedHashMap<>();
  final Map<Long, Long> versions = new HashMap<>();
  final Set<Long> staged = new HashSet<>();
  final Map<String, byte[]> prepared = new TreeMap<>();
  final Set<Long> deletedFrames = new HashSet<>();
  final Set<Long> deletedPieces = new HashSet<>();
  final Set<Long> deletedStreams = new HashSet<>();
  final Set<Long> deletedSubscriptions = new HashSet<>();
  final MemoryCursors cursors = new MemoryCursors();
  final MemoryParking parking = new MemoryParking();
  final MemoryHolds holds = new MemoryHolds();

  /** Null until the capture's first start. */
  RootRow root;

  long now;

  /** Returns what undoes all that a commit adds from now on. Only commits fail midway. */
  Runnable savepoint() {
    long lastFrame = frames.isEmpty() ? 0 : frames.lastKey();
    List<Runnable> undo =
        List.of(
            root == null ? () -> {} : root.headRestorer(),
            restorer(chains),
            restorer(parking.parked),
            restorer(pieces),
            restorer(prepared),
            restorer(staged),
            restorer(deletedPieces));
    return () -> {
      frames.tailMap(lastFrame, false).clear();
      undo.forEach(Runnable::run);
    };
  }

  private static <K, V> Runnable restorer(Map<K, V> map) {
    Map<K, V> before = new HashMap<>(map);
    return () -> {
      map.clear();
      map.putAll(before);
    };
  }

  private static Runnable restorer(Set<Long> set) {
    Set<Long> before = new HashSet<>(set);
    return () -> {
      set.clear();
      set.addAll(before);
    };
  }

  static <T> Map<Long, T> select(Collection<Long> keys, Function<Long, T> value) {
    Map<Long, T> found = new HashMap<>();
    keys.forEach(key -> found.computeIfAbsent(key, value));
    return found;
  }
}
