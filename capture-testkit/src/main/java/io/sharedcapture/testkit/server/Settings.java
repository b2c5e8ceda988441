package io.sharedcapture.testkit.server;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the user chose, through system properties or else the environment. */
record Settings(Optional<String> mysqld, Optional<String> version, boolean gtids, Path cache) {
  static final String MYSQLD = "sharedcapture.mysqld";
  static final String VERSION = "sharedcapture.mysql.version";
  static final String GTID = "sharedcapture.gtid";
  static final String NEWEST = "9";

  static Settings current() {
    return read(System::getProperty, System::getenv);
  }

  static Settings read(
      Function<String, @Nullable String> properties,
      Function<String, @Nullable String> environment) {
    Function<String, Optional<String>> setting =
        name -> given(properties.apply(name)).or(() -> given(environment.apply(variable(name))));
    Path caches =
        given(environment.apply("XDG_CACHE_HOME"))
            .or(() -> given(environment.apply("HOME")).map(home -> home + "/.cache"))
            .map(Path::of)
            .orElseGet(() -> Path.of(System.getProperty("user.home"), ".cache"));
    return new Settings(
        setting.apply(MYSQLD),
        setting.apply(VERSION).map(value -> oneOf(VERSION, value, List.of("8.0", "8.4", NEWEST))),
        oneOf(GTID, setting.apply(GTID).orElse("on"), List.of("on", "off")).equals("on"),
        caches.toAbsolutePath().resolve("shared-capture"));
  }

  /** The version to get when the user names no mysqld. */
  String versionToFetch() {
    return version.orElse(NEWEST);
  }

  /** Both names of a setting, for a message. */
  static String describe(String property) {
    return "-D" + property + " or " + variable(property);
  }

  private static String variable(String property) {
    return property
        .replace("sharedcapture", "shared_capture")
        .replace('.', '_')
        .toUpperCase(Locale.ROOT);
  }

  private static Optional<String> given(@Nullable String value) {
    return Optional.ofNullable(value).map(String::strip).filter(text -> !text.isEmpty());
  }

  private static String oneOf(String property, String value, List<String> allowed) {
    String folded = value.toLowerCase(Locale.ROOT);
    if (!allowed.contains(folded)) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          describe(property) + " is '" + value + "'.",
          "Set it to one of " + String.join(", ", allowed) + ", or leave it unset.");
    }
    return folded;
  }
}
