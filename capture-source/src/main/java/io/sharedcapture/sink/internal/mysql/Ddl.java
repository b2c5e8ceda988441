package io.sharedcapture.sink.internal.mysql;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.sink.internal.Route;
import io.sharedcapture.sink.internal.Target;
import io.sharedcapture.values.internal.sql.SessionSettings;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Set;

/**
 * Creates and alters a route's tables, whatever the server's defaults and however long it takes.
 *
 * @param leftRunning the tables whose ALTER the sink has hung up on
 */
record Ddl(Target target, Route route, Set<TableName> leftRunning) {
  private static final int ROW_TOO_WIDE = 1118;
  private static final int NEEDS_PRIVILEGE = 1227;
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  /** Without it, the server gives a TIMESTAMP column a default and an ON UPDATE of its own. */
  private static final SessionSettings PLAIN_TIMESTAMPS =
      SessionSettings.NONE.with("explicit_defaults_for_timestamp", "ON");

  /** Strict InnoDB refuses a table whose widest possible row would not fit a page. */
  private static final SessionSettings WIDE_ROWS =
      SessionSettings.NONE.with("innodb_strict_mode", "OFF");

  /** Runs a statement that converts between TIMESTAMP and DATETIME at an offset. */
  void run(String statement, ZoneOffset zone) throws SQLException {
    if (zone.equals(ZoneOffset.UTC)) {
      run(statement);
      return;
    }
    target.update("SET time_zone = '" + zone + "'");
    try {
      run(statement);
    } finally {
      if (!connection().isClosed()) {
        target.update("SET time_zone = '+00:00'");
      }
    }
  }

  void run(String statement) throws SQLException {
    target.update("COMMIT"); // The setting cannot change in a transaction, which DDL ends anyway.
    try (var unused = PLAIN_TIMESTAMPS.applyTo(connection())) {
      try {
        send(statement);
      } catch (SQLException e) {
        if (e.getErrorCode() != ROW_TOO_WIDE) {
          throw e;
        }
        try (var unusedToo = allowWideRows()) {
          send(statement);
        }
      }
    }
  }

  /**
   * Hangs up on a long ALTER, so that the consumer's other tables can go on. That is just like a
   * kill: the server finishes the statement, and holds the table's named lock until then. If the
   * work is still to be done after that, it has failed unseen, and the next try waits to learn why.
   */
  private void send(String statement) throws SQLException {
    if (!statement.startsWith("ALTER") || leftRunning.remove(route.table())) {
      target.update(statement);
      return;
    }
    int timeout = connection().getNetworkTimeout();
    connection().setNetworkTimeout(Runnable::run, (int) PATIENCE.toMillis());
    try {
      target.update(statement);
    } catch (SQLException e) {
      if (!timedOut(e)) {
        throw e;
      }
      leftRunning.add(route.table());
      throw route.beingAltered();
    } finally {
      if (!connection().isClosed()) {
        connection().setNetworkTimeout(Runnable::run, timeout);
      }
    }
  }

  private SessionSettings.Applied allowWideRows() throws SQLException {
    try {
      return WIDE_ROWS.applyTo(connection());
    } catch (SQLException e) {
      if (e.getErrorCode() != NEEDS_PRIVILEGE) {
        throw e;
      }
      throw route.unfit(
          "needs wider rows than innodb_strict_mode allows, and the account may not turn that off",
          "Grant it SESSION_VARIABLES_ADMIN, or define the table yourself, and resume the"
              + " subscription.");
    }
  }

  private static boolean timedOut(Throwable e) {
    return e instanceof SocketTimeoutException || (e.getCause() != null && timedOut(e.getCause()));
  }

  private Connection connection() {
    return target.sql().connection();
  }
}
