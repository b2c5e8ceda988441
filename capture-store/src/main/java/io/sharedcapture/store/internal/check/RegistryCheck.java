package io.sharedcapture.store.internal.check;

import io.sharedcapture.store.internal.frame.FrameKind;
import io.sharedcapture.store.internal.frame.Link;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.CursorRow;
import io.sharedcapture.store.internal.state.Forks;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.storage.SubscriptionTable;
import io.sharedcapture.store.internal.storage.Tables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Checks subscription rows and BARRIER frames against each other, both ways. */
record RegistryCheck(Tables tables, Findings findings) {

  record Boundary(long subscription, long stream, long frame) {}

  /** Checks that what each row names is there, and returns the rows that are intact. */
  List<Registration> run(Map<Long, Chain> chains) {
    List<Registration> intact = new ArrayList<>();
    for (SubscriptionTable.Stored stored : tables.subscriptions().stored()) {
      Registration row = stored.registration();
      if (row == null) {
        findings.stream(
            stored.stream(), "The row of subscription " + stored.name() + " was altered.");
      } else {
        intact.add(row);
      }
    }
    List<Registration> kept =
        intact.stream().filter(row -> row.phase() != Registration.Phase.DROPPED).toList();
    Set<Boundary> boundaries = boundariesNamedBy(kept);
    Map<Long, CursorRow> cursors = tables.cursors().all();
    Forks forks = tables.parking().forks();
    kept.forEach(row -> check(row, boundaries, chains, cursors, forks));
    Set<Long> parked = tables.parking().parked().keySet();
    kept.stream()
        .filter(row -> row.isCapturing() && row.isParked() != parked.contains(row.range().stream()))
        .forEach(
            row ->
                findings.other(
                    "The place in the binlog at which "
                        + row.name()
                        + " is parked is missing, altered or not its own."));
    return intact;
  }

  /** Checks that each barrier has a row, and that the row is not from before it. */
  void checkKnown(List<Boundary> boundaries) {
    Map<Long, SubscriptionTable.Stored> rows = new HashMap<>();
    tables
        .subscriptions()
        .stored(boundaries.stream().map(Boundary::subscription).collect(Collectors.toSet()))
        .forEach(row -> rows.put(row.id(), row));
    for (Boundary boundary : boundaries) {
      long frame = boundary.frame();
      SubscriptionTable.Stored stored = rows.get(boundary.subscription());
      Registration row = stored == null ? null : stored.registration();
      if (stored == null) {
        findings.frame(
            boundary.stream(),
            frame,
            "The subscription row that the barrier in frame " + frame + " belongs to is missing.");
      } else if (row != null
          && row.phase() != Registration.Phase.DROPPED
          && row.range().barriers().stream().allMatch(named -> named < frame)) {
        findings.frame(
            boundary.stream(),
            frame,
            "The row of " + row.name() + " does not know of its boundary in frame " + frame + ".");
      }
    }
  }

  private void check(
      Registration row,
      Set<Boundary> boundaries,
      Map<Long, Chain> chains,
      Map<Long, CursorRow> cursors,
      Forks forks) {
    long stream = row.range().stream();
    for (long frame : row.range().barriers()) {
      if (!boundaries.contains(
          new Boundary(row.id(), forks.after(stream, frame - 1).stream(), frame))) {
        findings.frame(
            stream, frame, "Frame " + frame + ", a boundary of " + row.name() + ", is missing.");
      }
    }
    CursorRow cursor = cursors.get(row.id());
    if (row.hasStarted() && !chains.containsKey(stream)) {
      findings.stream(stream, "The stream of subscription " + row.name() + " is missing.");
    } else if (row.hasStarted() && (cursor == null || cursor.released() == null)) {
      findings.stream(
          stream, "The cursor of subscription " + row.name() + " is missing or altered.");
    }
  }

  private Set<Boundary> boundariesNamedBy(List<Registration> rows) {
    return tables
        .frames()
        .links(rows.stream().flatMap(row -> row.range().barriers().stream()).toList())
        .values()
        .stream()
        .map(Link::header)
        .filter(frame -> frame.kind() == FrameKind.BARRIER)
        .map(frame -> new Boundary(frame.subscription(), frame.stream(), frame.number()))
        .collect(Collectors.toSet());
  }
}
