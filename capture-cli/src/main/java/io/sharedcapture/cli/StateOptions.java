package io.sharedcapture.cli;

import io.sharedcapture.store.CaptureStore;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a capture in its store. */
final class StateOptions {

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

  boolean isNamed(Console console) {
    return url != null || console.variable("SHARED_CAPTURE_STATE").isPresent();
  }

  /** Opens the store, and creates it if it is missing. */
  CaptureStore create(Console console) {
    return CaptureStore.open(url(console), name(console));
  }

  /** Opens a capture that has been started, so that a mistyped URL or name leaves nothing. */
  CaptureStore open(Console console) {
    return CaptureStore.openExisting(url(console), name(console));
  }

  String url(Console console) {
    return ServerUrl.resolve("state", url, passwordFile, console).text();
  }

  private String name(Console console) {
    return capture != null ? capture : console.variable("SHARED_CAPTURE_NAME").orElse("default");
  }
}
