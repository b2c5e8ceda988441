package io.sharedcapture.testkit.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NothingLeftBehindIT {
  @TempDir Path folder;

  /** Starts a server and a frozen child JVM, neither of which can end by itself. */
  static final class Owner {
    public static void main(String[] arguments) throws IOException {
      try (MySqlServer server = MySqlServer.start();
          ChildJvm child = ChildJvm.start(Idler.class)) {
        child.freeze();
        System.out.println("ready, with " + server);
        System.in.read();
      }
      System.out.println("closed");
      System.in.read();
    }

    private Owner() {}
  }

  static final class Idler {
    public static void main(String[] arguments) throws InterruptedException {
      Thread.currentThread().join();
    }

    private Idler() {}
  }

  @Test
  void serversAndChildrenGoWhenTheirJvmIsKilled() throws IOException {
    assertNothingIsLeftAfter(ChildJvm::kill);
  }

  @Test
  void serversAndChildrenGoWhenClosed() throws IOException {
    assertNothingIsLeftAfter(
        owner -> {
          owner.send("");
          owner.awaitLine("closed");
        });
  }

  private void assertNothingIsLeftAfter(Consumer<ChildJvm> ending) throws IOException {
    Path temporary = Files.createDirectory(folder.resolve("tmp"));
    List<String> options = List.of("-Djava.io.tmpdir=" + temporary);
    try (ChildJvm owner = ChildJvm.start(folder.resolve("log"), options, Owner.class)) {
      owner.awaitLine("ready", MySqlServer.START_LIMIT);
      List<ProcessHandle> started =
          ProcessHandle.of(owner.pid()).orElseThrow().descendants().toList();
      assertThat(started).isNotEmpty();
      assertThat(temporary).isNotEmptyDirectory();

      ending.accept(owner);

      // An orphan that nobody reaps still counts as alive, but it has no program.
      Await.within(
          Duration.ofSeconds(30),
          () -> started.stream().allMatch(process -> process.info().command().isEmpty()));
      assertThat(started).allMatch(process -> process.info().command().isEmpty());
      assertThat(temporary).isDirectoryNotContaining("glob:**/shared-capture-*");
    }
  }
}
