package io.sharedcapture.testkit.server;

import io.sharedcapture.testkit.internal.Loopback;
import io.sharedcapture.values.internal.sql.Sql;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * A real, throwaway PostgreSQL server on the loopback address, with user postgres and no password.
 * Its processes and data are gone after {@link #close}, or when the JVM dies in any way. {@link
 * TestPostgres} injects one that all tests share.
 *
 * <p>The server is the first of these that has version 15 or later:
 *
 * <ol>
 *   <li>the one whose {@code initdb} is on the PATH, or in Debian's {@code /usr/lib/postgresql};
 *   <li>a container, if Docker runs on this machine;
 *   <li>a build from Debian unstable or conda-forge, fetched once into a cache.
 * </ol>
 *
 * <p>Methods are thread-safe, and throw {@link IllegalStateException} with any {@link SQLException}
 * as its cause.
 */
public final class PostgresServer implements AutoCloseable {
  private static final String FIRST_DATABASE = "postgres";

  private final int port;
  private final Runnable stop;
  private final AtomicInteger databases = new AtomicInteger();

  private PostgresServer(int port, Runnable stop) {
    this.port = port;
    this.stop = stop;
  }

  /**
   * Starts an empty server, and returns when it accepts connections. Throws, saying what to
   * install, if no PostgreSQL is to be had.
   *
   * @param options such as {@code --max-connections=20}
   */
  public static PostgresServer start(String... options) {
    Optional<Path> installed = PostgresFinder.installed();
    if (installed.isEmpty() && Docker.runsHere()) {
      int port = Ports.free();
      return new PostgresServer(port, ContainerInstance.startPostgres(port, List.of(options)));
    }
    return start(installed.orElseGet(PostgresFinder::fetched), List.of(options));
  }

  static PostgresServer start(Path programs, List<String> options) {
    LocalPostgres local = LocalPostgres.start(programs, options);
    return new PostgresServer(local.port(), local::close);
  }

  /** Returns a JDBC URL for the superuser. Append further properties with {@code &}. */
  public String url(String database) {
    return "jdbc:postgresql://%s:%s/%s?user=postgres"
        .formatted(Loopback.HOST, port, URLEncoder.encode(database, StandardCharsets.UTF_8));
  }

  /** Returns the port on 127.0.0.1. */
  public int port() {
    return port;
  }

  /** Returns a source of unpooled connections to {@link #url}. */
  public DataSource dataSource(String database) {
    var dataSource = new PGSimpleDataSource();
    dataSource.setUrl(url(database));
    return dataSource;
  }

  /** Creates a database, and returns its name: the prefix and a number not used here before. */
  public String createDatabase(String prefix) {
    String name = prefix + "_" + databases.incrementAndGet();
    execute(FIRST_DATABASE, "CREATE DATABASE \"" + name.replace("\"", "\"\"") + "\"");
    return name;
  }

  /** Runs statements in order on one new connection, in autocommit mode. */
  public void execute(String database, String... sql) {
    try (Connection connection = dataSource(database).getConnection()) {
      for (String one : sql) {
        new Sql(connection).execute(one);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /** Runs a query on a new connection, and returns each row's values as text. */
  public List<List<@Nullable String>> query(String database, String sql) {
    try (Connection connection = dataSource(database).getConnection()) {
      return MySqlServer.query(connection, sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /** Stops the server and removes its data. Closing again does nothing. */
  @Override
  public synchronized void close() {
    stop.run();
  }

  @Override
  public String toString() {
    return "PostgreSQL at " + Loopback.HOST + ":" + port;
  }
}
