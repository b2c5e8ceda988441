package io.sharedcapture.testkit.matrix;

import com.mysql.cj.jdbc.MysqlDataSource;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.testkit.server.MySqlServer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;

/** A case's own way into one of its databases, past every proxy. Thread-safe. */
final class Database implements AutoCloseable {
  private static final int PING_SECONDS = 30;

  private final String name;
  private SourceServers servers;
  private @Nullable Connection open;

  Database(MySqlServer server, String prefix) {
    this(SourceServers.of(server), prefix);
  }

  /** Creates a database whose statements return only once any replica has applied them. */
  Database(SourceServers servers, String prefix) {
    this.servers = servers;
    this.name = servers.primary().createDatabase(prefix);
  }

  /** Creates the database that an application's tables are in. */
  Database(SourceServers servers, Scenario scenario) {
    this.servers = servers;
    this.name = scenario.database;
    servers.primary().execute("CREATE DATABASE " + TableName.quote(name));
  }

  static DataSource dataSource(String url) {
    if (url.startsWith("jdbc:postgresql:")) {
      var postgres = new PGSimpleDataSource();
      postgres.setUrl(url);
      return postgres;
    }
    var dataSource = new MysqlDataSource();
    dataSource.setUrl(url);
    return dataSource;
  }

  /** Returns values as text, and binary ones in hexadecimal. */
  static List<Map<String, @Nullable String>> rows(Connection connection, String sql)
      throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      List<Map<String, @Nullable String>> rows = new ArrayList<>();
      while (result.next()) {
        Map<String, @Nullable String> row = new LinkedHashMap<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.put(
              result.getMetaData().getColumnLabel(i),
              result.getObject(i) instanceof byte[] bytes
                  ? HexFormat.of().formatHex(bytes)
                  : result.getString(i));
        }
        rows.add(row);
      }
      return rows;
    }
  }

  String name() {
    return name;
  }

  synchronized SourceServers servers() {
    return servers;
  }

  MySqlServer server() {
    return servers().primary();
  }

  String url() {
    return server().url(name) + "&sslMode=DISABLED";
  }

  /** Goes on with a replica's copy of the database. */
  synchronized void moveTo(MySqlServer replica) {
    close();
    servers = SourceServers.of(replica);
  }

  void execute(String... statements) {
    execute(List.of(statements));
  }

  synchronized void execute(List<String> statements) {
    try (Statement statement = connection().createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
      servers.awaitApplied();
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  synchronized List<Map<String, @Nullable String>> rows(String sql) {
    try {
      return rows(connection(), sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /** Returns the first value of each row. */
  List<String> column(String sql) {
    return rows(sql).stream().map(row -> Objects.toString(row.values().iterator().next())).toList();
  }

  long number(String sql) {
    return Long.parseLong(column(sql).get(0));
  }

  List<String> tables() {
    return column("SHOW TABLES");
  }

  /** Returns every row of every table, and what the server's connections are doing. */
  List<String> dump() {
    List<String> lines = new ArrayList<>();
    rows("SHOW PROCESSLIST").forEach(row -> lines.add("connection " + row));
    for (String table : tables()) {
      rows("SELECT * FROM `" + table + "`").forEach(row -> lines.add(table + " " + row));
    }
    return lines;
  }

  /** Closes the connection. The next call opens another. */
  @Override
  public synchronized void close() {
    try {
      if (open != null) {
        open.close();
      }
    } catch (SQLException serverIsGone) {
      // Then so is the connection.
    }
    open = null;
  }

  private Connection connection() throws SQLException {
    if (open == null || !open.isValid(PING_SECONDS)) {
      close();
      open = server().connect(name);
    }
    return open;
  }
}
