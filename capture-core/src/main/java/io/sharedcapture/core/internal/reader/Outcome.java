package io.sharedcapture.core.internal.reader;

import io.sharedcapture.store.internal.frame.Commit;
import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.store.internal.frame.Prepared;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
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

  /** Prepared transactions whose stored form is to be replaced. */
  final List<Prepared> amended = new ArrayList<>(0);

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

  /** The head before it took any position. */
  private long base;

  /** The last transaction that was given positions. */
  private @Nullable Commit given;

  Outcome(long headPosition) {
    this.headPosition = headPosition;
    this.base = headPosition;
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
    base = headPosition;
  }

  long nextPosition() {
    return ++headPosition;
  }

  /** Gives a transaction its positions. */
  Commit commit(Origin origin, long positions) {
    given =
        new Commit(origin.name(), origin.number(), origin.micros(), headPosition + 1, positions);
    headPosition += positions;
    return given;
  }

  void add(Draft draft) {
    drafts.add(draft);
  }

  long bytes() {
    return runs.stream().mapToLong(Run::size).sum() + drafts.stream().mapToLong(Draft::size).sum();
  }

  /** Returns its changes and frames, to be added to the log of another reader. */
  Outcome copy() {
    Outcome copy = new Outcome(headPosition);
    copy.runs.addAll(runs);
    copy.drafts.addAll(drafts);
    copy.discarded.addAll(discarded);
    copy.commit = commit;
    copy.given = given;
    copy.base = base;
    return copy;
  }

  /** Exchanges its positions for the next ones of another reader. */
  void moveBehind(Outcome head) {
    long shift = head.headPosition - base;
    Commit moved =
        given == null
            ? null
            : new Commit(
                given.origin(),
                given.number(),
                given.micros(),
                given.firstPosition() + shift,
                given.positions());
    commit = commit == null ? null : moved;
    drafts.replaceAll(
        draft ->
            new Draft(
                draft.stream(),
                draft.firstPosition() + shift,
                draft.lastPosition() + shift,
                draft.piece() == null
                    ? draft.payload()
                    : Draft.transactionOnly(Objects.requireNonNull(moved)),
                draft.content()));
    headPosition += shift;
    head.headPosition = headPosition;
  }

  /** Makes ready for the next transaction. */
  void clear() {
    base = headPosition;
    given = null;
    runs.clear();
    drafts.clear();
    chunks.clear();
    micros = 0;
    discarded.clear();
    amended.clear();
    commit = null;
    prepared = null;
    decided = null;
    urgent = false;
    quiet = false;
  }
}
