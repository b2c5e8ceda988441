package io.sharedcapture.core.internal.load;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.row.KeySql;
import io.sharedcapture.values.internal.row.MySqlCharset;
import io.sharedcapture.values.internal.row.SqlLiterals;
import java.util.ArrayList;
import java.util.List;

/**
 * A WHERE clause on a table's key, in the forms that MySQL answers from the index. "After" means
 * later in the index, so lower for a descending part. Keys are rows of the key's columns.
 */
final class KeyCondition {
  private final KeySql sql;

  private final TableSchema keySchema;
  private final List<Index.Part> parts;
  private final List<String> terms = new ArrayList<>();

  private int fixedParts;
  private int rangedPart;

  KeyCondition(TableSchema keySchema) {
    this.keySchema = keySchema;
    sql = new KeySql(keySchema);
    parts = keySchema.key().parts();
  }

  /** Keeps rows whose first {@code count} parts equal the key's. */
  KeyCondition sharing(Row key, int count) {
    for (int part = 0; part < count; part++) {
      terms.add(sql.compare(key, part, "="));
      if (fixedParts == part
          && SqlLiterals.isFoundByIndex(key, keySchema.indexOf(parts.get(part).column()))) {
        fixedParts++;
      }
    }
    return this;
  }

  /** Keeps rows that first differ from the key in this part, and come after it. */
  KeyCondition after(Row key, int part) {
    sharing(key, part);
    boolean descending = parts.get(part).descending();
    terms.add(sql.compareListing(key, part, descending ? "<" : ">"));
    rangedPart = part;
    addShortBound(key, !descending);
    return this;
  }

  /** Keeps rows up to a key that this condition keeps, with or without that key. */
  KeyCondition upToFence(Row fence, boolean inclusive) {
    terms.add(sql.beyond(fence, false, inclusive, sql::compare));
    addShortBound(fence, parts.get(rangedPart).descending());
    return this;
  }

  /** Keeps rows that do not come after the key, judged by its parts up to the first NULL. */
  KeyCondition notAfter(Row key) {
    terms.add(sql.beyond(key, false, true, sql::compare));
    return this;
  }

  /** Returns how many leading parts of the index are fixed by equalities. */
  int fixedParts() {
    return fixedParts;
  }

  String sql() {
    return terms.isEmpty() ? "" : " WHERE " + String.join(" AND ", terms);
  }

  /**
   * MySQL 8.4 finds no range for a value that is longer than an index's prefix. This adds a bound
   * that is short enough. It only applies if the server agrees that it lies beyond the key, so it
   * removes no row under any collation.
   */
  private void addShortBound(Row key, boolean lower) {
    int prefix = parts.get(rangedPart).prefixLength();
    if (prefix == 0) {
      return;
    }
    Column column = sql.column(rangedPart);
    String value = SqlLiterals.compared(key, keySchema.indexOf(column.name()));
    String highest = "x'FF'";
    String collation = column.collation();
    if (collation != null) {
      String using = " USING " + MySqlCharset.of(column).sqlName() + ")";
      value = "CONVERT(" + value + using + " COLLATE " + TableName.quote(collation);
      highest = "CONVERT(_utf16 x'FFFD'" + using;
    }
    String bound =
        lower
            ? "LEFT(" + value + ", " + prefix + ")"
            : "CONCAT(LEFT(" + value + ", " + (prefix - 1) + "), " + highest + ")";
    terms.add(
        "("
            + TableName.quote(column.name())
            + (lower ? " >= " : " <= ")
            + bound
            + " OR "
            + value
            + (lower ? " < " : " > ")
            + bound
            + ")");
  }
}
