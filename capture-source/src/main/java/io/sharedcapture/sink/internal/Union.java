package io.sharedcapture.sink.internal;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.row.Capacity;
import io.sharedcapture.values.internal.row.ColumnSql;
import io.sharedcapture.values.internal.row.Schemas;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The one definition that holds the rows of several tenants. A column that some tenant lacks is
 * NULL in its rows, so only the key's columns are NOT NULL, none has a default, and only the key is
 * unique.
 */
record Union(Route route) {
  private static final int LONGEST_DECIMAL = 65;

  /** Any number or date has fewer characters. */
  private static final int PRINTED_LENGTH = 70;

  /** What MySQL lets an index hold beside the tenant's name. */
  private static final int INDEX_BYTES = 3072 - 256;

  private static final int INDEX_PARTS = 15;

  /** It tells apart all that any other collation does. */
  private static final String EXACT_COLLATION = "utf8mb4_0900_bin";

  /** Returns the union, or stops the route's subscription if there is none. Earlier ones lead. */
  TableSchema of(List<TableSchema> tenants) {
    TableSchema first = tenants.get(0);
    Map<String, Column> columns = new LinkedHashMap<>();
    Map<String, Index> indexes = new LinkedHashMap<>();
    for (TableSchema tenant : tenants) {
      requireSameKey(first, tenant);
      List<Column> key = tenant.keyColumns();
      for (Column column : tenant.columns()) {
        boolean keyed = key.contains(column);
        columns.merge(fold(column.name()), plain(column, keyed), (a, b) -> holding(a, b, keyed));
      }
      tenant.otherIndexes().forEach(index -> indexes.putIfAbsent(fold(index.name()), index));
    }
    TableSchema bare =
        new TableSchema(
            route.table(),
            List.copyOf(columns.values()),
            new Index(Index.PRIMARY, true, first.key().parts()),
            List.of(),
            first.collation());
    return withIndexes(bare, indexes.values());
  }

  /** Returns a union without what no tenant needs any more. Nothing else about it changes. */
  TableSchema narrowed(TableSchema union, List<TableSchema> tenants) {
    TableSchema needed = of(tenants);
    List<Column> columns = new ArrayList<>();
    for (Column column : union.columns()) {
      needed
          .findColumn(column.name())
          .map(
              found ->
                  Schemas.haveSameEncoding(found, column)
                      ? column
                      : found.toBuilder().name(column.name()).build())
          .ifPresent(columns::add);
    }
    Set<Index> indexes = new LinkedHashSet<>(union.otherIndexes());
    indexes.retainAll(needed.otherIndexes());
    indexes.addAll(needed.otherIndexes());
    return withIndexes(
        new TableSchema(union.name(), columns, union.key(), List.of(), union.collation()), indexes);
  }

  /** Returns a narrowed union whose columns have the types that they had. */
  TableSchema withTypesOf(TableSchema union, TableSchema narrowed) {
    List<Column> columns = narrowed.columnNames().stream().map(union::column).toList();
    return withIndexes(
        new TableSchema(union.name(), columns, union.key(), List.of(), union.collation()),
        narrowed.otherIndexes());
  }

  /** Returns a row's value in the form that a union's column takes. */
  static @Nullable Object convert(Row row, String column, Column wanted) {
    boolean byText =
        wanted.type() == ColumnType.DATETIME
            || (wanted.type().isText() && !row.schema().column(column).type().isText());
    return byText ? row.getString(column) : row.get(column);
  }

  private void requireSameKey(TableSchema first, TableSchema tenant) {
    if (!keyOf(first).equals(keyOf(tenant))) {
      throw conflict(
          "the key " + first.key().columnNames() + " and the key " + tenant.key().columnNames());
    }
  }

  private static List<String> keyOf(TableSchema table) {
    return table.key().parts().stream()
        .map(part -> part.prefixLength() + " " + fold(part.column()))
        .sorted()
        .toList();
  }

  private static Column plain(Column column, boolean keyed) {
    return column.toBuilder()
        .nullable(!keyed)
        .defaultValue(null)
        .generation(null)
        .autoIncrement(false)
        .invisible(false)
        .build();
  }

  private Column holding(Column one, Column other, boolean keyed) {
    // A key must tell apart all that either tenant's does.
    boolean ordersAlike =
        !keyed || !one.type().isText() || Objects.equals(one.collation(), other.collation());
    if (ordersAlike && Capacity.holds(one, other)) {
      return one;
    } else if (ordersAlike && Capacity.holds(other, one)) {
      return other.toBuilder().name(one.name()).build();
    }
    Column.Builder wider = wider(one, other);
    if (wider == null) {
      throw conflict(
          "column %s as %s and as %s"
              .formatted(one.name(), ColumnSql.type(one), ColumnSql.type(other)));
    }
    return wider.nullable(!keyed).collation(keyed ? EXACT_COLLATION : null).build();
  }

  private static Column.@Nullable Builder wider(Column one, Column other) {
    Predicate<Predicate<ColumnType>> both =
        kind -> kind.test(one.type()) && kind.test(other.type());
    int scale = Math.max(one.scale(), other.scale());
    if (both.test(Capacity::isExactNumber)) {
      int digits = Math.max(wholeDigits(one), wholeDigits(other)) + scale;
      if (digits <= LONGEST_DECIMAL) {
        return Column.builder(one.name(), ColumnType.DECIMAL).length(digits).scale(scale);
      }
    }
    if (both.test(Union::isExactInADouble)) {
      return Column.builder(one.name(), ColumnType.DOUBLE);
    } else if (both.test(
        EnumSet.of(ColumnType.DATE, ColumnType.DATETIME, ColumnType.TIMESTAMP)::contains)) {
      return Column.builder(one.name(), ColumnType.DATETIME).scale(scale);
    } else if (both.test(ColumnType.GEOMETRY::equals)) {
      return Column.builder(one.name(), ColumnType.GEOMETRY);
    } else if (both.test(ColumnType::isBinary)) {
      long size = Math.max(Capacity.size(one), Capacity.size(other));
      return size > INDEX_BYTES
          ? Column.builder(one.name(), ColumnType.LONGBLOB)
          : Column.builder(one.name(), ColumnType.VARBINARY).length((int) size);
    } else if (both.test(Union::printsExactly)) {
      long size = Math.max(characters(one), characters(other));
      return size > INDEX_BYTES / 4
          ? Column.builder(one.name(), ColumnType.LONGTEXT)
          : Column.builder(one.name(), ColumnType.VARCHAR).length((int) size);
    }
    return null;
  }

  private static int wholeDigits(Column number) {
    return Capacity.greatest(number).precision() - number.scale();
  }

  private static boolean isExactInADouble(ColumnType type) {
    return type == ColumnType.FLOAT
        || type == ColumnType.DOUBLE
        || (type.isInteger() && type != ColumnType.BIGINT);
  }

  /** Returns whether both servers turn the type into text, and back, without loss. */
  private static boolean printsExactly(ColumnType type) {
    return switch (type) {
      case ENUM, JSON, YEAR, DATE, DATETIME -> true;
      default -> type.isText() || Capacity.isExactNumber(type);
    };
  }

  private static long characters(Column column) {
    return switch (column.type()) {
      case ENUM -> column.labels().stream().mapToInt(String::length).max().orElse(0);
      case JSON -> Long.MAX_VALUE;
      default -> column.type().isText() ? Capacity.size(column) : PRINTED_LENGTH;
    };
  }

  private static TableSchema withIndexes(TableSchema table, Collection<Index> indexes) {
    return new TableSchema(
        table.name(),
        table.columns(),
        table.key(),
        indexes.stream()
            .filter(index -> fits(index, table))
            .map(index -> new Index(index.name(), false, index.parts()))
            .toList(),
        table.collation());
  }

  /**
   * A tenant's index may not suit a column that has been widened, or leave no room for the tenant.
   */
  private static boolean fits(Index index, TableSchema table) {
    long bytes = 0;
    for (Index.Part part : index.parts()) {
      Column column = table.column(part.column());
      boolean string = column.type().isText() || column.type().isBinary();
      int prefix = part.prefixLength();
      if (prefix == 0
          ? Capacity.isLarge(column.type())
          : !string || prefix > Capacity.size(column)) {
        return false;
      }
      bytes +=
          string ? (prefix > 0 ? prefix : Capacity.size(column)) * Capacity.unitBytes(column) : 32;
    }
    return bytes <= INDEX_BYTES && index.parts().size() <= INDEX_PARTS;
  }

  private RuntimeException conflict(String both) {
    return route.unfit(
        "is merged from tenants that have " + both + ", and no one table holds both",
        "Map this tenant to another table. Or, once all tenants are alike, drop the copy and reload them.");
  }

  private static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
