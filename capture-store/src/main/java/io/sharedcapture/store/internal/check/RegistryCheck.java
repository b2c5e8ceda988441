package io.sharedcapture.store.internal.check;

import io.sharedcapture.store.internal.log.Chain;
import io.sharedcapture.store.internal.log.Tables;
import io.sharedcapture.store.internal.registry.CursorTable;
import io.sharedcapture.store.internal.registry.Registration;
import io.sharedcapture.store.internal.registry.SubscriptionTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Checks subscription rows and BARRIER frames against each other, both ways. */
record RegistryCheck(Tables tables, Findings findings) {

  record Boundary(long subscription, long stream, long frame) {}

  /** Checks that what each row names is there, and returns the rows that are intact. */
  List<Registration> run(Map<Long, Chain> chains) throws SQLException {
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
    Map<Long, CursorTable.Row> cursors = tables.cursors().all();
    kept.forEach(row -> check(row, boundaries, chains, cursors));
    return intact;
  }

  /** Checks that each barrier has a row, and that the row is not from before it. */
  void checkKnown(List<Boundary> boundaries) throws SQLException {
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

  /** Returns whether a cursor has outlived its subscription's row. The two are deleted together. */
  boolean hasStrayCursor() throws SQLException {
    return tables
            .sql()
            .number(
                """
            SELECT COUNT(*) FROM capture_cursor c
            LEFT JOIN capture_subscription u ON u.capture = c.capture AND u.id = c.subscription
            WHERE c.capture = ? AND u.id IS NULL""",
                tables.capture())
        > 0;
  }

  private void check(
      Registration row,
      Set<Boundary> boundaries,
      Map<Long, Chain> chains,
      Map<Long, CursorTable.Row> cursors) {
    long stream = row.range().stream();
    for (long frame : row.range().barriers()) {
      if (!boundaries.contains(new Boundary(row.id(), stream, frame))) {
        findings.frame(
            stream, frame, "Frame " + frame + ", a boundary of " + row.name() + ", is missing.");
      }
    }
    CursorTable.Row cursor = cursors.get(row.id());
    if (row.hasStarted() && !chains.containsKey(stream)) {
      findings.stream(stream, "The stream of subscription " + row.name() + " is missing.");
    } else if (row.hasStarted() && (cursor == null || cursor.released() == null)) {
      findings.stream(
          stream, "The cursor of subscription " + row.name() + " is missing or altered.");
    }
  }

  private Set<Boundary> boundariesNamedBy(List<Registration> rows) throws SQLException {
    return new HashSet<>(
        tables
            .sql()
            .listByIds(
                """
            SELECT subscription, stream, number FROM capture_frame
            WHERE capture = ? AND number IN :ids AND kind = 'BARRIER'""",
                rows.stream().flatMap(row -> row.range().barriers().stream()).toList(),
                row -> new Boundary(row.getLong(1), row.getLong(2), row.getLong(3)),
                tables.capture()));
  }
}
