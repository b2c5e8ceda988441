package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Counts what a host sees that logs at INFO. That takes a JVM of its own. */
@ExtendWith(TestServers.class)
class LoggingIT {
  private static final String ENGINE = "INFO AsyncEmbeddedEngine - ";

  @Test
  void theEngineLogsItsStartOnceAndATermOnlyAFewLines(ServerPair servers, @TempDir Path folder)
      throws Exception {
    List<String> log;
    try (Rig rig = new Rig(servers).tables("a")) {
      log = runHost(folder, rig.source.url(), rig.state.url(rig.storeDb), rig.db + ".a");
    }

    assertThat(entries(log, "start", "work"))
        .filteredOn(line -> !line.startsWith(ENGINE))
        .contains("INFO HealthBoard - Capture shop is READING")
        .hasSizeLessThanOrEqualTo(6);
    assertThat(entries(log, "start", "work")).hasSizeLessThanOrEqualTo(15);
    assertThat(section(log, "work", "new term")).isEmpty();
    assertThat(section(log, "new term", "close"))
        .noneMatch(line -> line.startsWith(ENGINE))
        .anyMatch(line -> line.startsWith("WARN HealthBoard - Capture shop is RECONNECTING"))
        .hasSizeLessThanOrEqualTo(5);
    assertThat(section(log, "close", "end")).hasSizeLessThanOrEqualTo(5);
  }

  private static List<String> section(List<String> log, String from, String to) {
    return log.subList(log.indexOf("== " + from) + 1, log.indexOf("== " + to));
  }

  /** The engine lists Kafka Connect's defaults in one entry of many lines. */
  private static List<String> entries(List<String> log, String from, String to) {
    return section(log, from, to).stream().filter(line -> line.matches("\\S.*")).toList();
  }

  private static List<String> runHost(Path folder, String source, String state, String table)
      throws Exception {
    Path output = folder.resolve("log");
    Process host =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=info",
                "-Dorg.slf4j.simpleLogger.showThreadName=false",
                "-Dorg.slf4j.simpleLogger.showShortLogName=true",
                "-cp",
                System.getProperty("java.class.path"),
                Host.class.getName(),
                source,
                state,
                table)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    try {
      assertThat(host.waitFor(2, TimeUnit.MINUTES)).as("its JVM has ended by itself").isTrue();
      assertThat(host.exitValue()).as(Files.readString(output)).isZero();
      return Files.readAllLines(output);
    } finally {
      host.destroyForcibly();
    }
  }

  /** An application, which notes in its log what it does next. */
  static final class Host {
    private Host() {}

    public static void main(String[] arguments) throws Exception {
      try (CaptureStore store = CaptureStore.open(arguments[1], "shop");
          Connection state = DriverManager.getConnection(arguments[1]);
          Statement statement = state.createStatement()) {
        System.err.println("== start");
        try (SharedCapture capture =
            SharedCapture.builder().source(arguments[0]).store(store).start()) {
          System.err.println("== work");
          capture.subscribe("a", arguments[2]);
          capture.awaitCaughtUp(PATIENCE);
          System.err.println("== new term");
          statement.execute("UPDATE capture_root SET epoch = epoch + 1");
          capture.unsubscribe("a");
          System.err.println("== close");
        }
        System.err.println("== end");
      }
    }
  }
}
