package io.sharedcapture.testkit.server;

import io.sharedcapture.testkit.internal.Loopback;
import java.io.IOException;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;

/** Chooses ports for servers. */
final class Ports {

  private Ports() {}

  /**
   * Returns a free port below those that the system hands to outgoing connections, one of which
   * could otherwise take it while the server is down for a restart.
   */
  static int free() {
    IOException failure = null;
    for (int attempt = 0; attempt < 100; attempt++) {
      int port = ThreadLocalRandom.current().nextInt(15_000, 32_000);
      try (var probe = new ServerSocket()) {
        probe.bind(Loopback.port(port));
        return port;
      } catch (IOException e) {
        failure = e;
      }
    }
    throw new IllegalStateException("Found no free port on " + Loopback.HOST, failure);
  }
}
