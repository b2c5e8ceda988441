package io.sharedcapture.testkit.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.testkit.internal.fault.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CacheTest {
  @TempDir Path root;

  /** Fills an entry with its own name, once told to go on, and prints what the entry holds. */
  static final class Filler {
    public static void main(String[] arguments) throws IOException {
      System.out.println("asking");
      Path entry =
          new Cache(Path.of(arguments[0]))
              .get(
                  "entry",
                  workspace -> {
                    Files.writeString(workspace.folder().resolve("file"), arguments[1]);
                    System.out.println("filling");
                    System.in.read();
                  });
      System.out.println("got " + Files.readString(entry.resolve("file")));
    }

    private Filler() {}
  }

  @Test
  void aSecondJvmWaitsForTheFirstAndUsesItsEntry() {
    try (ChildJvm first = ChildJvm.start(Filler.class, root.toString(), "first")) {
      first.awaitLine("filling");
      try (ChildJvm second = ChildJvm.start(Filler.class, root.toString(), "second")) {
        second.awaitLine("asking");
        assertThatThrownBy(() -> second.awaitLine("", Duration.ofMillis(500)))
            .hasMessageContaining("printed no line");
        first.send("");

        assertThat(first.readLine()).isEqualTo("got first");
        assertThat(second.readLine()).isEqualTo("got first");
      }
    }
  }

  @Test
  void theHalfMadeEntryOfAKilledJvmIsNotUsed() {
    try (ChildJvm killed = ChildJvm.start(Filler.class, root.toString(), "half")) {
      killed.awaitLine("filling");
    }

    Path entry =
        new Cache(root)
            .get("entry", space -> Files.writeString(space.folder().resolve("file"), "whole"));

    assertThat(entry.resolve("file")).hasContent("whole");
  }

  @Test
  void aFailedFillLeavesNoFolder() {
    Cache.Filler failing =
        workspace -> {
          throw new IOException("disk full");
        };

    assertThatThrownBy(() -> new Cache(root).get("entry", failing))
        .hasMessageContaining("disk full");
    assertThat(root).isDirectoryNotContaining(Files::isDirectory);
  }
}
