package io.sharedcapture.values.internal.sql;

import static java.util.stream.Collectors.joining;

import com.mysql.cj.jdbc.JdbcConnection;
import io.sharedcapture.values.internal.Parts;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Statements on one connection, which the caller owns. */
public final class Sql implements AutoCloseable {

  /** Work on a connection. */
  public interface Work<T> {
    T run(Sql sql) throws SQLException;
  }

  /** Reads a result's current row. */
  public interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  private final Connection connection;
  private final Map<String, PreparedStatement> prepared = new HashMap<>();

  public Sql(Connection connection) {
    this.connection = connection;
  }

  public Connection connection() {
    return connection;
  }

  public void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
    }
  }

  public int update(String sql, @Nullable Object... values) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, 0, values);
      return statement.executeUpdate();
    }
  }

  public <T> List<T> list(String sql, RowMapper<T> mapper, @Nullable Object... values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, 0, values);
      try (ResultSet rows = statement.executeQuery()) {
        List<T> result = new ArrayList<>();
        while (rows.next()) {
          result.add(mapper.map(rows));
        }
        return result;
      }
    }
  }

  /** Runs a frequent update, which the server parses only once for this session. */
  public int updatePrepared(String sql, @Nullable Object... values) throws SQLException {
    PreparedStatement statement = prepared(sql, () -> sql);
    bind(statement, 0, values);
    return statement.executeUpdate();
  }

  public <T> Optional<T> first(String sql, RowMapper<T> mapper, @Nullable Object... values)
      throws SQLException {
    return list(sql, mapper, values).stream().findFirst();
  }

  /** Returns the first value of the first row, and 0 for NULL or no row. */
  public long number(String sql, @Nullable Object... values) throws SQLException {
    return first(sql, row -> row.getLong(1), values).orElse(0L);
  }

  /** Runs a query in which {@code :ids} stands for a list of any length. */
  public <T> List<T> listByIds(
      String sql, Collection<Long> ids, RowMapper<T> mapper, @Nullable Object... values)
      throws SQLException {
    List<T> result = new ArrayList<>();
    for (String part : withIds(sql, ids)) {
      result.addAll(list(part, mapper, values));
    }
    return result;
  }

  /** Runs an update in which {@code :ids} stands for a list of any length. */
  public int updateByIds(String sql, Collection<Long> ids, @Nullable Object... values)
      throws SQLException {
    int count = 0;
    for (String part : withIds(sql, ids)) {
      count += update(part, values);
    }
    return count;
  }

  /**
   * Inserts rows, many to a statement; {@code :rows} stands for them. A failure can close the
   * connection.
   */
  public void insert(String sql, List<@Nullable Object[]> rows) throws SQLException {
    new BulkInserts(this).insert(sql, rows);
  }

  /** Runs work between {@code begin} and COMMIT, and rolls back if it fails. */
  public <T> T transaction(String begin, Work<T> work) throws SQLException {
    execute(begin);
    T result;
    try {
      result = work.run(this);
    } catch (SQLException | RuntimeException | Error e) {
      try {
        execute("ROLLBACK");
      } catch (SQLException alsoFailed) {
        e.addSuppressed(alsoFailed);
      }
      throw e;
    }
    execute("COMMIT");
    return result;
  }

  /**
   * Runs a statement that changes nothing, so that the server refuses it if it would refuse the
   * real one. Returns false if the table is missing, which the server finds only after the
   * privileges.
   */
  public boolean rehearse(String sql) throws SQLException {
    try {
      execute(sql);
      return true;
    } catch (SQLException e) {
      if (!SqlErrors.isMissing(e)) {
        throw e;
      }
      return false;
    }
  }

  /**
   * Fails unless the account may read, insert into and delete from a table, and create it if it is
   * missing. It writes nothing, and returns whether the table exists.
   */
  public boolean rehearseWrites(String table) throws SQLException {
    rehearse("INSERT INTO " + table + " SELECT * FROM " + table + " WHERE FALSE");
    if (rehearse("DELETE FROM " + table + " WHERE FALSE")) {
      return true;
    }
    update("SET @capture_rehearsal = ?", "CREATE TABLE " + table + " (id INT PRIMARY KEY)");
    rehearse("PREPARE capture_rehearsal FROM @capture_rehearsal");
    return false;
  }

  /** Cuts the connection, from any thread, so that no pool hands it out again. */
  public void abort() {
    try {
      connection.abort(Runnable::run);
    } catch (SQLException alreadyClosed) {
      // That is the state that was wanted.
    }
  }

  /** Frees the prepared statements, and leaves the connection open. */
  @Override
  public void close() throws SQLException {
    for (PreparedStatement statement : prepared.values()) {
      statement.close();
    }
    prepared.clear();
  }

  /** Returns {@code count} parameter marks in parentheses. */
  public static String marks(int count) {
    return "(" + String.join(",", Collections.nCopies(count, "?")) + ")";
  }

  PreparedStatement prepared(String key, Supplier<String> text) throws SQLException {
    PreparedStatement statement = prepared.get(key);
    if (statement == null) {
      statement = connection.unwrap(JdbcConnection.class).serverPrepareStatement(text.get());
      prepared.put(key, statement);
    }
    return statement;
  }

  private static List<String> withIds(String sql, Collection<Long> ids) {
    return Parts.of(ids).stream()
        .map(part -> part.stream().map(String::valueOf).collect(joining(",", "(", ")")))
        .map(list -> sql.replace(":ids", list))
        .toList();
  }

  static void bind(PreparedStatement statement, int offset, @Nullable Object[] values)
      throws SQLException {
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      if (value instanceof Long number) {
        statement.setLong(offset + i + 1, number);
      } else if (value instanceof byte[] bytes) {
        statement.setBytes(offset + i + 1, bytes);
      } else {
        statement.setObject(offset + i + 1, value);
      }
    }
  }
}
