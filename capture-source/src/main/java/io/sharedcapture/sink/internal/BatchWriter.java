package io.sharedcapture.sink.internal;

import io.sharedcapture.change.Change;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes a batch table by table. It commits as one, so only triggers could see the order; tables
 * that have them get each change by itself, in the source's order.
 */
public record BatchWriter(Target target) {
  private static final int WORTH_A_THREAD = 1000;
  private static final String SAVE = "SAVEPOINT capture_rows";
  private static final String UNDO = "ROLLBACK TO SAVEPOINT capture_rows";

  /** One subscription's changes. An event ends a batch, so they share a schema and a phase. */
  private record Part(TableWriter writer, List<Change> changes) {
    boolean goesInBulk() {
      return changes.size() > 1 && !writer.feed().table().hasTriggers();
    }
  }

  public void write(List<Change> batch) throws SQLException {
    List<Change> changes = batch.stream().map(this::asUpsertIfStale).toList();
    Map<String, Part> parts = new LinkedHashMap<>();
    List<Change> shaped = new ArrayList<>(changes.size());
    for (Change change : changes) {
      Part part = parts.get(change.subscription());
      if (part == null) {
        TableWriter writer = Feed.writer(target, change.subscription(), change.schema());
        part = new Part(writer, new ArrayList<>());
        parts.put(change.subscription(), part);
      }
      Change copied = part.writer().shape().apply(change);
      if (copied != null) {
        part.changes().add(copied);
        shaped.add(copied);
      }
    }
    List<Part> bulk = parts.values().stream().filter(Part::goesInBulk).toList();
    if (!bulk.isEmpty() && !writeAll(bulk)) {
      for (Part part : bulk) {
        if (bulk.size() == 1 || !writeAll(List.of(part))) {
          ChangeWriter writer = part.writer().oneByOne(target);
          for (Change change : part.changes()) {
            writer.write(change);
          }
        }
      }
    }
    if (bulk.size() < parts.size()) {
      for (Change change : shaped) {
        Part part = parts.get(change.subscription());
        if (part != null && !part.goesInBulk()) {
          part.writer().oneByOne(target).write(change);
        }
      }
    }
  }

  private Change asUpsertIfStale(Change change) {
    return change.duringLoad() || !Completeness.hasMissed(target, change.subscription())
        ? change
        : new Change(
            change.subscription(),
            change.kind(),
            change.before(),
            change.after(),
            change.transaction(),
            change.version(),
            true);
  }

  /** Writes all of the parts in bulk, or none. */
  private boolean writeAll(List<Part> parts) throws SQLException {
    target.update(SAVE);
    boolean written =
        parts.stream().mapToInt(part -> part.changes().size()).sum() < WORTH_A_THREAD
            ? writeEach(parts)
            : target.pipeline().open(() -> writeEach(parts));
    if (!written) {
      target.update(UNDO);
    }
    return written;
  }

  private boolean writeEach(List<Part> parts) throws SQLException {
    for (Part part : parts) {
      if (!part.writer().write(target, part.changes())) {
        return false;
      }
    }
    return true;
  }
}
