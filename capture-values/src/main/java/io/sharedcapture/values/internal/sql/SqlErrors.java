package io.sharedcapture.values.internal.sql;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import java.sql.SQLException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What a server's errors mean. */
public final class SqlErrors {
  private SqlErrors() {}

  /** Returns whether the server refused a statement for want of a privilege. */
  public static boolean isDenied(SQLException e) {
    return isAny(
        e,
        MysqlErrorNumbers.ER_DBACCESS_DENIED_ERROR,
        MysqlErrorNumbers.ER_TABLEACCESS_DENIED_ERROR,
        MysqlErrorNumbers.ER_COLUMNACCESS_DENIED_ERROR,
        MysqlErrorNumbers.ER_SPECIFIC_ACCESS_DENIED_ERROR);
  }

  /** Returns whether the server refused the user or the password. */
  public static boolean isLoginDenied(SQLException e) {
    return isAny(e, MysqlErrorNumbers.ER_ACCESS_DENIED_ERROR);
  }

  /** Returns whether a statement named a table or a database that does not exist. */
  public static boolean isMissing(SQLException e) {
    return isAny(e, MysqlErrorNumbers.ER_NO_SUCH_TABLE, MysqlErrorNumbers.ER_BAD_DB_ERROR);
  }

  public static boolean isLockTimeout(SQLException e) {
    return isAny(e, MysqlErrorNumbers.ER_LOCK_WAIT_TIMEOUT);
  }

  /** Returns whether the server, or the transaction, takes no writes. */
  public static boolean isReadOnly(SQLException e) {
    return "25006".equals(e.getSQLState())
        || isAny(
            e, MysqlErrorNumbers.ER_OPTION_PREVENTS_STATEMENT, MysqlErrorNumbers.ER_READ_ONLY_MODE);
  }

  /** Returns whether a connection was lost or could not be made. */
  public static boolean isDisconnected(SQLException e) {
    return String.valueOf(e.getSQLState()).startsWith("08");
  }

  /** Returns whether a connection was lost, or was refused because there are too many. */
  public static boolean lacksConnection(SQLException e) {
    return isDisconnected(e)
        || isAny(
            e,
            MysqlErrorNumbers.ER_TOO_MANY_USER_CONNECTIONS,
            MysqlErrorNumbers.ER_USER_LIMIT_REACHED);
  }

  /** Returns whether a failure came of a full tablespace or disk. */
  public static boolean isOutOfSpace(@Nullable Throwable failure) {
    return failure != null
        && ((failure instanceof SQLException e
                && isAny(
                    e,
                    MysqlErrorNumbers.ER_RECORD_FILE_FULL,
                    MysqlErrorNumbers.ER_DISK_FULL_NOWAIT))
            || isOutOfSpace(failure.getCause()));
  }

  private static boolean isAny(SQLException e, int... codes) {
    return Arrays.stream(codes).anyMatch(code -> code == e.getErrorCode());
  }
}
