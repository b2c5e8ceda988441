package io.sharedcapture.store.internal.state;

import java.time.Duration;
import java.util.Optional;

/**
 * How up to date the log is.
 *
 * @param completeTo all that the source committed before this time is stored. In milliseconds since
 *     1970, or 0 if that is not known
 * @param keepingUp whether a reader is listening to the source, and knows of nothing later
 */
public record Freshness(long completeTo, boolean keepingUp) {
  /** A reader that is behind by less than this does not tell other processes. */
  public static final Duration NEGLIGIBLE = Duration.ofSeconds(1);

  /**
   * What an owner leaves in the store when it falls behind, catches up or stops.
   *
   * @param behindEpoch the token of its epoch if it is behind, else 0
   */
  public record Note(long completeTo, long behindEpoch) {}

  /**
   * Returns what the store shows. A reader that is live, has no problem and has not said that it is
   * behind is keeping up. For any other, the log is complete up to its note or its last stored
   * transaction, whichever is later.
   */
  public static Freshness of(Root root, boolean owned, Optional<Note> lastNote) {
    Note note = lastNote.orElse(new Note(0, 0));
    long completeTo = Math.max(note.completeTo(), root.headPosition() / 1000);
    boolean behind =
        note.behindEpoch() == root.epoch().token()
            && root.now() - completeTo >= NEGLIGIBLE.toMillis();
    return new Freshness(completeTo, owned && root.readerProblem() == null && !behind);
  }

  /** Returns the greatest age that a change which is missing from the log can have. */
  public Duration lagAt(long nowMillis) {
    return Duration.ofMillis(
        keepingUp || completeTo == 0 ? 0 : Math.max(0, nowMillis - completeTo));
  }
}
