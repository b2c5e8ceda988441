package io.sharedcapture.change;

import java.util.Locale;

/**
 * A DATE, DATETIME or TIMESTAMP that MySQL stores and no calendar has, such as {@code 0000-00-00},
 * {@code 2019-07-00} or {@code 2023-02-31}. The time of a DATE is all zeros.
 */
public record InvalidDate(
    int year, int month, int day, int hour, int minute, int second, int microsecond) {

  /** MySQL's zero date, and the only invalid TIMESTAMP. */
  public static final InvalidDate ZERO = new InvalidDate(0, 0, 0, 0, 0, 0, 0);

  /** Returns MySQL's notation, without a time or a fraction that is zero. */
  @Override
  public String toString() {
    String date = String.format(Locale.ROOT, "%04d-%02d-%02d", year, month, day);
    if ((hour | minute | second | microsecond) == 0) {
      return date;
    }
    String whole = String.format(Locale.ROOT, "%s %02d:%02d:%02d", date, hour, minute, second);
    return microsecond == 0 ? whole : String.format(Locale.ROOT, "%s.%06d", whole, microsecond);
  }
}
