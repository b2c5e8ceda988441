package io.sharedcapture.core.internal.reader;

import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.internal.frame.Commit;
import io.sharedcapture.store.internal.frame.GroupWriter;
import io.sharedcapture.store.internal.frame.Piece;
import io.sharedcapture.store.internal.frame.Prepared;
import io.sharedcapture.store.internal.frame.StagedPart;
import io.sharedcapture.values.internal.RandomIds;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.row.Projection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The rows of the source transaction that is being read. They have no positions and are seen by
 * nobody until it commits. Past the size of one store commit they are staged, a piece at a time.
 */
final class OpenTransaction {
  private final Outlet outbox;
  private final ReaderLimits limits;
  private final List<Run> runs = new ArrayList<>();
  private final List<StagedPart> parts = new ArrayList<>();
  private final List<Long> discarded = new ArrayList<>();
  private final Map<Long, Stream> stagedStreams = new HashMap<>();
  private final Map<String, Long> savepoints = new HashMap<>();

  /** Tables that get a gap in place of their rows, with the cause. */
  private final Map<SealedTable, String> gapCauses = new LinkedHashMap<>();

  private final Set<TableName> touched = new LinkedHashSet<>();
  private boolean touchedAny;
  private @Nullable SealedTable created;
  private long ordinals;
  private long heldBytes;
  private long heldChanges;
  private long stagedBytes;

  OpenTransaction(Outlet outbox, ReaderLimits limits) {
    this.outbox = outbox;
    this.limits = limits;
  }

  long stagedBytes() {
    return stagedBytes;
  }

  boolean getsGap(SealedTable table) {
    return (!gapCauses.isEmpty() && gapCauses.containsKey(table)) || table.equals(created);
  }

  /** Takes a row event's images, which nothing may change afterwards. */
  void add(SealedTable table, ChangeKind kind, int count, byte[] images, int start, int end) {
    for (Stream stream : table.streams) {
      Projection projection = stream.projection();
      Run run = new Run(stream, kind, ordinals, count, images, start, end);
      runs.add(projection == null ? run : projected(run, table, projection));
      heldBytes += runs.get(runs.size() - 1).size();
      heldChanges += count;
      if (heldBytes >= limits.commitBytes()) {
        noteAndStage();
      }
    }
    ordinals += count;
    if (heldChanges > limits.commitChanges()) {
      noteAndStage();
    }
  }

  /**
   * Takes each stream's record of one cascade. They share a position, so a consumer sees them as
   * one.
   */
  void cascade(Map<Stream, ByteWriter> records) {
    records.forEach(
        (stream, record) -> {
          SealedTable table = Objects.requireNonNull(stream.table());
          if (!getsGap(table)) {
            touch(table.schema().name());
            runs.add(new Run(stream, null, ordinals, 1, record.array(), 0, record.size()));
            heldBytes += record.size();
            heldChanges++;
          }
        });
    ordinals += records.isEmpty() ? 0 : 1;
    if (heldBytes >= limits.commitBytes() || heldChanges > limits.commitChanges()) {
      noteAndStage();
    }
  }

  void markGap(SealedTable table, String cause) {
    gapCauses.putIfAbsent(table, cause);
    drop(run -> table.equals(run.stream().table()), part -> table.equals(tableOf(part)));
  }

  /** Passes over the rows with which it fills a new table. They are old rows, and no changes. */
  void creates(@Nullable SealedTable table) {
    created = table;
  }

  /** Gives up on every table that it has written so far. */
  void markGapOnWritten(String cause) {
    Set<SealedTable> written = new HashSet<>();
    runs.forEach(run -> written.add(run.stream().table()));
    stagedStreams.values().forEach(stream -> written.add(stream.table()));
    written.forEach(table -> markGap(table, cause));
  }

  /** Notes a table that it writes. Only an XA transaction needs to know. */
  void touch(TableName table) {
    touched.add(table);
  }

  void touchAny() {
    touchedAny = true;
  }

  void savepoint(String name) {
    savepoints.put(name, ordinals);
  }

  /** MySQL logs the undone rows when the transaction has also written a table that cannot undo. */
  void rollBackTo(String name) {
    Long from = savepoints.get(name);
    if (from == null) {
      markGapOnWritten("A transaction rolled back to a savepoint that the binlog does not show.");
      return;
    }
    voidNotedWindows();
    drop(run -> run.ordinal() >= from, part -> part.firstOrdinal() >= from);
    parts.replaceAll(part -> part.before(from));
  }

  void commit(Origin origin, Streams streams, Outcome out) {
    gaps(streams, out);
    if (!parts.isEmpty()) {
      noteAndStage();
      Commit commit = out.commit(origin, ordinals);
      parts.forEach(part -> out.add(part.publish(commit)));
    } else if (!runs.isEmpty()) {
      out.commit = out.commit(origin, ordinals);
      for (Run run : runs) {
        out.runs.add(run);
        LoadWindow.note(run);
      }
    }
    end(out);
  }

  void rollBack(Streams streams, Outcome out) {
    gaps(streams, out);
    voidNotedWindows();
    drop(run -> true, part -> true);
    end(out);
  }

  /**
   * Stages all of its rows, to wait for an XA COMMIT that may come after any number of restarts.
   */
  void prepare(String xid, Streams streams, PreparedTransactions prepared, Outcome out) {
    gaps(streams, out);
    voidNotedWindows();
    List<Run> allRows = parts.isEmpty() ? List.copyOf(runs) : List.of();
    stage();
    prepared.prepare(
        new Prepared(xid, ordinals, List.copyOf(parts), List.copyOf(touched), touchedAny),
        allRows,
        out);
    end(out);
  }

  private void gaps(Streams streams, Outcome out) {
    if (!gapCauses.isEmpty()) {
      gapCauses.forEach((table, cause) -> streams.migrations.lose(table, cause, out));
    }
  }

  /** Staged rows are not seen again, so load windows take their keys before the commit. */
  private void noteAndStage() {
    runs.forEach(LoadWindow::note);
    stage();
  }

  /** A window that took the keys of rows which do not commit now would lose those rows. */
  private void voidNotedWindows() {
    stagedStreams.values().forEach(stream -> stream.windows.clear());
  }

  private void stage() {
    Map<Stream, List<Run>> byStream = new LinkedHashMap<>();
    runs.forEach(
        run -> byStream.computeIfAbsent(run.stream(), stream -> new ArrayList<>()).add(run));
    List<Piece> pieces = new ArrayList<>();
    byStream.forEach(
        (stream, own) -> {
          GroupWriter writer = new GroupWriter();
          own.forEach(run -> run.writeTo(writer));
          Piece piece = Piece.of(RandomIds.next(), writer.content());
          long changes = own.stream().mapToLong(Run::count).sum();
          parts.add(
              new StagedPart(
                  stream.id,
                  piece.ref(),
                  own.get(0).ordinal(),
                  own.get(own.size() - 1).lastOrdinal(),
                  changes));
          pieces.add(piece);
          stagedStreams.put(stream.id, stream);
          stagedBytes += piece.ref().size();
        });
    byStream.clear();
    runs.clear();
    heldBytes = 0;
    heldChanges = 0;
    if (!pieces.isEmpty()) {
      outbox.stage(pieces);
    }
  }

  private void drop(Predicate<Run> run, Predicate<StagedPart> part) {
    runs.removeIf(run);
    for (StagedPart dropped : parts.stream().filter(part).toList()) {
      discarded.add(dropped.piece().id());
      stagedBytes -= dropped.piece().size();
    }
    parts.removeIf(part);
  }

  private @Nullable SealedTable tableOf(StagedPart part) {
    Stream stream = stagedStreams.get(part.stream());
    return stream == null ? null : stream.table();
  }

  private void end(Outcome out) {
    if (!discarded.isEmpty()) {
      out.discarded.addAll(discarded);
      discarded.clear();
    }
    runs.clear();
    parts.clear();
    stagedStreams.clear();
    savepoints.clear();
    gapCauses.clear();
    created = null;
    touched.clear();
    touchedAny = false;
    ordinals = 0;
    heldBytes = 0;
    heldChanges = 0;
    stagedBytes = 0;
  }

  private static Run projected(Run run, SealedTable table, Projection projection) {
    ByteWriter out = new ByteWriter();
    for (int at = run.start(); at < run.end(); ) {
      int end = table.layout().end(run.images(), at, run.end());
      projection.copy(run.images(), at, end, out);
      at = end;
    }
    return new Run(
        run.stream(), run.kind(), run.ordinal(), run.count(), out.array(), 0, out.size());
  }
}
