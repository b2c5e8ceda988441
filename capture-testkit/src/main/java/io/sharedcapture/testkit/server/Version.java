package io.sharedcapture.testkit.server;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A MySQL version, as far as behaviour depends on it. */
record Version(int major, int minor) {
  private static final Pattern NUMBER = Pattern.compile("(?:^|\\bVer )(\\d+)\\.(\\d+)\\.\\d+");

  /** Reads {@code VERSION()} or the output of {@code mysqld --version}, and accepts only MySQL. */
  static Version parse(String text) {
    if (text.contains("MariaDB")) {
      throw new IllegalStateException(
          "This is MariaDB, whose binlog, GTIDs and JSON differ from MySQL's: " + text);
    }
    Matcher number = NUMBER.matcher(text);
    if (!number.find()) {
      throw new IllegalStateException("This is not a MySQL server's version: " + text);
    }
    var version = new Version(Integer.parseInt(number.group(1)), Integer.parseInt(number.group(2)));
    if (!version.isAtLeast(8, 0)) {
      throw new IllegalStateException("This is older than MySQL 8.0: " + text);
    }
    return version;
  }

  boolean isAtLeast(int wantedMajor, int wantedMinor) {
    return major > wantedMajor || (major == wantedMajor && minor >= wantedMinor);
  }

  /** Throws unless this version belongs to a series such as "8.4" or "9". */
  void require(String series) {
    if (!series.equals(Integer.toString(major)) && !series.equals(major + "." + minor)) {
      throw new IllegalStateException(
          "This is MySQL %d.%d, but %s is wanted".formatted(major, minor, series));
    }
  }
}
