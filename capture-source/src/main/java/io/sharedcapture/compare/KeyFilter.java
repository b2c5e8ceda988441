package io.sharedcapture.compare;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.row.KeySql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A WHERE clause on one side's key. The keys that it is given may have been read on either. */
final class KeyFilter {
  private final KeySql sql;
  private final List<String> terms = new ArrayList<>();

  /** The schema has the key's columns alone, in the key's order, and so has every key. */
  KeyFilter(TableSchema keySchema) {
    sql = new KeySql(keySchema);
  }

  /** Keeps the rows that meet a condition, if there is one. */
  KeyFilter and(Optional<String> condition) {
    condition.ifPresent(terms::add);
    return this;
  }

  KeyFilter within(Range range, boolean withLast) {
    if (range.after() != null) {
      terms.add(sql.beyond(range.after(), true, false, sql::compareListing));
    }
    if (range.last() != null) {
      terms.add(sql.beyond(range.last(), false, withLast, sql::compareListing));
    }
    return this;
  }

  KeyFilter anyOf(List<Row> keys) {
    List<String> alternatives = new ArrayList<>();
    for (Row key : keys) {
      List<String> parts = new ArrayList<>();
      for (int part = 0; part < sql.keySchema().columns().size(); part++) {
        parts.add(sql.compare(key, part, "="));
      }
      alternatives.add(String.join(" AND ", parts));
    }
    terms.add("(" + String.join(" OR ", alternatives) + ")");
    return this;
  }

  String sql() {
    return terms.isEmpty() ? "" : " WHERE " + String.join(" AND ", terms);
  }
}
