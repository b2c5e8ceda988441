package io.sharedcapture.values.internal.row;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableSchema;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Cuts schemas down, and says which of them lay rows out alike. */
public final class Schemas {
  private Schemas() {}

  /** Returns the key, and then the other indexes. */
  public static List<Index> indexes(TableSchema table) {
    return Stream.concat(Stream.of(table.key()), table.otherIndexes().stream()).toList();
  }

  /**
   * Returns the schema of the chosen columns and the key's, in table order, with the indexes that
   * lie wholly within them. An empty choice means every column.
   *
   * @throws io.sharedcapture.error.CaptureException with {@code INVALID_ARGUMENT} if a chosen
   *     column does not exist
   */
  public static TableSchema select(TableSchema table, List<String> chosen) {
    if (chosen.isEmpty()) {
      return table;
    }
    Set<String> kept = new HashSet<>();
    chosen.forEach(column -> kept.add(table.column(column).name()));
    table.keyColumns().forEach(column -> kept.add(column.name()));
    return new TableSchema(
        table.name(),
        table.columns().stream().filter(column -> kept.contains(column.name())).toList(),
        table.key(),
        table.otherIndexes().stream()
            .filter(index -> kept.containsAll(index.columnNames()))
            .toList(),
        table.collation());
  }

  /**
   * Returns whether either schema decodes the other's rows to the same values: the columns have the
   * same names, order and encodings, and the keys have the same columns.
   */
  public static boolean haveSameRows(TableSchema one, TableSchema other) {
    return one.columnNames().equals(other.columnNames())
        && one.key().columnNames().equals(other.key().columnNames())
        && IntStream.range(0, one.columns().size())
            .allMatch(i -> haveSameEncoding(one.columns().get(i), other.columns().get(i)));
  }

  /**
   * Returns whether both columns store values in the same bytes with the same meaning. Name,
   * nullability, collation, display, default, generation, numbering and visibility play no part.
   */
  public static boolean haveSameEncoding(Column one, Column other) {
    return one.type() == other.type()
        && one.length() == other.length()
        && one.scale() == other.scale()
        && one.unsigned() == other.unsigned()
        && Objects.equals(one.charset(), other.charset())
        && one.labels().equals(other.labels());
  }
}
