package io.sharedcapture.core.internal.parking;

import io.sharedcapture.core.internal.reader.MainReader;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.state.ParkedStream;
import io.sharedcapture.store.internal.state.Regroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts and ends one term's passes, of which only a few run at once. One thread calls it. */
final class Passes implements AutoCloseable {

  private static final Logger LOG = LoggerFactory.getLogger(Passes.class);

  private static final int AT_ONCE = 4;

  /** How long a pass keeps its connection while others wait for one, or while it has no room. */
  private static final Duration TURN = Duration.ofSeconds(10);

  private static final Duration REST_AFTER_FAILURE = Duration.ofSeconds(1);

  /** What is known of a stream's last pass. */
  private record Last(long endedAt, long notBefore, Set<String> xids) {}

  /**
   * A pass, how long it has lacked room without a break, and how long in all because of some of its
   * consumers.
   */
  private static final class Running {
    final Pass pass;
    long stalled;
    long heldBack;

    Running(Pass pass) {
      this.pass = pass;
    }
  }

  private final Parking.Setup setup;
  private final MainReader main;
  private final Consumer<List<Regroup>> regroup;
  private final List<Running> running = new ArrayList<>();
  private final Map<Long, Last> last = new HashMap<>();
  private final long began = System.nanoTime();
  private long lookedAt = began;

  Passes(Parking.Setup setup, MainReader main, Consumer<List<Regroup>> regroup) {
    this.setup = setup;
    this.main = main;
    this.regroup = regroup;
  }

  boolean isEmpty() {
    return running.isEmpty();
  }

  boolean anyLacksRoom() {
    return running.stream()
        .anyMatch(each -> each.pass.lacksRoom() && each.stalled < Duration.ofSeconds(1).toNanos());
  }

  boolean reads(long stream) {
    return running.stream().anyMatch(each -> each.pass.streams.contains(stream));
  }

  /** Takes in a census. */
  void look(Shares shares) {
    long now = System.nanoTime();
    List<Shares.Party> ready = shares.ready();
    List<Shares.Party> due =
        ready.stream()
            .filter(
                party ->
                    party.streams().stream()
                        .noneMatch(stream -> reads(stream) || lastOf(stream).notBefore() - now > 0))
            .sorted(
                Comparator.comparingLong(
                    party -> lastOf(party.streams().iterator().next()).endedAt() - began))
            .toList();
    for (Running each : List.copyOf(running)) {
      each.pass.see(shares, running.size());
      if (each.pass.isSettled()) {
        running.remove(each);
        ended(each.pass, shares, now);
      } else if (mustYield(each, ready, due.size() > AT_ONCE - running.size(), now)) {
        each.pass.requestStop();
      }
    }
    due.stream().limit(AT_ONCE - running.size()).forEach(party -> start(shares, party));
    lookedAt = now;
  }

  @Override
  public void close() {
    running.forEach(each -> each.pass.requestStop());
    running.forEach(each -> each.pass.join());
  }

  private boolean mustYield(Running each, List<Shares.Party> ready, boolean othersWait, long now) {
    Set<Long> streams = each.pass.streams;
    boolean lacksRoom = each.pass.lacksRoom();
    each.stalled = lacksRoom ? each.stalled + now - lookedAt : 0;
    if (lacksRoom
        && ready.stream()
            .anyMatch(
                party ->
                    !party.streams().containsAll(streams)
                        && !Collections.disjoint(party.streams(), streams))) {
      each.heldBack += now - lookedAt;
    }
    return each.heldBack > Holders.PATIENCE.toNanos()
        || each.stalled > (othersWait ? Holders.PATIENCE : TURN).toNanos()
        || (othersWait && each.pass.hasHadTurn(TURN, now));
  }

  private void start(Shares shares, Shares.Party party) {
    Set<String> xids =
        party.streams().stream()
            .flatMap(stream -> lastOf(stream).xids().stream())
            .collect(Collectors.toSet());
    int slot =
        IntStream.range(0, AT_ONCE)
            .filter(free -> running.stream().noneMatch(each -> each.pass.slot == free))
            .findFirst()
            .orElseThrow();
    Pass pass = new Pass(setup, main, regroup, shares, party, xids, slot);
    running.add(new Running(pass));
    pass.see(shares, running.size());
    pass.start();
  }

  /** A failure is shown on the pass's own subscriptions, and the main reader goes on. */
  private void ended(Pass pass, Shares shares, long now) {
    long rest = pass.failure().isPresent() ? REST_AFTER_FAILURE.toNanos() : 0;
    pass.streams.forEach(stream -> last.put(stream, new Last(now, now + rest, pass.xids())));
    ParkedStream parked = shares.census().parked().get(pass.streams.iterator().next());
    Throwable failure = pass.failure().orElse(null);
    if (failure != null && parked != null) {
      Problem problem = setup.explain().apply(failure);
      if (parked.problem() == null || parked.problem().reason() != problem.reason()) {
        LOG.warn(
            "Catching up from {} failed, and is tried again: {}",
            parked.place().point(),
            problem,
            problem.reason() == Reason.INTERNAL ? failure : null);
        setup.store().parking().note(pass.streams, parked.keptSeconds(), problem);
      }
    }
  }

  private Last lastOf(long stream) {
    return last.getOrDefault(stream, new Last(began, began, Set.of()));
  }
}
