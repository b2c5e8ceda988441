package io.sharedcapture.compare;

import io.sharedcapture.change.Row;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** Reads suspects again, until each has agreed, has proved different, or has run out of time. */
final class Recheck {
  /** More than one, since a row can change and change back between two looks. */
  private static final int STEADY_ROUNDS = 3;

  private static final int STATES_IN_ALL = 100_000;
  private static final int LEAST_STATES_EACH = 4;
  private static final Duration BUSY_PAUSE = Duration.ofMillis(5);
  private static final Duration WATCH = Duration.ofSeconds(1);
  private static final Duration QUIET_PAUSE = Duration.ofMillis(100);

  record Outcome(List<Difference> differences, List<Difference> undecided) {}

  /** Reads the rows of some keys on both sides, by the ids of those keys. */
  interface Looker {
    Sides.Both<Map<String, Side.Fingerprint>> look(List<Row> keys);
  }

  private final Looker looker;
  private final Settings settings;
  private final List<Difference> differences = new ArrayList<>();
  private List<Suspect> open;

  /** When a row last arrived late, which shows that the target is still working off its lag. */
  private long lastArrival = System.nanoTime();

  private int lastArrivalRound = -1;
  private Duration lastLookTook = Duration.ZERO;

  Recheck(Looker looker, Settings settings, List<Suspect> suspects) {
    this.looker = looker;
    this.settings = settings;
    open = List.copyOf(suspects);
  }

  Outcome run() {
    for (int round = 0; !open.isEmpty() && differences.size() <= settings.keyLimit(); round++) {
      boolean caughtUp = catchUp();
      boolean moved = look(round);
      if (!caughtUp) {
        break;
      }
      // No time is long enough to tell a target that stands still from one that differs.
      if (settings.catchUp() != null) {
        convict(round);
      }
      if (round > lastArrivalRound + STEADY_ROUNDS
          && since(lastArrival).compareTo(settings.timeout()) > 0) {
        break;
      }
      if (moved) {
        watch(round);
      } else {
        rest(QUIET_PAUSE);
      }
    }
    return new Outcome(differences, open.stream().map(Suspect::difference).toList());
  }

  /** Looks often for a while, to catch more of the states that busy rows pass through. */
  private void watch(int round) {
    long began = System.nanoTime();
    while (!open.isEmpty() && since(began).compareTo(WATCH) < 0) {
      rest(BUSY_PAUSE);
      look(round);
    }
  }

  /** Leaves the servers alone for at least half of the time. */
  private void rest(Duration pause) {
    if (!open.isEmpty()) {
      LockSupport.parkNanos(lastLookTook.plus(pause).toNanos());
    }
  }

  /** Returns false if the target was waited for in vain. */
  private boolean catchUp() {
    TableComparer.CatchUp catchUp = settings.catchUp();
    try {
      if (catchUp != null) {
        catchUp.await(settings.timeout());
      }
      return true;
    } catch (CaptureException e) {
      if (e.reason() != Reason.TIMEOUT) {
        throw e;
      }
      return false;
    }
  }

  /** Clears the suspects that agree, and returns whether any row has changed. */
  private boolean look(int round) {
    long began = System.nanoTime();
    List<Row> keys = open.stream().map(suspect -> suspect.key).toList();
    Sides.Both<Map<String, Side.Fingerprint>> rows = looker.look(keys);
    int statesKept = Math.max(LEAST_STATES_EACH, STATES_IN_ALL / open.size());
    List<Suspect> left = new ArrayList<>();
    boolean moved = false;
    for (Suspect suspect : open) {
      Suspect.Look look =
          suspect.look(
              Suspect.stateOf(rows.source().get(suspect.id)),
              Suspect.stateOf(rows.target().get(suspect.id)),
              statesKept,
              round);
      moved |= look.moved();
      if (!look.agreed()) {
        left.add(suspect);
      } else if (suspect.isQuietOnSource()) {
        lastArrival = System.nanoTime();
        lastArrivalRound = round;
      }
    }
    open = left;
    lastLookTook = since(began);
    return moved;
  }

  private void convict(int round) {
    if (round < lastArrivalRound + STEADY_ROUNDS) {
      return;
    }
    List<Suspect> left = new ArrayList<>();
    for (Suspect suspect : open) {
      if (suspect.isSteadyAfter(round - STEADY_ROUNDS)) {
        differences.add(suspect.difference());
      } else {
        left.add(suspect);
      }
    }
    open = left;
  }

  private static Duration since(long time) {
    return Duration.ofNanos(System.nanoTime() - time);
  }
}
