package io.sharedcapture.cli;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.sink.MySqlTableSink;
import io.sharedcapture.sink.Substitutes;
import io.sharedcapture.sink.TableSink;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;

/** A target in MySQL, whose copies are in the URL's database. */
record MySqlTarget(ServerUrl url) implements Target {
  private static final int UNKNOWN_DATABASE = 1049;

  @Override
  public String text() {
    return url.text();
  }

  @Override
  public String database() {
    return url.database();
  }

  @Override
  public TableSink<?> sink(DataSource pool, Substitutes substitutes) {
    return MySqlTableSink.into(pool);
  }

  @Override
  public DataSource existing() {
    try {
      new Connections(url).getConnection().close();
      return new Connections(url);
    } catch (SQLException | RuntimeException e) {
      throw failure(e);
    }
  }

  @Override
  public DataSource forCopiesOf(ServerUrl source, TableOptions tables) {
    String server;
    try {
      server = uuidAfterCreatingDatabase();
    } catch (SQLException | RuntimeException e) {
      throw failure(e);
    }
    if (tables.namesAndSamplesIn(url.database()).stream()
            .anyMatch(table -> table.database().equals(url.database()))
        && isSource(source, server)) {
      throw UsageErrors.invalid(
          "The target is the source's own database, so a table would be copied onto itself.",
          "Name another server or database as --target.");
    }
    return new Connections(url);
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
      return Target.unreachable(said);
    } else if (e instanceof SQLException sql && sql.getErrorCode() != 0) {
      return Target.refusal(said);
    }
    return UsageErrors.invalid(
        "The driver cannot connect with the target's URL.", "Check the values of its properties.");
  }
}
