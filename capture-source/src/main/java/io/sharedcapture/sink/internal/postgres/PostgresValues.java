package io.sharedcapture.sink.internal.postgres;

import io.sharedcapture.change.EnumValue;
import io.sharedcapture.change.Geometry;
import io.sharedcapture.change.InvalidDate;
import io.sharedcapture.change.RawText;
import io.sharedcapture.change.Row;
import io.sharedcapture.change.SetValue;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.sink.Substitutes;
import io.sharedcapture.values.internal.row.MySqlCharset;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides what PostgreSQL gets for each value: the value itself, a substitute, or a refusal. */
record PostgresValues(Substitutes substitutes) {
  /** What stands for {@code -infinity}. */
  static final LocalDate MINUS_INFINITY = LocalDate.MIN;

  /** The digits of a BIT value. */
  record Bits(String digits) {}

  private static final Pattern JSON_ESCAPE = Pattern.compile("\\\\(u0000|.)");
  private static final int HAS_SRID = 0x2000_0000;

  /**
   * Returns null, a number, a String, bytes, a value of java.time, {@link Bits}, a list of labels
   * or a vector.
   *
   * @param keyed whether the value tells rows apart, so that no other may become the same
   */
  @Nullable Object of(Row row, int place, boolean keyed) throws UnholdableException {
    Object value = row.get(place);
    if (value == null || value instanceof byte[]) {
      return value;
    }
    Column column = row.schema().columns().get(place);
    if (value instanceof InvalidDate date) {
      return invalidDate(date, column, keyed);
    } else if (value instanceof RawText raw) {
      String text = decoded(raw, substitute(column, keyed, "bytes that are no character"));
      return column.type() == ColumnType.SET
          ? array(List.of(text.split(",", -1)), column, keyed)
          : column.type() == ColumnType.JSON ? json(text, column) : withoutNul(text, column, keyed);
    }
    return switch (column.type()) {
      case BIT -> bits(new BigInteger(value.toString()).toString(2), column.length());
      case ENUM -> label((EnumValue) value, column, keyed);
      case SET -> array(((SetValue) value).labels(), column, keyed);
      case JSON -> json((String) value, column);
      case GEOMETRY -> extendedWkb((Geometry) value);
      default -> value instanceof String text ? withoutNul(text, column, keyed) : value;
    };
  }

  private @Nullable LocalDate invalidDate(InvalidDate date, Column column, boolean keyed)
      throws UnholdableException {
    Substitutes.InvalidDates chosen = substitutes.invalidDates().orElse(null);
    boolean zero = date.equals(InvalidDate.ZERO);
    if (chosen == Substitutes.InvalidDates.MINUS_INFINITY && (zero || !keyed)) {
      return MINUS_INFINITY;
    } else if (chosen == Substitutes.InvalidDates.NULL && !keyed) {
      return null;
    }
    String what = zero ? "a zero date" : "a date that no calendar has";
    throw keyed && !zero
        ? inKey(column, what)
        : unholdable(
            column,
            what,
            keyed
                ? "Substitutes.forInvalidDates(MINUS_INFINITY), or with --invalid-dates minus-infinity"
                : "Substitutes.forInvalidDates, or with --invalid-dates");
  }

  private static Bits bits(String digits, int length) {
    return new Bits("0".repeat(length - digits.length()) + digits);
  }

  private String label(EnumValue value, Column column, boolean keyed) throws UnholdableException {
    if (keyed && value.number() == 0 && column.labels().contains("")) {
      throw inKey(column, "an invalid ENUM value beside an empty label");
    }
    return withoutNul(value.label(), column, keyed);
  }

  private List<String> array(List<String> labels, Column column, boolean keyed)
      throws UnholdableException {
    List<String> elements = new ArrayList<>();
    for (String label : labels) {
      elements.add(withoutNul(label, column, keyed));
    }
    return elements;
  }

  private String withoutNul(String text, Column column, boolean keyed) throws UnholdableException {
    return text.indexOf(0) < 0
        ? text
        : text.replace("\0", substitute(column, keyed, "a NUL character"));
  }

  private String json(String text, Column column) throws UnholdableException {
    if (!text.contains("\\u0000")
        || JSON_ESCAPE.matcher(text).results().noneMatch(PostgresValues::isNul)) {
      return text;
    }
    String escaped =
        substitute(column, false, "a NUL character")
            .chars()
            .mapToObj("\\u%04x"::formatted)
            .collect(Collectors.joining());
    return JSON_ESCAPE
        .matcher(text)
        .replaceAll(escape -> Matcher.quoteReplacement(isNul(escape) ? escaped : escape.group()));
  }

  private static boolean isNul(MatchResult escape) {
    return escape.group().length() > 2;
  }

  private static String decoded(RawText raw, String substitute) {
    MySqlCharset charset = MySqlCharset.named(raw.charset()).orElseThrow();
    int unit = Objects.requireNonNull(charset.encode(" ")).length;
    int longest = charset == MySqlCharset.BINARY ? 4 : charset.maxBytesPerCharacter();
    byte[] bytes = raw.bytes();
    StringBuilder text = new StringBuilder();
    for (int at = 0; at < bytes.length; ) {
      String character = null;
      int length = 0;
      while (character == null && length + unit <= Math.min(longest, bytes.length - at)) {
        length += unit;
        character = charset.decode(bytes, at, length);
      }
      text.append(character == null ? substitute : character);
      at += character == null ? unit : length;
    }
    return text.toString();
  }

  /** PostGIS's own form, which has the SRID. MySQL stores shapes little-endian, longitude first. */
  private static byte[] extendedWkb(Geometry shape) {
    byte[] wkb = shape.wkb();
    if (shape.srid() == 0 || wkb.length < 5) {
      return wkb;
    }
    ByteOrder order = wkb[0] == 0 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
    return ByteBuffer.allocate(wkb.length + 4)
        .order(order)
        .put(wkb[0])
        .putInt(ByteBuffer.wrap(wkb).order(order).getInt(1) | HAS_SRID)
        .putInt((int) shape.srid())
        .put(wkb, 5, wkb.length - 5)
        .array();
  }

  private String substitute(Column column, boolean keyed, String what) throws UnholdableException {
    if (keyed) {
      throw inKey(column, what);
    }
    return substitutes
        .badCharacters()
        .orElseThrow(
            () ->
                unholdable(column, what, "Substitutes.forBadCharacters, or with --bad-characters"));
  }

  private static UnholdableException unholdable(Column column, String what, String option) {
    return new UnholdableException(
        "column %s has %s, which PostgreSQL cannot hold: map it with %s"
            .formatted(column.name(), what, option));
  }

  private static UnholdableException inKey(Column column, String what) {
    return new UnholdableException(
        ("key column %s has %s, which PostgreSQL cannot hold, and a substitute could make two rows one:"
                + " change it on the source and reload, or leave the row out with a predicate")
            .formatted(column.name(), what));
  }
}
