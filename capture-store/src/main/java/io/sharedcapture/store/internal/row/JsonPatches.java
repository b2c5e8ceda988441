package io.sharedcapture.store.internal.row;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.store.internal.bytes.MalformedBytesException;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Mends what parsing a JSON document's text would change. The server's parser makes a double of a
 * DECIMAL and a string of a date, and can miss a long double by its last digit. So each such value
 * is put in again by {@code JSON_REPLACE}, from digits, base64 and hexadecimal literals alone.
 */
final class JsonPatches {
  private static final int EXACT_DIGITS = 15;
  private static final int EXACT_EXPONENT = 22;
  private static final Pattern OPAQUE = Pattern.compile("base64:type(\\d{1,3}):([\\w+/=\\\\]*)");

  private final JsonColumnValues columnValues = new JsonColumnValues();

  private JsonPatches() {}

  /** Returns SQL for the document, given SQL that parses its text. */
  static String exact(JsonDocument document, String parsed) {
    JsonPatches patches = new JsonPatches();
    StringBuilder arguments = new StringBuilder();
    for (JsonScalars scalar = new JsonScalars(document.text()); scalar.next(); ) {
      String value = patches.value(document.typeOf(scalar), scalar);
      if (value != null) {
        arguments.append(",_utf8mb4 x'").append(hex(scalar.path().getBytes(UTF_8))).append("',");
        arguments.append(value);
      }
    }
    return arguments.isEmpty()
        ? parsed
        : patches.columnValues.around("JSON_REPLACE(" + parsed + arguments + ")");
  }

  /** Returns SQL for the scalar, or null if parsing gives the right one, or nothing does. */
  private @Nullable String value(JsonType type, JsonScalars scalar) {
    if (type != JsonType.DOUBLE && type == scalar.parsedType()) {
      return null;
    }
    String text = scalar.content();
    return switch (type) {
      case INTEGER -> "CAST(" + number(text) + " AS SIGNED)";
      case UNSIGNED -> "CAST(" + number(text) + " AS UNSIGNED)";
      case DOUBLE -> real(text);
      // A literal with a point is a DECIMAL of just that scale.
      case DECIMAL -> number(text).scale() > 0 ? text : "CAST(" + number(text) + " AS DECIMAL(65))";
      case DATE -> "CAST('" + moment(ColumnType.DATE, text) + "' AS DATE)";
      case TIME -> time(moment(ColumnType.TIME, text));
      case DATETIME -> dateTime(moment(ColumnType.DATETIME, text));
      case TIMESTAMP -> timestamp(moment(ColumnType.DATETIME, text));
      case OPAQUE -> opaque(text);
      case STRING -> null;
    };
  }

  private static @Nullable String real(String digits) {
    BigDecimal number = number(digits);
    if (number.precision() <= EXACT_DIGITS && Math.abs(number.scale()) <= EXACT_EXPONENT) {
      return null;
    }
    return digits.contains("e") || digits.contains("E") ? digits : digits + "e0";
  }

  /** MySQL 8 changes a TIME of 32 hours or more on its way into JSON. There it stays a string. */
  private static String time(String text) {
    return "IF(JSON_UNQUOTE(%1$s) = '%2$s', %1$s, CAST('\"%2$s\"' AS JSON))"
        .formatted("CAST(CAST('" + text + "' AS TIME(6)) AS JSON)", text);
  }

  private static String dateTime(String text) {
    return "CAST('" + text + "' AS DATETIME(6))";
  }

  /** It has the fields of its writer's time zone, which near either end are no TIMESTAMP in UTC. */
  private String timestamp(String text) {
    boolean inRange =
        text.compareTo("1970-01-01 00:00:01") > 0 && text.compareTo("2038-01-19 03:14:08") < 0;
    return inRange || text.startsWith("0000")
        ? columnValues.add("TIMESTAMP(6)", text.getBytes(US_ASCII))
        : dateTime(text);
  }

  private @Nullable String opaque(String text) {
    Matcher parts = OPAQUE.matcher(text);
    if (!parts.matches()) {
      return null;
    }
    byte[] bytes = Base64.getMimeDecoder().decode(parts.group(2).replace("\\n", ""));
    return switch (Integer.parseInt(parts.group(1))) {
      case FieldTypes.VARCHAR -> "x'" + hex(bytes) + "'";
      case FieldTypes.BIT -> columnValues.add("BIT(" + 8 * bytes.length + ")", bytes);
      case FieldTypes.TINY_BLOB -> columnValues.add("TINYBLOB", bytes);
      case FieldTypes.MEDIUM_BLOB -> columnValues.add("MEDIUMBLOB", bytes);
      case FieldTypes.LONG_BLOB -> columnValues.add("LONGBLOB", bytes);
      case FieldTypes.BLOB -> columnValues.add("BLOB", bytes);
      case FieldTypes.STRING ->
          bytes.length < 256 ? columnValues.add("BINARY(" + bytes.length + ")", bytes) : null;
      default -> null;
    };
  }

  private static BigDecimal number(String digits) {
    try {
      return new BigDecimal(digits);
    } catch (NumberFormatException e) {
      throw new MalformedBytesException("JSON text has a malformed number");
    }
  }

  private static String moment(ColumnType type, String text) {
    return Moment.parse(type, text.getBytes(US_ASCII)).format(type, 6);
  }

  private static String hex(byte[] bytes) {
    return HexFormat.of().formatHex(bytes);
  }
}
