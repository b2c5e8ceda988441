package io.sharedcapture.sink.internal.mysql;

import io.sharedcapture.change.Row;
import io.sharedcapture.values.internal.row.SqlLiterals;
import java.sql.SQLException;
import java.util.List;

/** The shape of a statement that names many rows. */
record Bulk(String head, String between, String tail) {
  private static final int MAX_BYTES = 512 << 10;

  /** With many more keys, the server's range optimizer runs out of memory and scans the table. */
  private static final int MAX_ROWS = 2000;

  private static final int MAX_COSTLY_ROWS = 8;

  /** Appends one row's part of a statement. */
  interface Item {
    void append(StringBuilder sql, Row row) throws SQLException;
  }

  /** Runs a statement that names so many rows, and returns its count. */
  interface Runner {
    long run(CharSequence sql, int rows) throws SQLException;
  }

  /** Runs as few statements as the bounds allow, and adds up their counts. */
  long run(List<Row> rows, Item item, Runner runner) throws SQLException {
    long count = 0;
    for (int next = 0; next < rows.size(); ) {
      StringBuilder sql = new StringBuilder(head);
      int end = Math.min(rows.size(), next + MAX_ROWS);
      int first = next;
      int costly = 0;
      do {
        int from = sql.length();
        item.append(next == first ? sql : sql.append(between), rows.get(next));
        next++;
        costly += SqlLiterals.takesTemporaryTables(sql, from) ? 1 : 0;
      } while (next < end && sql.length() < MAX_BYTES && costly < MAX_COSTLY_ROWS);
      count += runner.run(sql.append(tail), next - first);
    }
    return count;
  }
}
