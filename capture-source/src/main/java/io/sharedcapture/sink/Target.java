package io.sharedcapture.sink;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.source.internal.SinkContext;
import io.sharedcapture.store.internal.jdbc.Sql;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** The host's connection during one call of the sink, set up for exact values. */
final class Target implements AutoCloseable {
  private record Setting(String name, String value) {}

  private static final List<Setting> SETTINGS =
      List.of(
          new Setting("time_zone", "'+00:00'"),
          new Setting(
              "sql_mode",
              "'STRICT_ALL_TABLES,ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION'"),
          new Setting("foreign_key_checks", "OFF"),
          new Setting("unique_checks", "ON"),
          new Setting("sql_safe_updates", "OFF"),
          new Setting("sql_auto_is_null", "OFF"),
          new Setting("sql_big_selects", "ON"),
          new Setting("sql_select_limit", "18446744073709551615"),
          // DDL that waits for a reader of its table holds up every later reader.
          new Setting("lock_wait_timeout", "10"));

  private static final String SHOW_KEY = "show_gipk_in_create_table_and_information_schema";
  private static final String ENTER =
      set("@capture_%1$s = @@session.%1$s, SESSION %1$s = %2$s")
          + " /*!80030 , @capture_gipk = @@session.%s */".formatted(SHOW_KEY);
  private static final String LEAVE =
      set("SESSION %1$s = @capture_%1$s")
          + " /*!80030 , SESSION %s = @capture_gipk */".formatted(SHOW_KEY);

  private final Sql sql;
  private final Statement statement;
  private final SinkContext context;
  private final SinkSettings settings;

  private Target(Sql sql, Statement statement, SinkContext context, SinkSettings settings) {
    this.sql = sql;
    this.statement = statement;
    this.context = context;
    this.settings = settings;
  }

  static Target open(Connection connection, SinkSettings settings) throws SQLException {
    SinkContext context = connection.unwrap(SinkContext.class);
    Statement statement = connection.createStatement();
    try {
      statement.setEscapeProcessing(false);
      statement.execute(ENTER);
    } catch (SQLException e) {
      statement.close();
      throw e;
    }
    return new Target(new Sql(connection), statement, context, settings);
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
    return statement.executeLargeUpdate(text.toString());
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
    try (statement) {
      statement.execute(LEAVE);
    } catch (SQLException e) {
      sql.connection().abort(Runnable::run); // No pool may hand it out with the sink's settings.
      throw e;
    }
  }

  private static String set(String assignment) {
    return SETTINGS.stream()
        .map(setting -> assignment.formatted(setting.name(), setting.value()))
        .collect(Collectors.joining(", ", "SET ", ""));
  }
}
