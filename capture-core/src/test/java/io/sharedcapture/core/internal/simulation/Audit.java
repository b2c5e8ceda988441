package io.sharedcapture.core.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.change.Row;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.scan.Ends;
import io.sharedcapture.store.internal.scan.LogScan;
import io.sharedcapture.store.internal.scan.StaleScanException;
import io.sharedcapture.store.internal.scan.Step;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.Registration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** A consumer of every subscription through the real scan, which holds each step to the model. */
final class Audit {
  /** One subscription's consumer. */
  private static final class Seat {
    final Model.Account account;
    Bookmark cursor;
    final Set<Long> lossesPassed = new HashSet<>();
    boolean halted;
    boolean loadFollows;
    boolean loading;
    long version;

    /** The source's rows as of the last thing delivered, and the keys that the load has seen. */
    final Map<Integer, Map<String, Integer>> rows = new TreeMap<>();

    final Set<Integer> written = new TreeSet<>();

    Seat(Model.Account account, Bookmark cursor) {
      this.account = account;
      this.cursor = cursor;
    }

    boolean reads() {
      return !halted && !cursor.ended();
    }

    void expect(Model.Owed got) {
      assertThat(got)
          .as("what %s gets next", account.request.name())
          .isEqualTo(account.owed.poll());
    }
  }

  private final MemoryStore store;
  private final Model model;
  private final Random random;
  private final Branch.Counts reached;
  private final Map<Long, Seat> seats = new LinkedHashMap<>();
  private final Map<String, Seat> byName = new HashMap<>();
  private final Map<Long, NavigableMap<Long, Integer>> changesFound = new HashMap<>();
  private LogScan scan;
  private long scanVersion;
  private long lastGtid;

  Audit(MemoryStore store, Model model, Random random, Branch.Counts reached) {
    this.store = store;
    this.model = model;
    this.random = random;
    this.reached = reached;
  }

  /** Takes one step, and returns whether everything that is owed has now been delivered. */
  boolean step() {
    if (seatsChanged() || scan == null || random.nextInt(25) == 0) {
      restart();
    }
    Step step;
    try {
      step = scan.next(Long.MAX_VALUE);
    } catch (StaleScanException e) {
      reached.add(Branch.SCAN_OF_AN_EARLIER_EPOCH);
      scan = null;
      return false;
    }
    if (step instanceof Step.Changes changes) {
      take(changes);
      return changes.exhausted();
    } else if (step instanceof Step.Event event) {
      Seat seat = seats.get(event.after().subscription());
      seat.cursor = event.after();
      if (seat.loadFollows) {
        passBeginningAtALoss(seat, event.event());
      } else {
        take(seat, event.event(), event.after().generation());
      }
    } else if (step instanceof Step.Halt halt && halt.atLoss()) {
      passLosses(seats.get(halt.subscription()));
    } else if (step instanceof Step.Halt halt) {
      assertThat(halt.problem().reason()).as(halt.problem().detail()).isEqualTo(Reason.GAP);
      seats.get(halt.subscription()).expect(Model.Owed.Notice.GAP);
      seats.get(halt.subscription()).halted = true;
    }
    return false;
  }

  /** Returns the changes that it has found for a subscription, and the generation of each. */
  NavigableMap<Long, Integer> generationsByVersion(long subscription) {
    return changesFound.computeIfAbsent(subscription, id -> new TreeMap<>());
  }

  void checkThatNoLoadIsLeft() {
    assertThat(
            seats.values().stream()
                .filter(seat -> seat.reads() && seat.loading)
                .map(seat -> seat.account.request.name()))
        .as("unfinished loads")
        .isEmpty();
  }

  /** Goes on as a resume does. */
  private void passLosses(Seat seat) {
    Registration row = store.registry.get(seat.account.id);
    Map<Long, Problem> losses =
        store.wholeLog.snapshot(
            tables ->
                new Ends(tables, row)
                    .lossesFrom(
                        tables
                            .frames()
                            .firstReaching(
                                row.range().stream(),
                                seat.cursor.releasedFrame(),
                                seat.cursor.position() + 1)));
    assertThat(seat.lossesPassed.addAll(losses.keySet())).as("a halt is at a new loss").isTrue();
    scan = null;
  }

  /** Reads on as if no load had begun, so that it meets every later gap by itself. */
  private void passBeginningAtALoss(Seat seat, TableEvent event) {
    assertThat(event).isInstanceOf(TableEvent.LoadBegan.class);
    Bookmark at = seat.cursor;
    seat.cursor =
        new Bookmark(
            at.subscription(),
            at.generation(),
            at.frame(),
            at.position(),
            true,
            at.changes(),
            seat.loading,
            false);
    seat.loadFollows = false;
    scan = null;
  }

  private boolean seatsChanged() {
    boolean changed = seats.keySet().retainAll(model.accounts.keySet());
    for (Model.Account account : model.accounts.values()) {
      Registration row = store.registry.get(account.id);
      Seat seat = seats.get(account.id);
      if (seat == null || (seat.halted && row.generation() > seat.cursor.generation())) {
        reached.addIf(seat != null, Branch.RELOAD_AFTER_A_GAP);
        while (!(account.owed.getFirst() instanceof Model.Owed.Start start
            && start.generation() == row.generation())) {
          account.owed.removeFirst();
        }
        seats.put(account.id, new Seat(account, store.start(row)));
        byName.put(row.name(), seats.get(account.id));
        changed = true;
      }
    }
    return changed;
  }

  private void restart() {
    List<LogScan.Start> members = new ArrayList<>();
    for (Seat seat : seats.values()) {
      if (seat.reads()) {
        reached.addIf(!seat.cursor.whole(), Branch.SCAN_STARTS_INSIDE_A_FRAME);
        members.add(
            new LogScan.Start(
                store.registry.get(seat.account.id),
                Bookmark.parse(seat.cursor.toText()),
                Set.copyOf(seat.lossesPassed)));
      }
    }
    scan =
        new LogScan(
            store.wholeLog,
            members,
            new LogScan.Limits(1 + random.nextInt(30), 20 + random.nextInt(600)));
    scanVersion = 0;
    lastGtid = 0;
  }

  private void take(Step.Changes step) {
    step.changes().forEach(this::take);
    for (Bookmark place : step.moved()) {
      Seat seat = seats.get(place.subscription());
      seat.cursor = place;
      if (place.ended()) {
        seat.expect(Model.Owed.Notice.STOP);
        reached.add(Branch.DRAINED_TO_ITS_STOP);
      }
    }
    reached.addIf(!step.endsTransaction(), Branch.STEP_ENDS_INSIDE_A_TRANSACTION);
    for (Seat seat : seats.values()) {
      Model.Owed next = seat.halted ? null : seat.account.owed.peek();
      if (step.exhausted()) {
        assertThat(next)
            .as("what %s is still owed at the head", seat.account.request.name())
            .isNull();
      } else if (step.endsTransaction() && next instanceof Model.Owed.Written written) {
        assertThat(written.gtid())
            .as("the transaction after one that has ended")
            .isGreaterThan(lastGtid);
      }
    }
  }

  private void take(Change change) {
    Seat seat = byName.get(change.subscription());
    pass(seat, change.version());
    generationsByVersion(seat.account.id).put(change.version(), seat.cursor.generation());
    assertThat(change.duringLoad()).as("duringLoad").isEqualTo(seat.loading);

    Fact.Write write =
        new Fact.Write(
            change.table().table(), change.kind(), values(change.before()), values(change.after()));
    if (change.kind() == ChangeKind.LOAD) {
      lastGtid = 0;
      assertThat(seat.loading).as("a loaded row comes within a load").isTrue();
      assertThat(write.after())
          .as("a loaded row")
          .isEqualTo(seat.rows.get(write.after().get("id")));
    } else {
      String id = change.transaction().id();
      lastGtid = Long.parseLong(id.substring(id.lastIndexOf(':') + 1));
      seat.expect(new Model.Owed.Written(lastGtid, write));
      write.applyTo(seat.rows);
      reached.addIf(change.keyChanged(), Branch.KEY_CHANGE_DELIVERED);
    }
    if (change.after() != null) {
      seat.written.add(write.after().get("id"));
    }
  }

  private void take(Seat seat, TableEvent event, int generation) {
    pass(seat, event.version());
    if (event instanceof TableEvent.Started || event instanceof TableEvent.LoadBegan) {
      seat.loading = event instanceof TableEvent.LoadBegan;
      seat.written.clear();
      seat.rows.clear();
      if (seat.account.owed.peek() instanceof Model.Owed.Start start) {
        seat.rows.putAll(start.rows());
      }
      seat.expect(new Model.Owed.Start(generation, seat.loading, seat.rows));
    } else if (event instanceof TableEvent.LoadEnded) {
      assertThat(seat.loading).as("a load that ends had begun").isTrue();
      assertThat(seat.rows.keySet())
          .as("the source's keys at the end of a load")
          .allMatch(seat.written::contains);
      seat.loading = false;
      reached.add(Branch.LOAD_ENDED);
    } else if (event instanceof TableEvent.Stale stale) {
      Model.Owed.Stale owed = (Model.Owed.Stale) seat.account.owed.remove();
      assertThat(stale.onlyNewColumns()).isEqualTo(owed.onlyNewColumns());
      assertThat(
              owed.lost() && !stale.loadFollows() && !seat.lossesPassed.contains(stale.version()))
          .as("whether a loss is passed with neither a resume nor a reload")
          .isFalse();
      seat.loadFollows = stale.loadFollows();
      seat.rows.clear();
      seat.rows.putAll(owed.rows());
      seat.written.addAll(owed.rows().keySet()); // It is for the next load to bring these.
      reached.add(
          !owed.lost()
              ? Branch.STALE_DELIVERED
              : stale.loadFollows()
                  ? Branch.LOSS_PASSED_FOR_A_RELOAD
                  : Branch.LOSS_PASSED_BY_A_RESUME);
    } else if (event instanceof TableEvent.Altered) {
      seat.expect(Model.Owed.Notice.ALTERED);
      reached.add(Branch.ALTER_DELIVERED);
    } else {
      boolean truncated = event instanceof TableEvent.Truncated;
      seat.expect(truncated ? Model.Owed.Notice.TRUNCATED : Model.Owed.Notice.DROPPED);
      seat.rows.clear();
      reached.add(truncated ? Branch.TRUNCATE_DELIVERED : Branch.DROP_DELIVERED);
    }
  }

  private void pass(Seat seat, long version) {
    assertThat(version)
        .as("versions grow, over all tables too")
        .isGreaterThan(seat.version)
        .isGreaterThanOrEqualTo(scanVersion);
    seat.version = version;
    scanVersion = version;
  }

  static Map<String, Integer> values(Row row) {
    Map<String, Integer> values = new TreeMap<>();
    if (row != null) {
      row.schema().columnNames().stream()
          .filter(name -> !row.isNull(name))
          .forEach(name -> values.put(name, ((Number) row.get(name)).intValue()));
    }
    return values;
  }
}
