package io.sharedcapture.compare;

import static java.util.Objects.requireNonNull;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.row.SqlLiterals;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A WHERE clause on one side's key. The keys that it is given may have been read on either. */
final class KeyFilter {
  private static final int MAX_LISTED = 4096;

  private final TableSchema keySchema;
  private final List<String> terms = new ArrayList<>();

  /** The schema has the key's columns alone, in the key's order, and so has every key. */
  KeyFilter(TableSchema keySchema) {
    this.keySchema = keySchema;
  }

  KeyFilter within(Range range, boolean withLast) {
    if (range.after() != null) {
      terms.add(beyond(range.after(), 0, true, false));
    }
    if (range.last() != null) {
      terms.add(beyond(range.last(), 0, false, withLast));
    }
    return this;
  }

  KeyFilter anyOf(List<Row> keys) {
    List<String> alternatives = new ArrayList<>();
    for (Row key : keys) {
      List<String> parts = new ArrayList<>();
      for (int part = 0; part < keySchema.columns().size(); part++) {
        parts.add(compare(key, part, "="));
      }
      alternatives.add(String.join(" AND ", parts));
    }
    terms.add("(" + String.join(" OR ", alternatives) + ")");
    return this;
  }

  String sql() {
    return terms.isEmpty() ? "" : " WHERE " + String.join(" AND ", terms);
  }

  private String beyond(Row key, int part, boolean later, boolean orEqual) {
    String operator = later != keySchema.key().parts().get(part).descending() ? ">" : "<";
    if (part + 1 == keySchema.columns().size()) {
      return compare(key, part, orEqual ? operator + "=" : operator);
    }
    return "(%s OR %s AND %s)"
        .formatted(
            compare(key, part, operator),
            compare(key, part, "="),
            beyond(key, part + 1, later, orEqual));
  }

  private String compare(Row key, int part, String operator) {
    Column column = keySchema.columns().get(part);
    String name = TableName.quote(column.name());
    if (column.type() == ColumnType.ENUM || column.type() == ColumnType.SET) {
      String keyColumn = key.schema().columns().get(part).name();
      BigInteger number = requireNonNull(key.getBigInteger(keyColumn));
      return listed(column, operator, number)
          + "CAST("
          + name
          + " AS UNSIGNED) "
          + operator
          + " "
          + number;
    }
    String left = SqlLiterals.isFoundByIndex(key, part) ? name : "CAST(" + name + " AS DOUBLE)";
    return left + " " + operator + " " + SqlLiterals.compared(key, part);
  }

  /** MySQL finds ENUM and SET values in an index only if they are listed. */
  private static String listed(Column column, String operator, BigInteger number) {
    String name = TableName.quote(column.name());
    if (operator.equals("=")) {
      return number.bitLength() < Long.SIZE ? name + " = " + number + " AND " : "";
    }
    int labels = column.labels().size();
    double values = column.type() == ColumnType.ENUM ? labels + 1 : Math.pow(2, labels);
    if (values > MAX_LISTED) {
      return "";
    }
    int at = number.intValue();
    int strict = operator.endsWith("=") ? 0 : 1;
    List<String> numbers =
        (operator.startsWith("<")
                ? IntStream.rangeClosed(0, at - strict)
                : IntStream.range(at + strict, (int) values))
            .mapToObj(Integer::toString)
            .toList();
    return numbers.isEmpty() ? "FALSE AND " : name + " IN (" + String.join(",", numbers) + ") AND ";
  }
}
