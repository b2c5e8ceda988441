package io.sharedcapture.testkit.server;

import static org.assertj.core.api.Assertions.assertThat;

/** A GTID replica, for the tests of failover. */
public record Replica(MySqlServer server, MySqlServer source) {
  /** Makes one server a replica of another, starting with whatever it lacks. */
  public static Replica start(MySqlServer server, MySqlServer source) {
    server.replicate(source);
    return new Replica(server, source);
  }

  /** Applies all that the source has now, and then ends replication for good. */
  public void catchUpAndDetach() {
    String executed = source.value("SELECT @@global.gtid_executed");
    assertThat(server.value("SELECT WAIT_FOR_EXECUTED_GTID_SET('" + executed + "', 60)"))
        .as(server.instance()::log)
        .isEqualTo("0");
    server.execute("STOP REPLICA", "RESET REPLICA ALL");
  }
}
