package io.sharedcapture.flink.internal.table;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Writes the values of some columns as one text, which stays the same when their types are widened.
 */
final class KeyText {
  private KeyText() {}

  /** Returns the text of a row's key. Equal texts mean identical values. */
  static String of(Row row) {
    StringBuilder text = new StringBuilder();
    List<Object> values = row.key();
    if (values.size() == 1) {
      append(plain(values.get(0)), text);
    } else {
      List<Column> columns = row.schema().keyColumns();
      inOrder(columns).forEach(column -> append(plain(values.get(columns.indexOf(column))), text));
    }
    return text.toString();
  }

  /** Returns a key's columns as its text has them, whichever order the source gives them. */
  static List<Column> inOrder(List<Column> key) {
    return key.stream()
        .sorted(Comparator.comparing(Column::name, String.CASE_INSENSITIVE_ORDER))
        .toList();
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
