package io.sharedcapture.sink.internal;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.Row;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a table's changes come to for each key. Keys are told apart by their bytes, and a collation
 * may take two for one, so rows that go must be removed before any is written.
 */
final class NetEffect {
  /** Rows that were there before the changes, and are not after. */
  final List<Row> deleted = new ArrayList<>();

  /** Rows that came and went. */
  final List<Row> fleeting = new ArrayList<>();

  final List<Row> inserted = new ArrayList<>();
  final List<Row> updated = new ArrayList<>();

  /** Rows that end as they began. */
  final List<Row> restored = new ArrayList<>();

  /** False if a change contradicts an earlier one, as it can after a skip or during a load. */
  boolean consistent = true;

  boolean changesKeys;

  private static final class History {
    final @Nullable Row first;
    Row last;
    boolean present;

    History(Row row, boolean present) {
      this.first = present ? row : null;
      this.last = row;
      this.present = present;
    }
  }

  NetEffect(List<Change> changes, Function<Row, String> identity) {
    Map<String, History> histories = new LinkedHashMap<>(changes.size() * 2);
    for (Change change : changes) {
      Row before = change.before();
      Row after = change.after();
      History left = null;
      if (before != null) {
        left = histories.computeIfAbsent(identity.apply(before), key -> new History(before, true));
        consistent &= left.present;
        left.present = false;
      }
      if (after != null) {
        History entered =
            histories.computeIfAbsent(identity.apply(after), key -> new History(after, false));
        consistent &= !entered.present;
        changesKeys |= left != null && !left.equals(entered);
        entered.present = true;
        entered.last = after;
      }
    }
    histories.values().forEach(history -> kindOf(history).add(history.last));
  }

  private List<Row> kindOf(History history) {
    if (history.first == null) {
      return history.present ? inserted : fleeting;
    }
    return !history.present ? deleted : history.first.equals(history.last) ? restored : updated;
  }
}
