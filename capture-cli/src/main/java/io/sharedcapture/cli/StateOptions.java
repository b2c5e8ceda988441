package io.sharedcapture.cli;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.CaptureStore;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that name a capture in its store, which is on the source unless it is named. */
final class StateOptions {
  @Mixin SourceOptions source = new SourceOptions();

  @Option(
      names = "--state",
      paramLabel = "JDBC_URL",
      description =
          "The store's server and database. Default: $SHARED_CAPTURE_STATE, or the database"
              + " shared_capture on the source.")
  @Nullable ServerUrl url;

  @Option(
      names = "--state-password-file",
      paramLabel = "FILE",
      description = "Holds its password. Default: $SHARED_CAPTURE_STATE_PASSWORD.")
  @Nullable Path passwordFile;

  @Option(
      names = "--capture",
      paramLabel = "NAME",
      description = "The capture's name. Default: $SHARED_CAPTURE_NAME, or 'default'.")
  @Nullable String capture;

  /** Kept, because a password file may be a pipe, which can be read only once. */
  private @Nullable ServerUrl resolved;

  boolean isNamed(Console console) {
    boolean named = url != null || console.variable("SHARED_CAPTURE_STATE").isPresent();
    if (!named && passwordFile != null) {
      throw UsageErrors.invalid(
          "--state-password-file is given without --state.",
          "Name the store, or leave both out to keep the log on the source's server.");
    }
    return named;
  }

  /** Opens the store, and creates it if it is missing. */
  CaptureStore create(Console console) {
    return CaptureStore.open(url(console).text(), url(console)::credentials, name(console));
  }

  /** Opens a capture that has been started, so that a mistyped URL or name leaves nothing. */
  CaptureStore open(Console console) {
    if (!isNamed(console) && followsAPrimary(url(console))) {
      throw new CaptureException(
          Reason.STORE_UNFIT,
          "No store is named, and the source is a replica. Writing to its copy of the store would stop its replication.",
          "Give the primary as --source.");
    }
    return openToRead(console);
  }

  /** Does the same for a command that writes nothing, and so may look at a replica's copy. */
  CaptureStore openToRead(Console console) {
    return ask(
        console,
        store -> CaptureStore.openExisting(store.text(), store::credentials, name(console)));
  }

  /** Asks the store, and says where that was looked for if the source has none. */
  <T> T ask(Console console, Function<ServerUrl, T> question) {
    try {
      return question.apply(url(console));
    } catch (CaptureException e) {
      if (isNamed(console) || !meansNoStore(e)) {
        throw e;
      }
      throw new CaptureException(
          e.reason(),
          "No store is named, so it was looked for on the source. " + e.problem().detail(),
          e.problem().remedy() + " If it is elsewhere, give --state.");
    }
  }

  private static boolean followsAPrimary(ServerUrl server) {

    try (Connection connection = new Connections(server).getConnection();
        Statement statement = connection.createStatement();
        ResultSet channels = statement.executeQuery("SHOW REPLICA STATUS")) {
      while (channels.next()) {
        if ("Yes".equals(channels.getString("Replica_IO_Running"))) {
          return true;
        }
      }
      return false;
    } catch (SQLException e) {
      return false; // Opening the store reports a server that cannot be used.
    }
  }

  /** A server does not tell an account whether a database that it may not use exists. */
  private static boolean meansNoStore(CaptureException e) {
    return e.reason() == Reason.UNKNOWN_CAPTURE || e.reason() == Reason.STORE_UNFIT;
  }

  ServerUrl url(Console console) {
    if (resolved != null) {
      return resolved;
    } else if (isNamed(console)) {
      resolved = ServerUrl.resolve("state", url, passwordFile, console);
    } else if (source.isNamed(console)) {
      resolved = source.url(console).with("dbname", CaptureStore.DEFAULT_DATABASE);
    } else {
      throw UsageErrors.invalid(
          "No server is named.",
          "Give --source JDBC_URL, or set SHARED_CAPTURE_SOURCE. For a store on a second server,"
              + " give --state JDBC_URL, or set SHARED_CAPTURE_STATE.");
    }
    return resolved;
  }

  String name(Console console) {
    return capture != null
        ? capture
        : console.variable("SHARED_CAPTURE_NAME").orElse(CaptureStore.DEFAULT_NAME);
  }
}
