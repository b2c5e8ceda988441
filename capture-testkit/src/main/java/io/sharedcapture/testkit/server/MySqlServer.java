package io.sharedcapture.testkit.server;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import com.mysql.cj.jdbc.MysqlDataSource;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.Loopback;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A real, throwaway MySQL server on the loopback address, with user root and no password. Its
 * process and data are gone after {@link #close}, or when the JVM dies in any way.
 *
 * <p>The server is the first of these:
 *
 * <ol>
 *   <li>the mysqld named by {@code -Dsharedcapture.mysqld} or {@code SHARED_CAPTURE_MYSQLD};
 *   <li>a container, if Docker runs on this machine;
 *   <li>a build from Debian unstable or conda-forge, fetched once into the user's cache.
 * </ol>
 *
 * <p>{@code -Dsharedcapture.mysql.version} or {@code SHARED_CAPTURE_MYSQL_VERSION} chooses 8.0, 8.4
 * or 9, the default. The binlog and GTIDs are on in every version, durability is at MySQL's
 * defaults, and TLS is offered. Methods are thread-safe, and throw {@link IllegalStateException}
 * with any {@link SQLException} as its cause.
 */
public final class MySqlServer implements AutoCloseable {
  static final Duration START_LIMIT = Duration.ofMinutes(5);

  private static final List<String> DEFAULTS =
      List.of(
          "--log-bin=binlog",
          "--relay-log=relay",
          "--gtid-mode=ON",
          "--enforce-gtid-consistency=ON",
          "--character-set-server=utf8mb4", // conda-forge builds with another default
          "--loose-mysqlx=OFF",
          "--max-connections=500",
          "--innodb-buffer-pool-load-at-startup=OFF",
          "--innodb-log-buffer-size=16M",
          "--loose-innodb-redo-log-capacity=64M",
          "--performance-schema-digests-size=1000",
          "--performance-schema-error-size=0",
          "--performance-schema-events-stages-history-long-size=100",
          "--performance-schema-events-statements-history-long-size=100",
          "--performance-schema-events-transactions-history-long-size=100",
          "--performance-schema-events-waits-history-long-size=100");

  private final Instance instance;
  private final Version version;
  private final AtomicInteger databases = new AtomicInteger();

  private MySqlServer(Instance instance) {
    this.instance = instance;
    awaitConnection();
    this.version = Version.parse(value("SELECT VERSION()"));
  }

  /**
   * Starts an empty server with a server_id and server_uuid of its own, and returns when it accepts
   * connections. Throws, saying what to install, if no MySQL is to be had.
   *
   * @param mysqldOptions such as {@code --gtid-mode=OFF}; they override the defaults
   */
  public static MySqlServer start(String... mysqldOptions) {
    return start(Settings.current(), false, List.of(mysqldOptions));
  }

  static MySqlServer start(Settings settings, boolean ownCa, List<String> mysqldOptions) {
    List<String> options = new ArrayList<>(DEFAULTS);
    options.add("--server-id=" + ThreadLocalRandom.current().nextInt(1_000_000, 1_000_000_000));
    options.addAll(mysqldOptions);
    Instance instance =
        settings.mysqld().isEmpty() && Docker.runsHere()
            ? ContainerInstance.start(settings.versionToFetch(), options)
            : LocalInstance.start(settings, options, ownCa);
    try {
      return new MySqlServer(instance);
    } catch (RuntimeException e) {
      instance.close();
      throw e;
    }
  }

  /** Returns a JDBC URL with no default database. Append further properties with {@code &}. */
  public String url() {
    return url("");
  }

  /** Returns a JDBC URL for root that sets no other property. */
  public String url(String database) {
    String path = URLEncoder.encode(database, StandardCharsets.UTF_8);
    return "jdbc:mysql://%s:%s/%s?user=root"
        .formatted(Loopback.HOST, port(), path.replace("+", "%20"));
  }

  /** Returns the port on 127.0.0.1, which a restart keeps. */
  public int port() {
    return instance.port();
  }

  /** Opens a connection for the caller to close. An empty name means no default database. */
  public Connection connect(String database) {
    try {
      return open(url(database));
    } catch (SQLException e) {
      throw new IllegalStateException("Cannot connect to " + this + ": " + e.getMessage(), e);
    }
  }

  /** Returns a source of unpooled connections to {@link #url(String)}. */
  public DataSource dataSource(String database) {
    return dataSourceFor(url(database));
  }

  /** Runs statements in order on one new connection, in autocommit mode. */
  public void execute(String... sql) {
    try (Connection connection = connect("");
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      for (String one : sql) {
        statement.execute(one);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  /** Runs a query on a new connection, and returns each row's values as text. */
  public List<List<@Nullable String>> query(String sql) {
    try (Connection connection = connect("")) {
      return query(connection, sql);
    } catch (SQLException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  static List<List<@Nullable String>> query(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      ResultSet result = statement.executeQuery(sql);
      int columns = result.getMetaData().getColumnCount();
      List<List<@Nullable String>> rows = new ArrayList<>();
      while (result.next()) {
        List<@Nullable String> row = new ArrayList<>();
        for (int column = 1; column <= columns; column++) {
          row.add(result.getString(column));
        }
        rows.add(row);
      }
      return rows;
    }
  }

  /** Returns a query's first value as text. Throws if there is none, or it is NULL. */
  public String value(String sql) {
    List<List<@Nullable String>> rows = query(sql);
    String value = rows.isEmpty() ? null : rows.get(0).get(0);
    if (value == null) {
      throw new IllegalStateException("The query returned no value");
    }
    return value;
  }

  /** Creates a database, and returns its name: the prefix and a number not used here before. */
  public String createDatabase(String prefix) {
    String name = prefix + "_" + databases.incrementAndGet();
    execute("CREATE DATABASE `" + name.replace("`", "``") + "`");
    return name;
  }

  /**
   * Makes this server a replica of another, starting with whatever it lacks. Both need GTIDs on. It
   * stays writable until you set {@code super_read_only}.
   */
  public void replicate(MySqlServer primary) {
    InetSocketAddress address = primary.instance.addressForPeers();
    execute(
        """
        CHANGE REPLICATION SOURCE TO SOURCE_HOST = '%s', SOURCE_PORT = %s, SOURCE_USER = 'root',
          SOURCE_AUTO_POSITION = 1, SOURCE_CONNECT_RETRY = 1, GET_SOURCE_PUBLIC_KEY = 1
        """
            .formatted(address.getHostString(), address.getPort()),
        "START REPLICA");
  }

  /** Returns whether the server has this version or a later one. */
  public boolean isAtLeast(int major, int minor) {
    return version.isAtLeast(major, minor);
  }

  /** Sends SIGKILL, and returns when the server is gone. Its data stays for {@link #restart}. */
  public synchronized void kill() {
    instance.kill();
  }

  /** Kills the server if it runs, and starts it again with the same data, options and port. */
  public synchronized void restart() {
    instance.kill();
    instance.relaunch();
    awaitConnection();
  }

  /** Kills the server and removes its data. Closing again does nothing. */
  @Override
  public synchronized void close() {
    instance.close();
  }

  @Override
  public String toString() {
    return "MySQL at " + Loopback.HOST + ":" + port();
  }

  Instance instance() {
    return instance;
  }

  private void awaitConnection() {
    if (!Await.within(START_LIMIT, () -> !instance.isRunning() || answers())
        || !instance.isRunning()) {
      throw new IllegalStateException("mysqld did not start:\n" + instance.log());
    }
  }

  private boolean answers() {
    try {
      open(url() + "&socketTimeout=30000").close();
      return true;
    } catch (SQLException e) {
      if (Objects.requireNonNullElse(e.getSQLState(), "").startsWith("08")) {
        return false;
      }
      throw new IllegalStateException(this + " refuses root: " + e.getMessage(), e);
    }
  }

  /** Skips TLS unless the server insists: its handshake costs more than most statements. */
  private static Connection open(String url) throws SQLException {
    try {
      return dataSourceFor(url + "&sslMode=DISABLED").getConnection();
    } catch (SQLException e) {
      if (e.getErrorCode() != MysqlErrorNumbers.ER_SECURE_TRANSPORT_REQUIRED) {
        throw e;
      }
      return dataSourceFor(url).getConnection();
    }
  }

  private static DataSource dataSourceFor(String url) {
    var dataSource = new MysqlDataSource();
    dataSource.setUrl(url);
    return dataSource;
  }
}
