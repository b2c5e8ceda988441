package io.sharedcapture.sink.internal.postgres;

import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.sink.Substitutes;
import io.sharedcapture.sink.internal.Alteration;
import io.sharedcapture.sink.internal.Route;
import io.sharedcapture.sink.internal.RowFinder;
import io.sharedcapture.sink.internal.Rows;
import io.sharedcapture.sink.internal.Target;
import io.sharedcapture.sink.internal.TargetTable;
import io.sharedcapture.sink.internal.VirtualValues;
import io.sharedcapture.sink.internal.postgres.Catalogued.Attribute;
import io.sharedcapture.values.internal.row.Schemas;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A table as PostgreSQL has it, seen by a source's column names. */
record PostgresTable(Catalogued entry, Substitutes substitutes) implements TargetTable {

  /** Turns foreign keys off, as logical replication does. */
  static final String AS_REPLICA = "SET LOCAL session_replication_role = replica";

  static PostgresTable read(Target target, Route route, TableName name, Substitutes substitutes)
      throws SQLException {
    return new PostgresTable(
        Catalogued.read(target.sql(), name)
            .orElseThrow(
                () ->
                    route.unfit(
                        "is not a table",
                        "Drop it so that the sink creates one, and resume the subscription.")),
        substitutes);
  }

  Optional<Attribute> find(String sourceColumn) {
    return entry.find(new Names(substitutes).of(sourceColumn));
  }

  /** Pairs some of a source's columns with this table's. */
  Fields fields(TableSchema source, List<String> chosen) {
    return new Fields(
        substitutes,
        source,
        chosen,
        chosen.stream().map(name -> find(name).orElseThrow()).toList());
  }

  /**
   * Runs work with foreign keys off. Other tables' triggers must fire, so that ends with the work,
   * or its rollback.
   */
  long unchecked(Target target, Sql.Work<Long> work) throws SQLException {
    if (!entry.hasForeignKeys()) {
      return work.run(target.sql());
    }
    target.update(AS_REPLICA);
    long count = work.run(target.sql());
    target.update("SET LOCAL session_replication_role TO DEFAULT");
    return count;
  }

  @Override
  public TableName name() {
    return entry.name();
  }

  @Override
  public boolean hasTriggers() {
    return entry.triggers() > 0;
  }

  @Override
  public boolean hasColumnsBeyond(TableSchema source) {
    return !ownColumns(source).isEmpty();
  }

  @Override
  public boolean hasUniqueIndexOn(List<String> sourceColumns) {
    List<Attribute> columns = sourceColumns.stream().flatMap(name -> find(name).stream()).toList();
    return columns.size() == sourceColumns.size() && entry.keyOn(columns).isPresent();
  }

  /** A substitute, or an ENUM's invalid value beside an empty label, can make two values one. */
  @Override
  public boolean hasUniqueKeysBeyond(TableSchema source) {
    boolean merges =
        substitutes.invalidDates().isPresent()
            || substitutes.badCharacters().isPresent()
            || source.columns().stream().anyMatch(column -> column.labels().contains(""));
    Set<Set<String>> own =
        (merges
                ? Stream.of(source.key())
                : Schemas.indexes(source).stream()
                    .filter(index -> VirtualValues.staysUnique(index, source)))
            .map(
                index -> index.columnNames().stream().map(this::column).collect(Collectors.toSet()))
            .collect(Collectors.toSet());
    return entry.indexes().stream()
        .anyMatch(
            index ->
                index.unique()
                    && !own.contains(
                        index.columns().stream().map(Names::quote).collect(Collectors.toSet())));
  }

  @Override
  public RowFinder finder(TableSchema source) {
    return new PostgresRowFinder(source, this);
  }

  @Override
  public boolean hasForeignKeys(Target target) {
    return entry.hasForeignKeys();
  }

  @Override
  public String column(String sourceColumn) {
    return Names.quote(find(sourceColumn).map(Attribute::name).orElse(sourceColumn));
  }

  @Override
  public boolean computes(String sourceColumn) {
    return false;
  }

  @Override
  public List<String> faults(TableSchema source) {
    List<String> faults = new ArrayList<>();
    source.columns().forEach(column -> columnFault(column).ifPresent(faults::add));
    List<Attribute> key =
        source.key().columnNames().stream().flatMap(name -> find(name).stream()).toList();
    if (entry.keyOn(key).isEmpty()) {
      faults.add(
          "it has no primary or unique key on "
              + source.key().columnNames()
              + " that is checked at once");
    }
    key.stream()
        .filter(column -> !column.exact())
        .forEach(
            column ->
                faults.add("key column " + column.name() + " needs a deterministic collation"));
    ownColumns(source).stream()
        .filter(column -> !column.nullable() && !column.hasDefault())
        .forEach(column -> faults.add("its own column " + column.name() + " has no default"));
    if (entry.hasForeignKeys() && !entry.mayActAsReplica()) {
      faults.add(
          "it takes part in a foreign key, which the account may turn off only after GRANT SET ON PARAMETER session_replication_role");
    } else if (entry.hasForeignKeys() && entry.originTriggers() > 0) {
      faults.add(
          "it takes part in a foreign key, so its triggers would fire only after ENABLE ALWAYS TRIGGER");
    }
    return faults;
  }

  /**
   * A column that was made before NULL became the substitute for invalid dates must now allow it.
   */
  @Override
  public Rows rows(Target target, Route route) throws SQLException {
    PostgresDesign design = new PostgresDesign(substitutes, route.schema());
    for (Column column : route.schema().columns()) {
      if (design.isNullable(column) && !find(column.name()).orElseThrow().nullable()) {
        target.update(
            "ALTER TABLE %s ALTER COLUMN %s DROP NOT NULL"
                .formatted(Names.quote(name()), column(column.name())));
      }
    }
    return new PostgresRows(target, route, this);
  }

  @Override
  public Map<String, String> origins(Target target, TableSchema after) {
    return after.columnNames().stream()
        .filter(name -> find(name).isPresent())
        .collect(Collectors.toMap(name -> name, name -> name));
  }

  @Override
  public Optional<Target.Work> plan(Target target, Route route, Alteration alteration)
      throws SQLException {
    List<String> statements = new PostgresAlterPlan(target, route, this, alteration).statements();
    return statements.isEmpty()
        ? Optional.empty()
        : Optional.of(() -> target.update(String.join("; ", statements)));
  }

  /** The server truncates no table that a foreign key refers to. */
  @Override
  public void truncate(Target target) throws SQLException {
    target.update(
        (entry.hasForeignKeys() ? "DELETE FROM " : "TRUNCATE TABLE ") + Names.quote(name()));
  }

  @Override
  public void createSuccessor(Target target, Route route, TableSchema before) throws SQLException {
    TableSchema source = route.schema();
    TableSchema bare =
        new TableSchema(
            source.name(), source.columns(), source.key(), List.of(), source.collation());
    new PostgresDesign(substitutes, bare).create(target, route.successor());
  }

  /**
   * Grants, views and publications hang on the table and not on its name, so the rows move instead.
   */
  @Override
  public void yieldToSuccessor(Target target, Route route, TableSchema before) throws SQLException {
    TableSchema after = route.schema();
    truncate(target);
    Optional<Target.Work> ddl =
        plan(target, route, Alteration.byName(before, after, origins(target, after), ""));
    if (ddl.isPresent()) {
      ddl.get().run();
    }
    target.copyRows(
        after,
        read(target, route, route.successor(), substitutes),
        read(target, route, name(), substitutes),
        "TRUE");
    target.update("DROP TABLE " + Names.quote(route.successor()));
  }

  private Optional<String> columnFault(Column column) {
    Attribute found = find(column.name()).orElse(null);
    PostgresType needed = PostgresType.of(column);
    if (found == null) {
      Names names = new Names(substitutes);
      return names
          .fault(column.name())
          .or(() -> Optional.of("it lacks column " + names.of(column.name()) + " " + needed));
    }
    String name = "column " + found.name();
    if (!found.type().holds(column)) {
      return Optional.of(name + " is " + found.type() + ", and needs to hold " + needed);
    } else if (column.nullable() && !found.nullable()) {
      return Optional.of(name + " cannot hold NULL");
    }
    return found.computed()
        ? Optional.of(name + " is GENERATED ALWAYS, so it cannot be written")
        : Optional.empty();
  }

  /** Returns the columns that the source lacks. */
  private List<Attribute> ownColumns(TableSchema source) {
    Set<Attribute> copied =
        source.columnNames().stream()
            .flatMap(name -> find(name).stream())
            .collect(Collectors.toSet());
    return entry.attributes().stream().filter(column -> !copied.contains(column)).toList();
  }
}
