package io.sharedcapture.store.internal.check;

import io.sharedcapture.store.internal.log.Chain;
import io.sharedcapture.store.internal.log.Tables;
import io.sharedcapture.store.internal.registry.CursorTable;
import io.sharedcapture.store.internal.registry.Registration;
import io.sharedcapture.store.internal.registry.SubscriptionTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Checks subscription rows and BARRIER frames against each other, both ways. */
record RegistryCheck(Tables tables, Findings findings) {
  private record Boundary(long subscription, long stream, long frame) {}

  /** Returns the rows that are intact. */
  List<Registration> run(Map<Long, Chain> chains) throws SQLException {
    Map<Long, List<Boundary>> boundaries = boundaries();
    Map<Long, CursorTable.Row> cursors = tables.cursors().all();
    List<Registration> intact = new ArrayList<>();
    for (SubscriptionTable.Stored stored : tables.subscriptions().stored()) {
      List<Boundary> own = boundaries.remove(stored.id());
      Registration row = stored.registration();
      if (row == null) {
        findings.stream(
            stored.stream(), "The row of subscription " + stored.name() + " was altered.");
        continue;
      }
      intact.add(row);
      if (row.phase() != Registration.Phase.DROPPED) {
        check(row, own == null ? List.of() : own, chains, cursors);
      }
    }
    for (List<Boundary> orphans : boundaries.values()) {
      Boundary first = orphans.get(0);
      findings.frame(
          first.stream(),
          first.frame(),
          "The subscription row that the barrier in frame "
              + first.frame()
              + " belongs to is missing.");
    }
    return intact;
  }

  private void check(
      Registration row,
      List<Boundary> own,
      Map<Long, Chain> chains,
      Map<Long, CursorTable.Row> cursors) {
    long stream = row.range().stream();
    List<Long> named = row.range().barriers();
    for (long frame : named) {
      if (!own.contains(new Boundary(row.id(), stream, frame))) {
        findings.frame(
            stream, frame, "Frame " + frame + ", a boundary of " + row.name() + ", is missing.");
      }
    }
    long lastNamed = named.isEmpty() ? 0 : Collections.max(named);
    for (Boundary boundary : own) {
      if (boundary.frame() > lastNamed) {
        findings.frame(
            boundary.stream(),
            boundary.frame(),
            "The row of "
                + row.name()
                + " does not know of its boundary in frame "
                + boundary.frame()
                + ".");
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

  private Map<Long, List<Boundary>> boundaries() throws SQLException {
    Map<Long, List<Boundary>> bySubscription = new HashMap<>();
    tables
        .sql()
        .list(
            """
            SELECT subscription, stream, number FROM capture_frame FORCE INDEX (by_stream)
            WHERE capture = ? AND stream > 0 AND kind = 'BARRIER'""",
            row -> new Boundary(row.getLong(1), row.getLong(2), row.getLong(3)),
            tables.capture())
        .forEach(
            each ->
                bySubscription
                    .computeIfAbsent(each.subscription(), id -> new ArrayList<>(2))
                    .add(each));
    return bySubscription;
  }
}
