package io.sharedcapture.testkit.matrix;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.sharedcapture.testkit.server.MySqlServer;

/**
 * The server that the application writes to, and the one whose binlog is read. They differ where
 * the source is a replica.
 */
record SourceServers(MySqlServer primary, MySqlServer captured) implements AutoCloseable {
  static SourceServers of(MySqlServer only) {
    return new SourceServers(only, only);
  }

  /** Starts servers with GTIDs on and no history, for the caller to close. */
  static SourceServers start(Arrangement arrangement) {
    SourceServers servers = of(MySqlServer.start());
    try {
      if (arrangement == Arrangement.REPLICA) {
        servers = new SourceServers(servers.primary(), MySqlServer.start());
        servers.captured().replicate(servers.primary());
        servers.captured().execute("SET PERSIST super_read_only = ON");
      }
      return servers;
    } catch (RuntimeException e) {
      servers.close();
      throw e;
    }
  }

  boolean isReplica() {
    return !captured.equals(primary);
  }

  /** Waits until the captured server has all that the application has committed. */
  void awaitApplied() {
    if (isReplica()) {
      String executed = primary.value("SELECT @@global.gtid_executed");
      assertEquals(
          "0",
          captured.value("SELECT WAIT_FOR_EXECUTED_GTID_SET('" + executed + "', 60)"),
          () -> "The replica is stuck: " + captured.query("SHOW REPLICA STATUS"));
    }
  }

  /** Runs a statement on each server, behind its binlog's back. */
  void executeUnlogged(String sql) {
    primary.execute("SET sql_log_bin = 0", sql);
    if (isReplica()) {
      captured.execute(
          "SET sql_log_bin = 0",
          "SET GLOBAL super_read_only = OFF",
          sql,
          "SET GLOBAL super_read_only = ON");
    }
  }

  void kill() {
    captured.kill();
    primary.kill();
  }

  @Override
  public void close() {
    try (primary) {
      captured.close();
    }
  }
}
