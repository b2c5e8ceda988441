package io.sharedcapture.core.internal.server;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.values.internal.sql.JdbcUrl;
import io.sharedcapture.values.internal.sql.Sql;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.sql.Connection;
import java.sql.SQLException;

/** The way to the source, for work that needs a connection only briefly. */
public record Source(JdbcUrl url) {

  /** Connects with no default database, since every name is qualified. */
  public Connection connect() throws SQLException {
    return url.with("dbname", "").connect();
  }

  public <T> T use(Sql.Work<T> work) {
    try (Connection connection = connect();
        Sql sql = new Sql(connection)) {
      return work.run(sql);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** Works on one server, and fails if the address leads to another. */
  public <T> T useServer(String serverUuid, Sql.Work<T> work) {
    return use(
        sql -> {
          if (!sql.list("SELECT @@server_uuid", row -> row.getString(1)).contains(serverUuid)) {
            throw new SQLException("A look-up reached another server than the binlog connection");
          }
          return work.run(sql);
        });
  }

  public CaptureException failure(Exception e) {
    Throwable root = e;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String said = String.valueOf(root.getMessage()).lines().findFirst().orElse("");
    if (e instanceof SQLException sql
        && (SqlErrors.isLoginDenied(sql) || SqlErrors.isDenied(sql))) {
      return new CaptureException(
          Reason.SOURCE_UNFIT,
          "The source at " + url + " refused the account: " + said + ".",
          SqlErrors.isDenied(sql) ? "Grant it that privilege." : "Check the user and password.",
          e);
    }
    return new CaptureException(
        Reason.SOURCE_UNAVAILABLE,
        "The source at " + url + " failed: " + said + ".",
        "Check that it runs and can be reached, and that the URL's TLS settings fit its certificate.",
        e);
  }

  /** Returns the connection's account as GRANT spells it. */
  public static String account(Sql sql) throws SQLException {
    String account = sql.first("SELECT CURRENT_USER()", row -> row.getString(1)).orElseThrow();
    int at = account.lastIndexOf('@');
    return "'"
        + account.substring(0, at).replace("'", "''")
        + "'@'"
        + account.substring(at + 1)
        + "'";
  }
}
