package io.sharedcapture.cli;

import io.sharedcapture.core.ReaderStatus;
import io.sharedcapture.error.Problem;
import io.sharedcapture.store.SubscriptionStatus;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The library's values as a person at a terminal reads them. */
final class Wording {
  private static final List<String> UNITS = List.of("B", "KiB", "MiB", "GiB", "TiB");

  /** Remedies name the Java API; these are the same settings on the command line. */
  private static final Map<String, String> OPTIONS =
      Map.of(
          "allowSameServer()", "--allow-same-server",
          "store(...)", "--state",
          "allowingInexact()", "--allow-inexact",
          "allowBinlogFilter()", "--allow-binlog-filter",
          "acceptingUnloggedCascades()", "--accept-unlogged-cascades",
          "initializedTarget()", "--initialized-target",
          "acceptGapNow()", "accept-gap");

  private Wording() {}

  /** Returns one line: what was found, the remedy and the reason code. */
  static String of(Problem problem) {
    String remedy = problem.remedy();
    for (Map.Entry<String, String> option : OPTIONS.entrySet()) {
      remedy = remedy.replace(option.getKey(), option.getValue());
    }
    return oneLine(new Problem(problem.reason(), problem.detail(), remedy).toString());
  }

  static String oneLine(String text) {
    return Passwords.mask(text).replaceAll("\\R", " ");
  }

  static String of(Enum<?> state) {
    return state.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  static String of(SubscriptionStatus.Load load) {
    return String.format(
        Locale.ROOT,
        "%,d of about %,d rows, %,.0f a second",
        load.rows(),
        Math.max(load.rows(), load.estimatedRows()),
        load.rowsPerSecond());
  }

  static String ended(ReaderStatus reader) {
    return "Ended, with "
        + count(reader.storedChanges(), "change")
        + " captured. The same command resumes.";
  }

  static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }

  static String bytes(long bytes) {
    int unit = Math.min(UNITS.size() - 1, (Long.SIZE - 1 - Long.numberOfLeadingZeros(bytes)) / 10);
    return unit == 0
        ? bytes + " B"
        : String.format(Locale.ROOT, "%.1f %s", bytes / Math.pow(1024, unit), UNITS.get(unit));
  }
}
