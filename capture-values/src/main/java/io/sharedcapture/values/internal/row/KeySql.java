package io.sharedcapture.values.internal.row;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import java.math.BigInteger;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Compares a table's key with a value, in forms that are exact and that MySQL answers from the
 * index. A value is a row whose columns stand in the order of the schema's.
 *
 * @param keySchema has the key's columns alone
 */
public record KeySql(TableSchema keySchema) {
  private static final int MAX_LISTED = 4096;

  /** A condition on one part of the key. */
  public interface Comparer {
    String compare(Row key, int part, String operator);
  }

  public Column column(int part) {
    return keySchema.column(keySchema.key().parts().get(part).column());
  }

  /** Returns the condition that one part stands to the value's as the operator says. */
  public String compare(Row key, int part, String operator) {
    String name = TableName.quote(column(part).name());
    String value = SqlLiterals.compared(key, place(part));
    boolean indexed = SqlLiterals.isFoundByIndex(key, place(part));
    if (indexed && !isNumbered(part)) {
      return name + " " + operator + " " + value;
    }
    // A bare ENUM or SET finds its index, but is compared as a double; the cast is exact.
    String exact =
        "CAST("
            + name
            + (isNumbered(part) ? " AS UNSIGNED) " : " AS DOUBLE) ")
            + operator
            + " "
            + value;
    return indexed && operator.equals("=") ? name + " = " + value + " AND " + exact : exact;
  }

  /**
   * Returns what {@link #compare} does, with the values named one by one where they are few. MySQL
   * reads a range of ENUM or SET values from an index only if they are listed.
   */
  public String compareListing(Row key, int part, String operator) {
    String list = isNumbered(part) && !operator.equals("=") ? listed(key, part, operator) : "";
    return list + compare(key, part, operator);
  }

  /**
   * Returns the condition that a key comes later in the index than the value, or earlier, judged by
   * the value's parts up to its first NULL.
   */
  public String beyond(Row key, boolean later, boolean orEqual, Comparer parts) {
    return beyond(key, 0, later, orEqual, parts);
  }

  private String beyond(Row key, int part, boolean later, boolean orEqual, Comparer parts) {
    List<Index.Part> all = keySchema.key().parts();
    String operator = later != all.get(part).descending() ? ">" : "<";
    if (part + 1 == all.size() || ImageRow.of(key).cell(place(part + 1)) == null) {
      return parts.compare(key, part, orEqual ? operator + "=" : operator);
    }
    return "(%s OR (%s AND %s))"
        .formatted(
            parts.compare(key, part, operator),
            parts.compare(key, part, "="),
            beyond(key, part + 1, later, orEqual, parts));
  }

  private String listed(Row key, int part, String operator) {
    Column column = column(part);
    int labels = column.labels().size();
    BigInteger value = Objects.requireNonNull(ImageRow.of(key).cell(place(part))).bigInteger();
    BigInteger highest =
        column.type() == ColumnType.ENUM
            ? BigInteger.valueOf(labels)
            : BigInteger.ONE.shiftLeft(labels).subtract(BigInteger.ONE);
    boolean down = operator.startsWith("<");
    long first = operator.endsWith("=") ? 0 : 1;
    BigInteger steps = down ? value : highest.subtract(value);
    if (steps.compareTo(BigInteger.valueOf(first)) < 0) {
      return "FALSE AND ";
    } else if ((down ? value : highest).bitLength() >= Long.SIZE
        || steps.compareTo(BigInteger.valueOf(MAX_LISTED)) > 0) {
      return "";
    }
    // The first is listed twice: a list of one would become an equality, and bring on a sort.
    return LongStream.concat(LongStream.of(first), LongStream.rangeClosed(first, steps.longValue()))
        .mapToObj(step -> Long.toString(value.longValue() + (down ? -step : step)))
        .collect(Collectors.joining(",", TableName.quote(column.name()) + " IN (", ") AND "));
  }

  private int place(int part) {
    return keySchema.indexOf(column(part).name());
  }

  private boolean isNumbered(int part) {
    return !column(part).labels().isEmpty();
  }
}
