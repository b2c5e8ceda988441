package io.sharedcapture.core.internal.server;

import io.sharedcapture.values.internal.RandomIds;
import io.sharedcapture.values.internal.sql.Sql;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** What the checks ask of any server, be it the source or the store's. */
record ServerProfile(Map<String, String> variables, Hosting hosting) {
  static final String LOCKS_REMEDY =
      "Capture needs GET_LOCK. On Percona XtraDB Cluster, run: SET PERSIST pxc_strict_mode ="
          + " 'PERMISSIVE'; and keep the address on one node.";

  static ServerProfile read(Sql sql, String host) throws SQLException {
    Map<String, String> variables =
        sql
            .list(
                "SHOW GLOBAL VARIABLES WHERE Variable_name NOT LIKE 'gtid%'",
                row -> Map.entry(row.getString(1), String.valueOf(row.getString(2))))
            .stream()
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    return new ServerProfile(
        variables, showsRdsSettings(sql) ? Hosting.RDS : Hosting.of(host, variables));
  }

  /** Returns a global variable, or the empty string. */
  String value(String variable) {
    return variables.getOrDefault(variable, "");
  }

  /** Takes a named lock and frees it, and returns what the server said if it refused. */
  static Optional<String> refusalOfLocks(Sql sql) throws SQLException {
    String name = "shared_capture.check." + Long.toHexString(RandomIds.next());
    try {
      return sql.number("SELECT GET_LOCK(?, 0)", name) == 1
              && sql.number("SELECT RELEASE_LOCK(?)", name) == 1
          ? Optional.empty()
          : Optional.of("it does not keep one from one statement to the next");
    } catch (SQLException e) {
      if (e.getErrorCode() == 0 || sql.connection().isClosed()) {
        throw e;
      }
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  static boolean showsRdsSettings(Sql sql) throws SQLException {
    try {
      sql.execute("SELECT * FROM mysql.rds_configuration LIMIT 0");
      return true;
    } catch (SQLException e) {
      if (SqlErrors.isDenied(e) || SqlErrors.isMissing(e)) {
        return false;
      }
      throw e;
    }
  }
}
