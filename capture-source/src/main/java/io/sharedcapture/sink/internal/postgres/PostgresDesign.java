package io.sharedcapture.sink.internal.postgres;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnDefault;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.sink.Substitutes;
import io.sharedcapture.sink.internal.Target;
import io.sharedcapture.sink.internal.Values;
import io.sharedcapture.sink.internal.VirtualValues;
import io.sharedcapture.values.internal.row.Capacity;
import io.sharedcapture.values.internal.row.Schemas;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/**
 * The definition that the sink gives a source's copy. A generated column takes the source's values.
 */
record PostgresDesign(Substitutes substitutes, TableSchema source) {
  /** A B-tree refuses a row whose entry, with its header, has more than 2,704 bytes. */
  private static final int INDEX_BYTES = 2600;

  /** An index, on columns as the copy names them. PostgreSQL gives it a name that is free. */
  record Shape(Kind kind, List<Index.Part> parts) {
    enum Kind {
      PRIMARY,
      UNIQUE,
      PLAIN
    }

    /** Returns what is equal for two indexes that do the same job. */
    String identity() {
      return kind == Kind.PLAIN
          ? columns()
          : kind
              + parts.stream().map(part -> Names.quote(part.column())).sorted().toList().toString();
    }

    String creation(TableName table) {
      return (kind == Kind.PRIMARY
              ? "ALTER TABLE %s ADD PRIMARY KEY (%s)"
              : kind == Kind.UNIQUE ? "CREATE UNIQUE INDEX ON %s (%s)" : "CREATE INDEX ON %s (%s)")
          .formatted(Names.quote(table), columns());
    }

    private String columns() {
      return parts.stream()
          .map(
              part ->
                  Names.quote(part.column())
                      + (part.descending() && kind != Kind.PRIMARY ? " DESC" : ""))
          .collect(Collectors.joining(", "));
    }
  }

  void create(Target target, TableName table) throws SQLException {
    Names names = new Names(substitutes);
    StringJoiner columns = new StringJoiner(", ", "CREATE TABLE " + Names.quote(table) + " (", ")");
    for (Column column : source.columns()) {
      columns.add(definition(names.ofNew(column.name()), column, defaultOf(column)));
    }
    target.update(columns.toString());
    for (Shape index : indexes(true, names::of).values()) {
      target.update(index.creation(table));
    }
  }

  String definition(String name, Column column, Optional<String> defaultValue) {
    return Names.quote(name)
        + " "
        + PostgresType.of(column)
        + (isNullable(column) ? "" : " NOT NULL")
        + defaultValue.map(value -> " DEFAULT " + value).orElse("");
  }

  boolean isNullable(Column column) {
    return column.nullable()
        || (substitutes.invalidDates().equals(Optional.of(Substitutes.InvalidDates.NULL))
            && PostgresType.of(column).isMoment()
            && !source.keyColumns().contains(column));
  }

  /**
   * Returns SQL for the column's default, unless it is an expression or a value that PostgreSQL
   * lacks.
   */
  Optional<String> defaultOf(Column column) {
    ColumnDefault stated = column.defaultValue();
    if (stated == null) {
      return Optional.empty();
    } else if (stated.kind() == ColumnDefault.Kind.NOW) {
      return Optional.of(
          column.type() == ColumnType.TIMESTAMP ? "CURRENT_TIMESTAMP" : "LOCALTIMESTAMP");
    }
    try {
      return literal(Values.ofAdded(source.name(), column));
    } catch (UnholdableException e) {
      return Optional.empty(); // Each row comes with its own value.
    }
  }

  /** Returns SQL for a single value, unless there is none or it is NULL. */
  Optional<String> literal(Optional<Row> value) throws UnholdableException {
    return value.isEmpty()
        ? Optional.empty()
        : Optional.ofNullable(new PostgresValues(substitutes).of(value.get(), 0, false))
            .map(TextForm::literal);
  }

  /**
   * Returns the indexes by their {@linkplain Shape#identity identities}.
   *
   * @param keyIsPrimary whether the source's key is the copy's primary one
   * @param named gives the copy's name for a source column
   */
  Map<String, Shape> indexes(boolean keyIsPrimary, UnaryOperator<String> named) {
    Map<String, Shape> shapes = new LinkedHashMap<>();
    for (Index index : Schemas.indexes(source)) {
      boolean key = index.equals(source.key());
      if (key || mostBytes(index) <= INDEX_BYTES) {
        Shape shape =
            new Shape(
                key && keyIsPrimary
                    ? Shape.Kind.PRIMARY
                    : VirtualValues.staysUnique(index, source)
                        ? Shape.Kind.UNIQUE
                        : Shape.Kind.PLAIN,
                index.parts().stream()
                    .map(part -> new Index.Part(named.apply(part.column()), 0, part.descending()))
                    .toList());
        shapes.putIfAbsent(shape.identity(), shape);
      }
    }
    return shapes;
  }

  /** PostgreSQL has no prefixes, so it indexes whole values, in UTF-8. */
  private long mostBytes(Index index) {
    long bytes = 0;
    for (String name : index.columnNames()) {
      Column column = source.column(name);
      ColumnType type = column.type();
      long labels =
          column.labels().stream()
              .mapToLong(label -> 8 + 4L * label.length())
              .reduce(0, type == ColumnType.SET ? Long::sum : Math::max);
      bytes += 40 + labels + (type.isText() ? 4 : type.isBinary() ? 1 : 0) * Capacity.size(column);
    }
    return bytes;
  }
}
