package io.sharedcapture.cli;

import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.core.SharedCapture;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name the source. */
final class SourceOptions {
  @Option(
      names = "--source",
      paramLabel = "JDBC_URL",
      description = "The server whose tables are captured. Default: $SHARED_CAPTURE_SOURCE.")
  @Nullable ServerUrl url;

  @Option(
      names = "--source-password-file",
      paramLabel = "FILE",
      description = "Holds its password. Default: $SHARED_CAPTURE_SOURCE_PASSWORD.")
  @Nullable Path passwordFile;

  /** Kept, because a password file may be a pipe, which can be read only once. */
  private @Nullable ServerUrl resolved;

  boolean isNamed(Console console) {
    return url != null || console.variable("SHARED_CAPTURE_SOURCE").isPresent();
  }

  /** Returns a builder that has this source. */
  CaptureBuilder builder(Console console) {
    return SharedCapture.builder().source(url(console).text(), url(console)::credentials);
  }

  ServerUrl url(Console console) {
    if (resolved == null) {
      resolved = ServerUrl.resolve("source", url, passwordFile, console);
    }
    return resolved;
  }
}
