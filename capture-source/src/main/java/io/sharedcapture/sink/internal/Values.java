package io.sharedcapture.sink.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.change.InvalidDate;
import io.sharedcapture.change.Row;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnDefault;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.row.RowImages;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Single values, as rows of one column. */
public final class Values {
  private Values() {}

  /** Returns a row of one column, given what {@link RowImages#of} takes. */
  static Row row(TableName table, Column column, @Nullable Object value) {
    return RowImages.of(
        TableSchema.of(table, List.of(column)), Collections.singletonMap(column.name(), value));
  }

  /**
   * Returns what MySQL gives old rows when it adds the column, unless each may get its own value.
   */
  public static Optional<Row> ofAdded(TableName table, Column column) {
    ColumnDefault stated = column.defaultValue();
    if (column.isGenerated()
        || column.autoIncrement()
        || (stated != null && !stated.isConstant())) {
      return Optional.empty();
    }
    try {
      Object value =
          stated != null ? parse(column, stated) : column.nullable() ? null : implicit(column);
      return Optional.of(row(table, column, value));
    } catch (CaptureException | NumberFormatException unknown) {
      return Optional.empty();
    }
  }

  private static Object parse(Column column, ColumnDefault stated) {
    if (stated.kind() == ColumnDefault.Kind.BYTES) {
      return HexFormat.of().parseHex(stated.text());
    }
    return switch (column.type()) {
      case FLOAT, DOUBLE -> Double.valueOf(stated.text());
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, DECIMAL, BIT, YEAR ->
          new BigDecimal(stated.text());
      default -> column.type().isBinary() ? stated.text().getBytes(UTF_8) : stated.text();
    };
  }

  /** Returns null for a type whose implicit default is no value of that type. */
  private static @Nullable Object implicit(Column column) {
    return switch (column.type()) {
      case DATE, DATETIME, TIMESTAMP -> InvalidDate.ZERO;
      case TIME -> Duration.ZERO;
      case ENUM -> 1;
      case JSON, GEOMETRY, VECTOR -> null;
      default -> column.type().isText() ? "" : column.type().isBinary() ? new byte[0] : 0;
    };
  }
}
