package io.sharedcapture.core.internal.simulation;

import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;

/** What a source transaction did, in the model's terms. A row maps names to its non-null values. */
sealed interface Fact {
  /** One transaction, or a rotation, with the place after it and every table's rows there. */
  record Entry(
      long gtid,
      BinlogPlace end,
      List<Fact> facts,
      boolean isDdl,
      Map<String, NavigableMap<Integer, Map<String, Integer>>> tables) {}

  record Write(
      String table, ChangeKind kind, Map<String, Integer> before, Map<String, Integer> after)
      implements Fact {
    void applyTo(Map<Integer, Map<String, Integer>> rows) {
      if (!before.isEmpty()) {
        rows.remove(before.get("id"));
      }
      if (!after.isEmpty()) {
        rows.put(after.get("id"), after);
      }
    }
  }

  record XaPrepare(String xid) implements Fact {}

  record XaCommit(String xid, List<Write> writes) implements Fact {}

  /** The transaction's changes of a table are not in the binlog as whole rows. */
  record Gap(String table) implements Fact {}

  /** Rows changed without a change for each, in a new column alone or in any. */
  record Stale(String table, boolean onlyNewColumn, boolean redefined) implements Fact {}

  /** The column that every choice of columns has was given another name, or its old one. */
  record Renamed(String table) implements Fact {}

  record ColumnAdded(String table) implements Fact {}

  record Truncate(String table) implements Fact {}

  record Drop(String table) implements Fact {}
}
