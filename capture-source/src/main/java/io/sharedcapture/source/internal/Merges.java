package io.sharedcapture.source.internal;

import io.sharedcapture.store.internal.reading.ReadAccess;
import io.sharedcapture.store.internal.scan.LogScan;
import io.sharedcapture.store.internal.scan.Step;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Decides who reads with whom: most members in the main merge, and those that join late in a second
 * one until they have caught up, so that they hold nobody back.
 */
final class Merges {
  private static final int CATCH_UP_TURNS = 4;
  private static final Step IDLE = Step.Changes.none(List.of(), true);

  private final Merge main;
  private final Merge late;
  private Merge last;
  private int lateTurns;
  private boolean lateHasArrived;

  Merges(ReadAccess store, LogScan.Limits limits) {
    main = new Merge(store, limits);
    late = new Merge(store, limits);
    last = main;
  }

  /** Seats a member that reads, and takes out any other. */
  void update(Member member) {
    if (member.standing() != Standing.READING) {
      main.remove(member);
      late.remove(member);
    } else if (!main.members().contains(member) && !late.members().contains(member)) {
      if (member.wasInMainMerge() || member.cursor().position() >= main.position()) {
        joinMain(member);
      } else {
        late.add(member);
        lateHasArrived = false;
      }
    }
  }

  void remove(Member member) {
    main.remove(member);
    late.remove(member);
  }

  /** Has the next step begin at the members' cursors. */
  void restart() {
    main.restart();
    late.restart();
  }

  /**
   * Returns the next step. It is exhausted only when every member has reached the head.
   *
   * @param midway whether the last step's transaction is still open, and must be read on
   */
  Step next(boolean midway) {
    if (!midway) {
      if (lateHasArrived || main.members().isEmpty()) {
        List<Member> arrived = List.copyOf(late.members());
        late.members().clear();
        late.restart();
        arrived.forEach(this::joinMain);
        lateHasArrived = false;
      }
      lateTurns = late.members().isEmpty() ? 0 : (lateTurns + 1) % (CATCH_UP_TURNS + 1);
      last = lateTurns == 0 ? main : late;
    }
    if (last.members().isEmpty()) {
      return IDLE;
    }
    boolean isLate = last.equals(late);
    Step step = last.next(isLate ? main.position() : Long.MAX_VALUE);
    if (step instanceof Step.Changes changes && changes.exhausted() && !late.members().isEmpty()) {
      lateHasArrived = isLate;
      return changes.notExhausted();
    }
    return step;
  }

  boolean hasGiven(Member member, long position) {
    return main.hasPassed(position) && main.members().contains(member);
  }

  Set<Long> streams() {
    Set<Long> streams = new HashSet<>();
    main.members().forEach(member -> streams.add(member.row().range().stream()));
    return streams;
  }

  private void joinMain(Member member) {
    member.joinedMainMerge();
    main.add(member);
  }
}
