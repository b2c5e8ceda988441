package io.sharedcapture.sink;

import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.JdbcStatement;
import com.mysql.cj.jdbc.exceptions.PacketTooBigException;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.source.SinkContext;
import io.sharedcapture.values.internal.Heap;
import io.sharedcapture.values.internal.sql.SessionSettings;
import io.sharedcapture.values.internal.sql.Sql;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;

/** The host's connection during one call of the sink, set up for exact values. */
final class Target implements AutoCloseable {
  private static final SessionSettings SESSION =
      SessionSettings.EXACT
          .with("foreign_key_checks", "OFF")
          // While the sink waits for one table, the others wait too, and so do that one's readers.
          .with("lock_wait_timeout", "1")
          .with("innodb_lock_wait_timeout", "2");

  private final SessionSettings.Applied session;
  private final Sql sql;
  private final Statement statement;
  private final SinkContext context;
  private final SinkSettings settings;
  private final Set<TableName> leftRunning;

  Target(Connection connection, SinkSettings settings, Set<TableName> leftRunning)
      throws SQLException {
    this.sql = new Sql(connection);
    this.context = SinkContext.of(connection);
    this.settings = settings;
    this.leftRunning = leftRunning;
    this.session = SESSION.applyTo(connection);
    this.statement = connection.createStatement();
    statement.setEscapeProcessing(false);
  }

  Sql sql() {
    return sql;
  }

  SinkContext context() {
    return context;
  }

  SinkSettings settings() {
    return settings;
  }

  /** Returns the tables whose ALTER the sink has hung up on. */
  Set<TableName> leftRunning() {
    return leftRunning;
  }

  /** Runs a statement, and returns how many rows it affected. */
  long update(CharSequence text) throws SQLException {
    return text.length() > Heap.roomFor(32)
        ? updateInParts(text.toString())
        : statement.executeLargeUpdate(text.toString());
  }

  /** The driver takes four times a statement's size to send it, but sends a parameter in parts. */
  private long updateInParts(String text) throws SQLException {
    long limit = sql.number("SELECT @@max_allowed_packet");
    if (text.length() > limit) {
      throw new PacketTooBigException(text.length(), limit);
    }
    try (PreparedStatement upload =
        sql.connection()
            .unwrap(JdbcConnection.class)
            .serverPrepareStatement("SET @capture_statement = ?")) {
      upload.setCharacterStream(1, new StringReader(text));
      upload.execute();
    }
    sql.execute("PREPARE capture_statement FROM @capture_statement");
    try {
      return statement.executeLargeUpdate("EXECUTE capture_statement");
    } finally {
      sql.execute("DEALLOCATE PREPARE capture_statement");
      sql.execute("SET @capture_statement = NULL");
    }
  }

  /** Returns whether the last UPDATE changed a row. Its count also has those that it only found. */
  boolean changedOneRow() throws SQLException {
    String report = statement.unwrap(JdbcStatement.class).getResultSetInternal().getServerInfo();
    return report != null && report.contains("Changed: 1 ");
  }

  /** Returns the first value of a query's first row, or 0 if there is none. */
  long number(CharSequence query) throws SQLException {
    try (ResultSet result = statement.executeQuery(query.toString())) {
      return result.next() ? result.getLong(1) : 0;
    }
  }

  boolean isEmpty(TableName table) throws SQLException {
    return number("SELECT 1 FROM " + table.quoted() + " LIMIT 1") == 0;
  }

  boolean exists(TableName table) throws SQLException {
    return sql.number(
            "SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
            table.database(),
            table.table())
        > 0;
  }

  /** Drops one of the sink's own working tables. DDL commits, so none is run without need. */
  void dropIfPresent(TableName table) throws SQLException {
    if (exists(table)) {
      update("DROP TABLE " + table.quoted());
    }
  }

  TableName nameFor(TableName source) throws SQLException {
    UnaryOperator<TableName> mapping = settings.mapping();
    if (mapping != null) {
      return Objects.requireNonNull(mapping.apply(source), "The mapping gave null for " + source);
    }
    String database = sql.first("SELECT DATABASE()", row -> row.getString(1)).orElseThrow();
    return new TableName(database, source.table());
  }

  @Override
  public void close() throws SQLException {
    try (session) {
      statement.close();
    }
  }
}
