package io.sharedcapture.core.internal.server;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.jdbc.JdbcUrl;
import io.sharedcapture.store.internal.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;

/** The way to the source, for work that needs a connection only briefly. */
public record Source(JdbcUrl url) {
  private static final int LOGIN_DENIED = 1045;
  private static final int DATABASE_DENIED = 1044;
  private static final int UNKNOWN_DATABASE = 1049;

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

  public CaptureException failure(Exception e) {
    Throwable root = e;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String said = String.valueOf(root.getMessage()).lines().findFirst().orElse("");
    if (e instanceof SQLException sql && (sql.getErrorCode() == LOGIN_DENIED || isDenied(sql))) {
      return new CaptureException(
          Reason.SOURCE_UNFIT,
          "The source at " + url + " refused the account: " + said + ".",
          isDenied(sql) ? "Grant it that privilege." : "Check the user and password.",
          e);
    }
    return new CaptureException(
        Reason.SOURCE_UNAVAILABLE,
        "The source at " + url + " failed: " + said + ".",
        "Check that it runs and can be reached, and that the URL's TLS settings fit its certificate.",
        e);
  }

  /** Returns whether the server refused a statement for want of a privilege. */
  public static boolean isDenied(SQLException e) {
    return switch (e.getErrorCode()) {
      case DATABASE_DENIED, 1142, 1143, 1227 -> true;
      default -> false;
    };
  }

  /** Returns whether a connection was lost, or was refused because there are too many. */
  public static boolean lacksConnection(SQLException e) {
    return String.valueOf(e.getSQLState()).startsWith("08")
        || e.getErrorCode() == MysqlErrorNumbers.ER_TOO_MANY_USER_CONNECTIONS
        || e.getErrorCode() == MysqlErrorNumbers.ER_USER_LIMIT_REACHED;
  }

  /** Returns whether a statement named a table or a database that does not exist. */
  public static boolean isMissing(SQLException e) {
    return e.getErrorCode() == 1146 || e.getErrorCode() == UNKNOWN_DATABASE;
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
