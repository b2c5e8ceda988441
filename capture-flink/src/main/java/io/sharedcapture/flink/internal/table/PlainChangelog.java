package io.sharedcapture.flink.internal.table;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.change.Row;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.Reason;
import io.sharedcapture.flink.internal.source.Emitter;
import io.sharedcapture.flink.internal.source.Refusals;
import io.sharedcapture.flink.internal.source.SubscriptionSplit;
import io.sharedcapture.schema.TableName;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Passes changes on as a changelog, with no state. It fails at what only the table's rows could
 * say.
 */
final class PlainChangelog implements Emitter<RowData> {
  private static final long serialVersionUID = 1;

  private final Declaration declared;
  private transient @Nullable Converters converters;

  PlainChangelog(Declaration declared) {
    this.declared = declared;
  }

  @Override
  public void change(Change change, SubscriptionSplit split, Collector<RowData> out) {
    if (change.duringLoad()) {
      throw cannotSay(change.table(), "is being loaded");
    }
    boolean updates = change.kind() == ChangeKind.UPDATE && !change.keyChanged();
    emit(updates ? RowKind.UPDATE_BEFORE : RowKind.DELETE, change.before(), change, out);
    emit(updates ? RowKind.UPDATE_AFTER : RowKind.INSERT, change.after(), change, out);
  }

  @Override
  public void event(TableEvent event, SubscriptionSplit split, Collector<RowData> out) {
    converters().check(event);
    TableName table = event.schema().name();
    // A pattern's later table gets a load, which says nothing if the table is still empty.
    if (event instanceof TableEvent.LoadBegan load && load.reload()) {
      throw cannotSay(table, "is being loaded");
    } else if (event instanceof TableEvent.Truncated) {
      throw cannotSay(table, "was truncated");
    } else if (event instanceof TableEvent.Dropped) {
      throw cannotSay(table, "was dropped");
    } else if (event instanceof TableEvent.Cascaded) {
      throw cannotSay(
          table, "can have been changed by a foreign key, which the source does not log");
    } else if (event instanceof TableEvent.Stale stale && !stale.onlyNewColumns()) {
      throw cannotSay(table, "had its rows changed by a statement that logs none");
    }
  }

  private void emit(RowKind kind, @Nullable Row row, Change change, Collector<RowData> out) {
    if (row != null) {
      out.collect(
          converters()
              .of(row.schema())
              .convert(kind, row, change.table(), change.commitTime(), change.version()));
    }
  }

  private Converters converters() {
    if (converters == null) {
      converters = new Converters(declared);
    }
    return converters;
  }

  private static RuntimeException cannotSay(TableName table, String what) {
    return Refusals.of(
        Reason.SCHEMA_CHANGED,
        table
            + " "
            + what
            + ". With 'changes-only' the job keeps no rows, and cannot make a changelog of that.",
        "Start the job without state and without that option, or on a new subscription.");
  }
}
