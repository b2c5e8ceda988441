package io.sharedcapture.sink.internal.mysql;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import com.mysql.cj.jdbc.exceptions.PacketTooBigException;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.sql.SQLDataException;
import java.sql.SQLException;
import java.util.Set;

/** Sorts the target's errors, and words them without the row values that the server quotes. */
final class ServerErrors {

  private static final int PACKET_TOO_LARGE = 1153;
  private static final int DATA_TRUNCATED = 1265;

  /** How a statement fails that would otherwise store another JSON document than it was given. */
  private static final int INEXACT_JSON = 3141;

  /** Locks, interruptions, a full disk, no memory, a read-only server, a failed commit. */
  private static final Set<Integer> PASSING =
      Set.of(
          3, 1021, 1026, 1030, 1037, 1038, 1041, 1053, 1114, 1180, 1181, 1197, 1205, 1206, 1213,
          1223, 1226, 1290, 1317, 1412, 1461, 1598, 1615, 1637, 1792, 1799, 1836, 1878, 3024, 3058,
          3100, 3101, 3675, 4031);

  /** Their messages name only accounts, tables, columns, indexes and constraints. */
  private static final Set<Integer> NAMES_ONLY =
      Set.of(
          1044, 1048, 1049, 1054, 1060, 1061, 1068, 1071, 1075, 1091, 1118, 1142, 1143, 1146, 1205,
          1213, 1264, 1265, 1290, 1364, 1406, 1553, 1828, 1829, 3108, 3750, 3780, 3819);

  private ServerErrors() {}

  /** Returns whether the statement would fail again however often it was tried. */
  static boolean isLasting(SQLException e) {
    return isTooLarge(e)
        || isUnwritable(e)
        || (e.getErrorCode() != 0
            && !SqlErrors.isDisconnected(e)
            && !PASSING.contains(e.getErrorCode()));
  }

  /** Returns whether a row's value does not fit its column. */
  static boolean isAboutAValue(SQLException e) {
    return String.valueOf(e.getSQLState()).startsWith("22") || e.getErrorCode() == DATA_TRUNCATED;
  }

  /** Returns what happened, to follow a colon. */
  static String describe(SQLException e) {
    int code = e.getErrorCode();
    if (isTooLarge(e)) {
      return "the row does not fit into max_allowed_packet";
    } else if (isUnwritable(e)) {
      return String.valueOf(e.getMessage());
    } else if (code == INEXACT_JSON) {
      return "the server would alter a JSON document, which exceeds its max_allowed_packet, has a"
          + " string that is not UTF-8, or on MySQL 8 has a TIME of 632 hours or more";
    } else if (code == MysqlErrorNumbers.ER_DUP_ENTRY) {
      return "a duplicate in a unique key (error " + code + ")";
    } else if (code == 0 || SqlErrors.isDisconnected(e) || NAMES_ONLY.contains(code)) {
      return e.getMessage() + " (error " + code + ")";
    }
    return "error " + code + ", SQL state " + e.getSQLState();
  }

  private static boolean isTooLarge(SQLException e) {
    return e instanceof PacketTooBigException || e.getErrorCode() == PACKET_TOO_LARGE;
  }

  /** The sink found, before it asked the server, that no statement can write a value. */
  private static boolean isUnwritable(SQLException e) {
    return e instanceof SQLDataException && e.getErrorCode() == 0;
  }
}
