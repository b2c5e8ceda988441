package io.sharedcapture.core.internal.statement.alter;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.core.internal.statement.syntax.UnreadableException;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnDefault;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.values.internal.row.MySqlCharset;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Turns a literal into the default that the server reports for a column. It takes only the plain
 * spellings, which need no rounding and mean the same in every session.
 */
final class Defaults {
  private static final int FLOAT_DIGITS = 6;
  private static final int DOUBLE_DIGITS = 15;
  private static final String ZERO_DATE = "0000-00-00";
  private static final String MIDNIGHT = "00:00:00";
  private static final Pattern NUMBER = Pattern.compile("[+-]?(\\d+(\\.\\d*)?|\\.\\d+)");
  private static final Pattern DATE_TIME =
      Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?: (\\d\\d:\\d\\d:\\d\\d)(?:\\.(\\d+))?)?");
  private static final Pattern TIME =
      Pattern.compile("((?!-00:00:00)-?[1-8]?\\d\\d:\\d\\d:\\d\\d)(?:\\.(\\d+))?");

  private Defaults() {}

  static @Nullable ColumnDefault of(Literal literal, Column column) {
    if (literal instanceof Literal.Null) {
      return null;
    }
    if (literal instanceof Literal.Now) {
      return ColumnDefault.now();
    }
    return switch (column.type()) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, DECIMAL ->
          ColumnDefault.literal(exact(number(literal), column));
      case FLOAT, DOUBLE -> ColumnDefault.literal(approximate(number(literal), column));
      case YEAR -> ColumnDefault.literal(year(literal));
      case DATE, DATETIME, TIMESTAMP -> ColumnDefault.literal(dateTime(literal, column));
      case TIME -> ColumnDefault.literal(time(literal, column));
      case CHAR, VARCHAR -> ColumnDefault.literal(string(text(literal), column));
      case ENUM -> ColumnDefault.literal(label(quoted(literal), column));
      case SET -> ColumnDefault.literal(labels(quoted(literal), column));
      case BINARY, VARBINARY -> ColumnDefault.bytes(binary(literal, column));
      case BIT -> ColumnDefault.literal(bits(literal, column));
      default -> throw unsure();
    };
  }

  /** Says whether a column's default is a date that copying its table can turn into zeros. */
  static boolean isOddDate(Column column) {
    Matcher parts =
        DATE_TIME.matcher(column.defaultValue() == null ? "" : column.defaultValue().text());
    return Retype.isMoment(column)
        && parts.matches()
        && !parts.group(1).equals(ZERO_DATE)
        && !isInCalendar(parts.group(1));
  }

  static String withoutPadding(String text) {
    int end = text.length();
    while (end > 0 && text.charAt(end - 1) == ' ') {
      end--;
    }
    return text.substring(0, end);
  }

  private static String exact(BigDecimal value, Column column) {
    require(value.stripTrailingZeros().scale() <= column.scale());
    String digits = value.setScale(column.scale(), RoundingMode.UNNECESSARY).toPlainString();
    int width =
        column.type().isInteger()
            ? column.displayWidth()
            : column.length() + Integer.signum(column.scale());
    return column.zerofill() ? "0".repeat(Math.max(0, width - digits.length())) + digits : digits;
  }

  /** Takes the numbers that survive the trip through binary and print without an exponent. */
  private static String approximate(BigDecimal value, Column column) {
    BigDecimal shortest = value.stripTrailingZeros();
    int digits = column.type() == ColumnType.FLOAT ? FLOAT_DIGITS : DOUBLE_DIGITS;
    int scale = column.length() > 0 ? column.scale() : Math.max(shortest.scale(), 0);
    require(
        !column.zerofill()
            && shortest.scale() <= scale
            && Math.max(shortest.precision() - shortest.scale(), 0) + scale <= digits);
    return shortest.setScale(scale, RoundingMode.UNNECESSARY).toPlainString();
  }

  private static String year(Literal literal) {
    String year = isZero(literal) ? "0000" : text(literal);
    require(year.matches("\\d{4}"));
    return year;
  }

  private static String dateTime(Literal literal, Column column) {
    Matcher parts = DATE_TIME.matcher(isZero(literal) ? ZERO_DATE : quoted(literal));
    require(parts.matches());
    String date = parts.group(1);
    String time = parts.group(2) == null ? MIDNIGHT : parts.group(2);
    require(date.equals(ZERO_DATE) ? parts.group().matches("[^1-9]*") : isInCalendar(date));
    if (column.type() == ColumnType.TIMESTAMP && !date.equals(ZERO_DATE)) {
      throw new UnreadableException("a default depends on the session's time zone");
    }
    if (column.type() == ColumnType.DATE) {
      require(parts.group(2) == null);
      return date;
    }
    return date + " " + time + fraction(parts.group(3), column);
  }

  /** The server may turn any other date into zero, depending on the SQL mode. */
  private static boolean isInCalendar(String date) {
    try {
      return LocalDate.parse(date).getYear() > 0;
    } catch (DateTimeParseException e) {
      return false;
    }
  }

  private static String time(Literal literal, Column column) {
    Matcher parts = TIME.matcher(isZero(literal) ? MIDNIGHT : quoted(literal));
    require(parts.matches());
    return parts.group(1) + fraction(parts.group(2), column);
  }

  private static String fraction(@Nullable String typed, Column column) {
    String digits = typed == null ? "" : typed;
    require(digits.length() <= column.scale());
    return column.scale() == 0 ? "" : "." + digits + "0".repeat(column.scale() - digits.length());
  }

  private static String string(String text, Column column) {
    Repertoire.require(text, MySqlCharset.of(column));
    require(text.codePointCount(0, text.length()) <= column.length());
    return column.type() == ColumnType.CHAR ? withoutPadding(text) : text;
  }

  private static String label(String text, Column column) {
    String wanted = withoutPadding(text);
    boolean anyCase = String.valueOf(column.collation()).endsWith("_ci") && Names.isAscii(wanted);
    List<String> matches =
        column.labels().stream()
            .filter(label -> anyCase ? label.equalsIgnoreCase(wanted) : label.equals(wanted))
            .toList();
    require(matches.size() == 1);
    return matches.get(0);
  }

  private static String labels(String text, Column column) {
    if (text.isEmpty()) {
      return text;
    }
    List<String> chosen = Arrays.stream(text.split(",", -1)).map(t -> label(t, column)).toList();
    require(!chosen.contains(""));
    return column.labels().stream().filter(chosen::contains).collect(Collectors.joining(","));
  }

  private static String binary(Literal literal, Column column) {
    byte[] bytes = bytes(literal);
    require(bytes.length <= column.length());
    int length = column.type() == ColumnType.BINARY ? column.length() : bytes.length;
    return HexFormat.of().formatHex(Arrays.copyOf(bytes, length));
  }

  private static String bits(Literal literal, Column column) {
    BigInteger value;
    if (literal instanceof Literal.Numeric number) {
      require(number.value().scale() == 0 && number.value().signum() >= 0);
      value = number.value().toBigInteger();
    } else {
      value = new BigInteger(1, bytes(literal));
    }
    require(value.bitLength() <= column.length());
    return value.toString();
  }

  private static byte[] bytes(Literal literal) {
    if (literal instanceof Literal.Bytes bytes) {
      return bytes.value();
    }
    require(!(literal instanceof Literal.Text text) || text.utf8());
    return text(literal).getBytes(UTF_8);
  }

  private static BigDecimal number(Literal literal) {
    String text = text(literal);
    require(NUMBER.matcher(text).matches());
    return new BigDecimal(text);
  }

  private static String text(Literal literal) {
    return literal instanceof Literal.Numeric number
        ? number.value().toPlainString()
        : quoted(literal);
  }

  private static String quoted(Literal literal) {
    if (literal instanceof Literal.Text text) {
      return text.value();
    }
    throw unsure();
  }

  private static boolean isZero(Literal literal) {
    return literal instanceof Literal.Numeric number && number.value().signum() == 0;
  }

  private static void require(boolean plain) {
    if (!plain) {
      throw unsure();
    }
  }

  private static UnreadableException unsure() {
    return new UnreadableException("the server's reading of a default cannot be worked out");
  }
}
