package io.sharedcapture.core.internal.reader;

import io.sharedcapture.store.internal.frame.Commit;
import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.store.internal.frame.Prepared;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the end of one source transaction, or work between two, adds to the log. It also hands out
 * the positions.
 */
final class Outcome {
  final List<Run> runs = new ArrayList<>();
  final List<Draft> drafts = new ArrayList<>();
  final List<KeptRows> chunks = new ArrayList<>();
  final List<Long> discarded = new ArrayList<>();

  /** The transaction that the runs belong to. */
  @Nullable Commit commit;

  @Nullable Prepared prepared;
  @Nullable String decided;

  /** Whether the resume point should be stored now, even with nothing to publish. */
  boolean urgent;

  /** Whether only a store's tables were written. Storing that would feed on itself. */
  boolean quiet;

  /** Its time by the source's clock, or 0. */
  long micros;

  private long headPosition;

  Outcome(long headPosition) {
    this.headPosition = headPosition;
  }

  long headPosition() {
    return headPosition;
  }

  /**
   * Lifts the positions to a commit's time in microseconds, unless they are ahead of it. So a store
   * that is restored from a backup does not hand out versions below those that sinks have seen.
   */
  void beginAt(long micros) {
    this.micros = micros;
    headPosition = Math.max(headPosition, micros - 1);
  }

  long nextPosition() {
    return ++headPosition;
  }

  /** Gives a transaction its positions. */
  Commit commit(Origin origin, long positions) {
    Commit given =
        new Commit(origin.name(), origin.number(), origin.micros(), headPosition + 1, positions);
    headPosition += positions;
    return given;
  }

  void add(Draft draft) {
    drafts.add(draft);
  }

  /** Makes ready for the next transaction. */
  void clear() {
    runs.clear();
    drafts.clear();
    chunks.clear();
    micros = 0;
    discarded.clear();
    commit = null;
    prepared = null;
    decided = null;
    urgent = false;
    quiet = false;
  }
}
