package io.sharedcapture.core.internal.statement;

import io.sharedcapture.core.internal.statement.Effect.GapOnAll;
import io.sharedcapture.core.internal.statement.Effect.Writes;
import io.sharedcapture.core.internal.statement.Removal.Kind;
import io.sharedcapture.core.internal.statement.SourceCatalog.Cascade;
import io.sharedcapture.core.internal.statement.SourceCatalog.Relation;
import io.sharedcapture.core.internal.statement.syntax.TokenCursor;
import io.sharedcapture.core.internal.statement.syntax.UnreadableException;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Decides how far one write that was logged as a statement can have reached. The catalog answers
 * for the present and the reader may be behind, so an answer counts only if the binlog from the
 * write to its end removes nothing that the write can have set off.
 */
record LoggedWrites(SealedTables sealed, SourceCatalog catalog, BinlogPlace place) {
  private static final String LOGGED = "A write was logged as a statement";
  private static final String WITHOUT_ROWS = LOGGED + ", without its rows.";
  static final String CALLS_FUNCTION = LOGGED + ", and it calls a stored function.";

  /**
   * Returns the effect of an INSERT, REPLACE, UPDATE, DELETE or LOAD.
   *
   * @param databases as {@link QueryEvent#databases} gives them
   */
  Effect effect(TokenCursor in, Set<String> databases) {
    if (databases.isEmpty()) {
      return effect(in, true);
    }
    List<TableName> within =
        sealedWhere(name -> databases.contains(NameCase.lower(name.database())));
    if (within.isEmpty()) {
      return new Writes(within, WITHOUT_ROWS);
    }
    try {
      Effect effect = effect(in, false);
      return effect instanceof GapOnAll all ? new Writes(within, all.cause()) : effect;
    } catch (UnreadableException e) {
      return new Writes(within, LOGGED + ", and " + e.why() + ".");
    }
  }

  private Effect effect(TokenCursor in, boolean mayCascade) {
    QueryScanner query = new QueryScanner(in);
    WriteStatement write = new WriteStatement(in, query, sealed);
    if (query.callsStoredFunction()) {
      return new GapOnAll(CALLS_FUNCTION);
    }
    Set<TableName> written = new LinkedHashSet<>(write.targets());
    boolean cascading =
        mayCascade
            && write.changesExistingRows()
            && !written.stream().allMatch(LoggedWrites::isRds);
    List<Cascade> cascades = cascading ? catalog.cascades() : List.of();
    Set<TableName> targets = written.stream().map(NameCase::lower).collect(Collectors.toSet());
    written.addAll(children(cascades, parent -> targets.contains(NameCase.lower(parent))));
    Optional<Effect> unbounded = unbounded(query, written);
    if (unbounded.isPresent()) {
      return unbounded.get();
    }
    if (cascading) {
      // A table that lost a foreign key or its name may have been a child of any other.
      Set<Removal> removals = catalog.removalsFrom(place);
      Predicate<TableName> unsure =
          name ->
              removals.stream()
                  .anyMatch(
                      r ->
                          (r.kind() == Kind.RELATION || r.kind() == Kind.FOREIGN_KEY)
                              && r.concerns(name));
      written.addAll(sealedWhere(unsure));
      written.addAll(children(cascades, unsure));
    }
    return new Writes(written.stream().map(sealed::spelling).distinct().toList(), WITHOUT_ROWS);
  }

  /** Returns the effect of the query in a {@code CREATE TABLE ... SELECT} on other tables. */
  Optional<Effect> effectOfQuery(TokenCursor in) {
    QueryScanner query = new QueryScanner(in);
    query.rest();
    return query.callsStoredFunction()
        ? Optional.of(new GapOnAll(CALLS_FUNCTION))
        : unbounded(query, Set.of());
  }

  /**
   * Returns a gap if a trigger or a view can have taken the write to tables that it does not name.
   */
  private Optional<Effect> unbounded(QueryScanner query, Set<TableName> written) {
    Set<TableName> names = new LinkedHashSet<>(written);
    query.tables().stream().filter(name -> sealed.find(name) == null).forEach(names::add);
    names.removeIf(LoggedWrites::isRds);
    if (names.isEmpty()) {
      return Optional.empty();
    }
    Map<TableName, Relation> relations = catalog.relations(names);
    for (TableName name : names) {
      String fault = fault(relations.getOrDefault(name, Relation.MISSING), written.contains(name));
      if (!fault.isEmpty()) {
        return gap(name, fault);
      }
    }
    for (Removal removal : catalog.removalsFrom(place)) {
      for (TableName name : names) {
        if (removal.kind() == Kind.RELATION && removal.concerns(name)) {
          return gap(name, "may have been replaced before it was looked up");
        }
        if (removal.kind() == Kind.TRIGGER && removal.concerns(name) && written.contains(name)) {
          return gap(name, "may have had a trigger that was dropped before it was looked up");
        }
      }
    }
    return Optional.empty();
  }

  private static String fault(Relation relation, boolean written) {
    return switch (relation) {
      case TABLE -> "";
      case VIEW -> "is a view";
      case MISSING -> "is gone, temporary, or hidden from an account without SELECT on it";
      case TABLE_WITH_TRIGGERS -> written ? "has a trigger" : "";
      case TABLE_WITH_UNKNOWN_TRIGGERS ->
          written ? "may have a trigger, which an account without TRIGGER on it cannot see" : "";
    };
  }

  /** Follows cascades to their end. A hidden parent may itself be the child of any table. */
  private static Set<TableName> children(List<Cascade> cascades, Predicate<TableName> changes) {
    Set<TableName> children = new LinkedHashSet<>();
    Set<TableName> folded = new HashSet<>();
    int before;
    do {
      before = children.size();
      for (Cascade cascade : cascades) {
        if (cascade.parentHidden()
            || changes.test(cascade.parent())
            || folded.contains(NameCase.lower(cascade.parent()))) {
          children.add(cascade.child());
          folded.add(NameCase.lower(cascade.child()));
        }
      }
    } while (children.size() > before);
    return children;
  }

  private List<TableName> sealedWhere(Predicate<TableName> condition) {
    return sealed.all().stream().map(TableSchema::name).filter(condition).toList();
  }

  /** Amazon RDS keeps its own tables in {@code mysql}, where the server allows no trigger. */
  private static boolean isRds(TableName name) {
    return name.database().equals("mysql") && name.table().startsWith("rds_");
  }

  private static Optional<Effect> gap(TableName name, String fault) {
    return Optional.of(new GapOnAll(LOGGED + ", and " + name + " " + fault + "."));
  }
}
