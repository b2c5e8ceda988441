package io.sharedcapture.sink.internal;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.source.SinkContext;
import io.sharedcapture.values.internal.sql.SessionSettings;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** The host's connection during one call of the sink, set up for exact values. */
public final class Target implements AutoCloseable {
  /** Statements on this connection. */
  public interface Work {
    void run() throws SQLException;
  }

  private final Dialect dialect;
  private final SessionSettings.Applied session;
  private final Sql sql;
  private final Statement statement;
  private final SinkContext context;
  private final SinkSettings settings;

  public Target(Connection connection, Dialect dialect, SinkSettings settings) throws SQLException {
    this.dialect = dialect;
    this.sql = new Sql(connection);
    this.context = SinkContext.of(connection);
    this.settings = settings;
    this.session = dialect.enter(connection);
    this.statement = connection.createStatement();
    statement.setEscapeProcessing(false);
  }

  public Sql sql() {
    return sql;
  }

  /** Returns the statement that {@link #update} and {@link #number} run on. */
  public Statement statement() {
    return statement;
  }

  public SinkContext context() {
    return context;
  }

  Dialect dialect() {
    return dialect;
  }

  SinkSettings settings() {
    return settings;
  }

  public String quoted(TableName table) {
    return dialect.quote(table.database()) + "." + dialect.quote(table.table());
  }

  /** Runs a statement, and returns how many rows it affected. */
  public long update(CharSequence text) throws SQLException {
    return dialect.update(this, text);
  }

  /** Returns the first value of a query's first row, or 0 if there is none. */
  public long number(CharSequence query) throws SQLException {
    try (ResultSet result = statement.executeQuery(query.toString())) {
      return result.next() ? result.getLong(1) : 0;
    }
  }

  /** Runs work, and returns false if the table's rows or definition rule it out. */
  public boolean succeeds(Route route, Work work) throws SQLException {
    try {
      dialect.recoverably(this, work);
      return true;
    } catch (SQLException e) {
      throwUnlessLasting(route, e);
      return false;
    }
  }

  /**
   * Returns only if trying again cannot help. A lock on the route's table pauses just that table.
   */
  void throwUnlessLasting(Route route, SQLException e) throws SQLException {
    Dialect.Trouble trouble = dialect.classify(e);
    if (trouble == Dialect.Trouble.LOCKED) {
      throw route.pause(
          "is locked by another session: an open transaction, LOCK TABLES or an ALTER",
          "Its changes wait until that ends. "
              + dialect.lockViews()
              + " on the target name the session.");
    } else if (trouble == Dialect.Trouble.PASSING) {
      throw e;
    }
  }

  public boolean isEmpty(TableName table) throws SQLException {
    return number("SELECT 1 FROM " + quoted(table) + " LIMIT 1") == 0;
  }

  boolean exists(TableName table) throws SQLException {
    return dialect.exists(this, table);
  }

  /** Reads the route's table or a working table, if it exists. */
  Optional<TargetTable> find(Route route, TableName table) throws SQLException {
    return exists(table) ? Optional.of(dialect.read(this, route, table)) : Optional.empty();
  }

  /** Reads the route's table. */
  TargetTable table(Route route) throws SQLException {
    return find(route, route.table())
        .orElseThrow(() -> route.unfit("does not exist", "Reload the subscription."));
  }

  /** Drops one of the sink's own working tables. DDL may commit, so none is run without need. */
  void dropIfPresent(TableName table) throws SQLException {
    if (exists(table)) {
      update("DROP TABLE " + quoted(table));
    }
  }

  TableName nameFor(TableName source) throws SQLException {
    UnaryOperator<TableName> mapping = settings.mapping();
    return mapping == null
        ? dialect.defaultName(this, source)
        : Objects.requireNonNull(mapping.apply(source), "The mapping gave null for " + source);
  }

  @Override
  public void close() throws SQLException {
    try (session) {
      statement.close();
    }
  }
}
