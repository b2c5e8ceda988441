package io.sharedcapture.cli;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times as people type and read them. */
final class Times {
  private static final Pattern DURATION = Pattern.compile("(\\d{1,5})(ms|s|m|h|d)?");

  private Times() {}

  /** Reads {@code 500ms}, {@code 30s}, {@code 10m}, {@code 2h} or {@code 1d}; bare, seconds. */
  static Duration duration(String text) {
    Matcher parts = DURATION.matcher(text.strip());
    if (!parts.matches()) {
      throw UsageErrors.invalid("It is not a duration.", "Write it as 500ms, 30s, 10m, 2h or 1d.");
    }
    long count = Long.parseLong(parts.group(1));
    return switch (Objects.requireNonNullElse(parts.group(2), "s")) {
      case "ms" -> Duration.ofMillis(count);
      case "m" -> Duration.ofMinutes(count);
      case "h" -> Duration.ofHours(count);
      case "d" -> Duration.ofDays(count);
      default -> Duration.ofSeconds(count);
    };
  }

  /** Reads a date or a time, in this machine's zone unless it has an offset, or a duration ago. */
  static Instant instant(String text) {
    if (DURATION.matcher(text.strip()).matches()) {
      return Instant.now().minus(duration(text));
    }
    try {
      String iso = text.strip().toUpperCase(Locale.ROOT).replaceFirst(" ", "T").replace(" ", "");
      TemporalAccessor time =
          DateTimeFormatter.ISO_DATE_TIME.parseBest(
              iso.contains("T") ? iso : iso + "T00:00", OffsetDateTime::from, LocalDateTime::from);
      return time instanceof LocalDateTime local
          ? local.atZone(ZoneId.systemDefault()).toInstant()
          : Instant.from(time);
    } catch (DateTimeException e) {
      throw UsageErrors.invalid(
          "It is not a time.", "Write it as 2025-06-01T12:00:00Z, or as 10m for that long ago.");
    }
  }

  static String brief(Duration time) {
    if (time.toSeconds() < 100) {
      return String.format(Locale.ROOT, "%.1fs", time.toMillis() / 1000.0);
    }
    return time.toMinutes() < 100 ? time.toMinutes() + "m" : time.toHours() + "h";
  }
}
