package io.sharedcapture.flink.internal.table;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableSchema;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Writes the values of some columns as one text, which stays the same when their types are widened.
 */
final class KeyText {
  private KeyText() {}

  /** Returns the text of a row's key. Equal texts mean identical values. */
  static String of(Row row, List<String> declaredKey) {
    StringBuilder text = new StringBuilder();
    if (declaredKey.size() < 2) {
      row.key().forEach(value -> append(plain(value), text));
    } else {
      declaredKey.forEach(name -> append(plain(Objects.requireNonNull(row.get(name))), text));
    }
    return text.toString();
  }

  /** Returns a key's columns as its text has them. A declared key's order outlasts the source's. */
  static List<Column> columns(TableSchema schema, List<String> declaredKey) {
    return declaredKey.size() < 2
        ? schema.keyColumns()
        : declaredKey.stream().map(schema::column).toList();
  }

  /**
   * Returns the text by which a foreign key finds a row, in lower case where the collation ignores
   * that; or null if a column is NULL or missing, so that the row refers to nothing.
   */
  static @Nullable String asReference(Row row, List<String> columns) {
    StringBuilder text = new StringBuilder();
    for (String name : columns) {
      int place = row.schema().indexOf(name);
      Object value = place < 0 ? null : row.get(place);
      if (value == null) {
        return null;
      }
      boolean anyCase =
          String.valueOf(row.schema().columns().get(place).collation()).endsWith("_ci");
      append(anyCase ? plain(value).toLowerCase(Locale.ROOT) : plain(value), text);
    }
    return text.toString();
  }

  /** Returns whether each value of one column has the same text in the other. */
  static boolean staysTheSame(Column before, Column after) {
    return before.type() == after.type()
        || (isNumber(before) && isNumber(after))
        || (before.type().isText() && after.type().isText());
  }

  private static boolean isNumber(Column column) {
    return column.type().isInteger() || column.type() == ColumnType.DECIMAL;
  }

  private static void append(String part, StringBuilder text) {
    text.append(part.length()).append(':').append(part);
  }

  private static String plain(Object value) {
    if (value instanceof BigDecimal number) {
      return number.stripTrailingZeros().toPlainString();
    } else if (value instanceof ByteBuffer bytes) {
      return StandardCharsets.ISO_8859_1.decode(bytes.duplicate()).toString();
    }
    return value instanceof byte[] bytes
        ? new String(bytes, StandardCharsets.ISO_8859_1)
        : value.toString();
  }
}
