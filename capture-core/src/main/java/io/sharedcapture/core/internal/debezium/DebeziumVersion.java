package io.sharedcapture.core.internal.debezium;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds a Debezium that the host's build has put in place of the library's, and is too old. */
public final class DebeziumVersion {
  private static final int MAJOR = 3;
  private static final int MINOR = 7;

  /** Where its jars say what they are. Reading these loads none of their classes. */
  private static final List<String> VERSION_FILES =
      List.of("io/debezium/connector/mysql/build.version", "io/debezium/build.version");

  private DebeziumVersion() {}

  public static Optional<Problem> check(ClassLoader jars) {
    return VERSION_FILES.stream()
        .map(file -> read(jars, file))
        .filter(DebeziumVersion::isTooOld)
        .findFirst()
        .map(
            found ->
                new Problem(
                    Reason.INVALID_ARGUMENT,
                    "The class path has Debezium %s, and capture needs %d.%d or later."
                        .formatted(found, MAJOR, MINOR),
                    "Raise the version of the io.debezium artifacts in the build, or in the BOM that"
                        + " pins them."));
  }

  private static boolean isTooOld(String version) {
    Matcher parts = Pattern.compile("(\\d+)\\.(\\d+)").matcher(version);
    return parts.lookingAt()
        && Integer.parseInt(parts.group(1)) * 1000 + Integer.parseInt(parts.group(2))
            < MAJOR * 1000 + MINOR;
  }

  private static String read(ClassLoader jars, String file) {
    Properties build = new Properties();
    try (InputStream in = jars.getResourceAsStream(file)) {
      if (in != null) {
        build.load(in);
      }
    } catch (IOException unreadable) {
      // A version that is not known is not refused.
    }
    return build.getProperty("version", "");
  }
}
