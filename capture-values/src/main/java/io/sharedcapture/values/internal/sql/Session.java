package io.sharedcapture.values.internal.sql;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import javax.sql.DataSource;

/** A borrowed connection, set up for the library and handed back as it was found. */
public final class Session implements AutoCloseable {
  private final Connection connection;
  private final Sql sql;
  private final Deque<SessionSettings.Applied> undo = new ArrayDeque<>();

  private Session(Connection connection) {
    this.connection = connection;
    this.sql = new Sql(connection);
  }

  /**
   * Borrows a connection to a server of any make, and gives it a socket timeout unless it has one.
   *
   * @param autoCommit true for the library's own statements, which on MySQL then have {@link
   *     SessionSettings#EXACT}; false for a transaction that is shared with a user's code, which
   *     keeps the user's settings, and which MySQL ends once it has been idle for a minute
   */
  public static Session borrow(DataSource dataSource, boolean autoCommit, Duration timeout)
      throws SQLException {
    Session session = new Session(dataSource.getConnection());
    try {
      session.limitSilence(timeout);
      session.setUp(autoCommit);
      return session;
    } catch (SQLException | RuntimeException e) {
      session.close();
      throw e;
    }
  }

  /** Borrows from a pool of {@link JdbcUrl#dataSource}'s connections, which are set up already. */
  public static Session borrowOwn(DataSource pool) throws SQLException {
    Session session = new Session(pool.getConnection());
    session.limitSilence(JdbcUrl.SOCKET_TIMEOUT);
    return session;
  }

  public Sql sql() {
    return sql;
  }

  /** Applies further settings until the connection is handed back. */
  public void apply(SessionSettings settings) throws SQLException {
    undo.push(settings.applyTo(connection));
  }

  /** Has the server end the session, and free its locks, if this process is silent that long. */
  public void limitIdleTime(Duration limit) throws SQLException {
    apply(SessionSettings.NONE.withIdleLimit(limit));
  }

  /** Cuts the connection, from any thread, so that no pool hands it out again. */
  public void abort() {
    sql.abort();
  }

  @Override
  public void close() {
    try (connection) {
      try {
        sql.close();
        while (!undo.isEmpty()) {
          undo.pop().close();
        }
      } catch (SQLException e) {
        abort();
      }
    } catch (SQLException alreadyClosed) {
      // The work's outcome stands, whatever becomes of its connection.
    }
  }

  private void limitSilence(Duration timeout) throws SQLException {
    if (connection.getNetworkTimeout() == 0) {
      connection.setNetworkTimeout(Runnable::run, (int) timeout.toMillis());
      undo.push(() -> connection.setNetworkTimeout(Runnable::run, 0));
    }
  }

  private void setUp(boolean autoCommit) throws SQLException {
    if (connection.getAutoCommit() != autoCommit) {
      connection.setAutoCommit(autoCommit);
      undo.push(() -> connection.setAutoCommit(!autoCommit));
    }
    if (connection.getMetaData().getDatabaseProductName().equals("MySQL")) {
      apply(autoCommit ? SessionSettings.PRIVATE : SessionSettings.SHARED);
    }
  }
}
