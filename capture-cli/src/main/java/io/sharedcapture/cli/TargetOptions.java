package io.sharedcapture.cli;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name the target. */
final class TargetOptions {
  @Option(
      names = "--target",
      paramLabel = "JDBC_URL",
      description = "The server and database of the copies. Default: $SHARED_CAPTURE_TARGET.")
  @Nullable ServerUrl url;

  @Option(
      names = "--target-password-file",
      paramLabel = "FILE",
      description = "Holds its password. Default: $SHARED_CAPTURE_TARGET_PASSWORD.")
  @Nullable Path passwordFile;

  boolean isNamed(Console console) {
    return url != null || console.variable("SHARED_CAPTURE_TARGET").isPresent();
  }

  ServerUrl url(Console console) {
    ServerUrl target = ServerUrl.resolve("target", url, passwordFile, console);
    if (target.database().isEmpty()) {
      throw UsageErrors.invalid(
          "The target's URL names no database.",
          "Name one after the port, as in jdbc:mysql://HOST:3306/copy.");
    }
    return target;
  }
}
