package io.sharedcapture.store.internal.scan;

import io.sharedcapture.store.internal.frame.Link;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.Forks;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.storage.Tables;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The frames that one subscription reads. They lie in several streams if its own is a fork. */
public record Trail(Tables tables, List<Forks.Leg> legs) {

  public static Trail of(Tables tables, Registration row) {
    return new Trail(tables, tables.parking().forks().path(row.range().stream()));
  }

  /** Returns the chain whose floor is the earliest place from which all is still kept. */
  public Chain oldestKept() {
    Map<Long, Chain> chains = tables.streams().find(legs.stream().map(Forks.Leg::stream).toList());
    long own = legs.get(legs.size() - 1).stream();
    Chain kept = chains.getOrDefault(own, Chain.empty(own));
    for (int i = legs.size() - 2; i >= 0; i--) {
      Forks.Leg leg = legs.get(i);
      Chain parent = chains.get(leg.stream());
      if (kept.floor().number() > leg.upTo()
          || parent == null
          || parent.floor().number() >= leg.upTo()) {
        break;
      }
      kept = parent;
    }
    return kept;
  }

  public List<Link> linksAfter(long frame, int limit) {
    return legsAfter(frame)
        .flatMap(leg -> tables.frames().linksOf(leg.stream(), frame, leg.upTo(), limit).stream())
        .limit(limit)
        .toList();
  }

  /** Returns the number of the first frame after a number that reaches a position, or 0. */
  public long firstReaching(long frame, long position) {
    return legsAfter(frame)
        .flatMapToLong(
            leg ->
                LongStream.of(tables.frames().firstReaching(leg.stream(), frame, position))
                    .filter(number -> number != 0 && number <= leg.upTo()))
        .findFirst()
        .orElse(0);
  }

  /** Returns the number of the last frame from a number on that was stored before a time, or 0. */
  public long lastStoredBefore(long from, long millis) {
    return legsAfter(from - 1)
        .mapToLong(
            leg ->
                Math.min(leg.upTo(), tables.frames().lastStoredBefore(leg.stream(), from, millis)))
        .max()
        .orElse(0);
  }

  public List<Long> barriersAfter(long frame, long subscription) {
    return legsAfter(frame)
        .flatMap(leg -> tables.frames().barriersAfter(leg.stream(), frame, subscription).stream())
        .toList();
  }

  public boolean lacksChunkAfter(long frame, long subscription) {
    return legsAfter(frame)
        .anyMatch(leg -> tables.frames().lacksChunkAfter(leg.stream(), frame, subscription));
  }

  private Stream<Forks.Leg> legsAfter(long frame) {
    return legs.stream().filter(leg -> leg.upTo() > frame);
  }
}
