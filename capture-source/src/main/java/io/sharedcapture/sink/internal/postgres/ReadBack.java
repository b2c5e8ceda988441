package io.sharedcapture.sink.internal.postgres;

import io.sharedcapture.change.InvalidDate;
import io.sharedcapture.change.Row;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.row.RowImages;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Makes a source's values of a copy's, for the types that a key can have. */
public final class ReadBack {
  private ReadBack() {}

  /**
   * Reads a row of {@linkplain Fields#readable readable} values. There is none if the source could
   * not hold them.
   *
   * @param before how many columns of the result come first
   */
  public static Optional<Row> row(TableSchema source, ResultSet result, int before)
      throws SQLException {
    Map<String, @Nullable Object> values = new HashMap<>();
    try {
      for (int i = 0; i < source.columns().size(); i++) {
        Column column = source.columns().get(i);
        String text = result.getString(before + i + 1);
        values.put(column.name(), text == null ? null : value(column, text));
      }
      return Optional.of(RowImages.of(source, values));
    } catch (CaptureException | NumberFormatException | ArithmeticException e) {
      return Optional.empty();
    }
  }

  private static Object value(Column column, String text) {
    return switch (column.type()) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, YEAR, DECIMAL -> new BigDecimal(text);
      case FLOAT, DOUBLE -> Double.valueOf(text);
      case BIT -> new BigInteger(text, 2);
      case TIME -> Duration.ofNanos(new BigDecimal(text).movePointRight(9).longValueExact());
      case DATE, DATETIME, TIMESTAMP ->
          text.equals("-infinity")
              ? InvalidDate.ZERO
              : text.replaceFirst("^0001(.*) BC$", "0000$1");
      case ENUM -> text.isEmpty() && !column.labels().contains("") ? 0 : text;
      default -> column.type().isBinary() ? HexFormat.of().parseHex(text) : text;
    };
  }
}
