package io.sharedcapture.core.internal.statement;

import io.sharedcapture.core.internal.statement.Effect.GapOnAll;
import io.sharedcapture.core.internal.statement.Effect.Writes;
import io.sharedcapture.core.internal.statement.SourceCatalog.Relation;
import io.sharedcapture.core.internal.statement.syntax.Tokens;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Decides how far a write that was logged as a statement can have reached. */
final class LoggedWrites {
  private static final String LOGGED = "A write was logged as a statement";
  static final String CALLS_FUNCTION = LOGGED + ", and it calls a stored function.";

  private final SealedTables sealed;
  private final SourceCatalog catalog;

  /**
   * The catalog answers for the present, and the reader may be behind. For each database where a
   * write was judged free of triggers, these are the triggers that the judgement took into account.
   * If the binlog goes on to drop another one, the judgement cannot be trusted.
   */
  private final Map<String, Set<String>> accountedTriggers = new HashMap<>();

  LoggedWrites(SealedTables sealed, SourceCatalog catalog) {
    this.sealed = sealed;
    this.catalog = catalog;
  }

  /** Returns the effect of an INSERT, REPLACE, UPDATE, DELETE or LOAD. */
  Effect effect(Tokens in) {
    QueryScanner query = new QueryScanner(in);
    WriteStatement write = new WriteStatement(in, query, sealed);
    Set<TableName> written = new LinkedHashSet<>(write.targets());
    Set<TableName> watched = new LinkedHashSet<>(written);
    watched.removeIf(LoggedWrites::isHousekeeping);
    if (!watched.isEmpty() && write.changesExistingRows() && !query.callsStoredFunction()) {
      Set<TableName> children = catalog.cascadesFrom(watched);
      written.addAll(children);
      watched.addAll(children);
    }
    Optional<Effect> unbounded = unbounded(query, watched);
    if (unbounded.isPresent()) {
      return unbounded.get();
    }
    watched.stream().map(TableName::database).distinct().forEach(this::accountForTriggers);
    List<TableName> tables = written.stream().map(this::asSealed).distinct().toList();
    return new Writes(tables, LOGGED + ", without its rows.");
  }

  /** Returns the effect of the query in a {@code CREATE TABLE ... SELECT} on other tables. */
  Optional<Effect> effectOfQuery(Tokens in) {
    QueryScanner query = new QueryScanner(in);
    query.rest();
    return unbounded(query, Set.of());
  }

  void triggerCreated(TableName trigger) {
    Set<String> accounted = accountedTriggers.get(NameCase.lower(trigger.database()));
    if (accounted != null) {
      accounted.add(NameCase.lower(trigger.table()));
    }
  }

  Optional<Effect> triggerDropped(TableName trigger) {
    Set<String> accounted = accountedTriggers.get(NameCase.lower(trigger.database()));
    if (accounted == null || accounted.contains(NameCase.lower(trigger.table()))) {
      return Optional.empty();
    }
    return gap(LOGGED + ", and may have run a trigger that was dropped before it was looked up.");
  }

  private void accountForTriggers(String database) {
    Set<String> present = new HashSet<>();
    catalog.triggers(database).forEach(name -> present.add(NameCase.lower(name)));
    accountedTriggers.computeIfAbsent(NameCase.lower(database), key -> present).retainAll(present);
  }

  private Optional<Effect> unbounded(QueryScanner query, Set<TableName> written) {
    if (query.callsStoredFunction()) {
      return gap(CALLS_FUNCTION);
    }
    Set<TableName> names = new LinkedHashSet<>(written);
    query.tables().stream()
        .filter(name -> sealed.find(name) == null && !isHousekeeping(name))
        .forEach(names::add);
    Map<TableName, Relation> relations = names.isEmpty() ? Map.of() : catalog.relations(names);
    for (TableName name : names) {
      Relation relation = relations.getOrDefault(name, Relation.MISSING);
      String fault =
          switch (relation) {
            case TABLE -> "";
            case VIEW -> "is a view";
            case MISSING -> "is gone, temporary, or hidden from an account without SELECT on it";
            case TABLE_WITH_TRIGGERS -> written.contains(name) ? "has a trigger" : "";
            case TABLE_WITH_UNKNOWN_TRIGGERS ->
                written.contains(name)
                    ? "may have a trigger, which an account without TRIGGER on it cannot see"
                    : "";
          };
      if (!fault.isEmpty()) {
        return gap(LOGGED + ", and " + name + " " + fault + ".");
      }
    }
    return Optional.empty();
  }

  /** Amazon RDS keeps its own tables in {@code mysql}, where the server allows no trigger. */
  private static boolean isHousekeeping(TableName name) {
    return name.database().equals("mysql") && name.table().startsWith("rds_");
  }

  private TableName asSealed(TableName name) {
    TableSchema schema = sealed.find(name);
    return schema == null ? name : schema.name();
  }

  private static Optional<Effect> gap(String cause) {
    return Optional.of(new GapOnAll(cause));
  }
}
