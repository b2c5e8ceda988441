package io.sharedcapture.core.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.Change;
import io.sharedcapture.error.Problem;
import io.sharedcapture.store.internal.state.Registration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/** What the sink was given, held against what the audit found in the log and what is on record. */
final class Deliveries {
  private final MemoryStore store;
  private final Audit audit;
  private final Branch.Counts reached;
  private final List<Problem> unexpected = new ArrayList<>();
  private final Map<String, Set<Long>> given = new HashMap<>();
  private final Map<Long, Set<Long>> skipped = new HashMap<>();

  private final Map<Long, Long> lastStopAt = new HashMap<>();

  /**
   * For each subscription, the last generation that was asked for at a stop that it had not got
   * past.
   */
  private final Map<Long, Integer> askedForAtAStop = new HashMap<>();

  Deliveries(MemoryStore store, Audit audit, Branch.Counts reached) {
    this.store = store;
    this.audit = audit;
    this.reached = reached;
  }

  void given(Change change) {
    given.computeIfAbsent(change.subscription(), name -> new HashSet<>()).add(change.version());
  }

  void skipped(Registration row, long version) {
    skipped.computeIfAbsent(row.id(), id -> new HashSet<>()).add(version);
  }

  void unexpected(Problem problem) {
    unexpected.add(problem);
  }

  void stopped(Registration row) {
    lastStopAt.put(row.id(), released(row));
  }

  void reloadAsked(Registration row) {
    if (lastStopAt.getOrDefault(row.id(), -1L) == released(row)) {
      askedForAtAStop.put(row.id(), row.generation() + 1);
    }
  }

  /**
   * Fails if a stored cursor is past a change that was neither delivered nor given up on record.
   */
  void check() {
    assertThat(unexpected).as("problems of a consumer whose log is whole").isEmpty();
    store
        .rows
        .cursors
        .all()
        .forEach(
            (id, cursor) -> {
              if (cursor.report() != null && cursor.report().stop() != null) {
                lastStopAt.put(id, cursor.report().stop().position());
              }
              check(store.registry.get(id), cursor.released().position());
            });
  }

  /** Fails if any change that the log has had is neither delivered nor given up on record. */
  void checkThatNothingIsLeft() {
    check();
    store.registry.values().stream()
        .filter(row -> row.phase() != Registration.Phase.DROPPED)
        .forEach(row -> check(row, Long.MAX_VALUE));
  }

  private long released(Registration row) {
    return store.rows.cursors.all().get(row.id()).released().position();
  }

  private void check(Registration row, long upTo) {
    NavigableSet<Long> jumps =
        new TreeSet<>(store.rows.cursors.skips(List.of(row.id())).get(row.id()));
    jumps.removeAll(skipped.getOrDefault(row.id(), Set.of()));
    audit
        .generationsByVersion(row.id())
        .headMap(upTo, true)
        .forEach(
            (version, generation) -> {
              if (given.getOrDefault(row.name(), Set.of()).contains(version)) {
                return;
              } else if (skipped.getOrDefault(row.id(), Set.of()).contains(version)) {
                reached.add(Branch.CHANGE_SKIPPED);
                return;
              }
              assertThat(jumps.higher(version))
                  .as("the record of %s passing version %d undelivered", row.name(), version)
                  .isNotNull();
              assertThat(askedForAtAStop.getOrDefault(row.id(), 0))
                  .as(
                      "the reload that was chosen, at a stop of %s, over version %d",
                      row.name(), version)
                  .isGreaterThan(generation);
              reached.add(Branch.CHANGE_GIVEN_UP_FOR_A_RELOAD);
            });
  }
}
