package io.sharedcapture.compare;

import java.util.List;

/**
 * What comparing one pair of tables found. The tables are read piece by piece, so under writes the
 * two row counts can differ although every row agrees. Only the library makes one, and it may gain
 * components.
 *
 * @param sourceRows the source's rows that were checksummed
 * @param targetRows the target's rows that were checksummed
 * @param differences keys whose rows stayed as they were, and different, after the target had
 *     caught up
 * @param undecided keys that never agreed, and were not shown to be more than lag either
 * @param complete false if there are more keys than the limit. The rest of the table was then left
 *     unread
 */
public record Comparison(
    long sourceRows,
    long targetRows,
    List<Difference> differences,
    List<Difference> undecided,
    boolean complete) {

  /** The outcome in a word. */
  public enum Verdict {
    /** For every key, the target was seen to hold what the source held during the comparison. */
    EQUAL,
    /** At least one difference was proved. */
    DIFFERENT,
    /** Some rows never agreed, and no catch-up proved that they are not on their way. */
    UNDECIDED
  }

  public Comparison {
    differences = List.copyOf(differences);
    undecided = List.copyOf(undecided);
  }

  /** Returns the gravest outcome that any key had. */
  public Verdict verdict() {
    if (!differences.isEmpty()) {
      return Verdict.DIFFERENT;
    }
    return undecided.isEmpty() ? Verdict.EQUAL : Verdict.UNDECIDED;
  }
}
