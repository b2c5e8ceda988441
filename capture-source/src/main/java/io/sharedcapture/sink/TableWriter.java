package io.sharedcapture.sink;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.change.Row;
import io.sharedcapture.schema.TableSchema;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes the net effect of a table's changes with a few statements, and checks their counts. It
 * decides nothing: at any surprise the caller rolls back and lets {@link ChangeWriter} judge.
 */
final class TableWriter {
  private final Feed feed;
  private final RowSql rows;

  /** Whether a row's key is all that it can collide on, so that an upsert hits no other row. */
  private final boolean onlyKeyIsUnique;

  /** Whether deleting a row and inserting it again would lose something. */
  private final boolean hasOwnColumns;

  private final boolean keyIsPrimary;

  TableWriter(Feed feed) {
    TableSchema source = feed.route().schema();
    TargetTable table = feed.table();
    boolean wholeKey = source.key().parts().stream().allMatch(part -> part.prefixLength() == 0);
    this.feed = feed;
    this.rows = new RowSql(source, table);
    this.onlyKeyIsUnique = table.uniqueIndexes() == 1 && wholeKey;
    this.hasOwnColumns = !table.ownColumns(source).isEmpty();
    this.keyIsPrimary =
        table.schema().key().isPrimary()
            && Fit.isSameConstraint(table.schema().key(), source.key());
  }

  Feed feed() {
    return feed;
  }

  ChangeWriter oneByOne(Target target) {
    return new ChangeWriter(target, feed, rows);
  }

  /** Returns false, perhaps with part of the work done, if the changes must go one by one. */
  boolean write(Target target, List<Change> changes) throws SQLException {
    try {
      boolean loading = changes.get(0).duringLoad();
      ChangeKind fresh = loading ? ChangeKind.LOAD : ChangeKind.INSERT;
      if (!(loading && feed.sweeping())
          && changes.stream().allMatch(change -> change.kind() == fresh)) {
        List<Row> added = changes.stream().map(Change::row).toList();
        return loading ? overwrite(target, added) : rows.insert(target, added) == added.size();
      }
      NetEffect net = new NetEffect(changes, rows::identity);
      if (net.changesKeys && hasOwnColumns) {
        return false;
      }
      return loading ? load(target, net) : net.consistent && stream(target, net);
    } catch (SQLException e) {
      feed.route().throwUnlessLasting(e);
      return false;
    }
  }

  private boolean stream(Target target, NetEffect net) throws SQLException {
    if (rows.delete(target, net.deleted) != net.deleted.size()
        || rows.count(target, net.fleeting) != 0
        || rows.count(target, net.restored) != net.restored.size()
        || !update(target, rows.inKeyOrder(net.updated))) {
      return false;
    }
    return rows.insert(target, net.inserted) == net.inserted.size();
  }

  private boolean update(Target target, List<Row> updated) throws SQLException {
    if (onlyKeyIsUnique) {
      return rows.upsert(target, updated) == 2L * updated.size();
    } else if (hasOwnColumns) {
      return updateExisting(target, updated);
    }
    // Once all the old rows are gone, unique values can have moved among them in any way.
    return rows.delete(target, updated) == updated.size()
        && rows.insert(target, updated) == updated.size();
  }

  /** An upsert tries the primary key first, so it hits the right row if that row is there. */
  private boolean updateExisting(Target target, List<Row> updated) throws SQLException {
    return updated.isEmpty()
        || (keyIsPrimary
            && rows.count(target, updated) == updated.size()
            && rows.upsert(target, updated) == 2L * updated.size());
  }

  private boolean load(Target target, NetEffect net) throws SQLException {
    rows.delete(target, net.deleted);
    rows.delete(target, net.fleeting);
    List<Row> present = new ArrayList<>(net.inserted);
    present.addAll(net.updated);
    present.addAll(net.restored);
    if (feed.sweeping()) {
      new WrittenKeys(target, feed.route()).add(present);
    }
    return overwrite(target, present);
  }

  private boolean overwrite(Target target, List<Row> present) throws SQLException {
    if (onlyKeyIsUnique && !rows.hasJson()) {
      rows.upsert(target, present);
      return true;
    }
    if (!hasOwnColumns) {
      rows.delete(target, present);
    }
    return rows.insert(target, present) == present.size();
  }
}
