package io.sharedcapture.store.internal.state;

import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.store.internal.frame.FrameKind;
import io.sharedcapture.store.internal.frame.ParkedPlace;
import io.sharedcapture.store.internal.frame.Piece;
import io.sharedcapture.store.internal.frame.Prepared;
import io.sharedcapture.store.internal.frame.ResumePoint;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that one store transaction writes.
 *
 * @param staged pieces of transactions that may not have committed yet
 * @param advance whole source transactions, or null if none has ended since the last commit
 */
public record LogCommit(List<Piece> staged, @Nullable Advance advance) {

  /**
   * A step of the resume point, with everything that lies before it.
   *
   * @param drafts the frames, in the order of their first positions
   * @param discarded staged pieces that will never be published
   * @param decided XA transactions that are no longer prepared
   * @param prepared XA transactions that are newly prepared
   * @param preparedCount how many are prepared in all
   * @param parked the new places of parked streams, of which a later one counts
   */
  public record Advance(
      ResumePoint resumePoint,
      long headPosition,
      List<Draft> drafts,
      List<Long> discarded,
      List<String> decided,
      List<Prepared> prepared,
      long preparedCount,
      Map<Set<Long>, ParkedPlace> parked) {

    /** Returns a step with no XA transaction and nothing staged before it. */
    public static Advance of(ResumePoint resumePoint, long headPosition, List<Draft> drafts) {
      return new Advance(
          resumePoint, headPosition, drafts, List.of(), List.of(), List.of(), 0, Map.of());
    }
  }

  /** Returns whether it waits while the budget is spent. A boundary without rows does not. */
  public boolean needsRoom() {
    List<FrameKind> kinds =
        advance == null ? List.of() : advance.drafts().stream().map(Draft::kind).toList();
    return kinds.contains(FrameKind.GROUP)
        || kinds.contains(FrameKind.SNAPSHOT)
        || (!kinds.isEmpty() && !kinds.contains(FrameKind.BARRIER));
  }
}
