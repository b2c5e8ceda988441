package io.sharedcapture.core.internal.server;

import io.sharedcapture.core.internal.CaptureSettings;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.values.internal.sql.Sql;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.TreeSet;

/** Checks that a source is fit for capture, and writes nothing. */
public final class SourceChecks {
  private static final Duration ENOUGH_BINLOG = Duration.ofHours(24);

  private final Sql sql;
  private final CaptureSettings settings;
  private final Findings findings;
  private final ServerProfile server;

  public SourceChecks(Sql sql, CaptureSettings settings, Findings findings) throws SQLException {
    this.sql = sql;
    this.settings = settings;
    this.findings = findings;
    this.server = ServerProfile.read(sql, settings.source().host());
  }

  /** Adds to the findings, and returns the facts unless the binlog cannot even be looked at. */
  public Optional<SourceFacts> run() throws SQLException {
    if (value("version").toLowerCase(Locale.ROOT).contains("mariadb")
        || !BinlogStatus.isAtLeast(sql, 8, 0)) {
      refuse(
          "The source runs " + value("version") + ", and capture needs MySQL 8.0 or later.",
          "Use such a server.");
      return Optional.empty();
    }
    require("log_bin", "ON", server.hosting().howToTurnBinlogOn());
    require("binlog_format", "ROW");
    require("binlog_row_image", "FULL");
    require("binlog_order_commits", "ON");

    if (!value("log_bin").equals("ON")) {
      return Optional.empty();
    }
    Optional<BinlogStatus> status = granted("REPLICATION CLIENT", BinlogStatus::read);
    granted("REPLICATION SLAVE", SourceChecks::replicaIds)
        .ifPresent(ids -> checkServerId(ids, settings.serverId()));
    Replication replication = status.isPresent() ? Replication.read(sql) : Replication.NONE;
    checkReplica(replication);
    ServerProfile.refusalOfLocks(sql)
        .ifPresent(
            said ->
                refuse(
                    "The source refuses a named lock: " + said + ".", ServerProfile.LOCKS_REMEDY));
    status.ifPresent(this::checkFilters);
    checkRetention();
    // A replica logs cascades only if its primary does, which only each row event tells.
    boolean logsCascades =
        value("innodb_native_foreign_keys").equals("OFF") && !replication.isReplica();
    boolean hasGtids = sql.number("SELECT @@global.gtid_mode LIKE 'ON%'") == 1;
    return status.map(
        found ->
            new SourceFacts(
                value("server_uuid"),
                hasGtids,
                !value("lower_case_table_names").equals("0"),
                logsCascades,
                found.onlyDatabases(),
                found.ignoredDatabases()));
  }

  private void checkReplica(Replication replication) {
    if (!replication.isReplica()) {
      return;
    }
    if (value(ofReplicas("log_replica_updates")).equals("OFF")) {
      refuse(
          "The source is a replica, and does not log what it replicates.",
          "Restart it with " + ofReplicas("log_replica_updates") + "=ON.");
    }
    String keepsOrder = ofReplicas("replica_preserve_commit_order");
    if (value(keepsOrder).equals("OFF")
        && !value(ofReplicas("replica_parallel_workers")).matches("[01]")) {
      // A server that takes writes of its own may replicate none of the captured tables.
      (replication.readOnly() ? findings.refusals() : findings.warnings())
          .add(
              new Problem(
                  Reason.SOURCE_UNFIT,
                  "The source is a replica with "
                      + keepsOrder
                      + "=OFF, so it commits transactions in another order than its primary.",
                  "Stop replication while you change it. "
                      + server.hosting().howToSet(keepsOrder, "'ON'")));
    }
  }

  /** Returns a variable's name, which was another before MySQL 8.0.26. */
  private String ofReplicas(String variable) {
    return value(variable).isEmpty() ? variable.replace("replica", "slave") : variable;
  }

  private static List<Long> replicaIds(Sql sql) throws SQLException {
    return sql.list(
        BinlogStatus.isAtLeast(sql, 8, 1) ? "SHOW REPLICAS" : "SHOW SLAVE HOSTS",
        row -> row.getLong(1));
  }

  private void checkServerId(List<Long> replicas, long id) {
    if (replicas.contains(id) || value("server_id").equals(Long.toString(id))) {
      findings.refusals().add(serverIdClash(id));
    }
  }

  public static Problem serverIdClash(long id) {
    return new Problem(
        Reason.SERVER_ID_CLASH,
        "The server id "
            + id
            + " is also that of the source, of a replica, or of another reader of this capture.",
        "Set another serverId, or leave it out to get a random one.");
  }

  /** The server filters rows by their table's database, but DDL by the session's default one. */
  private void checkFilters(BinlogStatus status) {
    boolean only = !status.onlyDatabases().isEmpty();
    if (!only && status.ignoredDatabases().isEmpty()) {
      return;
    }
    String option = only ? "binlog-do-db" : "binlog-ignore-db";
    Problem problem =
        new Problem(
            Reason.SOURCE_UNFIT,
            "The source has %s=%s. It does not log a TRUNCATE or an ALTER from a session whose default database is filtered out, so a sink could go wrong unnoticed."
                .formatted(
                    option,
                    String.join(
                        ",",
                        new TreeSet<>(only ? status.onlyDatabases() : status.ignoredDatabases()))),
            "Restart it without "
                + option
                + ". Or run all DDL with the table's own database as the"
                + " default, and set allowBinlogFilter().");
    (settings.allowsBinlogFilter() ? findings.warnings() : findings.refusals()).add(problem);
  }

  private void checkRetention() throws SQLException {
    if (server.hosting() == Hosting.RDS) {
      long hours =
          ServerProfile.showsRdsSettings(sql)
              ? sql.number(
                  "SELECT value FROM mysql.rds_configuration WHERE name = 'binlog retention hours'")
              : -1;
      if (hours < ENOUGH_BINLOG.toHours()) {
        warnOfRetention(
            hours < 0
                ? "for a time that this account cannot see, and by default not at all"
                : "for " + hours + " h",
            "Run: CALL mysql.rds_set_configuration('binlog retention hours', 72);");
      }
      return;
    }
    long seconds =
        server.hosting().secondsKept(Long.parseLong(value("binlog_expire_logs_seconds")));
    if (seconds < ENOUGH_BINLOG.toSeconds()
        && !value("binlog_expire_logs_auto_purge").equals("OFF")) {
      warnOfRetention(
          "for " + seconds + " s",
          server.hosting().howToSet("binlog_expire_logs_seconds", "259200"));
    }
  }

  private void warnOfRetention(String howLong, String remedy) {
    findings
        .warnings()
        .add(
            new Problem(
                Reason.BINLOG_LOST,
                "The source keeps its binlog "
                    + howLong
                    + ". A longer outage of the capture forces a reload.",
                "Keep at least a day. " + remedy));
  }

  private <T> Optional<T> granted(String privilege, Sql.Work<T> probe) throws SQLException {
    try {
      return Optional.of(probe.run(sql));
    } catch (SQLException e) {
      if (!SqlErrors.isDenied(e)) {
        throw e;
      }
      refuse(
          "The source account lacks the privilege " + privilege + ".",
          "Run: GRANT " + privilege + " ON *.* TO " + Source.account(sql) + ";");
      return Optional.empty();
    }
  }

  private void require(String variable, String needed) {
    require(variable, needed, server.hosting().howToSet(variable, "'" + needed + "'"));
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
    findings.refusals().add(new Problem(Reason.SOURCE_UNFIT, detail, remedy));
  }

  private String value(String variable) {
    return server.value(variable);
  }
}
