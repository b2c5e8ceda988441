package io.sharedcapture.cli;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;

/** The options that name the target. */
final class TargetOptions {
  private static final String VARIABLE = "SHARED_CAPTURE_TARGET";

  /** Refuses a URL that neither driver would take. */
  static final class Url implements ITypeConverter<String> {
    @Override
    public String convert(String typed) {
      return PostgresTarget.isMeantBy(typed)
          ? PostgresTarget.read(typed)
          : new ServerUrl(typed).typed();
    }
  }

  @Option(
      names = "--target",
      paramLabel = "JDBC_URL",
      converter = Url.class,
      description =
          "The server and database of the copies, in MySQL or PostgreSQL. Default: $SHARED_CAPTURE_TARGET.")
  @Nullable String url;

  @Option(
      names = "--target-password-file",
      paramLabel = "FILE",
      description = "Holds its password. Default: $SHARED_CAPTURE_TARGET_PASSWORD.")
  @Nullable Path passwordFile;

  boolean isNamed(Console console) {
    return url != null || console.variable(VARIABLE).isPresent();
  }

  Target server(Console console) {
    String typed = url != null ? url : console.variable(VARIABLE).orElse("");
    if (PostgresTarget.isMeantBy(typed)) {
      return PostgresTarget.of(typed, passwordFile, console);
    }
    ServerUrl target =
        ServerUrl.resolve("target", url == null ? null : new ServerUrl(url), passwordFile, console);
    if (target.database().isEmpty()) {
      throw UsageErrors.invalid(
          "The target's URL names no database.",
          "Name one after the port, as in jdbc:mysql://HOST:3306/copy.");
    }
    return new MySqlTarget(target);
  }
}
