package io.sharedcapture.store.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;

/** A borrowed connection, set up for the library and handed back as it was found. */
public final class Session implements AutoCloseable {
  private final Connection connection;
  private final Sql sql;
  private final boolean switchedAutoCommit;
  private final boolean hadNoTimeout;
  private boolean idleLimited;

  private Session(Connection connection, boolean autoCommit, Duration timeout) throws SQLException {
    this.connection = connection;
    this.sql = new Sql(connection);
    hadNoTimeout = connection.getNetworkTimeout() == 0;
    if (hadNoTimeout) {
      connection.setNetworkTimeout(Runnable::run, (int) timeout.toMillis());
    }
    switchedAutoCommit = connection.getAutoCommit() != autoCommit;
    if (switchedAutoCommit) {
      connection.setAutoCommit(autoCommit);
    }
  }

  /** Borrows a connection, and gives it a socket timeout unless it has one. */
  public static Session borrow(DataSource dataSource, boolean autoCommit, Duration timeout)
      throws SQLException {
    Connection connection = dataSource.getConnection();
    try {
      return new Session(connection, autoCommit, timeout);
    } catch (SQLException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  public Sql sql() {
    return sql;
  }

  /** Has the server end the session, and free its locks, if this process is silent that long. */
  public void limitIdleTime(Duration limit) throws SQLException {
    sql.execute(
        """
        SET @capture_wait = @@session.wait_timeout, @capture_read = @@session.net_read_timeout,
            @capture_write = @@session.net_write_timeout,
            SESSION wait_timeout = %1$d, net_read_timeout = %1$d, net_write_timeout = %1$d"""
            .formatted(limit.toSeconds()));
    idleLimited = true;
  }

  /** Cuts the connection, from any thread, so that no pool hands it out again. */
  public void abort() {
    try {
      connection.abort(Runnable::run);
    } catch (SQLException alreadyClosed) {
      // That is the state that was wanted.
    }
  }

  @Override
  public void close() {
    try (connection) {
      try {
        restore();
      } catch (SQLException e) {
        abort();
      }
    } catch (SQLException alreadyClosed) {
      // The work's outcome stands, whatever becomes of its connection.
    }
  }

  private void restore() throws SQLException {
    sql.close();
    if (idleLimited) {
      sql.execute(
          """
          SET SESSION wait_timeout = @capture_wait, net_read_timeout = @capture_read,
              net_write_timeout = @capture_write""");
    }
    if (switchedAutoCommit) {
      connection.setAutoCommit(!connection.getAutoCommit());
    }
    if (hadNoTimeout) {
      connection.setNetworkTimeout(Runnable::run, 0);
    }
  }
}
