package io.sharedcapture.core.internal.load;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.row.MySqlCharset;
import io.sharedcapture.values.internal.row.SqlLiterals;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * A WHERE clause on a table's key, in the forms that MySQL answers from the index. "After" means
 * later in the index, so lower for a descending part. Keys are rows of the key's columns.
 */
final class KeyCondition {
  private static final int MAX_LISTED = 4096;

  private final TableSchema keySchema;
  private final List<Index.Part> parts;
  private final List<String> terms = new ArrayList<>();

  private int fixedParts;
  private int rangedPart;

  KeyCondition(TableSchema keySchema) {
    this.keySchema = keySchema;
    parts = keySchema.key().parts();
  }

  /** Keeps rows whose first {@code count} parts equal the key's. */
  KeyCondition sharing(Row key, int count) {
    for (int part = 0; part < count; part++) {
      terms.add(compare(key, part, "="));
      if (fixedParts == part
          && SqlLiterals.isFoundByIndex(key, keySchema.indexOf(parts.get(part).column()))) {
        fixedParts++;
      }
    }
    return this;
  }

  /** Keeps rows that first differ from the key in this part, and come after it. */
  KeyCondition after(Row key, int part) {
    sharing(key, part);
    Column column = column(part);
    boolean descending = parts.get(part).descending();
    if (isNumbered(column)) {
      listValuesAfter(column, Objects.requireNonNull(key.getBigInteger(column.name())), descending);
    }
    terms.add(compare(key, part, descending ? "<" : ">"));
    rangedPart = part;
    addShortBound(key, !descending);
    return this;
  }

  /** Keeps rows up to a key that this condition keeps, with or without that key. */
  KeyCondition upToFence(Row fence, boolean inclusive) {
    terms.add(upTo(fence, 0, inclusive ? "=" : ""));
    addShortBound(fence, parts.get(rangedPart).descending());
    return this;
  }

  /** Keeps rows that do not come after the key, judged by its parts up to the first NULL. */
  KeyCondition notAfter(Row key) {
    terms.add(upTo(key, 0, "="));
    return this;
  }

  /** Returns how many leading parts of the index are fixed by equalities. */
  int fixedParts() {
    return fixedParts;
  }

  String sql() {
    return terms.isEmpty() ? "" : " WHERE " + String.join(" AND ", terms);
  }

  /** MySQL reads a range of ENUM or SET values from an index only if they are listed. */
  private void listValuesAfter(Column column, BigInteger value, boolean descending) {
    int labels = column.labels().size();
    BigInteger highest =
        column.type() == ColumnType.ENUM
            ? BigInteger.valueOf(labels)
            : BigInteger.ONE.shiftLeft(labels).subtract(BigInteger.ONE);
    BigInteger left = descending ? value : highest.subtract(value);
    if (left.signum() == 0) {
      terms.add("FALSE");
    } else if ((descending ? value : highest).bitLength() < Long.SIZE
        && left.compareTo(BigInteger.valueOf(MAX_LISTED)) <= 0) {
      // The first is listed twice: a list of one would become an equality, and bring on a sort.
      terms.add(
          LongStream.concat(LongStream.of(1), LongStream.rangeClosed(1, left.longValue()))
              .mapToObj(step -> value.add(BigInteger.valueOf(descending ? -step : step)).toString())
              .collect(Collectors.joining(",", TableName.quote(column.name()) + " IN (", ")")));
    }
  }

  /**
   * MySQL 8.4 finds no range for a value that is longer than an index's prefix. This adds a bound
   * that is short enough. It only applies if the server agrees that it lies beyond the key, so it
   * removes no row under any collation.
   */
  private void addShortBound(Row key, boolean lower) {
    int prefix = parts.get(rangedPart).prefixLength();
    if (prefix == 0) {
      return;
    }
    Column column = column(rangedPart);
    String value = SqlLiterals.compared(key, keySchema.indexOf(column.name()));
    String highest = "x'FF'";
    String collation = column.collation();
    if (collation != null) {
      String using = " USING " + MySqlCharset.of(column).sqlName() + ")";
      value = "CONVERT(" + value + using + " COLLATE " + TableName.quote(collation);
      highest = "CONVERT(_utf16 x'FFFD'" + using;
    }
    String bound =
        lower
            ? "LEFT(" + value + ", " + prefix + ")"
            : "CONCAT(LEFT(" + value + ", " + (prefix - 1) + "), " + highest + ")";
    terms.add(
        "("
            + TableName.quote(column.name())
            + (lower ? " >= " : " <= ")
            + bound
            + " OR "
            + value
            + (lower ? " < " : " > ")
            + bound
            + ")");
  }

  private String upTo(Row key, int part, String orEqual) {
    String before = parts.get(part).descending() ? ">" : "<";
    if (part + 1 == parts.size() || key.isNull(parts.get(part + 1).column())) {
      return compare(key, part, before + orEqual);
    }
    return "("
        + compare(key, part, before)
        + " OR ("
        + compare(key, part, "=")
        + " AND "
        + upTo(key, part + 1, orEqual)
        + "))";
  }

  private String compare(Row key, int part, String operator) {
    Column column = column(part);
    String name = TableName.quote(column.name());
    int place = keySchema.indexOf(column.name());
    String value = SqlLiterals.compared(key, place);
    boolean indexed = SqlLiterals.isFoundByIndex(key, place);
    if (indexed && !isNumbered(column)) {
      return name + " " + operator + " " + value;
    }
    // A bare ENUM or SET finds its index, but is compared as a double; the cast is exact.
    String exact =
        "CAST("
            + name
            + (isNumbered(column) ? " AS UNSIGNED) " : " AS DOUBLE) ")
            + operator
            + " "
            + value;
    if (!indexed || !operator.equals("=")) {
      return exact;
    }
    return name + " = " + value + " AND " + exact;
  }

  private static boolean isNumbered(Column column) {
    return column.type() == ColumnType.ENUM || column.type() == ColumnType.SET;
  }

  private Column column(int part) {
    return keySchema.column(parts.get(part).column());
  }
}
