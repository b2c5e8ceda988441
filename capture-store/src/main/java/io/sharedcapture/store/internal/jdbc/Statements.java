package io.sharedcapture.store.internal.jdbc;

import io.sharedcapture.values.internal.sql.Sql;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * {@link Sql} for the store's tables. A failure passes the rules unchecked, up to {@link
 * JdbcTables#run}.
 */
record Statements(Sql sql) {
  /** Carries a failure of the server through code that knows nothing of SQL. */
  static final class FailedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    final SQLException failure;

    FailedException(SQLException failure) {
      super(failure);
      this.failure = failure;
    }
  }

  int update(String text, @Nullable Object... values) {
    return run(same -> sql.update(text, values));
  }

  int updatePrepared(String text, @Nullable Object... values) {
    return run(same -> sql.updatePrepared(text, values));
  }

  int updateByIds(String text, Collection<Long> ids, @Nullable Object... values) {
    return run(same -> sql.updateByIds(text, ids, values));
  }

  void insert(String text, List<@Nullable Object[]> rows) {
    try {
      sql.insert(text, rows);
    } catch (SQLException e) {
      throw new FailedException(e);
    }
  }

  long number(String text, @Nullable Object... values) {
    return run(same -> sql.number(text, values));
  }

  <T> List<T> list(String text, Sql.RowMapper<T> mapper, @Nullable Object... values) {
    return run(same -> sql.list(text, mapper, values));
  }

  <T> List<T> listByIds(
      String text, Collection<Long> ids, Sql.RowMapper<T> mapper, @Nullable Object... values) {
    return run(same -> sql.listByIds(text, ids, mapper, values));
  }

  /** Returns the rows by their first column. */
  <T> Map<Long, T> map(String text, Sql.RowMapper<T> mapper, @Nullable Object... values) {
    Map<Long, T> rows = new HashMap<>();
    list(text, row -> Map.entry(row.getLong(1), mapper.map(row)), values)
        .forEach(row -> rows.put(row.getKey(), row.getValue()));
    return rows;
  }

  <T> Optional<T> first(String text, Sql.RowMapper<T> mapper, @Nullable Object... values) {
    return list(text, mapper, values).stream().findFirst();
  }

  /** Queries a table that a store of an earlier format lacks. */
  <T> List<T> listIfTableExists(String text, Sql.RowMapper<T> mapper, @Nullable Object... values) {
    try {
      return list(text, mapper, values);
    } catch (FailedException e) {
      if (SqlErrors.isMissing(e.failure)) {
        return List.of();
      }
      throw e;
    }
  }

  <T> Optional<T> firstIfTableExists(
      String text, Sql.RowMapper<T> mapper, @Nullable Object... values) {
    return listIfTableExists(text, mapper, values).stream().findFirst();
  }

  private <T> T run(Sql.Work<T> work) {
    try {
      return work.run(sql);
    } catch (SQLException e) {
      throw new FailedException(e);
    }
  }
}
