package io.sharedcapture.core.internal.server;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.jdbc.Sql;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Checks that a source is fit for capture. Each finding has what was found, and what mends it. */
public final class SourceChecks {
  private static final Duration ENOUGH_BINLOG = Duration.ofHours(24);

  private final Sql sql;
  private final Map<String, String> variables = new HashMap<>();
  private final List<Problem> refusals = new ArrayList<>();
  private final List<Problem> warnings = new ArrayList<>();

  public SourceChecks(Sql sql) throws SQLException {
    this.sql = sql;
    sql.list(
            """
            SHOW GLOBAL VARIABLES WHERE Variable_name IN (
              'version', 'basedir', 'server_uuid', 'server_id', 'log_bin', 'binlog_format',
              'binlog_row_image', 'binlog_order_commits', 'binlog_expire_logs_seconds',
              'binlog_expire_logs_auto_purge', 'lower_case_table_names', 'log_replica_updates',
              'innodb_native_foreign_keys', 'super_read_only')""",
            row -> Map.entry(row.getString(1), row.getString(2)))
        .forEach(variable -> variables.put(variable.getKey(), variable.getValue()));
  }

  public List<Problem> refusals() {
    return refusals;
  }

  public List<Problem> warnings() {
    return warnings;
  }

  /** Runs the checks, and returns the facts unless one of them refuses. */
  public Optional<SourceFacts> run(long replicaServerId) throws SQLException {
    if (value("version").toLowerCase(Locale.ROOT).contains("mariadb")
        || !BinlogStatus.isAtLeast(sql, 8, 0)) {
      refuse(
          "The source runs " + value("version") + ", and capture needs MySQL 8.0 or later.",
          "Use such a server.");
      return Optional.empty();
    }
    require("log_bin", "ON", "Restart it without skip-log-bin or disable-log-bin.");
    require("binlog_format", "ROW", "Run: SET PERSIST binlog_format = 'ROW';");
    require("binlog_row_image", "FULL", "Run: SET PERSIST binlog_row_image = 'FULL';");
    require("binlog_order_commits", "ON", "Run: SET PERSIST binlog_order_commits = ON;");
    require("super_read_only", "OFF", "Capture from the primary, since markers must be written.");
    if (!value("log_bin").equals("ON")) {
      return Optional.empty();
    }
    Optional<BinlogStatus> status = granted("REPLICATION CLIENT", BinlogStatus::read);
    granted("REPLICATION SLAVE", SourceChecks::replicaIds)
        .ifPresent(ids -> checkServerId(ids, replicaServerId));
    if (status.isPresent()
        && value("log_replica_updates").equals("OFF")
        && !sql.list("SHOW REPLICA STATUS", row -> 1).isEmpty()) {
      refuse(
          "The source is a replica, and does not log what it replicates.",
          "Restart it with log_replica_updates=ON.");
    }
    checkRetention();
    return status
        .filter(found -> refusals.isEmpty())
        .map(
            found ->
                new SourceFacts(
                    value("server_uuid"),
                    !value("lower_case_table_names").equals("0"),
                    value("innodb_native_foreign_keys").equals("OFF"),
                    found.onlyDatabases(),
                    found.ignoredDatabases()));
  }

  private static List<Long> replicaIds(Sql sql) throws SQLException {
    return sql.list(
        BinlogStatus.isAtLeast(sql, 8, 1) ? "SHOW REPLICAS" : "SHOW SLAVE HOSTS",
        row -> row.getLong(1));
  }

  private void checkServerId(List<Long> replicas, long id) {
    if (replicas.contains(id) || value("server_id").equals(Long.toString(id))) {
      refusals.add(serverIdClash(id));
    }
  }

  public static Problem serverIdClash(long id) {
    return new Problem(
        Reason.SERVER_ID_CLASH,
        "The server id "
            + id
            + " is also that of the source, or of another replica or binlog client.",
        "Set another serverId, or leave it out to get a random one.");
  }

  private void checkRetention() throws SQLException {
    if (value("basedir").startsWith("/rdsdbbin/") || isReadable("mysql.rds_configuration")) {
      long hours =
          isReadable("mysql.rds_configuration")
              ? sql.number(
                  "SELECT value FROM mysql.rds_configuration WHERE name = 'binlog retention hours'")
              : -1;
      if (hours < ENOUGH_BINLOG.toHours()) {
        warnOfRetention(
            hours < 0
                ? "for a time that this account cannot see, and by default not at all"
                : "for " + hours + " h",
            "CALL mysql.rds_set_configuration('binlog retention hours', 72);");
      }
      return;
    }
    long seconds = Long.parseLong(value("binlog_expire_logs_seconds"));
    if (seconds > 0
        && seconds < ENOUGH_BINLOG.toSeconds()
        && !value("binlog_expire_logs_auto_purge").equals("OFF")) {
      warnOfRetention("for " + seconds + " s", "SET PERSIST binlog_expire_logs_seconds = 259200;");
    }
  }

  private void warnOfRetention(String howLong, String statement) {
    warnings.add(
        new Problem(
            Reason.BINLOG_LOST,
            "The source keeps its binlog "
                + howLong
                + ". A longer outage of the capture forces a reload.",
            "Keep at least a day. Run: " + statement));
  }

  private boolean isReadable(String table) throws SQLException {
    try {
      sql.execute("SELECT * FROM " + table + " LIMIT 0");
      return true;
    } catch (SQLException e) {
      if (Source.isDenied(e) || Source.isMissing(e)) {
        return false;
      }
      throw e;
    }
  }

  private <T> Optional<T> granted(String privilege, Sql.Work<T> probe) throws SQLException {
    try {
      return Optional.of(probe.run(sql));
    } catch (SQLException e) {
      if (!Source.isDenied(e)) {
        throw e;
      }
      refuse(
          "The source account lacks the privilege " + privilege + ".",
          "Run: GRANT " + privilege + " ON *.* TO " + Source.account(sql) + ";");
      return Optional.empty();
    }
  }

  private void require(String variable, String needed, String remedy) {
    if (!value(variable).equals(needed)) {
      refuse(
          "The source has "
              + variable
              + "="
              + value(variable)
              + ", and capture needs "
              + needed
              + ".",
          remedy);
    }
  }

  private void refuse(String detail, String remedy) {
    refusals.add(new Problem(Reason.SOURCE_UNFIT, detail, remedy));
  }

  private String value(String variable) {
    return variables.getOrDefault(variable, "");
  }
}
