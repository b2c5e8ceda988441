package io.sharedcapture.cli;

import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class CaptureCommandIT {
  @Test
  void itServesOtherProcessesAndASecondOneTakesOver(ServerPair servers) {
    Workshop workshop = new Workshop(servers);
    workshop.source("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)");
    try (Invocation first = workshop.run("capture --log-budget 64M").prints("reading");
        Invocation second = workshop.run("capture").prints("standby")) {
      workshop.run("subscribe early $.t").exits(0);
      workshop.run("status").exits(0).prints("of 64");

      first.close();
      first.exits(0).prints("The same command resumes.");
      second.prints("reading");
      workshop.run("subscribe late $.t").exits(0);
    }
  }
}
