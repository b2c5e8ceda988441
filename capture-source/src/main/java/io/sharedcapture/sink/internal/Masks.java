package io.sharedcapture.sink.internal;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.catalog.Expressions;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The masks on one source table, and what they do to its definition. */
record Masks(List<SinkSettings.Mask> masks) {

  static Masks on(TableName source, SinkSettings settings) {
    return new Masks(
        settings.masks().stream().filter(mask -> mask.tables().matches(source)).toList());
  }

  boolean cover(String column) {
    return masks.stream().anyMatch(mask -> mask.column().equalsIgnoreCase(column));
  }

  /** Returns the copy's value for a column's, after each of its masks in turn. */
  @Nullable Object apply(String column, @Nullable Object value) {
    Object result = value;
    for (SinkSettings.Mask mask : masks) {
      if (result != null && mask.column().equalsIgnoreCase(column)) {
        result = mask.value().apply(result);
      }
    }
    return result;
  }

  /**
   * Returns the definition of masked rows: masked values need not differ, and no server computes
   * them.
   */
  TableSchema apply(TableSchema source) {
    if (masks.isEmpty()) {
      return source;
    }
    List<Column> columns = source.columns().stream().map(column -> plain(column, source)).toList();
    List<Index> indexes =
        source.otherIndexes().stream()
            .map(
                index ->
                    touch(index, source) ? new Index(index.name(), false, index.parts()) : index)
            .toList();
    return new TableSchema(source.name(), columns, source.key(), indexes, source.collation());
  }

  /** Stops the subscription rather than let a mistyped name leave values unmasked. */
  void check(Route route) {
    TableSchema source = route.schema();
    for (SinkSettings.Mask mask : masks) {
      Column column = source.findColumn(mask.column()).orElse(null);
      if (column == null && !TableName.parse(mask.tables().text()).table().contains("*")) {
        throw route.unfit(
            "has a mask for column " + mask.column() + ", which " + source.name() + " lacks",
            "Correct the mask or remove it, and resume the subscription.");
      } else if (column != null && source.keyColumns().contains(column)) {
        throw route.unfit(
            "has a mask for key column " + column.name() + ", by which two rows could become one",
            "Remove that mask, and resume the subscription.");
      }
    }
  }

  /** Stops the subscription if masked values would go on under a name that has no mask. */
  void checkRenames(Route route, Map<String, String> origins) {
    origins.forEach(
        (name, origin) -> {
          if (cover(origin) && !cover(name)) {
            throw route.unfit(
                "has a mask for column " + origin + ", which is now called " + name,
                route.schema().indexOf(origin) < 0
                    ? "Mask the new name instead, and resume the subscription."
                    : "Mask the new name too, and resume the subscription.");
          }
        });
  }

  /** Does the same at a load, which does not tell a rename from a drop beside a new column. */
  void checkReload(Route route, TableSchema before) {
    TableSchema after = route.schema();
    List<String> gone =
        before.columnNames().stream()
            .filter(name -> cover(name) && after.indexOf(name) < 0)
            .toList();
    List<String> come =
        after.columnNames().stream().filter(name -> before.indexOf(name) < 0).toList();
    if (come.stream().filter(this::cover).count() < Math.min(gone.size(), come.size())) {
      throw route.unfit(
          "has a mask for column "
              + String.join(" and ", gone)
              + ", which is gone and may be among the new columns "
              + come,
          "Mask the new name, and resume the subscription. If it was dropped, give a new column a mask that changes nothing.");
    }
  }

  /**
   * Returns whether the target cannot give old rows their values in a new column, for a mask's
   * sake.
   */
  boolean touchNewColumns(TableEvent.Altered event) {
    return event.schema().columns().stream()
        .anyMatch(
            column -> !event.origins().containsKey(column.name()) && touch(column, event.schema()));
  }

  private Column plain(Column column, TableSchema source) {
    return touch(column, source) ? column.toBuilder().generation(null).build() : column;
  }

  /** Returns whether masks change the values in an index. */
  boolean touch(Index index, TableSchema source) {
    return index.columnNames().stream().anyMatch(name -> touch(source.column(name), source));
  }

  /** Returns whether a column is masked, or is computed from one that is. */
  private boolean touch(Column column, TableSchema source) {
    return cover(column.name())
        || (column.isGenerated()
            && source.columns().stream()
                .anyMatch(input -> cover(input.name()) && Expressions.feeds(input, column)));
  }
}
