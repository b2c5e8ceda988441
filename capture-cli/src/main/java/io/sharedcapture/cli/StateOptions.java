package io.sharedcapture.cli;

import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.StoreStatus;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a capture in its store. */
final class StateOptions {
  private static final int UNKNOWN_DATABASE = 1049;

  @Option(
      names = "--state",
      paramLabel = "JDBC_URL",
      description = "The store's server and database. Default: $SHARED_CAPTURE_STATE.")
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
    return url != null || console.variable("SHARED_CAPTURE_STATE").isPresent();
  }

  /** Opens the store, and creates it if it is missing. */
  CaptureStore create(Console console) {
    String name =
        capture != null ? capture : console.variable("SHARED_CAPTURE_NAME").orElse("default");
    return CaptureStore.open(url(console).text(), name);
  }

  /** Opens a store that exists, so that a mistyped URL leaves no tables behind. */
  CaptureStore open(Console console) {
    if (isSurelyMissing(url(console))) {
      throw UsageErrors.invalid(
          "The database that --state names holds no store.",
          "Check the URL. A store is created by mirror, or by the application that embeds it.");
    }
    return create(console);
  }

  /** Returns the status of a capture that exists. */
  static StoreStatus status(CaptureStore store) {
    StoreStatus status = store.status();
    if (status.resumePoint().isEmpty() && status.subscriptions().isEmpty() && !status.owned()) {
      throw UsageErrors.invalid(
          "No capture named " + store.captureName() + " has been started in this store.",
          "Name it with --capture.");
    }
    return status;
  }

  /** Tells a mistyped capture from a subscription that it does not have. */
  static void requireCapture(CaptureStore store, String subscription) {
    if (store.subscription(subscription).isEmpty()) {
      status(store);
    }
  }

  private ServerUrl url(Console console) {
    if (resolved == null) {
      resolved = ServerUrl.resolve("state", url, passwordFile, console);
    }
    return resolved;
  }

  private static boolean isSurelyMissing(ServerUrl url) {
    try (Connection connection = url.dataSource().getConnection();
        Statement statement = connection.createStatement();
        ResultSet tables = statement.executeQuery("SHOW TABLES LIKE 'capture\\_%'")) {
      return !tables.next();
    } catch (SQLException | RuntimeException e) {
      // Opening the store meets any other failure again, and words it without the URL.
      return e instanceof SQLException refusal && refusal.getErrorCode() == UNKNOWN_DATABASE;
    }
  }
}
