package io.sharedcapture.core.internal.reader;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.internal.frame.Commit;
import io.sharedcapture.store.internal.frame.Prepared;
import io.sharedcapture.store.internal.frame.StagedPart;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/** The XA transactions that are prepared and undecided. Their rows appear at XA COMMIT alone. */
final class PreparedTransactions {
  private static final long MAX_HELD_BYTES = 8 << 20;

  private final Map<String, Prepared> byXid = new HashMap<>();

  /**
   * The rows of small ones that this run has read, for their keys. Without those a commit voids the
   * chunk that is being read, and a steady flow of XA transactions would starve a load.
   */
  private final Map<String, List<Run>> held = new HashMap<>();

  private long heldBytes;
  private long stagedBytes;

  PreparedTransactions(List<Prepared> stored) {
    stored.forEach(this::put);
  }

  int count() {
    return byXid.size();
  }

  boolean has(String xid) {
    return byXid.containsKey(xid);
  }

  List<Prepared> all() {
    return List.copyOf(byXid.values());
  }

  long stagedBytes() {
    return stagedBytes;
  }

  /** Takes a staged transaction, with all of its rows or with none. */
  void prepare(Prepared prepared, List<Run> rows, Outcome out) {
    // An id can be used again only after a decision, which must then have gone unlogged.
    rollBack(prepared.xid(), out);
    put(prepared);
    if (!rows.isEmpty() && heldBytes < MAX_HELD_BYTES) {
      held.put(prepared.xid(), rows);
      heldBytes += sizeOf(rows);
    }
    out.prepared = prepared;
  }

  /** Notes that those which wrote a parent before it was watched can have written its child. */
  void spread(Predicate<TableName> isParent, TableName child, Outcome out) {
    byXid.replaceAll(
        (xid, old) -> {
          if (old.touched().contains(child) || old.touched().stream().noneMatch(isParent)) {
            return old;
          }
          List<TableName> touched = new ArrayList<>(old.touched());
          touched.add(child);
          Prepared wider =
              new Prepared(xid, old.positions(), old.parts(), touched, old.touchedAny());
          out.amended.add(wider);
          return wider;
        });
  }

  void rollBack(String xid, Outcome out) {
    remove(xid, out)
        .forEach(
            prepared -> prepared.parts().forEach(part -> out.discarded.add(part.piece().id())));
  }

  /** Publishes the rows for streams that were live at the PREPARE. Later ones get a gap. */
  void commit(String xid, Origin origin, Streams streams, Outcome out) {
    List<Run> rows = held.getOrDefault(xid, List.of());
    List<Prepared> found = remove(xid, out);
    if (found.isEmpty()) {
      String cause = "An XA transaction committed that was prepared before the capture began.";
      streams.tables().forEach(table -> streams.migrations.lose(table, cause, out));
      return;
    }
    Prepared prepared = found.get(0);
    Set<Long> staged = prepared.streams();
    Set<Long> live = new HashSet<>();
    for (SealedTable table : written(prepared, streams)) {
      for (Stream stream : List.copyOf(table.streams)) {
        if (staged.contains(stream.id) && !prepared.touchedAny()) {
          live.add(stream.id);
          stream.windows.removeIf(window -> rows.isEmpty());
        } else {
          streams.migrations.lose(
              stream, "An XA transaction committed that wrote it before it was subscribed.", out);
        }
      }
    }
    rows.forEach(LoadWindow::note);
    Commit commit = out.commit(origin, prepared.positions());
    for (StagedPart part : prepared.parts()) {
      if (live.contains(part.stream())) {
        out.add(prepared.publish(part, commit));
      } else {
        out.discarded.add(part.piece().id());
      }
    }
  }

  private static Set<SealedTable> written(Prepared prepared, Streams streams) {
    Set<SealedTable> tables =
        new LinkedHashSet<>(prepared.touchedAny() ? streams.tables() : List.of());
    for (TableName name : prepared.touched()) {
      SealedTable table = streams.table(name);
      if (table != null) {
        tables.add(table);
      }
    }
    return tables;
  }

  private void put(Prepared prepared) {
    byXid.put(prepared.xid(), prepared);
    stagedBytes += sizeOf(prepared);
  }

  private List<Prepared> remove(String xid, Outcome out) {
    Prepared prepared = byXid.remove(xid);
    if (prepared == null) {
      return List.of();
    }
    stagedBytes -= sizeOf(prepared);
    heldBytes -= sizeOf(Objects.requireNonNullElse(held.remove(xid), List.of()));
    out.decided = xid;
    return List.of(prepared);
  }

  private static long sizeOf(List<Run> rows) {
    return rows.stream().mapToLong(run -> run.images().length).sum();
  }

  private static long sizeOf(Prepared prepared) {
    return prepared.parts().stream().mapToLong(part -> part.piece().size()).sum();
  }
}
