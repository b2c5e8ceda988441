package io.sharedcapture.core.internal.server;

import io.sharedcapture.core.internal.binlog.Present;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Where the source's binlog ends now, and which databases it filters. */
public record BinlogStatus(
    BinlogPlace end, Set<String> onlyDatabases, Set<String> ignoredDatabases) {
  public static BinlogStatus read(Sql sql) throws SQLException {
    return sql.first(
            isAtLeast(sql, 8, 2) ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS",
            row ->
                new BinlogStatus(
                    new BinlogPlace(row.getString(1), row.getLong(2)),
                    names(row.getString(3)),
                    names(row.getString(4))))
        .orElseThrow(() -> new SQLException("The binary log is off"));
  }

  /** Returns where the binlog ends now, with the source's time. */
  public static Present present(Sql sql) throws SQLException {
    long micros = sql.number("SELECT TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))");
    return new Present(read(sql).end(), micros);
  }

  static boolean isAtLeast(Sql sql, int major, int minor) throws SQLException {
    DatabaseMetaData server = sql.connection().getMetaData();
    return server.getDatabaseMajorVersion() > major
        || (server.getDatabaseMajorVersion() == major && server.getDatabaseMinorVersion() >= minor);
  }

  private static Set<String> names(String list) {
    return Stream.of(list.split(",", -1))
        .filter(name -> !name.isEmpty())
        .collect(Collectors.toSet());
  }
}
