package io.sharedcapture.testkit.server;

import io.sharedcapture.testkit.internal.Loopback;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;

/** Decides whether servers can run in containers. */
final class Docker {
  private Docker() {}

  /** An engine on another host does not count, as its loopback address is out of reach. */
  static boolean runsHere() {
    return mayBeInstalled()
        && DockerClientFactory.instance().isDockerAvailable()
        && Set.of("localhost", Loopback.HOST)
            .contains(DockerClientFactory.instance().dockerHostIpAddress());
  }

  /** Testcontainers is slow to find no engine, and logs errors, so ask it only on some sign. */
  private static boolean mayBeInstalled() {
    String home = System.getProperty("user.home");
    return System.getenv("DOCKER_HOST") != null
        || System.getProperty("os.name").startsWith("Windows")
        || Stream.of(
                Path.of("/var/run/docker.sock"),
                Path.of(System.getenv().getOrDefault("XDG_RUNTIME_DIR", "/run"), "docker.sock"),
                Path.of(home, ".docker/run/docker.sock"),
                Path.of(home, ".docker/desktop/docker.sock"),
                Path.of(home, ".testcontainers.properties"))
            .anyMatch(Files::isWritable);
  }
}
