package io.sharedcapture.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.io.OutputStreamWriter;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The command line's entry point. It owns the process: its streams, logging and signals. */
public final class Main {
  private static final Duration TIME_TO_STOP = Duration.ofSeconds(45);

  /** The commands report problems themselves, so these would only repeat them with stack traces. */
  private static final Map<String, String> LOG_SETTINGS =
      Map.of(
          "defaultLogLevel", "warn",
          "showThreadName", "false",
          "showLogName", "false",
          "log.io.sharedcapture.source", "error",
          "log.io.debezium", "off",
          "log.org.apache.kafka", "off",
          "log.com.zaxxer.hikari", "off");

  private Main() {}

  /** Runs one command, and exits with its status. */
  public static void main(String[] arguments) {
    System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
    if (System.getProperty("org.slf4j.simpleLogger.defaultLogLevel") == null) {
      LOG_SETTINGS.forEach(
          (key, value) ->
              System.getProperties().putIfAbsent("org.slf4j.simpleLogger." + key, value));
    }
    Console console =
        new Console(
            new InputStreamReader(System.in, UTF_8),
            writer(FileDescriptor.out),
            writer(FileDescriptor.err),
            System.getenv(),
            isTerminal());
    CompletableFuture<Integer> status = new CompletableFuture<>();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(console, status)));
    try {
      status.complete(Commands.run(console, arguments));
    } catch (Error e) {
      console.bug(e);
      status.complete(ExitCode.BUG.number());
    }
    System.exit(status.join());
  }

  /** A signal is the ordinary end of a command that runs on, so its own status is the result. */
  private static void stop(Console console, CompletableFuture<Integer> status) {
    if (!status.isDone() && console.stop()) {
      Runtime.getRuntime()
          .halt(
              status
                  .completeOnTimeout(
                      ExitCode.UNAVAILABLE.number(), TIME_TO_STOP.toSeconds(), TimeUnit.SECONDS)
                  .join());
    }
  }

  private static PrintWriter writer(FileDescriptor stream) {
    return new PrintWriter(
        new BufferedWriter(new OutputStreamWriter(new FileOutputStream(stream), UTF_8)), true);
  }

  /** JDK 22 to 24 have a console even when the streams are redirected, and a method to tell. */
  private static boolean isTerminal() {
    Optional<java.io.Console> console = Optional.ofNullable(System.console());
    try {
      return console.isPresent()
          && (Boolean) java.io.Console.class.getMethod("isTerminal").invoke(console.get());
    } catch (ReflectiveOperationException olderJdk) {
      return true;
    }
  }
}
