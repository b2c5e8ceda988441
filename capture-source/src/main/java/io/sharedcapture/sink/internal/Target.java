package io.sharedcapture.sink.internal;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.source.SinkContext;
import io.sharedcapture.values.internal.sql.SessionSettings;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** The host's connection during one call of the sink, set up for exact values. */
public final class Target implements AutoCloseable {
  /** Statements on this connection. */
  public interface Work {
    void run() throws SQLException;
  }

  private static final int DDL_TIMEOUT_MILLIS = (int) Duration.ofHours(1).toMillis();

  private final Dialect dialect;
  private final SessionSettings.Applied session;
  private final Sql sql;
  private final Statement statement;
  private final SinkContext context;
  private final SinkSettings settings;
  private final Map<TableName, Claims.Claim> mergedClaims = new HashMap<>();
  private final Pipeline pipeline = new Pipeline(this);

  public Target(Connection connection, Dialect dialect, SinkSettings settings) throws SQLException {
    this.dialect = dialect;
    this.sql = new Sql(connection);
    this.context = SinkContext.of(connection);
    this.settings = settings;
    this.session = dialect.enter(connection);
    this.statement = connection.createStatement();
    statement.setEscapeProcessing(false);
  }

  public Pipeline pipeline() {
    return pipeline;
  }

  public Sql sql() {
    pipeline.settle();
    return sql;
  }

  /** Returns the statement that {@link #update} and {@link #number} run on. */
  public Statement statement() {
    pipeline.settle();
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

  /** Returns the claims of the merged tables that this call has read. */
  Map<TableName, Claims.Claim> mergedClaims() {
    return mergedClaims;
  }

  /** Returns the condition that a row of the table is the route's, and not another tenant's. */
  public String scope(Route route, TargetTable table) throws SQLException {
    Route.Tenant tenant = route.tenant();
    return tenant == null
        ? "TRUE"
        : "%s.%s = %s"
            .formatted(
                quoted(table.name()),
                table.column(tenant.column()),
                dialect.literal(Values.row(route.table(), tenant.definition(), tenant.name()), 0));
  }

  /**
   * Has the route's rows loaded again, if it has any, since their new values cannot be worked out.
   */
  public void refresh(Route route, TargetTable table) throws SQLException {
    if (!hasNoRows(route, table)) {
      context.refresh(route.subscription());
    }
  }

  /** Copies a source's columns, for the rows of one table that meet a condition, into another. */
  public void copyRows(TableSchema source, TargetTable from, TargetTable to, String condition)
      throws SQLException {
    List<String> columns =
        source.columnNames().stream().filter(column -> !to.computes(column)).toList();
    update(
        "INSERT INTO %s (%s) SELECT %s FROM %s WHERE %s"
            .formatted(
                quoted(to.name()),
                columns.stream().map(to::column).collect(Collectors.joining(", ")),
                columns.stream().map(from::column).collect(Collectors.joining(", ")),
                quoted(from.name()),
                condition));
  }

  /** Runs work that may keep the server silent for long, as DDL on a large table does. */
  public void patiently(Work work) throws SQLException {
    Connection connection = sql().connection();
    int timeout = connection.getNetworkTimeout();
    try {
      connection.setNetworkTimeout(Runnable::run, Math.max(timeout, DDL_TIMEOUT_MILLIS));
      work.run();
    } finally {
      if (!connection.isClosed()) {
        connection.setNetworkTimeout(Runnable::run, timeout);
      }
    }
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
    try (ResultSet result = statement().executeQuery(query.toString())) {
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

  /** Returns whether the table has none of the route's rows. */
  public boolean hasNoRows(Route route, TargetTable table) throws SQLException {
    return number(
            "SELECT 1 FROM " + quoted(table.name()) + " WHERE " + scope(route, table) + " LIMIT 1")
        == 0;
  }

  boolean isEmpty(TableName table) throws SQLException {
    return number("SELECT 1 FROM " + quoted(table) + " LIMIT 1") == 0;
  }

  public boolean exists(TableName table) throws SQLException {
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
