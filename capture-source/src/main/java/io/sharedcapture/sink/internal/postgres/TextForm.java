package io.sharedcapture.sink.internal.postgres;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes what {@link PostgresValues} gives as text, which its type reads under any settings of the
 * session.
 */
final class TextForm {

  private TextForm() {}

  /** Returns what stands for a value in a statement. */
  static String literal(@Nullable Object value) {
    return value == null ? "NULL" : Names.literal(of(value));
  }

  static String of(Object value) {
    if (value instanceof BigDecimal number) {
      return number.toPlainString();
    } else if (value instanceof Float number) {
      return Double.toString(number); // As a double it is exact in either type of column.
    } else if (value instanceof LocalDate || value instanceof LocalDateTime) {
      return value.equals(PostgresValues.MINUS_INFINITY) ? "-infinity" : inEra(value.toString());
    } else if (value instanceof Duration length) {
      return length.toNanos() / 1000 + " microseconds";
    } else if (value instanceof byte[] bytes) {
      return "\\x" + HexFormat.of().formatHex(bytes);
    } else if (value instanceof PostgresValues.Bits bits) {
      return bits.digits();
    } else if (value instanceof float[] vector) {
      return Arrays.toString(vector).replace('[', '{').replace(']', '}');
    } else if (value instanceof List<?> labels) {
      return labels.stream()
          .map(label -> '"' + escaped((String) label) + '"')
          .collect(Collectors.joining(",", "{", "}"));
    }
    return value.toString();
  }

  /** The year 0 is the one that PostgreSQL calls 1 BC. */
  private static String inEra(String iso) {
    return iso.startsWith("0000") ? "0001" + iso.substring(4) + " BC" : iso;
  }

  private static String escaped(String text) {
    return text.replace("\\", "\\\\").replace("\"", "\\\"");
  }
}
