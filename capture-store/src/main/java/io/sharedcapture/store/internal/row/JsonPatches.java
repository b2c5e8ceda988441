package io.sharedcapture.store.internal.row;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.store.internal.bytes.MalformedBytesException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Mends what parsing a JSON document's text would change. The server's parser makes a double of a
 * DECIMAL and a string of a date, and can miss a long double by its last digit. So each such value
 * is put in again by {@code JSON_REPLACE}, from digits and hexadecimal literals alone.
 */
final class JsonPatches {
  private static final long MAX_PARSED_AS_SIGNED = 0xFFFFFFFFL;
  private static final int EXACT_DIGITS = 15;
  private static final int EXACT_EXPONENT = 22;

  /** A container that is being read: an array at an index, or an object at a quoted key. */
  private static final class Level {
    int index;
    @Nullable String key;
    boolean expectsKey;
  }

  private final boolean wanted;

  /** SQL for values of which the binary form tells more than the text, by their place in it. */
  private final Map<Integer, String> typed = new HashMap<>();

  JsonPatches(boolean wanted) {
    this.wanted = wanted;
  }

  /** Returns SQL for the document, given SQL that parses its text. */
  static String exact(Cell json, String parsed) {
    JsonPatches patches = new JsonPatches(true);
    String arguments =
        patches.arguments(JsonPrinter.print(json.image(), json.from(), json.to(), patches));
    return arguments.isEmpty() ? parsed : "JSON_REPLACE(" + parsed + arguments + ")";
  }

  void integer(int at, long value, boolean unsigned) {
    if (wanted && value >= 0 && unsigned != (value > MAX_PARSED_AS_SIGNED)) {
      typed.put(at, "CAST(" + value + (unsigned ? " AS UNSIGNED)" : " AS SIGNED)"));
    }
  }

  void decimal(int at, String digits) {
    if (wanted) {
      typed.put(at, decimalSql(digits));
    }
  }

  /** MySQL 8.0 would cut the hours of a TIME beyond a day, so that stays a string. */
  void moment(int at, ColumnType type, int hour, String text) {
    if (wanted && hour < 24) {
      typed.put(at, "CAST('" + text + "' AS " + type + (type == ColumnType.DATE ? ")" : "(6))"));
    }
  }

  /** No expression gives the other field types. They stay strings, which print alike. */
  void opaque(int at, int fieldType, byte[] content) {
    if (wanted && fieldType == FieldTypes.VARCHAR) {
      typed.put(at, "x'" + HexFormat.of().formatHex(content) + "'");
    }
  }

  private String arguments(byte[] text) {
    StringBuilder arguments = new StringBuilder();
    List<Level> levels = new ArrayList<>(List.of(new Level()));
    for (int at = 0; at < text.length; ) {
      Level level = levels.get(levels.size() - 1);
      int end = tokenEnd(text, at);
      switch (text[at]) {
        case '{', '[' -> {
          Level inner = new Level();
          inner.expectsKey = text[at] == '{';
          levels.add(inner);
        }
        case '}', ']' -> {
          if (levels.size() == 1) {
            throw new MalformedBytesException("JSON text closes more than it opens");
          }
          levels.remove(levels.size() - 1);
        }
        case ',' -> {
          level.index++;
          level.expectsKey = level.key != null;
        }
        case ':' -> level.expectsKey = false;
        case ' ' -> {}
        default -> {
          if (level.expectsKey) {
            level.key = new String(text, at, end - at, UTF_8);
          } else {
            String sql = typed.containsKey(at) ? typed.get(at) : numberSql(text, at, end);
            if (sql != null) {
              arguments.append(',').append(path(levels)).append(',').append(sql);
            }
          }
        }
      }
      at = end;
    }
    return arguments.toString();
  }

  private static int tokenEnd(byte[] text, int start) {
    int at = start + 1;
    if (text[start] == '"') {
      while (at < text.length && text[at] != '"') {
        at += text[at] == '\\' ? 2 : 1;
      }
      return Math.min(at + 1, text.length);
    }
    if ("{}[],: ".indexOf(text[start]) < 0) {
      while (at < text.length && "}],".indexOf(text[at]) < 0) {
        at++;
      }
    }
    return at;
  }

  private static String path(List<Level> levels) {
    StringBuilder path = new StringBuilder("$");
    boolean plain = true;
    for (Level level : levels.subList(1, levels.size())) {
      path.append(level.key == null ? "[" + level.index + "]" : "." + level.key);
      plain &= level.key == null;
    }
    return plain
        ? "'" + path + "'"
        : "_utf8mb4 x'" + HexFormat.of().formatHex(path.toString().getBytes(UTF_8)) + "'";
  }

  /** Returns SQL for a number that would not print the same after parsing, else null. */
  private static @Nullable String numberSql(byte[] text, int start, int end) {
    if (text[start] != '-' && (text[start] < '0' || text[start] > '9')) {
      return null;
    }
    String digits = new String(text, start, end - start, US_ASCII);
    BigDecimal number;
    try {
      number = new BigDecimal(digits);
    } catch (NumberFormatException e) {
      throw new MalformedBytesException("JSON text has a malformed number");
    }
    boolean exponent = digits.contains("e");
    if (!exponent && number.scale() == 0) {
      return number.unscaledValue().bitLength() <= (number.signum() < 0 ? 63 : 64)
          ? null
          : decimalSql(digits);
    }
    if (!exponent && !digits.equals(JsonPrinter.number(Double.parseDouble(digits)))) {
      return decimalSql(digits);
    }
    if (number.precision() <= EXACT_DIGITS && Math.abs(number.scale()) <= EXACT_EXPONENT) {
      return null;
    }
    return exponent ? digits : digits + "e0";
  }

  /** A literal with a point is a DECIMAL of just that scale. */
  private static String decimalSql(String digits) {
    return digits.contains(".") ? digits : "CAST(" + digits + " AS DECIMAL(65))";
  }
}
