package io.sharedcapture.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.testkit.internal.fault.Sessions;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Without {@code --state}, the commands keep the log on the source. */
@ExtendWith(TestServers.class)
class WithoutStateIT {
  private final Workshop work;

  WithoutStateIT(ServerPair servers) {
    work = new Workshop(servers);
    work.environment.remove("SHARED_CAPTURE_STATE");
    work.environment.put("SHARED_CAPTURE_SOURCE", servers.source().url(work.shop));
    work.environment.put("SHARED_CAPTURE_NAME", work.shop);
    work.source("CREATE TABLE t (id INT PRIMARY KEY)", "INSERT INTO t VALUES (1)");
  }

  @Test
  void everyCommandFindsTheLog() {
    work.run("status").exits(2).prints("give --state");
    work.run("status --state-password-file x").exits(2).prints("without --state");
    work.run("check").exits(0);
    try (Invocation mirror = work.run("mirror --table $.t")) {
      mirror.prints(".t streaming");
      work.run("status --check").exits(0);
      work.run("tail $.t --no-follow").exits(0).prints("\"after\":{\"id\":1}");
      work.run("verify").exits(0).prints("1 target cursor");
      work.target("INSERT INTO t VALUES (9)");
      work.run("compare --table $.t").exits(1).prints("extra {\"id\":9}");
    }
    work.run("compare --table $.t --capture none --timeout 100ms").exits(5);
    work.run("accept-gap").exits(0).prints("will be reloaded");
    assertThat(work.servers.source().query("SHOW TABLES FROM " + work.shop)).hasSize(1);
  }

  @Test
  void passwordFilesAreReadAgain(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("password"), "first\n");
    List<MySqlServer> both = List.of(work.servers.source(), work.servers.state());
    both.forEach(
        server ->
            server.execute(
                "CREATE USER " + work.shop + " IDENTIFIED BY 'first'",
                "GRANT ALL ON *.* TO " + work.shop));
    work.environment.replaceAll((name, value) -> value.replace("user=root", "user=" + work.shop));
    try (Invocation mirror =
        work.run(
            "mirror --table $.t --source-password-file "
                + file
                + " --target-password-file "
                + file)) {
      mirror.prints(".t streaming");

      Files.writeString(file, "se&cond\n");
      for (MySqlServer server : both) {
        server.execute("ALTER USER " + work.shop + " IDENTIFIED BY 'se&cond'");
        Sessions.endAllOf(server, work.shop);
      }
      work.source("INSERT INTO t VALUES (2)");

      work.awaitCopy("t", 2);
    }
  }
}
