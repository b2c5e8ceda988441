package io.sharedcapture.values.internal.row;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import io.sharedcapture.values.internal.bytes.MalformedBytesException;
import java.math.BigDecimal;
import java.sql.SQLDataException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * SQL for a value in a JSON document that parsing its text would change. The server's parser makes
 * a double of a DECIMAL and a string of a date, and can miss a long double by its last digit.
 *
 * @param form an expression that values of one type share, in which {@code @} stands for the text
 * @param text a number, a date, hexadecimal or base64, so never anything that could end a literal
 */
record JsonScalarSql(String form, String text) {
  private static final int EXACT_DIGITS = 15;
  private static final int EXACT_EXPONENT = 22;
  private static final int MAX_PRECISION = 65;
  private static final int MAX_SCALE = 30;
  private static final int MAX_VARBINARY = 16_000;
  private static final int MAX_HOURS_ON_8 = 631;
  private static final String KEEPS_HOURS =
      "JSON_UNQUOTE(CAST(TIME '32:00:00' AS JSON)) LIKE '32%'";
  private static final Pattern OPAQUE = Pattern.compile("base64:type(\\d{1,3}):([\\w+/=\\\\]*)");

  /** Returns whether parsing would change the scalar's value or its type. */
  static boolean isNeeded(JsonType type, JsonScalars scalar) {
    if (type != JsonType.DOUBLE || scalar.parsedType() != type) {
      return type != scalar.parsedType();
    }
    BigDecimal number = number(scalar.content());
    return number.precision() > EXACT_DIGITS || Math.abs(number.scale()) > EXACT_EXPONENT;
  }

  /**
   * Returns the SQL, which may rely on a value that it adds to {@code columns}.
   *
   * @throws SQLDataException if no statement can make the value
   */
  static JsonScalarSql of(JsonType type, JsonScalars scalar, JsonColumnValues columns)
      throws SQLDataException {
    String text = scalar.content();
    return switch (type) {
      case INTEGER -> cast(number(text).toString(), "SIGNED");
      case UNSIGNED -> cast(number(text).toString(), "UNSIGNED");
      case DOUBLE -> cast(Double.toString(Double.parseDouble(text)), "DOUBLE");
      case DECIMAL -> decimal(number(text));
      case DATE -> cast(moment(ColumnType.DATE, text), "DATE");
      case TIME -> time(moment(ColumnType.TIME, text));
      case DATETIME -> cast(moment(ColumnType.DATETIME, text), "DATETIME(6)");
      case TIMESTAMP -> timestamp(moment(ColumnType.DATETIME, text), columns);
      case OPAQUE -> opaque(text, columns);
      case STRING -> throw new MalformedBytesException("JSON text has a number for a string");
    };
  }

  /** Returns the expression with the text in its place. */
  String sql() {
    return form.replace("@", "'" + text + "'");
  }

  private static JsonScalarSql cast(String text, String type) {
    return new JsonScalarSql("CAST(@ AS " + type + ")", text);
  }

  /** A literal with a point is a DECIMAL too, and can be longer than any declared one. */
  private static JsonScalarSql decimal(BigDecimal number) {
    String digits = number.toPlainString();
    return number.precision() <= MAX_PRECISION && number.scale() <= MAX_SCALE
        ? cast(digits, "DECIMAL(" + MAX_PRECISION + "," + number.scale() + ")")
        : new JsonScalarSql(number.scale() > 0 ? digits : digits + ".", "");
  }

  /**
   * On its way into JSON, MySQL 8 takes each 32 hours of a TIME for 24. There it is given the TIME
   * that comes out right, if there is one.
   */
  private static JsonScalarSql time(String text) {
    int hours = Math.abs(Integer.parseInt(text.substring(0, text.indexOf(':'))));
    if (hours < 32) {
      return cast(text, "TIME(6)");
    }
    String lost = (text.startsWith("-") ? "-" : "") + 8 * Math.min(hours / 24, 25) + ":00:00";
    String longer = "CAST(CAST(ADDTIME(CAST(@ AS TIME(6)), '" + lost + "') AS TIME(6)) AS JSON)";
    return new JsonScalarSql(
        "IF(%s, CAST(CAST(@ AS TIME(6)) AS JSON), %s)"
            .formatted(KEEPS_HOURS, hours > MAX_HOURS_ON_8 ? JsonSql.REFUSE : longer),
        text);
  }

  /** It has the fields of its writer's time zone, which near either end are no TIMESTAMP in UTC. */
  private static JsonScalarSql timestamp(String text, JsonColumnValues columns)
      throws SQLDataException {
    boolean inRange =
        text.compareTo("1970-01-01 00:00:01") > 0 && text.compareTo("2038-01-19 03:14:08") < 0;
    if (!inRange && !text.startsWith("0000")) {
      throw unwritable("a TIMESTAMP whose local time is outside that type's range in UTC");
    }
    return columns.add("TIMESTAMP(6)", text.getBytes(US_ASCII));
  }

  private static JsonScalarSql opaque(String text, JsonColumnValues columns)
      throws SQLDataException {
    Matcher parts = OPAQUE.matcher(text);
    if (!parts.matches()) {
      return wideText(text);
    }
    byte[] bytes = Base64.getMimeDecoder().decode(parts.group(2).replace("\\n", ""));
    int fieldType = Integer.parseInt(parts.group(1));
    int length = bytes.length;
    if (fieldType == FieldTypes.VARCHAR) {
      // A function's result that may be longer counts as a BLOB. A literal never does.
      return length <= MAX_VARBINARY
          ? new JsonScalarSql("LEFT(UNHEX(@), " + MAX_VARBINARY + ")", hex(bytes))
          : new JsonScalarSql("x'" + hex(bytes) + "'", "");
    }
    String columnType =
        switch (fieldType) {
          case FieldTypes.BIT -> length > 0 && length <= 8 ? "BIT(" + 8 * length + ")" : null;
          case FieldTypes.STRING -> length < 1 << 8 ? "BINARY(" + length + ")" : null;
          case FieldTypes.TINY_BLOB -> length < 1 << 8 ? "TINYBLOB" : null;
          case FieldTypes.BLOB -> length < 1 << 16 ? "BLOB" : null;
          case FieldTypes.MEDIUM_BLOB -> "MEDIUMBLOB";
          case FieldTypes.LONG_BLOB -> "LONGBLOB";
          default -> null;
        };
    if (columnType == null) {
      throw unwritable(length + " bytes of field type " + fieldType);
    }
    return columns.add(columnType, bytes);
  }

  /** The server keeps text in UTF-16, UTF-32 or UCS-2 as bytes, and prints them as a string. */
  private static JsonScalarSql wideText(String escaped) throws SQLDataException {
    ByteWriter bytes = new ByteWriter();
    for (int at = 0; at < escaped.length(); ) {
      char next = escaped.charAt(at++);
      if (next != '\\') {
        bytes.u8(next);
      } else if (escaped.charAt(at++) == 'u') {
        bytes.u8(HexFormat.fromHexDigits(escaped, at, at + 4));
        at += 4;
      } else {
        bytes.u8("\"\\\b\f\n\r\t".charAt("\"\\bfnrt".indexOf(escaped.charAt(at - 1))));
      }
    }
    if (bytes.size() % 2 != 0) {
      throw unwritable(bytes.size() + " bytes of field type " + FieldTypes.VAR_STRING);
    }
    return new JsonScalarSql(
        "JSON_EXTRACT(JSON_ARRAY(CONVERT(UNHEX(@) USING ucs2)), '$[0]')", hex(bytes.toByteArray()));
  }

  private static SQLDataException unwritable(String what) {
    return new SQLDataException(
        "a JSON document holds " + what + ", which no statement can write", "22000");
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
