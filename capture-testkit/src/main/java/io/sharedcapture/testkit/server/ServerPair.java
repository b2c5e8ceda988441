package io.sharedcapture.testkit.server;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * The two servers that a capture needs. Their time zones differ from each other and from UTC, so
 * that a value converted by mistake shows.
 *
 * @param source holds the tables to capture
 * @param state holds stores and targets
 */
public record ServerPair(MySqlServer source, MySqlServer state) implements AutoCloseable {

  /**
   * Starts both servers at once, for the caller to close. GTIDs are on, unless {@code
   * -Dsharedcapture.gtid} or {@code SHARED_CAPTURE_GTID} is {@code off}.
   */
  public static ServerPair start() {
    return start(Settings.current());
  }

  static ServerPair start(Settings settings) {
    CompletableFuture<MySqlServer> state =
        CompletableFuture.supplyAsync(
            () -> startOne(settings, "-08:00"), task -> new Thread(task, "start-mysql").start());
    MySqlServer source;
    try {
      source = startOne(settings, "+05:30");
    } catch (RuntimeException e) {
      state.thenAccept(MySqlServer::close).exceptionally(alsoFailed -> null).join();
      throw e;
    }
    try {
      return new ServerPair(source, state.join());
    } catch (CompletionException e) {
      source.close();
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  private static MySqlServer startOne(Settings settings, String timeZone) {
    String gtids = settings.gtids() ? "ON" : "OFF";
    return MySqlServer.start(
        settings,
        false,
        List.of(
            "--default-time-zone=" + timeZone,
            "--gtid-mode=" + gtids,
            "--enforce-gtid-consistency=" + gtids));
  }

  /** Closes both servers. A test must not close the pair that {@link TestServers} gave it. */
  @Override
  public void close() {
    try {
      source.close();
    } finally {
      state.close();
    }
  }
}
