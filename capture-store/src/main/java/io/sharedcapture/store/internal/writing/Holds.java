package io.sharedcapture.store.internal.writing;

import io.sharedcapture.store.internal.frame.Link;
import io.sharedcapture.store.internal.scan.Trail;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.Forks;
import io.sharedcapture.store.internal.state.Hold;
import io.sharedcapture.store.internal.state.NamedHold;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.Tables;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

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
    Forks forks = tables.parking().forks();
    List<Hold> holds = tables.subscriptions().holdsOn(forks.withBranches(chains.keySet()));
    Map<Long, List<NamedHold>> named = named(holds, root.budgetBytes());
    for (Hold hold : holds) {
      if (hold.isDropped()) {
        continue;
      }
      List<Forks.Leg> path = forks.path(hold.stream());
      Chain own = chains.get(hold.stream());
      boolean done =
          hold.isDrained() || (own != null && path.size() == 1 && isStrandedAtGap(hold, own));
      long needless = done ? Long.MAX_VALUE : hold.needsNothingUpTo();
      if (named.containsKey(hold.subscription())) {
        needless =
            Math.min(
                needless,
                least(named, hold, new Trail(tables, path).oldestKept().floor().number()));
      }
      for (Forks.Leg leg : path) {
        if (chains.containsKey(leg.stream())) {
          // What follows a fork in the parent is nothing to it.
          limits.merge(
              leg.stream(),
              Math.min(windowEdge, needless < leg.upTo() ? needless : Long.MAX_VALUE),
              Math::min);
        }
      }
    }
    return limits;
  }

  /**
   * Returns the last frame whose rows may go, among those that only one subscription reads. Loads
   * wait when three quarters of the budget are used, so named holds give these up before that.
   */
  Map<Hold, Long> limitsOfChunks(Collection<Long> subscriptions) {
    List<Hold> holds = tables.subscriptions().holdsOf(subscriptions);
    Map<Long, List<NamedHold>> named = named(holds, root.budgetBytes() / 3 * 2);
    Map<Hold, Long> limits = new LinkedHashMap<>();
    for (Hold hold : holds) {
      long limit = Math.min(Math.min(windowEdge, hold.needsNothingUpTo()), least(named, hold, 0));
      limits.put(hold, hold.isDropped() ? Long.MAX_VALUE : limit);
    }
    return limits;
  }

  /**
   * Returns the named holds by subscription. They never stop capture, and give way at a log's size.
   */
  private Map<Long, List<NamedHold>> named(List<Hold> holds, long givingWayAt) {
    return root.logBytes() >= givingWayAt
        ? Map.of()
        : tables.holds().on(holds.stream().map(Hold::subscription).toList(), root.now()).stream()
            .collect(Collectors.groupingBy(NamedHold::subscription));
  }

  /** A named hold that has given way lies below the floor, and what follows is of no use to it. */
  private static long least(Map<Long, List<NamedHold>> named, Hold hold, long floor) {
    return named.getOrDefault(hold.subscription(), List.of()).stream()
        .mapToLong(NamedHold::released)
        .filter(released -> released >= floor)
        .min()
        .orElse(Long.MAX_VALUE);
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
                    .anyMatch(next -> next.isFinalGap() && next.changes() < chain.changes())));
  }
}
