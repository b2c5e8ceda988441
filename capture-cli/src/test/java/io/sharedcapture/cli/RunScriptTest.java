package io.sharedcapture.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The script in a checkout of its own, where {@code mvn} and {@code java} only keep records. */
class RunScriptTest {
  private static final String MAVEN =
      """
      echo "$*" >>"$RECORDS/builds"
      if grep -rq broken .; then echo "Main.java does not compile"; exit 1; fi
      while [ "$1" != -pl ]; do shift; done
      mkdir -p "$2/target/dependency" && : >"$2/target/$2.jar"
      """;

  @TempDir Path folder;
  private Path checkout;

  @BeforeEach
  void layOutCheckout() throws IOException {
    checkout = Files.createDirectories(folder.resolve("a checkout"));
    Path script = Files.exists(Path.of("run")) ? Path.of("run") : Path.of("..", "run");
    program(checkout.resolve("run"), Files.readString(script));
    for (String file : List.of("pom.xml", ".mvn/jvm.config", "capture-cli/pom.xml")) {
      write(checkout.resolve(file), "");
    }
    write(checkout.resolve("capture-cli/src/main/Main.java"), "first");
    write(checkout.resolve("capture-cli/src/main/Other.java"), "other");
    write(checkout.resolve("benchmarks/src/main/Soak.java"), "soak");
    program(folder.resolve("bin/mvn"), "#!/bin/sh\n" + MAVEN);
    program(folder.resolve("bin/java"), "#!/bin/sh\nprintf '<%s>' \"$@\"\n");
  }

  @Test
  void itBuildsOnceForTwoCallersAndAgainOnlyWhenASourceOfItsOwnChanges() throws Exception {
    Process first = start("--help");
    Process second = start("--help");
    assertThat(output(first, 0)).isEqualTo(output(second, 0));
    write(checkout.resolve("benchmarks/src/main/Soak.java"), "changed");
    output(start("status"), 0);
    assertThat(builds()).hasSize(1);

    write(checkout.resolve("capture-cli/src/main/Main.java"), "later");
    output(start("status"), 0);
    Files.delete(checkout.resolve("capture-cli/src/main/Other.java"));
    output(start("status"), 0);
    assertThat(builds()).hasSize(3);
  }

  @Test
  void argumentsAndJavaOptionsArriveUnchangedAtTheRightMainClass() throws Exception {
    assertThat(output(start("mirror", "a b", "*", ""), 0))
        .contains("<-Xmx64m><-Dall=*>")
        .endsWith("<io.sharedcapture.cli.Main><mirror><a b><*><>");
    assertThat(output(start("soak", "--seed", "1"), 0))
        .doesNotContain("Tiered")
        .endsWith("<io.sharedcapture.benchmarks.Soak><--seed><1>");
  }

  @Test
  void aFailedBuildIsShownAndRunsNothingStale() throws Exception {
    output(start("--help"), 0);
    write(checkout.resolve("capture-cli/src/main/Main.java"), "broken");

    assertThat(output(start("--help"), 70)).contains("does not compile").doesNotContain("<-cp>");
  }

  @Test
  void theLockOfAKilledBuildIsTakenOver() throws Exception {
    Process gone = new ProcessBuilder("true").start();
    gone.waitFor();
    Files.createSymbolicLink(
        Files.createDirectories(checkout.resolve("target/run")).resolve("lock"),
        Path.of(String.valueOf(gone.pid())));

    assertThat(output(start("--help"), 0)).endsWith("<--help>");
  }

  private Process start(String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(checkout.resolve("run").toString()));
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true);
    builder.environment().put("PATH", folder.resolve("bin") + ":" + System.getenv("PATH"));
    builder.environment().put("JAVA_HOME", folder.toString());
    builder.environment().put("JAVA_OPTS", "-Xmx64m -Dall=*");
    builder.environment().put("RECORDS", folder.toString());
    return builder.start();
  }

  private List<String> builds() throws IOException {
    return Files.readAllLines(folder.resolve("builds"));
  }

  private static String output(Process process, int status) throws Exception {
    if (!process.waitFor(1, TimeUnit.MINUTES)) {
      process.destroyForcibly();
      throw new AssertionError("The script did not end");
    }
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.exitValue()).as(output).isEqualTo(status);
    return output;
  }

  private static void program(Path file, String text) throws IOException {
    write(file, text);
    assertThat(file.toFile().setExecutable(true)).isTrue();
  }

  private static void write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
  }
}
