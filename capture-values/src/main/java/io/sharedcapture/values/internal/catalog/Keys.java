package io.sharedcapture.values.internal.catalog;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.Index;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** A table's ordinary indexes: the one that identifies rows, and the others by name. */
record Keys(Index key, List<Index> others) {

  /** Prefers the primary key, then the index that InnoDB orders rows by, then whole columns. */
  static Keys choose(Catalog.Table table, List<Column> columns) {
    Map<String, List<Catalog.IndexRow>> byName =
        table.indexes().stream()
            .collect(
                Collectors.groupingBy(Catalog.IndexRow::index, TreeMap::new, Collectors.toList()));
    Set<String> required =
        columns.stream()
            .filter(column -> !column.nullable())
            .map(Column::name)
            .collect(Collectors.toSet());
    Set<String> clustered =
        table.columns().stream()
            .filter(Catalog.ColumnRow::clustered)
            .map(Catalog.ColumnRow::name)
            .collect(Collectors.toSet());
    List<Index> all = new ArrayList<>();
    List<Index> usable = new ArrayList<>();
    byName.forEach(
        (name, rows) -> {
          if (rows.stream().allMatch(row -> row.ordered() && row.column() != null)) {
            Index index =
                new Index(
                    name,
                    rows.get(0).unique(),
                    rows.stream()
                        .sorted(Comparator.comparingInt(Catalog.IndexRow::position))
                        .map(Keys::part)
                        .toList());
            all.add(index);
            if (index.unique()
                && rows.get(0).visible()
                && required.containsAll(index.columnNames())) {
              usable.add(index);
            }
          }
        });
    Index key =
        usable.stream()
            .min(
                Comparator.comparing((Index index) -> !index.isPrimary())
                    .thenComparing(index -> !clustered.equals(Set.copyOf(index.columnNames())))
                    .thenComparing(
                        index -> index.parts().stream().anyMatch(part -> part.prefixLength() > 0)))
            .orElse(Index.NO_KEY);
    all.remove(key);
    return new Keys(key, all);
  }

  private static Index.Part part(Catalog.IndexRow row) {
    return new Index.Part(
        Objects.requireNonNull(row.column()).intern(), row.prefixLength(), row.descending());
  }
}
