package io.sharedcapture.sink.internal.postgres;

import io.sharedcapture.change.Row;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.sink.internal.Alteration;
import io.sharedcapture.sink.internal.Route;
import io.sharedcapture.sink.internal.Target;
import io.sharedcapture.sink.internal.Values;
import io.sharedcapture.sink.internal.postgres.Catalogued.Attribute;
import io.sharedcapture.sink.internal.postgres.Catalogued.IndexEntry;
import io.sharedcapture.sink.internal.postgres.PostgresDesign.Shape;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The statements that take a copy from one source definition to the next. A new column comes last.
 */
final class PostgresAlterPlan {
  private final Target target;
  private final Route route;
  private final PostgresTable table;
  private final Alteration alteration;
  private final PostgresDesign before;
  private final PostgresDesign after;
  private final Names names;
  private final String alter;

  /** The copy's present column for each of the new definition's that has one. */
  private final Map<String, Attribute> kept = new HashMap<>();

  /** What the copy will call each column of the new definition. */
  private final Map<String, String> newNames = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  /**
   * What each present column that is renamed or dropped becomes: its new name, or the empty string.
   */
  private final Map<String, String> moved = new LinkedHashMap<>();

  private boolean changesKindOfType;

  PostgresAlterPlan(Target target, Route route, PostgresTable table, Alteration alteration)
      throws SQLException {
    this.target = target;
    this.route = route;
    this.table = table;
    this.alteration = alteration;
    before = new PostgresDesign(table.substitutes(), alteration.before());
    after = new PostgresDesign(table.substitutes(), alteration.after());
    names = new Names(table.substitutes());
    alter = "ALTER TABLE " + Names.quote(table.name()) + " ";
    matchColumns();
  }

  List<String> statements() throws SQLException {
    List<String> statements = new ArrayList<>();
    List<String> newIndexes = changeIndexes(statements);
    dropAndRename(statements);
    List<String> actions = new ArrayList<>();
    List<String> defaults = new ArrayList<>();
    for (Column column : alteration.after().columns()) {
      Attribute present = kept.get(column.name());
      if (present == null) {
        add(column, actions, defaults);
      } else {
        change(column, present, actions, defaults);
      }
    }
    if (changesKindOfType) {
      statements.addAll(0, dropFoldedIndexes());
    }
    // The actions of one statement share one pass over the table.
    Stream.of(actions, defaults)
        .filter(list -> !list.isEmpty())
        .forEach(list -> statements.add(alter + String.join(", ", list)));
    statements.addAll(newIndexes);
    return statements;
  }

  private void matchColumns() throws SQLException {
    for (String name : alteration.before().columnNames()) {
      if (alteration.newName(name).isEmpty()) {
        table.find(name).ifPresent(present -> moved.put(present.name(), ""));
      }
    }
    for (String name : alteration.after().columnNames()) {
      String origin = alteration.origins().get(name);
      if (origin == null) {
        newNames.put(name, names.ofNew(name));
        continue;
      }
      Attribute present =
          table
              .find(origin)
              .orElseThrow(
                  () ->
                      route.unfit(
                          "lacks column " + origin,
                          "Add it and resume the subscription, or reload it."));
      String wanted = origin.equals(name) ? present.name() : names.ofNew(name);
      kept.put(name, present);
      newNames.put(name, wanted);
      if (!wanted.equals(present.name())) {
        moved.put(present.name(), wanted);
      }
    }
  }

  /** Columns can trade names, so each goes by way of a free one. */
  private void dropAndRename(List<String> statements) {
    List<String> arrivals = new ArrayList<>();
    moved.forEach(
        (from, to) -> {
          if (to.isEmpty()) {
            statements.add(alter + "DROP COLUMN " + Names.quote(from));
          } else {
            String between = "capture_moving_" + arrivals.size();
            statements.add(alter + "RENAME COLUMN " + Names.quote(from) + " TO " + between);
            arrivals.add(alter + "RENAME COLUMN " + between + " TO " + Names.quote(to));
          }
        });
    statements.addAll(arrivals);
  }

  private void add(Column column, List<String> actions, List<String> defaults) throws SQLException {
    Optional<String> fill = fill(column);
    if (fill.isEmpty() && !after.isNullable(column)) {
      fill = Optional.of(TextForm.literal(PostgresType.of(column).blank()));
    }
    actions.add("ADD COLUMN " + after.definition(newName(column.name()), column, fill));
    if (!fill.equals(after.defaultOf(column))) {
      defaults.add(setDefault(column));
    }
  }

  /** Returns what old rows get in a new column, unless that is NULL or a load must bring it. */
  private Optional<String> fill(Column column) throws SQLException {
    Optional<Row> value = Values.ofAdded(table.name(), column);
    if (value.isEmpty() && alteration.exact()) {
      target.refresh(route, table);
    }
    try {
      return after.literal(value);
    } catch (UnholdableException e) {
      if (alteration.exact() && !target.hasNoRows(route, table)) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private void change(
      Column column, Attribute present, List<String> actions, List<String> defaults) {
    Column old =
        alteration
            .before()
            .findColumn(Objects.requireNonNull(alteration.origins().get(column.name())))
            .orElse(column);
    String name = Names.quote(newName(column.name()));
    PostgresType type = PostgresType.of(column);
    // A wider type that the user chose stays for as long as it holds the values.
    boolean retyped =
        !present.type().holds(column)
            || (present.type().equals(PostgresType.of(old)) && !present.type().equals(type))
            || (old.type() == ColumnType.BIT && old.length() != column.length());
    if (retyped) {
      changesKindOfType |= !type.name().equals(present.type().name());
      actions.add("ALTER COLUMN " + name + " DROP DEFAULT");
      actions.add(
          "ALTER COLUMN "
              + name
              + " TYPE "
              + type
              + type.conversion(name, present.type(), alteration.zone()));
    }
    if (retyped || !Objects.equals(old.defaultValue(), column.defaultValue())) {
      defaults.add(setDefault(column));
    }
    boolean nullable = after.isNullable(column);
    if (nullable != present.nullable() && (nullable || before.isNullable(old))) {
      actions.add("ALTER COLUMN " + name + (nullable ? " DROP" : " SET") + " NOT NULL");
    }
  }

  private String setDefault(Column column) {
    return "ALTER COLUMN "
        + Names.quote(newName(column.name()))
        + after.defaultOf(column).map(value -> " SET DEFAULT " + value).orElse(" DROP DEFAULT");
  }

  /** Adds the statements that drop indexes, and returns those that create them. */
  private List<String> changeIndexes(List<String> statements) {
    Set<String> oldKey =
        alteration.before().key().columnNames().stream()
            .flatMap(name -> table.find(name).stream())
            .map(Attribute::name)
            .collect(Collectors.toSet());
    boolean keyIsPrimary =
        table.entry().indexes().stream()
            .anyMatch(index -> index.primary() && Set.copyOf(index.columns()).equals(oldKey));
    Set<String> old =
        before
            .indexes(keyIsPrimary, name -> alteration.newName(name).map(this::newName).orElse(""))
            .keySet();
    Map<String, Shape> wanted = after.indexes(keyIsPrimary, this::newName);
    Map<String, Shape> missing = new LinkedHashMap<>(wanted);
    missing.keySet().removeAll(old);
    for (IndexEntry index : table.entry().indexes()) {
      String identity = shape(index).identity();
      missing.remove(identity);
      if (old.contains(identity) && !wanted.containsKey(identity)) {
        String constraint = index.constraint();
        statements.add(
            constraint != null
                ? alter + "DROP CONSTRAINT " + Names.quote(constraint)
                : "DROP INDEX "
                    + Names.quote(new TableName(table.name().database(), index.name())));
      }
    }
    return missing.values().stream().map(shape -> shape.creation(table.name())).toList();
  }

  /**
   * The indexes that cascades have made may not suit a column's new type. They come back when
   * needed.
   */
  private List<String> dropFoldedIndexes() throws SQLException {
    return target
        .sql()
        .list(
            "SELECT format('DROP INDEX %I.%I', schemaname, indexname) FROM pg_catalog.pg_indexes"
                + " WHERE schemaname = ? AND tablename = ? AND starts_with(indexname, ?)",
            row -> row.getString(1),
            table.name().database(),
            table.name().table(),
            PostgresRowFinder.INDEX_PREFIX);
  }

  private Shape shape(IndexEntry index) {
    return new Shape(
        index.primary()
            ? Shape.Kind.PRIMARY
            : index.unique() ? Shape.Kind.UNIQUE : Shape.Kind.PLAIN,
        index.parts().stream()
            .map(
                part ->
                    new Index.Part(
                        moved.getOrDefault(part.column(), part.column()), 0, part.descending()))
            .toList());
  }

  private String newName(String column) {
    return Objects.requireNonNull(newNames.get(column));
  }
}
