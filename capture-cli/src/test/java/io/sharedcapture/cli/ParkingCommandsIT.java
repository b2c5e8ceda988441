package io.sharedcapture.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class ParkingCommandsIT {

  @Test
  void aSubscriptionStartsInThePastAndTheStatusShowsWhenItIsParked(ServerPair servers) {
    Workshop workshop = new Workshop(servers);
    workshop.source("CREATE TABLE t (id INT PRIMARY KEY, v BLOB)", "INSERT INTO t VALUES (1, '')");
    String start = servers.source().value("SELECT @@gtid_executed").replace("\n", "");
    workshop.source("INSERT INTO t VALUES (2, '')");

    try (Invocation capture = workshop.run("capture --log-budget 16K").prints("reading")) {
      workshop
          .run("subscribe past $.t --start-after yesterday")
          .exits(2)
          .prints("is not a GTID set");
      workshop.run("subscribe past $.t --start-after " + start).exits(0);
      workshop.run("subscribe past $.t --start-after " + start).exits(0);
      Await.until(
          "it has caught up",
          () -> workshop.run("status --json").exits(0).out().contains("\"parked\":null"));
      assertThat(workshop.run("status --json").exits(0).out()).contains("\"lagChanges\":1,");

      workshop.source(
          "INSERT INTO t VALUES (3, CONCAT(" + "RANDOM_BYTES(1000), ".repeat(20) + "''))");
      Await.until(
          capture::all,
          () -> workshop.run("status").exits(0).out().contains("which can be purged from"));

      workshop
          .run("status")
          .exits(0)
          .prints("streaming, parked")
          .prints("past: its changes wait in the binlog, after ");
      workshop.run("status --json").exits(0).prints("\"binlogExpires\":\"2");
      workshop.run("tail past --no-follow").exits(0).prints("later changes wait in the binlog");
    }
  }
}
