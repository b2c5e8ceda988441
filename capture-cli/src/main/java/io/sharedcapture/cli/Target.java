package io.sharedcapture.cli;

import com.zaxxer.hikari.HikariDataSource;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import javax.sql.DataSource;

/** Connections to the target, tried at once so that a wrong URL ends the command. */
record Target(ServerUrl url) {
  private static final int UNKNOWN_DATABASE = 1049;
  private static final int CONNECTIONS = 3;
  private static final Duration CONNECTION_WAIT = Duration.ofSeconds(8);

  DataSource existing() {
    try {
      new Connections(url).getConnection().close();
      return new Connections(url);
    } catch (SQLException | RuntimeException e) {
      throw failure(e);
    }
  }

  /** Creates the database if it is missing, and refuses one that holds the originals. */
  HikariDataSource poolForCopiesOf(ServerUrl source, List<TableName> tables) {
    String server;
    try {
      server = uuidAfterCreatingDatabase();
    } catch (SQLException | RuntimeException e) {
      throw failure(e);
    }
    if (tables.stream().anyMatch(table -> table.database().equals(url.database()))
        && isSource(source, server)) {
      throw UsageErrors.invalid(
          "The target is the source's own database, so a table would be copied onto itself.",
          "Name another server or database as --target.");
    }
    HikariDataSource pool = new HikariDataSource();
    pool.setDataSource(new Connections(url));
    pool.setMaximumPoolSize(CONNECTIONS);
    pool.setMinimumIdle(1);
    pool.setConnectionTimeout(CONNECTION_WAIT.toMillis());
    pool.setInitializationFailTimeout(-1);
    return pool;
  }

  private String uuidAfterCreatingDatabase() throws SQLException {
    try {
      return uuid(url);
    } catch (SQLException e) {
      if (e.getErrorCode() != UNKNOWN_DATABASE) {
        throw e;
      }
      return uuid(url.with("createDatabaseIfNotExist", "true"));
    }
  }

  private static boolean isSource(ServerUrl source, String server) {
    try {
      return uuid(source).equals(server);
    } catch (SQLException e) {
      throw new CaptureException(
          Reason.SOURCE_UNAVAILABLE, "The source broke off.", "Check that it can be reached.");
    }
  }

  private static String uuid(ServerUrl server) throws SQLException {
    try (Connection connection = new Connections(server).getConnection();
        Statement statement = connection.createStatement()) {
      connection.setNetworkTimeout(Runnable::run, (int) CONNECTION_WAIT.toMillis());
      ResultSet row = statement.executeQuery("SELECT @@server_uuid");
      row.next();
      return row.getString(1);
    }
  }

  /** The driver quotes a URL that it cannot parse, so only other messages are passed on. */
  private static CaptureException failure(Exception e) {
    String said = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
    if (e instanceof SQLException sql && "08S01".equals(sql.getSQLState())) {
      return new CaptureException(
          Reason.TARGET_UNAVAILABLE,
          "The target failed: " + said + ".",
          "Check that its server runs and can be reached.");
    } else if (e instanceof SQLException sql && sql.getErrorCode() != 0) {
      return new CaptureException(
          Reason.TARGET_UNFIT,
          "The target refused: " + said + ".",
          "Check the database, the user and the password.");
    }
    return UsageErrors.invalid(
        "The driver cannot connect with the target's URL.", "Check the values of its properties.");
  }
}
