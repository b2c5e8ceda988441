package io.sharedcapture.store.internal.state;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Where streams have branched off others. A fork's first frame names the parent's head as its
 * previous one, so a subscription that moved to it reads one unbroken chain over several streams.
 */
public record Forks(Map<Long, Fork> byStream) {

  /** A stream that goes on from a frame of another. */
  public record Fork(long stream, long parent, long frame) {}

  /** The part of a path that lies in one stream: its frames up to a number. */
  public record Leg(long stream, long upTo) {}

  public Forks(Collection<Fork> all) {
    this(all.stream().collect(Collectors.toUnmodifiableMap(Fork::stream, fork -> fork)));
  }

  public boolean isEmpty() {
    return byStream.isEmpty();
  }

  /** Returns the legs that lead to a stream's head, the oldest first. */
  public List<Leg> path(long stream) {
    ArrayDeque<Leg> legs = new ArrayDeque<>(List.of(new Leg(stream, Long.MAX_VALUE)));
    // A stream is named for its first position, so a parent's name is the smaller.
    for (Fork fork = byStream.get(stream);
        fork != null && fork.parent() < fork.stream();
        fork = byStream.get(fork.parent())) {
      legs.addFirst(new Leg(fork.parent(), fork.frame()));
    }
    return List.copyOf(legs);
  }

  /** Returns the leg of a stream's path in which reading goes on after a frame. */
  public Leg after(long stream, long frame) {
    return path(stream).stream().filter(leg -> leg.upTo() > frame).findFirst().orElseThrow();
  }

  /** Returns these streams, and those whose paths lead through one of them. */
  public Set<Long> withBranches(Collection<Long> streams) {
    Set<Long> asked = Set.copyOf(streams);
    Set<Long> all = new HashSet<>(asked);
    byStream.keySet().stream()
        .filter(fork -> path(fork).stream().anyMatch(leg -> asked.contains(leg.stream())))
        .forEach(all::add);
    return all;
  }

  /** Returns all streams that share an origin with one of these. */
  public Set<Long> withRelatives(Collection<Long> streams) {
    return withBranches(streams.stream().map(stream -> path(stream).get(0).stream()).toList());
  }
}
