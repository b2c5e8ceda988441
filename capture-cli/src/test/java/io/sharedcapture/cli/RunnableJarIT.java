package io.sharedcapture.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.Programs;
import io.sharedcapture.testkit.internal.Workspace;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs the jar that the package phase has made, with nothing else on the class path. */
@ExtendWith(TestServers.class)
class RunnableJarIT {
  @Test
  void itKnowsItsVersion() {
    assertThat(Programs.output(jar("--version"))).matches("Shared Capture \\d+\\.\\d+\\.\\d+.*");
  }

  @Test
  void itMirrorsATableAndLogsNothing(ServerPair servers) {
    Workshop work = new Workshop(servers);
    work.source("CREATE TABLE t (id INT PRIMARY KEY) SELECT 1 AS id");
    try (Workspace workspace = Workspace.temporary("jar")) {
      Path log = workspace.folder().resolve("output");
      ProcessBuilder builder = new ProcessBuilder(jar(work.arguments("mirror --table $.t")));
      builder.environment().putAll(work.environment);
      Process mirror =
          workspace.start(builder.redirectErrorStream(true).redirectOutput(log.toFile()));

      Await.until(
          "it streams", () -> !mirror.isAlive() || Programs.tail(log).contains("streaming"));

      assertThat(Programs.tail(log)).isEqualTo(work.shop + ".t streaming");
      work.awaitCopy("t", 1);
    }
  }

  private static List<String> jar(String... arguments) {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    List<String> command = new ArrayList<>(List.of(java, "-jar", "target/shared-capture.jar"));
    command.addAll(List.of(arguments));
    return command;
  }
}
