package io.sharedcapture.testkit.internal.fault;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ChildJvmTest {
  static final class Echo {
    public static void main(String[] arguments) throws IOException {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook ran")));
      assertThat(arguments).as("arguments").isNotEmpty();
      System.err.println("to standard error");
      System.out.println(System.getProperty("greeting", "hello") + " " + arguments[0]);
      var in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        System.out.println("echo " + line);
      }
    }

    private Echo() {}
  }

  @Test
  void aChildExchangesLinesAndIsKilledWithoutItsShutdownHooks(@TempDir Path folder) {
    Path log = folder.resolve("child.log");
    try (var child = ChildJvm.start(log, List.of("-Dgreeting=hi"), Echo.class, "$two 'words'")) {
      child.send("grüße");
      assertThat(child.readLine()).isEqualTo("hi $two 'words'");
      assertThat(child.readLine()).isEqualTo("echo grüße");

      child.kill();

      assertThat(child.awaitExit()).isEqualTo(128 + 9);
    }
    assertThat(log).content(UTF_8).contains("to standard error", "echo").doesNotContain("hook");
  }

  @Test
  void aFrozenChildAnswersOnlyOnceThawed() {
    try (var child = ChildJvm.start(Echo.class, "there")) {
      child.awaitLine("hello");
      child.freeze();
      child.send("anyone");
      assertThatThrownBy(() -> child.awaitLine("echo", Duration.ofMillis(300)))
          .hasMessageContaining("printed no line");

      child.thaw();

      assertThat(child.awaitLine("echo")).isEqualTo("echo anyone");
    }
  }

  @Test
  void aWaitOnAChildThatFailedShowsItsOutput() {
    try (var child = ChildJvm.start(Echo.class)) {
      assertThatThrownBy(() -> child.awaitLine("hello"))
          .hasMessageContainingAll("ended before", "[arguments]");
      assertThat(child.awaitExit()).isEqualTo(1);
      assertThat(child.output()).contains("hook ran");
    }
  }
}
