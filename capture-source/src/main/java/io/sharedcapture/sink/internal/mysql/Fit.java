package io.sharedcapture.sink.internal.mysql;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.values.internal.catalog.Expressions;
import io.sharedcapture.values.internal.row.ColumnSql;
import io.sharedcapture.values.internal.row.Schemas;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Whether a table keeps every row of a source unchanged, and tells the same rows apart. */
final class Fit {
  private Fit() {}

  static List<String> faults(TableSchema source, MySqlTable table) {
    return Stream.of(
            source.columns().stream().flatMap(column -> columnFault(column, table).stream()),
            keyFault(source, table).stream(),
            table.ownColumns(source).stream()
                .filter(column -> !column.nullable() && column.defaultValue() == null)
                .filter(column -> !column.name().equals(table.counter()))
                .map(column -> "its own column " + column.name() + " has no default"))
        .flatMap(stream -> stream)
        .toList();
  }

  static Optional<String> columnFault(Column column, MySqlTable table) {
    Column found = table.schema().findColumn(column.name()).orElse(null);
    if (found == null) {
      return Optional.of("it lacks column " + column.name() + " " + type(column));
    }
    String name = "column " + found.name();
    if (!holds(found, column)) {
      return Optional.of(name + " is " + type(found) + ", and needs to hold " + type(column));
    } else if (column.nullable() && (!found.nullable() || found.name().equals(table.counter()))) {
      return Optional.of(name + " cannot hold NULL");
    } else if (found.isGenerated() && !Expressions.areSame(found, column)) {
      return Optional.of(name + " is not generated as the source's is");
    } else if (Expressions.readsTimeZone(found, table.schema())
        && !(Expressions.isVirtual(found) && Expressions.isVirtual(column))) {
      return Optional.of(name + " depends on the time zone, and so must be an ordinary column");
    }
    return Optional.empty();
  }

  /** Returns whether two indexes take the same rows for duplicates, collations aside. */
  static boolean isSameConstraint(Index one, Index other) {
    return one.unique() && other.unique() && parts(one).equals(parts(other));
  }

  private static Optional<String> keyFault(TableSchema source, MySqlTable table) {
    if (Schemas.indexes(table.schema()).stream()
        .noneMatch(index -> isSameConstraint(index, source.key()))) {
      return Optional.of("it has no primary or unique key on " + source.key().columnNames());
    }
    for (Column column : source.keyColumns()) {
      Column found = table.schema().findColumn(column.name()).orElse(column);
      if (!Objects.equals(found.collation(), column.collation())) {
        return Optional.of("key column " + found.name() + " needs collation " + column.collation());
      }
    }
    return Optional.empty();
  }

  private static boolean holds(Column wide, Column narrow) {
    ColumnType type = narrow.type();
    if (type == ColumnType.GEOMETRY) {
      return wide.type() == type
          && (wide.srid() == null || wide.srid().equals(narrow.srid()))
          && ("geometry".equals(wide.geometryType())
              || Objects.equals(wide.geometryType(), narrow.geometryType()));
    } else if (Schemas.haveSameEncoding(wide, narrow)) {
      return true;
    } else if (type.isInteger() && wide.type().isInteger()) {
      int wider = wide.type().compareTo(type);
      return wide.unsigned() == narrow.unsigned() ? wider >= 0 : narrow.unsigned() && wider > 0;
    } else if ((type.isText() && wide.type().isText())
        || (type.isBinary() && wide.type().isBinary())) {
      return holdsString(wide, narrow);
    }
    return wide.type() == type
        && switch (type) {
          case DECIMAL ->
              wide.scale() >= narrow.scale()
                  && wide.length() - wide.scale() >= narrow.length() - narrow.scale()
                  && (narrow.unsigned() || !wide.unsigned());
          case TIME, DATETIME, TIMESTAMP -> wide.scale() >= narrow.scale();
          case BIT, VECTOR -> wide.length() >= narrow.length();
          case ENUM, SET ->
              wide.labels().size() >= narrow.labels().size()
                  && wide.labels().subList(0, narrow.labels().size()).equals(narrow.labels());
          default -> false;
        };
  }

  /** CHAR drops trailing spaces, and BINARY adds zeros. */
  private static boolean holdsString(Column wide, Column narrow) {
    boolean sameCharset = Objects.equals(wide.charset(), narrow.charset());
    boolean toUnicode =
        "utf8mb4".equals(wide.charset())
            && ("utf8mb3".equals(narrow.charset()) || "latin1".equals(narrow.charset()));
    if (!(sameCharset || toUnicode)
        || wide.type() == ColumnType.BINARY
        || (wide.type() == ColumnType.CHAR && narrow.type() != ColumnType.CHAR)) {
      return false;
    }
    boolean countsBytes = wide.type().isText() && wide.length() == 0;
    int bytesPerUnit = countsBytes && !(sameCharset && narrow.length() == 0) ? 4 : 1;
    return wide.type() == ColumnType.LONGTEXT || capacity(wide) >= capacity(narrow) * bytesPerUnit;
  }

  private static long capacity(Column column) {
    return switch (column.type()) {
      case TINYTEXT, TINYBLOB -> 0xFFL;
      case TEXT, BLOB -> 0xFFFFL;
      case MEDIUMTEXT, MEDIUMBLOB -> 0xFFFFFFL;
      case LONGTEXT, LONGBLOB -> 0xFFFFFFFFL;
      default -> column.length();
    };
  }

  private static Set<String> parts(Index index) {
    return index.parts().stream()
        .map(part -> part.prefixLength() + " " + part.column().toLowerCase(Locale.ROOT))
        .collect(Collectors.toSet());
  }

  private static String type(Column column) {
    return ColumnSql.type(column) + (column.charset() == null ? "" : " in " + column.charset());
  }
}
