package io.sharedcapture.cli;

import java.util.regex.Pattern;

/** Keeps passwords away from the places where they would be shown or stored. */
final class Passwords {
  private static final Pattern AS_PROPERTY =
      Pattern.compile("(?i)(password\\d?=)(?!SECRET\\b)\\S+");
  private static final Pattern BEFORE_HOST = Pattern.compile("(//[^\\s/:@]*:)\\S*@");
  private static final Pattern URL = Pattern.compile("(?i)mysql://|password\\d?=");

  private Passwords() {}

  /** Returns an argument unless it is a misplaced URL, which a name or a note would keep. */
  static String refuseUrl(String argument) {
    if (URL.matcher(argument).find()) {
      throw UsageErrors.invalid(
          "It looks like a JDBC URL or a password.",
          "A URL belongs after --source, --state or --target.");
    }
    return argument;
  }

  /** The last defence, for text that comes from the driver or another library. */
  static String mask(String text) {
    return BEFORE_HOST.matcher(AS_PROPERTY.matcher(text).replaceAll("$1***")).replaceAll("$1***@");
  }
}
