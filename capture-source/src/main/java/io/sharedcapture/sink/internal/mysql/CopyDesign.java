package io.sharedcapture.sink.internal.mysql;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnDefault;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.sink.internal.Target;
import io.sharedcapture.sink.internal.VirtualValues;
import io.sharedcapture.values.internal.catalog.Expressions;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * The definition that the sink gives a source's copy.
 *
 * <p>A generated column becomes an ordinary one that takes the source's values. The exception is a
 * virtual column that reads the time zone, because it has no one value: each reader computes it in
 * its own zone. So it stays virtual, and gets no index, which would hold the values of the sink's.
 */
final class CopyDesign {
  private CopyDesign() {}

  /** Returns the definition for a table that the sink creates. */
  static TableSchema of(Target target, TableSchema source) throws SQLException {
    return of(target, source, true);
  }

  /**
   * Returns the definition.
   *
   * @param ownsPrimaryKey whether the source's key can become primary, should the server insist
   */
  static TableSchema of(Target target, TableSchema source, boolean ownsPrimaryKey)
      throws SQLException {
    List<Column> columns = new ArrayList<>();
    for (Column column : source.columns()) {
      columns.add(column(target, column, source));
    }
    Index key = source.key();
    if (!key.isPrimary() && ownsPrimaryKey && needsPrimaryKeys(target)) {
      key = new Index(Index.PRIMARY, true, key.parts());
    }
    List<Index> indexes =
        source.otherIndexes().stream().filter(index -> isCopied(index, source)).toList();
    return new TableSchema(source.name(), columns, key, indexes, source.collation());
  }

  /** Returns whether an index holds values that depend on the zone of whoever wrote each row. */
  static boolean holdsZonedValues(Index index, TableSchema table) {
    return index.columnNames().stream()
        .anyMatch(name -> VirtualValues.isZoned(table.column(name), table));
  }

  private static Column column(Target target, Column column, TableSchema source)
      throws SQLException {
    Column.Builder result = column.toBuilder();
    if (!VirtualValues.isZoned(column, source)
        || VirtualValues.lacksInputs(column, source)
        || source.keyColumns().contains(column)) {
      result.generation(null);
    }
    ColumnDefault value = column.defaultValue();
    if (value != null
        && value.kind() == ColumnDefault.Kind.EXPRESSION
        && !Expressions.hasInputs(value.text(), source)) {
      result.defaultValue(null);
    }
    if (source.columns().stream().allMatch(Column::invisible)) {
      result.invisible(false);
    }
    Long srid = column.srid();
    if (srid != null && !knowsReferenceSystem(target, srid)) {
      result.srid(null); // Each value still has its SRID.
    }
    return result.build();
  }

  private static boolean isCopied(Index index, TableSchema source) {
    return !holdsZonedValues(index, source)
        && (!index.unique() || VirtualValues.staysUnique(index, source));
  }

  /** Turning these off would take a privilege. */
  private static boolean needsPrimaryKeys(Target target) throws SQLException {
    return target.number(
            "SELECT @@sql_require_primary_key /*!80030 OR @@sql_generate_invisible_primary_key */")
        == 1;
  }

  private static boolean knowsReferenceSystem(Target target, long srid) throws SQLException {
    return target.number(
            "SELECT 1 FROM information_schema.st_spatial_reference_systems WHERE srs_id = " + srid)
        == 1;
  }
}
