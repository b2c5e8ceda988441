package io.sharedcapture.source.internal;

import io.sharedcapture.source.SinkContext;
import io.sharedcapture.values.internal.RandomIds;
import io.sharedcapture.values.internal.sql.Session;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** One transaction on a target of any make, which a frozen process cannot keep open for long. */
final class TargetTransaction implements AutoCloseable {
  private static final Duration IDLE_LIMIT = Duration.ofSeconds(60);

  /** Long enough for DDL on a large table; a data source's own timeout takes its place. */
  private static final Duration SOCKET_TIMEOUT = Duration.ofMinutes(30);

  private final Session session;
  private final long id = RandomIds.next();
  private boolean committed;

  private TargetTransaction(Session session) {
    this.session = session;
  }

  static TargetTransaction begin(DataSource target) throws SQLException {
    Session session = Session.borrow(target, false, SOCKET_TIMEOUT);
    try {
      String product = session.sql().connection().getMetaData().getDatabaseProductName();
      if (product.equals("PostgreSQL")) {
        session
            .sql()
            .execute("SET LOCAL idle_in_transaction_session_timeout = " + IDLE_LIMIT.toMillis());
      }
      return new TargetTransaction(session);
    } catch (SQLException | RuntimeException e) {
      session.close();
      throw e;
    }
  }

  long id() {
    return id;
  }

  Connection connection() {
    return session.sql().connection();
  }

  /** Returns the connection as the sink gets it: unable to end the transaction. */
  Connection guarded(SinkContext context) {
    return (Connection)
        Proxy.newProxyInstance(
            Connection.class.getClassLoader(),
            new Class<?>[] {Connection.class},
            (proxy, method, arguments) ->
                method.getName().equals("unwrap") && arguments[0].equals(SinkContext.class)
                    ? context
                    : forward(method, arguments));
  }

  void commit() throws SQLException {
    connection().commit();
    committed = true;
  }

  @Override
  public void close() {
    try {
      if (!committed) {
        connection().rollback();
      }
    } catch (SQLException e) {
      session.abort();
    }
    session.close();
  }

  private @Nullable Object forward(Method method, Object @Nullable [] arguments) throws Throwable {
    String name = method.getName();
    if (name.equals("close")) {
      return null;
    }
    if (name.equals("commit")
        || (name.equals("rollback") && arguments == null)
        || (name.equals("setAutoCommit") && arguments != null && arguments[0].equals(true))) {
      throw new SQLException(
          "A sink must not call "
              + name
              + ": the consumer commits its work with the cursor. Throw to roll back.");
    }
    try {
      return method.invoke(connection(), arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }
}
