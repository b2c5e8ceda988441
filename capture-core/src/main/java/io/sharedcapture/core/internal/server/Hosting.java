package io.sharedcapture.core.internal.server;

import java.util.Map;

/** Who runs a server. A managed service denies SET PERSIST, and has its own way to set things. */
enum Hosting {
  OWN("Run: SET PERSIST %s = %s;"),
  RDS("Set %s to %s in its parameter group."),
  AZURE("Set %s to %s in its server parameters."),
  CLOUD_SQL("Set %s to %s in its database flags.");

  private final String remedy;

  Hosting(String remedy) {
    this.remedy = remedy;
  }

  static Hosting of(String host, Map<String, String> variables) {
    String version = variables.getOrDefault("version", "");
    if (host.endsWith(".rds.amazonaws.com")
        || variables.getOrDefault("basedir", "").startsWith("/rdsdbbin/")) {
      return RDS;
    } else if (host.endsWith(".database.azure.com")
        || version.endsWith("-azure")
        || variables.containsKey("aad_auth_only")) {
      return AZURE;
    }
    return version.endsWith("-google") ? CLOUD_SQL : OWN;
  }

  /** Says how to give a global variable a value, which is written as in SQL. */
  String howToSet(String variable, String value) {
    return remedy.formatted(variable, value);
  }

  String howToTurnBinlogOn() {
    return switch (this) {
      case RDS ->
          "Turn on automated backups, or on Aurora set binlog_format to ROW in the cluster's parameter group.";
      case CLOUD_SQL -> "Turn on point-in-time recovery.";
      default -> "Restart it without skip-log-bin or disable-log-bin.";
    };
  }

  /** Returns how long a binlog file is kept under {@code binlog_expire_logs_seconds}. */
  long secondsKept(long expireSeconds) {
    return expireSeconds == 0 && this != AZURE ? Long.MAX_VALUE : expireSeconds;
  }
}
