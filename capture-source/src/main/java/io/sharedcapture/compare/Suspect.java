package io.sharedcapture.compare;

import io.sharedcapture.change.Row;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A key whose rows differed, and what has been seen of them since. A state is a row's digest. */
final class Suspect {
  private static final String ABSENT = "";

  /** What one more look showed. */
  record Look(boolean moved, boolean agreed) {}

  final String id;
  final Row key;
  private final Set<String> sourceStates = new LinkedHashSet<>();
  private String source;
  private String target;

  private int lastMoveRound = -1;

  Suspect(String id, Row key, String source, String target) {
    this.id = id;
    this.key = key;
    this.source = source;
    this.target = target;
    sourceStates.add(source);
  }

  static String stateOf(Side.@Nullable Fingerprint row) {
    return row == null ? ABSENT : row.digest();
  }

  /**
   * Takes in both rows' states. A busy row may never be the same on both sides at once, so it also
   * agrees when the target arrives at a state that the source had earlier.
   */
  Look look(String sourceNow, String targetNow, int statesKept, int round) {
    sourceStates.add(sourceNow);
    Look look =
        new Look(
            !sourceNow.equals(source) || !targetNow.equals(target),
            sourceStates.contains(targetNow));
    if (sourceStates.size() > statesKept) {
      sourceStates.remove(sourceStates.iterator().next());
    }
    source = sourceNow;
    target = targetNow;
    if (look.moved()) {
      lastMoveRound = round;
    }
    return look;
  }

  /** Returns whether the source's row has only been seen in one state. */
  boolean isQuietOnSource() {
    return sourceStates.size() == 1;
  }

  /** Returns whether neither row has changed after this round. */
  boolean isSteadyAfter(int round) {
    return lastMoveRound <= round;
  }

  Difference difference() {
    if (source.equals(ABSENT)) {
      return new Difference(Difference.Kind.EXTRA, key);
    }
    return new Difference(
        target.equals(ABSENT) ? Difference.Kind.MISSING : Difference.Kind.CHANGED, key);
  }
}
