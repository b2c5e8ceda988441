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
  private static final int STEADY_LOOKS = 3;

  private static final int STATES_IN_ALL = 100_000;
  private static final int LEAST_STATES_EACH = 4;
  private static final Duration BUSY_PAUSE = Duration.ofMillis(5);
  private static final Duration QUIET_PAUSE = Duration.ofMillis(100);

  record Outcome(List<Difference> differences, List<Difference> undecided) {}

  private final Sides sides;
  private final Settings settings;
  private final List<Difference> differences = new ArrayList<>();
  private List<Suspect> open;
  private boolean sourceHasMoved;
  private boolean targetHasMoved;

  /** When a row last arrived late, which shows that the target is still working off its lag. */
  private long lastArrival = System.nanoTime();

  Recheck(Sides sides, Settings settings, List<Suspect> suspects) {
    this.sides = sides;
    this.settings = settings;
    open = List.copyOf(suspects);
  }

  Outcome run() {
    for (int round = 0; !open.isEmpty() && differences.size() <= settings.keyLimit(); round++) {
      boolean caughtUp = catchUp();
      long began = System.nanoTime();
      boolean moved = look();
      Duration took = since(began);
      if (!caughtUp) {
        break;
      }
      convict();
      if (round >= STEADY_LOOKS && timeLeft().isNegative()) {
        break;
      }
      if (!open.isEmpty()) {
        // Looking often catches more of a busy row's states; the servers still rest half the time.
        LockSupport.parkNanos(took.plus(moved ? BUSY_PAUSE : QUIET_PAUSE).toNanos());
      }
    }
    return new Outcome(differences, open.stream().map(Suspect::difference).toList());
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
  private boolean look() {
    List<Row> keys = open.stream().map(suspect -> suspect.key).toList();
    Sides.Both<Map<String, Side.Fingerprint>> rows = sides.ask(side -> side.fingerprints(keys));
    int statesKept = Math.max(LEAST_STATES_EACH, STATES_IN_ALL / open.size());
    List<Suspect> left = new ArrayList<>();
    boolean moved = false;
    for (Suspect suspect : open) {
      Suspect.Look look =
          suspect.look(
              Suspect.stateOf(rows.source().get(suspect.id)),
              Suspect.stateOf(rows.target().get(suspect.id)),
              statesKept);
      sourceHasMoved |= look.sourceMoved();
      targetHasMoved |= look.targetMoved();
      moved |= look.sourceMoved() || look.targetMoved();
      if (!look.agreed()) {
        left.add(suspect);
      } else if (suspect.isQuietOnSource()) {
        lastArrival = System.nanoTime();
      }
    }
    open = left;
    return moved;
  }

  private void convict() {
    boolean seemsStalled = sourceHasMoved && !targetHasMoved;
    if (settings.catchUp() == null
        && (seemsStalled || since(lastArrival).compareTo(settleTime()) < 0)) {
      return;
    }
    List<Suspect> left = new ArrayList<>();
    for (Suspect suspect : open) {
      if (suspect.isSteady(STEADY_LOOKS, settleTime())) {
        differences.add(suspect.difference());
      } else {
        left.add(suspect);
      }
    }
    open = left;
  }

  private Duration settleTime() {
    return settings.catchUp() == null ? settings.settleTime() : Duration.ZERO;
  }

  private Duration timeLeft() {
    return settleTime().plus(settings.timeout()).minus(since(lastArrival));
  }

  private static Duration since(long time) {
    return Duration.ofNanos(System.nanoTime() - time);
  }
}
