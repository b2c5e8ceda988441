package io.sharedcapture.values.internal.row;

import io.sharedcapture.change.InvalidDate;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.Year;
import java.time.ZoneOffset;

/**
 * The fields of a DATE, DATETIME, TIMESTAMP (in UTC) or TIME, with no calendar applied to them.
 * Only a TIME can be negative or have more than 23 hours.
 */
record Moment(
    boolean negative, int year, int month, int day, int hour, int minute, int second, int micros) {
  private static final Moment ZERO = new Moment(false, 0, 0, 0, 0, 0, 0, 0);
  private static final int MAX_HOURS = 838;
  private static final int FRACTION_BITS = 24;

  static Moment read(Column column, ByteReader in) {
    int fractionBytes = (column.scale() + 1) / 2;
    int unit = Decimals.powerOfTen(6 - 2 * fractionBytes);
    if (column.type() == ColumnType.DATE) {
      int bits = (int) in.littleEndian(3);
      return new Moment(false, bits >> 9, bits >> 5 & 15, bits & 31, 0, 0, 0, 0)
          .checked(ColumnType.DATE);
    }
    if (column.type() == ColumnType.TIMESTAMP) {
      long seconds = in.bigEndian(4);
      int micros = (int) in.bigEndian(fractionBytes) * unit;
      Moment whole =
          seconds == 0 && micros == 0
              ? ZERO
              : of(LocalDateTime.ofEpochSecond(seconds, 0, ZoneOffset.UTC));
      return new Moment(
              false,
              whole.year,
              whole.month,
              whole.day,
              whole.hour,
              whole.minute,
              whole.second,
              micros)
          .checked(ColumnType.TIMESTAMP);
    }
    // Fields and fraction form one number, offset by half its range so that it sorts as bytes.
    int width = Widths.width(column);
    long signed = in.bigEndian(width) - (1L << (8 * width - 1));
    long magnitude = signed < 0 ? -signed : signed;
    long fraction = magnitude & ((1L << (8 * fractionBytes)) - 1);
    return unpack(column.type(), signed < 0, magnitude >>> (8 * fractionBytes), fraction * unit);
  }

  /** Reads the 64-bit form that a JSON document holds. */
  static Moment ofPacked(ColumnType type, long packed) {
    long magnitude = packed < 0 ? -packed : packed;
    return unpack(
        type, packed < 0, magnitude >>> FRACTION_BITS, magnitude & ((1 << FRACTION_BITS) - 1));
  }

  /** Reads MySQL's notation, in ASCII. */
  static Moment parse(ColumnType type, byte[] text) {
    int[] fields = new int[7];
    boolean negative = text.length > 0 && text[0] == '-';
    int field = type == ColumnType.TIME ? 3 : 0;
    int digits = 0;
    for (int i = negative ? 1 : 0; i < text.length; i++) {
      if (text[i] >= '0' && text[i] <= '9' && digits < 6) {
        fields[field] = fields[field] * 10 + text[i] - '0';
        digits++;
      } else if (field < 6 && digits > 0 && text[i] == "-- ::.".charAt(field)) {
        field++;
        digits = 0;
      } else {
        throw new MalformedBytesException("a " + type + " is not in MySQL's notation");
      }
    }
    int micros = fields[6] * Decimals.powerOfTen(6 - digits);
    return new Moment(
            negative, fields[0], fields[1], fields[2], fields[3], fields[4], fields[5], micros)
        .checked(type);
  }

  static Moment of(LocalDateTime time) {
    return new Moment(
        false,
        time.getYear(),
        time.getMonthValue(),
        time.getDayOfMonth(),
        time.getHour(),
        time.getMinute(),
        time.getSecond(),
        time.getNano() / 1000);
  }

  /** Appends the stored form. Digits beyond the column's scale must be zero. */
  void write(Column column, ByteWriter out) {
    int fractionBytes = (column.scale() + 1) / 2;
    int fraction = micros / Decimals.powerOfTen(6 - 2 * fractionBytes);
    if (column.type() == ColumnType.DATE) {
      out.littleEndian(year << 9 | month << 5 | day, 3);
    } else if (column.type() == ColumnType.TIMESTAMP) {
      long seconds = equals(ZERO) ? 0 : dateTime().toEpochSecond(ZoneOffset.UTC);
      out.bigEndian(seconds, 4).bigEndian(fraction, fractionBytes);
    } else {
      long fields =
          ((year * 13L + month) << 5 | day) << 17 | (long) hour << 12 | (long) minute << 6 | second;
      long magnitude = fields << (8 * fractionBytes) | fraction;
      int width = Widths.width(column);
      out.bigEndian((negative ? -magnitude : magnitude) + (1L << (8 * width - 1)), width);
    }
  }

  /** Returns the java.time value for the type, or an {@link InvalidDate}. */
  Object toJava(ColumnType type) {
    if (type == ColumnType.TIME) {
      Duration length = Duration.ofSeconds(hour * 3600L + minute * 60L + second, micros * 1000L);
      return negative ? length.negated() : length;
    }
    if (month == 0 || day == 0 || day > Month.of(month).length(Year.isLeap(year))) {
      return new InvalidDate(year, month, day, hour, minute, second, micros);
    }
    return switch (type) {
      case DATE -> LocalDate.of(year, month, day);
      case TIMESTAMP ->
          Instant.ofEpochSecond(dateTime().toEpochSecond(ZoneOffset.UTC), micros * 1000L);
      default -> dateTime();
    };
  }

  /** Returns MySQL's notation, with {@code scale} digits of the fraction. */
  String format(ColumnType type, int scale) {
    StringBuilder text = new StringBuilder(26).append(negative ? "-" : "");
    if (type != ColumnType.TIME) {
      pad(text, year, 4).append('-');
      pad(text, month, 2).append('-');
      pad(text, day, 2);
    }
    if (type != ColumnType.DATE) {
      pad(text.append(type == ColumnType.TIME ? "" : " "), hour, 2).append(':');
      pad(text, minute, 2).append(':');
      pad(text, second, 2);
      if (scale > 0) {
        pad(text.append('.'), micros / Decimals.powerOfTen(6 - scale), scale);
      }
    }
    return text.toString();
  }

  /** Returns this, unless a field is beyond what MySQL stores in the type. */
  Moment checked(ColumnType type) {
    boolean time = type == ColumnType.TIME;
    if ((negative && !time)
        || year < 0
        || year > 9999
        || month > 12
        || day > 31
        || hour > (time ? MAX_HOURS : 23)
        || minute > 59
        || second > 59
        || micros > 999_999) {
      throw new MalformedBytesException("a " + type + " has a field out of range");
    }
    return this;
  }

  private LocalDateTime dateTime() {
    return LocalDateTime.of(year, month, day, hour, minute, second, micros * 1000);
  }

  private static Moment unpack(ColumnType type, boolean negative, long fields, long micros) {
    boolean time = type == ColumnType.TIME;
    int date = time ? 0 : (int) (fields >> 17);
    int hour = (int) (time ? fields >> 12 : fields >> 12 & 31);
    return new Moment(
            negative,
            (date >> 5) / 13,
            (date >> 5) % 13,
            date & 31,
            hour,
            (int) (fields >> 6 & 63),
            (int) (fields & 63),
            (int) micros)
        .checked(type);
  }

  private static StringBuilder pad(StringBuilder text, int value, int digits) {
    for (int missing = digits - 1; missing > 0 && value < Decimals.powerOfTen(missing); missing--) {
      text.append('0');
    }
    return text.append(value);
  }
}
