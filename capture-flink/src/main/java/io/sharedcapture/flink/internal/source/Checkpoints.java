package io.sharedcapture.flink.internal.source;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.source.LogReader;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Releases the cursors of a subtask's completed checkpoints, and keeps its savepoints restorable.
 *
 * <p>A source is not told which snapshots are savepoints. So each gets a hold, which is ended once
 * Flink has called it aborted, or has called it complete and then a later one too. That leaves the
 * savepoints, of which Flink says nothing, and the last snapshot of a job that has stopped.
 */
final class Checkpoints {
  private static final Logger LOG = LoggerFactory.getLogger(Checkpoints.class);

  private final String identity;
  private final int subtask;
  private final Duration retention;
  private final NavigableMap<Long, List<SubscriptionSplit>> pending = new TreeMap<>();

  /** The holds that the next completed checkpoint makes needless. */
  private final Set<String> lastCompleted = new HashSet<>();

  Checkpoints(String identity, int subtask, Duration retention) {
    this.identity = identity;
    this.subtask = subtask;
    this.retention = retention;
  }

  /**
   * Takes over from an earlier attempt, and returns false if the split is from another job's state.
   */
  boolean adopt(SubscriptionSplit split) {
    boolean own = split.heldAs.startsWith(identity);
    if (own) {
      lastCompleted.add(split.heldAs);
    }
    return own || split.heldAs.isEmpty();
  }

  /**
   * Returns the splits as they go into a snapshot, once the log has promised to keep what follows.
   */
  List<SubscriptionSplit> snapshot(
      long id, Collection<SubscriptionSplit> splits, LogReader reader) {
    List<SubscriptionSplit> copies = splits.stream().map(SubscriptionSplit::copy).toList();
    copies.forEach(split -> split.heldAs = holdName(id));
    if (!retention.isZero() && !copies.isEmpty()) {
      reader.hold(holdName(id), copies.stream().map(split -> split.cursor).toList(), retention);
    }
    pending.put(id, copies);
    return copies;
  }

  /** Releases a checkpoint's cursors, and returns the splits that it has to their ends. */
  List<SubscriptionSplit> completed(long id, LogReader reader) {
    List<SubscriptionSplit> splits = pending.get(id);
    pending.headMap(id, true).clear();
    if (splits == null) {
      return List.of();
    }
    splits.forEach(split -> reader.release(split.cursor));
    lastCompleted.removeIf(name -> end(name, reader));
    if (!splits.isEmpty()) {
      lastCompleted.add(holdName(id));
    }
    return splits.stream().filter(split -> split.ended).toList();
  }

  void aborted(long id, LogReader reader) {
    if (pending.remove(id) != null && !end(holdName(id), reader)) {
      lastCompleted.add(holdName(id));
    }
  }

  private boolean end(String name, LogReader reader) {
    try {
      if (!retention.isZero()) {
        reader.endHold(name);
      }
      return true;
    } catch (CaptureException e) {
      LOG.warn(
          "A checkpoint's hold could not be ended, and will be with the next: {}", e.getMessage());
      return false;
    }
  }

  private String holdName(long id) {
    return identity + ", subtask " + subtask + ", snapshot " + id;
  }
}
