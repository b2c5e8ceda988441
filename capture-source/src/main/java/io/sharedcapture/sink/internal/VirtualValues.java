package io.sharedcapture.sink.internal;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.catalog.Expressions;

/** Virtual columns whose loaded values may not be the ones that the source's indexes hold. */
public final class VirtualValues {
  private VirtualValues() {}

  /** Returns whether a column's value depends on the time zone of whoever reads it. */
  public static boolean isZoned(Column column, TableSchema table) {
    return Expressions.isVirtual(column) && Expressions.readsTimeZone(column, table);
  }

  /** Returns whether it is computed from a column that was not chosen, which may be a TIMESTAMP. */
  public static boolean lacksInputs(Column column, TableSchema table) {
    return Expressions.isVirtual(column) && !Expressions.hasInputs(Expressions.of(column), table);
  }

  /** Returns whether an index is unique among loaded rows too. */
  public static boolean staysUnique(Index index, TableSchema table) {
    return index.unique()
        && (index.equals(table.key())
            || index.columnNames().stream()
                .map(table::column)
                .noneMatch(column -> isZoned(column, table) || lacksInputs(column, table)));
  }
}
