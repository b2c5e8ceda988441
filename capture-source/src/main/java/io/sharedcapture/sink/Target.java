package io.sharedcapture.sink;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.source.internal.SinkContext;
import io.sharedcapture.store.internal.jdbc.SessionSettings;
import io.sharedcapture.store.internal.jdbc.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.function.UnaryOperator;

/** The host's connection during one call of the sink, set up for exact values. */
final class Target implements AutoCloseable {
  private static final SessionSettings SESSION =
      SessionSettings.EXACT
          .with("foreign_key_checks", "OFF")
          // DDL that waits for a reader of its table holds up every later reader.
          .with("lock_wait_timeout", "10");

  /** Without it, the server gives a TIMESTAMP column a default and an ON UPDATE of its own. */
  private static final SessionSettings PLAIN_TIMESTAMPS =
      SessionSettings.NONE.with("explicit_defaults_for_timestamp", "ON");

  private final SessionSettings.Applied session;
  private final Sql sql;
  private final Statement statement;
  private final SinkContext context;
  private final SinkSettings settings;

  private Target(Connection connection, SinkSettings settings) throws SQLException {
    this.sql = new Sql(connection);
    this.context = connection.unwrap(SinkContext.class);
    this.settings = settings;
    this.session = SESSION.applyTo(connection);
    this.statement = connection.createStatement();
    statement.setEscapeProcessing(false);
  }

  static Target open(Connection connection, SinkSettings settings) throws SQLException {
    return new Target(connection, settings);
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

  /** Runs a statement, and returns how many rows it affected. */
  long update(CharSequence text) throws SQLException {
    String statementText = text.toString();
    if ((statementText.startsWith("CREATE ") || statementText.startsWith("ALTER "))
        && number("SELECT @@session.explicit_defaults_for_timestamp") == 0) {
      sql.execute("COMMIT"); // The setting cannot change in a transaction, which DDL ends anyway.
      try (var unused = PLAIN_TIMESTAMPS.applyTo(sql.connection())) {
        return statement.executeLargeUpdate(statementText);
      }
    }
    return statement.executeLargeUpdate(statementText);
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
