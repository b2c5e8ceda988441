package io.sharedcapture.core.internal.simulation;

import io.sharedcapture.store.SkippedChange;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.CursorRow;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.storage.CursorTable;
import io.sharedcapture.values.internal.RandomIds;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The consumers' side of the subscriptions, and the locks that their claims name. */
final class MemoryCursors implements CursorTable {
  private static final class Row {
    Bookmark released;
    Bookmark rewind;
    long resumeId;
    String lock;
    long runner;
    CursorRow.Report report;
  }

  final Set<String> heldLocks = new HashSet<>();
  private final Map<Long, Row> rows = new HashMap<>();
  private final Map<Long, Set<Long>> skips = new HashMap<>();

  @Override
  public Map<Long, CursorRow> all() {
    return find(rows.keySet());
  }

  @Override
  public Map<Long, CursorRow> find(Collection<Long> ids) {
    return MemoryRows.select(
        ids,
        id ->
            Optional.ofNullable(rows.get(id))
                .map(
                    row ->
                        new CursorRow(
                            id,
                            row.released,
                            row.rewind,
                            row.resumeId,
                            row.runner,
                            row.report,
                            heldLocks.contains(row.lock)))
                .orElse(null));
  }

  @Override
  public void createIfMissing(List<Bookmark> cursors) {
    for (Bookmark cursor : cursors) {
      Row row = new Row();
      row.released = cursor;
      rows.putIfAbsent(cursor.subscription(), row);
    }
  }

  @Override
  public int claim(Collection<Long> ids, String lock, long runner) {
    return update(
        ids,
        row -> row.runner == runner || !heldLocks.contains(row.lock),
        row -> {
          row.lock = lock;
          row.runner = runner;
        });
  }

  @Override
  public int unclaim(Collection<Long> ids, long runner) {
    return update(
        ids,
        row -> row.runner == runner,
        row -> {
          row.lock = null;
          row.runner = -runner;
        });
  }

  @Override
  public boolean release(Collection<Bookmark> cursors, long runner) {
    return cursors.size()
        == cursors.stream()
            .mapToInt(
                cursor ->
                    update(
                        List.of(cursor.subscription()),
                        row -> row.runner == runner,
                        row -> row.released = cursor))
            .sum();
  }

  @Override
  public int releaseUnclaimed(Bookmark cursor) {
    throw new AssertionError("Nobody reads pages here.");
  }

  @Override
  public int report(Collection<Long> ids, long runner, CursorRow.Report report) {
    return update(ids, row -> row.runner == runner, row -> row.report = report);
  }

  @Override
  public void askToRewind(Bookmark to) {
    rows.get(to.subscription()).rewind = to;
  }

  @Override
  public int rewound(Bookmark to) {
    return update(
        List.of(to.subscription()), row -> to.equals(row.rewind), row -> row.rewind = null);
  }

  @Override
  public void askToResume(long subscription) {
    rows.get(subscription).resumeId = RandomIds.next();
  }

  @Override
  public int resumed(long subscription, long resumeId) {
    return update(List.of(subscription), row -> row.resumeId == resumeId, row -> row.resumeId = 0);
  }

  @Override
  public Map<Long, Set<Long>> skips(Collection<Long> ids) {
    return MemoryRows.select(ids, id -> Set.copyOf(skips.getOrDefault(id, Set.of())));
  }

  @Override
  public int addSkip(Registration row, long position, String note, long now) {
    return skips.computeIfAbsent(row.id(), id -> new HashSet<>()).add(position) ? 1 : 0;
  }

  @Override
  public void delete(long subscription) {
    rows.remove(subscription);
  }

  @Override
  public boolean hasStray() {
    return false;
  }

  @Override
  public List<SkippedChange> skipped() {
    throw new AssertionError("Nobody asks for the status here.");
  }

  @Override
  public Map<Long, Unread> unread(long now) {
    throw new AssertionError("Nobody asks for the status here.");
  }

  private int update(Collection<Long> ids, Predicate<Row> where, Consumer<Row> change) {
    List<Row> found = ids.stream().map(rows::get).filter(Objects::nonNull).filter(where).toList();
    found.forEach(change);
    return found.size();
  }
}
