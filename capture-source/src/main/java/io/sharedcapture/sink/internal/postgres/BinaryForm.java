package io.sharedcapture.sink.internal.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Writes what {@link PostgresValues} gives in COPY's binary format, which spares both sides all
 * printing and parsing.
 */
final class BinaryForm {
  private static final byte[] HEADER =
      "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(StandardCharsets.ISO_8859_1);

  /** Dates and times count from the year 2000. */
  private static final long EPOCH_DAY = 10_957;

  private static final int NUMERIC_BASE = 10_000;
  private static final int NEGATIVE = 0x4000;
  private static final int TEXT_OID = 25;
  private static final int REAL_OID = 700;

  /** Appends one field with its length. The value is not null. */
  interface Writer {
    void append(Object value, ByteWriter out);
  }

  private BinaryForm() {}

  static void begin(ByteWriter out) {
    out.raw(HEADER);
  }

  static void end(ByteWriter out) {
    out.bigEndian(-1, 2);
  }

  /** Returns the writer for a type that {@linkplain PostgresType#holds holds} the values. */
  static Writer of(PostgresType type) {
    return switch (type.name()) {
      case "smallint" -> (value, out) -> fixed(((Number) value).longValue(), 2, out);
      case "integer" -> (value, out) -> fixed(((Number) value).longValue(), 4, out);
      case "bigint" -> (value, out) -> fixed(((Number) value).longValue(), 8, out);
      case "numeric" -> BinaryForm::numeric;
      case "real" -> (value, out) -> fixed(Float.floatToRawIntBits((Float) value), 4, out);
      case "double precision" ->
          (value, out) -> fixed(Double.doubleToRawLongBits(((Number) value).doubleValue()), 8, out);
      case "date" -> (value, out) -> fixed(days((LocalDate) value), 4, out);
      case "timestamp without time zone", "timestamp with time zone" ->
          (value, out) -> fixed(micros(value), 8, out);
      case "interval" ->
          (value, out) ->
              out.bigEndian(16, 4)
                  .bigEndian(((Duration) value).toNanos() / 1000, 8)
                  .bigEndian(0, 8);
      case "bit", "bit varying" ->
          (value, out) -> bits(((PostgresValues.Bits) value).digits(), out);
      case "bytea" -> (value, out) -> sized((byte[]) value, out);
      case "jsonb" -> (value, out) -> text("\1" + value, out); // The format's version comes first.
      case "text[]" -> (value, out) -> array((List<?>) value, TEXT_OID, BinaryForm::text, out);
      case "real[]" -> (value, out) -> vector((float[]) value, out);
      default -> BinaryForm::text;
    };
  }

  private static void fixed(long bits, int width, ByteWriter out) {
    out.bigEndian(width, 4).bigEndian(bits, width);
  }

  private static void sized(byte[] bytes, ByteWriter out) {
    out.bigEndian(bytes.length, 4).raw(bytes);
  }

  private static void text(Object value, ByteWriter out) {
    sized(((String) value).getBytes(UTF_8), out);
  }

  private static long days(LocalDate date) {
    return date.equals(PostgresValues.MINUS_INFINITY)
        ? Integer.MIN_VALUE
        : date.toEpochDay() - EPOCH_DAY;
  }

  private static long micros(Object value) {
    if (value.equals(PostgresValues.MINUS_INFINITY)) {
      return Long.MIN_VALUE;
    }
    Instant time =
        value instanceof LocalDateTime local ? local.toInstant(ZoneOffset.UTC) : (Instant) value;
    return (time.getEpochSecond() - EPOCH_DAY * 86_400) * 1_000_000 + time.getNano() / 1000;
  }

  /** Its digits are in base 10,000, counted from the point. */
  private static void numeric(Object value, ByteWriter out) {
    BigDecimal number =
        value instanceof BigDecimal decimal ? decimal : new BigDecimal(value.toString());
    int fraction = (number.scale() + 3) / 4;
    BigDecimal whole = number.abs().movePointRight(4 * fraction);
    int[] digits = new int[(whole.precision() + 3) / 4];
    if (digits.length <= 4) {
      long rest = whole.longValue();
      for (int i = digits.length - 1; i >= 0; i--, rest /= NUMERIC_BASE) {
        digits[i] = (int) (rest % NUMERIC_BASE);
      }
    } else {
      String text = whole.toPlainString();
      for (int i = digits.length - 1, end = text.length(); i >= 0; i--, end -= 4) {
        digits[i] = Integer.parseInt(text, Math.max(0, end - 4), end, 10);
      }
    }
    out.bigEndian(8 + 2L * digits.length, 4)
        .bigEndian(digits.length, 2)
        .bigEndian(digits.length - fraction - 1L, 2);
    out.bigEndian(number.signum() < 0 ? NEGATIVE : 0, 2).bigEndian(number.scale(), 2);
    for (int digit : digits) {
      out.bigEndian(digit, 2);
    }
  }

  private static void bits(String digits, ByteWriter out) {
    int bytes = (digits.length() + 7) / 8;
    long aligned = Long.parseUnsignedLong(digits, 2) << (8 * bytes - digits.length());
    out.bigEndian(4L + bytes, 4).bigEndian(digits.length(), 4).bigEndian(aligned, bytes);
  }

  private static void vector(float[] vector, ByteWriter out) {
    List<Float> elements = IntStream.range(0, vector.length).mapToObj(i -> vector[i]).toList();
    array(
        elements,
        REAL_OID,
        (value, to) -> fixed(Float.floatToRawIntBits((Float) value), 4, to),
        out);
  }

  /** It has one dimension, no NULL, and is numbered from 1. */
  private static void array(List<?> elements, int elementType, Writer element, ByteWriter out) {
    ByteWriter body = new ByteWriter().bigEndian(1, 4).bigEndian(0, 4).bigEndian(elementType, 4);
    body.bigEndian(elements.size(), 4).bigEndian(1, 4);
    elements.forEach(each -> element.append(each, body));
    sized(body.toByteArray(), out);
  }
}
