package io.sharedcapture.sink.internal;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.change.Row;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.row.RowOrder;
import io.sharedcapture.values.internal.row.SqlLiterals;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * Writes the net effect of a table's changes with a few statements, and checks their counts. It
 * decides nothing: at any surprise the caller rolls back and lets {@link ChangeWriter} judge.
 */
final class TableWriter {
  private final Feed feed;
  private final Shape shape;
  private final Rows rows;
  private final int[] key;

  /** Whether deleting a row and inserting it again would lose something. */
  private final boolean hasOwnColumns;

  TableWriter(Feed feed, Shape shape, Rows rows) {
    this.shape = shape;
    TableSchema source = feed.route().schema();
    this.feed = feed;
    this.rows = rows;
    this.key = source.key().columnNames().stream().mapToInt(source::indexOf).toArray();
    this.hasOwnColumns = feed.table().hasColumnsBeyond(source);
  }

  Feed feed() {
    return feed;
  }

  Shape shape() {
    return shape;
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
        return loading
            ? rows.overwrite(target, added)
            : target
                .pipeline()
                .foreseeing(feed.route(), () -> rows.insert(target, added) == added.size());
      }
      NetEffect net = new NetEffect(changes, this::identity);
      if (net.changesKeys && hasOwnColumns) {
        return false;
      }
      return loading
          ? load(target, net)
          : net.consistent && target.pipeline().foreseeing(feed.route(), () -> stream(target, net));
    } catch (SQLException e) {
      target.throwUnlessLasting(feed.route(), e);
      return false;
    }
  }

  private boolean stream(Target target, NetEffect net) throws SQLException {
    // In about the table's order, the server stays on one index page for longer.
    return rows.delete(target, RowOrder.by(key[0], net.deleted)) == net.deleted.size()
        && rows.hasNone(target, net.fleeting)
        && rows.hasAll(target, net.restored)
        && rows.updateAll(target, RowOrder.by(key[0], net.updated))
        && rows.insert(target, net.inserted) == net.inserted.size();
  }

  private boolean load(Target target, NetEffect net) throws SQLException {
    rows.delete(target, net.deleted);
    rows.delete(target, net.fleeting);
    List<Row> present = new ArrayList<>(net.inserted);
    present.addAll(net.updated);
    present.addAll(net.restored);
    if (feed.sweeping()) {
      rows.noteKeys(target, present);
    }
    return rows.overwrite(target, present);
  }

  /** Returns text that is equal for two rows just if their keys are identical. */
  private String identity(Row row) {
    StringBuilder text = new StringBuilder();
    for (int column : key) {
      SqlLiterals.appendCompared(text.append(','), row, column);
    }
    return text.toString();
  }
}
