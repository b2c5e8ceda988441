package io.sharedcapture.compare;

import static java.util.stream.Collectors.joining;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.catalog.Expressions;
import io.sharedcapture.values.internal.row.SqlValues;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * SQL for a SHA-256 of some columns, which is the same on both servers exactly if the values are.
 * Each value has a letter and a known length before it, so none passes for NULL or for part of its
 * neighbour. The digest is NULL if the server cannot produce a value, and never merely wrong.
 */
final class Digests {
  private Digests() {}

  /** Returns the digest of the columns, each written so as to match the other side's. */
  static String of(List<Column> columns, List<Column> others) {
    return digest(fields(columns, others));
  }

  /**
   * Returns the digest of a row. A virtual column is computed when it is read, but an index on it
   * keeps what the row's writer computed, perhaps in another time zone. So where both sides have
   * such an index, the digest also tells whether that finds the row.
   */
  static String ofRow(TableSchema table, TableSchema other) {
    Stream<String> found =
        IntStream.range(0, table.columns().size())
            .filter(i -> indexOnVirtual(other, i).isPresent())
            .mapToObj(i -> indexOnVirtual(table, i))
            .flatMap(Optional::stream)
            .map(index -> binary(isFound(table, index)));
    return digest(Stream.concat(fields(table.columns(), other.columns()), found));
  }

  private static String digest(Stream<String> fields) {
    return fields.collect(joining(", ", "SHA2(CONCAT(", "), 256)"));
  }

  private static Stream<String> fields(List<Column> columns, List<Column> others) {
    return IntStream.range(0, columns.size()).mapToObj(i -> field(columns.get(i), others.get(i)));
  }

  private static Optional<Index> indexOnVirtual(TableSchema table, int place) {
    Column column = table.columns().get(place);
    return table.otherIndexes().stream()
        .filter(
            index -> Expressions.isVirtual(column) && index.columnNames().contains(column.name()))
        .findFirst();
  }

  private static String isFound(TableSchema table, Index index) {
    String name = table.name().quoted();
    return Stream.concat(index.columnNames().stream(), table.key().columnNames().stream())
        .map(TableName::quote)
        .map(column -> "capture_entry." + column + " <=> " + name + "." + column)
        .collect(
            joining(
                " AND ",
                "EXISTS (SELECT 1 FROM %s capture_entry FORCE INDEX (%s) WHERE "
                    .formatted(name, TableName.quote(index.name())),
                ")"));
  }

  private static String field(Column column, Column other) {
    String name = TableName.quote(column.name());
    String value = value(name, column, other);
    String present;
    if (isLarge(column) || isLarge(other)) {
      // Hashed apart, since a concatenation is NULL beyond max_allowed_packet.
      boolean isString = column.type().isText() || column.type().isBinary();
      present = "CONCAT('H', SHA2(" + (isString ? value : binary(value)) + ", 256))";
    } else {
      present = "CONCAT('V', LENGTH(" + binary(value) + "), ':', " + binary(value) + ")";
    }
    if (column.type() == ColumnType.JSON && other.type() == ColumnType.JSON) {
      present = "CONCAT(" + present + ", SHA2(" + SqlValues.jsonTypes(column) + ", 256))";
    }
    return "IF(" + name + " IS NULL, _binary'N', " + binary(present) + ")";
  }

  private static String value(String name, Column column, Column other) {
    return switch (column.type()) {
      case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, YEAR, DECIMAL ->
          padded(name + " + 0", column, other);
      case BIT -> "CAST(" + name + " AS UNSIGNED)";
      // The server prints only six digits of a FLOAT, and only D decimals of a DOUBLE(M,D).
      case FLOAT, DOUBLE -> "CAST(" + name + " AS DOUBLE)";
      case TIME, DATETIME, TIMESTAMP -> padded(name, column, other);
      case ENUM, SET -> labelled(name, column, other);
      case CHAR, VARCHAR, TINYTEXT, TEXT, MEDIUMTEXT, LONGTEXT -> text(name, column, other);
      default -> name;
    };
  }

  /** Appends the zeros that the other side's longer fraction has. */
  private static String padded(String value, Column column, Column other) {
    int zeros = other.scale() - column.scale();
    return zeros <= 0
        ? value
        : "CONCAT(" + value + ", '" + (column.scale() == 0 ? "." : "") + "0".repeat(zeros) + "')";
  }

  /** The number tells an invalid value from an empty label, but needs the same list of labels. */
  private static String labelled(String name, Column column, Column other) {
    if (column.type() != other.type()) {
      return text(name, column, other);
    }
    String number = "CAST(" + name + " AS UNSIGNED)";
    String position = column.labels().equals(other.labels()) ? number : number + " = 0";
    return "CONCAT(" + binary(position) + ", ':', " + binary(text(name, column, other)) + ")";
  }

  /** CONVERT gives a question mark for what Unicode lacks. Such text is like no other. */
  private static String text(String name, Column column, Column other) {
    if (Objects.equals(column.charset(), other.charset())) {
      return name;
    }
    String converted = "CONVERT(" + name + " USING utf8mb4)";
    return column.charset() == null || "utf8mb4".equals(column.charset())
        ? converted
        : "IF(CHAR_LENGTH(REPLACE(%1$s, '?', '')) = CHAR_LENGTH(REPLACE(%2$s, '?', '')), %3$s, CONCAT(x'FF', %4$s))"
            .formatted(name, converted, binary(converted), binary(name));
  }

  private static String binary(String value) {
    return "CAST(" + value + " AS BINARY)";
  }

  private static boolean isLarge(Column column) {
    return switch (column.type()) {
      case TEXT, MEDIUMTEXT, LONGTEXT, BLOB, MEDIUMBLOB, LONGBLOB, JSON, GEOMETRY, VECTOR -> true;
      default -> false;
    };
  }
}
