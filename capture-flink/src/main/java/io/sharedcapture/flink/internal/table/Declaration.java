package io.sharedcapture.flink.internal.table;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.Reason;
import io.sharedcapture.flink.internal.source.Refusals;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.TableSchema;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.table.types.logical.RowType;

/**
 * A table as its {@code CREATE TABLE} in Flink declares it.
 *
 * @param key the primary key's columns, or none
 * @param metadata the keys of the metadata columns, which follow the others
 */
record Declaration(RowType columns, List<String> key, List<String> metadata)
    implements Serializable {
  /** Returns what makes its rows of the source's, or refuses a table that it does not fit. */
  RowConverter converterFor(TableSchema schema) {
    List<String> actual = schema.key().columnNames();
    if (!key.isEmpty() && !inAnyCase(key).equals(inAnyCase(actual))) {
      throw Refusals.of(
          Reason.TARGET_UNFIT,
          "The declared primary key "
              + key
              + " is not that of "
              + schema.name()
              + (actual.isEmpty() ? ", which has none." : ", which is " + actual + "."),
          "Declare the table's own key, or none.");
    }
    return new RowConverter(this, schema);
  }

  /** Refuses an alteration after which a declared column is another one than before. */
  void check(TableEvent.Altered event) {
    for (String name : columns.getFieldNames()) {
      Optional<Column> column = event.schema().findColumn(name);
      if (column.isPresent() && !name.equalsIgnoreCase(event.origins().get(column.get().name()))) {
        throw Refusals.of(
            Reason.SCHEMA_CHANGED,
            "Column "
                + name
                + " of "
                + event.schema().name()
                + " was replaced by another of that name.",
            "Start the job without state.");
      }
    }
  }

  private static Set<String> inAnyCase(List<String> names) {
    return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).collect(Collectors.toSet());
  }
}
