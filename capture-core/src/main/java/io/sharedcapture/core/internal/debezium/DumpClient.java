package io.sharedcapture.core.internal.debezium;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import com.github.shyiko.mysql.binlog.network.ServerException;
import io.sharedcapture.core.internal.binlog.DumpException;
import io.sharedcapture.core.internal.binlog.DumpStart;
import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.values.internal.RandomIds;
import io.sharedcapture.values.internal.sql.JdbcUrl;
import io.sharedcapture.values.internal.sql.Sql;
import java.io.EOFException;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The binlog client, on a connection of Connector/J's to the server that was checked. */
final class DumpClient extends BinaryLogClient implements AutoCloseable {
  /** The client logs each connection through java.util.logging, under its class's name. */
  private static final Logger CLIENT_LOG = Logger.getLogger(DumpClient.class.getName());

  private static final Duration HEARTBEAT = Duration.ofSeconds(1);

  private final Dump dump;
  private final Sql sql;
  private final DriverSocket socket;

  /** Held for as long as the connection lasts, so other connections can tell where it is. */
  private final String lock = "shared_capture.dump." + Long.toHexString(RandomIds.next());

  private DumpClient(Dump dump, Sql sql) throws SQLException, IOException {
    super("0.0.0.0", 0, "", ""); // Nothing is dialled, and nobody logs in.
    this.dump = dump;
    this.sql = sql;
    this.socket = new DriverSocket(sql.connection());
    if (CLIENT_LOG.getLevel() == null) {
      CLIENT_LOG.setLevel(Level.WARNING);
    }
  }

  static DumpClient open(Dump dump) throws SQLException, IOException {
    Sql sql = new Sql(new Source(dump.url().with("useCompression", "false")).connect());
    try {
      DumpClient client = new DumpClient(dump, sql);
      if (sql.number("SELECT @@server_uuid = ? AND GET_LOCK(?, 0)", dump.serverUuid(), client.lock)
          != 1) {
        throw new IOException(
            "The binlog connection reached another server than the one that was checked");
      }
      return client;
    } catch (SQLException | IOException | RuntimeException | Error e) {
      sql.abort();
      throw e;
    }
  }

  /** Returns the connection, which takes statements until {@link #stream} is called. */
  Connection connection() {
    return sql.connection();
  }

  /** Returns whether a new connection to the source's address reaches this connection's server. */
  boolean isAtItsAddress() throws SQLException {
    try (Connection fresh = new Source(dump.url()).connect()) {
      return new Sql(fresh).number("SELECT IS_USED_LOCK(?)", lock) != 0;
    }
  }

  /** Reads until that ends, for which there is always a failure to report. */
  void stream(Consumer<Throwable> failed) throws SQLException {
    prepareSession();
    setSocketFactory(() -> socket);
    setSSLMode(SSLMode.DISABLED); // The driver has seen to that.
    setConnectTimeout(0);
    // The client's own reconnection could resume in the middle of a transaction.
    setKeepAlive(false);
    if (dump.start() instanceof DumpStart.AtPlace at) {
      setBinlogFilename(at.place().file());
      setBinlogPosition(at.place().offset());
    } else if (dump.start() instanceof DumpStart.AfterGtids after) {
      setGtidSet(after.gtids());
    }
    registerLifecycleListener(
        new AbstractLifecycleListener() {
          @Override
          public void onCommunicationFailure(BinaryLogClient client, Exception e) {
            failed.accept(translated(e));
          }
        });
    try {
      connect();
      failed.accept(new EOFException("The source closed the binlog connection"));
    } catch (IOException e) {
      failed.accept(translated(e));
    }
  }

  /** Cuts the connection, from any thread. */
  @Override
  public void close() {
    sql.abort();
  }

  /** The session is set up already: the client could not speak as the driver has agreed to. */
  @Override
  protected void setupConnection() {
    socket.endLogin();
  }

  private void prepareSession() throws SQLException {
    // A new dump ends an older one with its replica UUID, or without that, with its server id.
    String replica = "'" + new UUID(dump.captureToken(), getServerId()) + "'";
    // A reader that looks ahead over a long backlog reads nothing meanwhile, so writes may wait.
    sql.execute(
        """
        SET @master_binlog_checksum = 'CRC32', @source_binlog_checksum = 'CRC32',
            @master_heartbeat_period = %1$d, @source_heartbeat_period = %1$d,
            @slave_uuid = %2$s, @replica_uuid = %2$s,
            SESSION net_write_timeout = 3600"""
            .formatted(HEARTBEAT.toNanos(), replica));
    // Heartbeats fill any longer quiet.
    long given = connection().getNetworkTimeout();
    long silence =
        given == 0 ? JdbcUrl.SOCKET_TIMEOUT.toMillis() : Math.max(given, 2 * HEARTBEAT.toMillis());
    connection().setNetworkTimeout(Runnable::run, (int) silence);
  }

  private static Exception translated(Exception e) {
    return e instanceof ServerException said
        ? new DumpException(said.getErrorCode(), String.valueOf(said.getMessage()))
        : e;
  }
}
