package io.sharedcapture.benchmarks.migrations;

import io.sharedcapture.testkit.server.MySqlServer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A session outside UTC. It notes the statements that the server accepted, for a report. */
final class Application implements AutoCloseable {
  private final Connection connection;
  private final List<String> history = new ArrayList<>();

  Application(MySqlServer server, String database) {
    this(server.connect(database));
    run("SET time_zone = '+08:00'");
  }

  Application(Connection connection) {
    this.connection = connection;
  }

  /** Runs a statement, and returns whether the server accepted it. */
  boolean attempt(String sql) {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
      history.add(sql);
      return true;
    } catch (SQLException e) {
      if (String.valueOf(e.getSQLState()).startsWith("08")) {
        throw new IllegalStateException("The server broke off at " + sql, e);
      }
      return false;
    }
  }

  void run(String sql) {
    if (!attempt(sql)) {
      throw new IllegalStateException("The server refused " + sql);
    }
  }

  List<List<String>> query(String sql) {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      List<List<String>> rows = new ArrayList<>();
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(String.valueOf(result.getString(i)));
        }
        rows.add(row);
      }
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException("The server refused " + sql, e);
    }
  }

  /** Returns the last statements other than writes that name a table. */
  List<String> migrationsOf(String table) {
    List<String> all =
        history.stream()
            .filter(sql -> sql.matches("(?s)(ALTER|CREATE|RENAME|TRUNCATE).* " + table + "\\b.*"))
            .toList();
    return all.subList(Math.max(0, all.size() - 15), all.size());
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
