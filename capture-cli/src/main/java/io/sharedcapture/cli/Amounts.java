package io.sharedcapture.cli;

import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;

/** Counts and sizes as people type them. */
final class Amounts {
  private static final Pattern COUNT = Pattern.compile("0*[1-9]\\d{0,17}");
  private static final Pattern SIZE = Pattern.compile("([1-9]\\d{0,5}) ?(?:([kmgt])(?:i?b)?)?");

  private Amounts() {}

  /** Reads a number above zero, whose digits may be grouped as in 10,000 or 10_000. */
  static long count(String text) {
    String digits = text.strip().replaceAll("[,_](?=\\d{3}([,_]|$))", "");
    if (!COUNT.matcher(digits).matches()) {
      throw UsageErrors.invalid("It is not a whole number above 0.", "Write it in digits.");
    }
    return Long.parseLong(digits);
  }

  /** Reads {@code 512M}, {@code 4GB} or {@code 4GiB}, all in powers of 1,024; bare, MiB. */
  static long bytes(String text) {
    Matcher parts = SIZE.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!parts.matches()) {
      throw UsageErrors.invalid("It is not a size.", "Write it as 512M or 4G.");
    }
    int power = 1 + "kmgt".indexOf(Objects.requireNonNullElse(parts.group(2), "m"));
    return Long.parseLong(parts.group(1)) << (10 * power);
  }

  /** For an option that takes a size. */
  static final class Bytes implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      return bytes(text);
    }
  }
}
