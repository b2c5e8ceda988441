package io.sharedcapture.core.internal.boundary;

import static java.util.stream.Collectors.joining;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.values.internal.sql.Sql;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The metadata locks of one source transaction. A query that selects no row takes them, and also
 * proves that every column is granted.
 */
final class TableLocks {

  /** Tables that one query joins; the server takes up to 61. */
  private static final int GROUP = 25;

  private final Sql sql;
  private final Set<TableName> held = new HashSet<>();
  private final Set<TableName> denied = new HashSet<>();

  TableLocks(Sql sql) {
    this.sql = sql;
  }

  /**
   * Tries the tables in order, and returns those before the first that is busy. It gives up there
   * because DDL on the others is waiting meanwhile.
   */
  List<TableName> takeUntilBusy(List<TableName> tables) throws SQLException {
    for (int from = 0; from < tables.size(); from += GROUP) {
      List<TableName> group = tables.subList(from, Math.min(from + GROUP, tables.size()));
      if (group.size() == 1 || take(group) != Result.HELD) {
        for (int i = 0; i < group.size(); i++) {
          Result result = take(List.of(group.get(i)));
          if (result == Result.BUSY) {
            return tables.subList(0, from + i);
          } else if (result == Result.DENIED) {
            denied.add(group.get(i));
          }
        }
      }
    }
    return tables;
  }

  boolean holds(TableName table) {
    return held.contains(table);
  }

  boolean wasDenied(TableName table) {
    return denied.contains(table);
  }

  private enum Result {
    HELD,
    BUSY,
    DENIED,
    /** A table is missing or broken, which its definition will show. */
    FAILED
  }

  private Result take(List<TableName> tables) throws SQLException {
    try {
      sql.execute(
          IntStream.range(0, tables.size())
              .mapToObj(i -> "(SELECT * FROM " + tables.get(i).quoted() + ") t" + i)
              .collect(joining(", ", "SELECT 1 FROM ", " LIMIT 0")));
      held.addAll(tables);
      return Result.HELD;
    } catch (SQLException e) {
      if (SqlErrors.isLockTimeout(e)) {
        return Result.BUSY;
      } else if (endsTransaction(e)) {
        throw e;
      }
      return SqlErrors.isDenied(e) ? Result.DENIED : Result.FAILED;
    }
  }

  /** A lost connection, a deadlock or an interruption. */
  private static boolean endsTransaction(SQLException e) {
    String state = String.valueOf(e.getSQLState());
    return state.startsWith("08") || state.startsWith("40") || state.equals("70100");
  }
}
