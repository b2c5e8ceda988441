package io.sharedcapture.store.internal.writing;

import io.sharedcapture.store.internal.frame.FrameKind;
import io.sharedcapture.store.internal.frame.Link;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.Hold;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.Tables;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** The one rule for how far a stream may be pruned. */
record Holds(Tables tables, Root root, long windowEdge) {
  static Holds of(Tables tables, Root root) {
    return new Holds(tables, root, windowEdge(tables));
  }

  /** Returns the last frame that is older than the replay window: the floor of the ACK chain. */
  static long windowEdge(Tables tables) {
    return tables.streams().find(Chain.ACKS).map(chain -> chain.floor().number()).orElse(0L);
  }

  /** Returns the last frame that may go, for each of these streams. */
  Map<Long, Long> limits(Map<Long, Chain> chains) {
    Map<Long, Long> limits = new HashMap<>();
    chains.forEach((stream, chain) -> limits.put(stream, chain.head().number()));
    for (Hold hold : tables.subscriptions().holdsOn(chains.keySet())) {
      if (!hold.isDropped()) {
        boolean done =
            hold.isDrained()
                || isStrandedAtGap(hold, Objects.requireNonNull(chains.get(hold.stream())));
        limits.merge(hold.stream(), done ? windowEdge : limitOfChunks(hold), Math::min);
      }
    }
    return limits;
  }

  /** Returns the last frame whose rows may go, among those that only this subscription reads. */
  long limitOfChunks(Hold hold) {
    return hold.isDropped() ? Long.MAX_VALUE : Math.min(windowEdge, hold.needsNothingUpTo());
  }

  /**
   * A subscription that has released all before its gap never reads what follows. The gap's frame
   * tells its consumer why it stopped, so that goes only when the budget is spent and others have
   * gone on with the stream. Its cursor is below the floor from then on.
   */
  private boolean isStrandedAtGap(Hold hold, Chain chain) {
    return hold.isLeftBehind()
        && (hold.released() < chain.floor().number()
            || (root.logBytes() >= root.budgetBytes()
                && tables
                    .frames()
                    .linksOf(chain.stream(), hold.released(), Long.MAX_VALUE, 1)
                    .stream()
                    .map(Link::header)
                    .anyMatch(
                        next -> next.kind() == FrameKind.GAP && next.changes() < chain.changes())));
  }
}
