package io.sharedcapture.core.internal.statement;

import io.sharedcapture.core.internal.statement.Effect.Altered;
import io.sharedcapture.core.internal.statement.Effect.Dropped;
import io.sharedcapture.core.internal.statement.Effect.Truncated;
import io.sharedcapture.core.internal.statement.Statement.Effects;
import io.sharedcapture.core.internal.statement.alter.AlterParser;
import io.sharedcapture.core.internal.statement.alter.AlterSettings;
import io.sharedcapture.core.internal.statement.alter.Alteration;
import io.sharedcapture.core.internal.statement.alter.Harm;
import io.sharedcapture.core.internal.statement.syntax.Token;
import io.sharedcapture.core.internal.statement.syntax.TokenCursor;
import io.sharedcapture.core.internal.statement.syntax.UnreadableException;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads one DDL statement. Of a statement on other tables it reads only the names, so that no
 * syntax there can stand in a sealed table's way.
 */
final class DefinitionStatement {
  private static final String REPLACED = "another table was renamed into its place";
  private static final Set<String> INDEX_KINDS = Set.of("UNIQUE", "FULLTEXT", "SPATIAL", "INDEX");

  private final TokenCursor in;

  private final AlterSettings session;
  private final SealedTables sealed;
  private final LoggedWrites writes;
  private final AlterCheck check;
  private final ShadowChanges shadows;

  /** Why the statement may not have done what it says, or null. */
  private final @Nullable String doubt;

  private final Map<TableName, Effect> byTable = new LinkedHashMap<>();
  private final List<Effect> others = new ArrayList<>();
  private boolean opensTransaction;

  DefinitionStatement(
      TokenCursor in,
      QueryEvent event,
      AlterSettings session,
      SealedTables sealed,
      SourceCatalog catalog,
      BinlogPlace place) {
    this.in = in;

    this.session = session;
    this.sealed = sealed;

    this.writes = new LoggedWrites(sealed, catalog, place);
    this.check = new AlterCheck(catalog, place, session);
    this.shadows = new ShadowChanges(sealed);
    // The server marks every DROP TABLE as the session's own, but spells out a TEMPORARY.
    // Of the other DDL on a temporary table, only TRUNCATE is atomic.
    boolean mayBeTemporary =
        event.threadSpecific()
            && !in.at("DROP", "TABLE")
            && (in.at("TRUNCATE") || !event.atomicDdl());
    this.doubt =
        event.failed()
            ? "a statement on it failed partway"
            : mayBeTemporary ? "a statement may have meant a temporary table of this name" : null;
  }

  Effects effects() {
    switch (in.next().word()) {
      case "CREATE" -> create();
      case "ALTER" -> alter();
      case "DROP" -> drop();
      case "RENAME" -> rename();
      case "TRUNCATE" -> {
        in.accept("TABLE");
        onKnown(in.tableName(), table -> new Truncated(table.name()));
      }
      case "REPAIR" ->
          tables().forEach(table -> stale(table, "it was repaired, which can remove rows"));
      case "OPTIMIZE" -> tables().forEach(table -> onKnown(table, check::optimized));
      default -> throw new UnreadableException("it is of an unknown kind");
    }
    List<Effect> effects = new ArrayList<>(others);
    effects.addAll(shadows.effects(doubt != null));
    byTable.forEach(
        (table, effect) -> {
          if (doubt != null) {
            effects.add(new Effect.Replaced(table, doubt, null));
          } else if (!(effect instanceof Altered altered)
              || !altered.harms().isEmpty()
              || altered.redefines(Objects.requireNonNull(sealed.find(table)))) {
            effects.add(effect);
          }
        });
    return new Effects(effects, opensTransaction);
  }

  private void create() {
    if (in.accept("TEMPORARY", "TABLE")) {
      in.accept("IF", "NOT", "EXISTS");
      replace(in.tableName(), "a temporary table hides it in a session that logs statements", null);
      tableBody();
    } else if (in.accept("TABLE")) {
      boolean onlyIfAbsent = in.accept("IF", "NOT", "EXISTS");
      TableName name = in.tableName();
      if (!onlyIfAbsent || (sealed.find(name) != null && !sealed.isKnown(name))) {
        createTable(name, !onlyIfAbsent);
      }
      tableBody();
    } else if (in.atAny(INDEX_KINDS) && !in.at("SPATIAL", "REFERENCE")) {
      Token index = in.peek();
      skipPast("ON");
      TableName table = in.tableName();
      in.rewind(index);
      change(table, AlterParser::createIndex);
    }
  }

  /** A table that names no collation is taken to have that of the one which it replaces. */
  private void createTable(TableName name, boolean certain) {
    Token body = in.peek();
    TableName like = in.accept("LIKE") || in.accept("(", "LIKE") ? in.tableName() : null;
    TableSchema replaced = sealed.find(name);
    TableSchema owner = replaced != null ? replaced : shadows.ownerOf(name, like);
    shadows.forget(name);
    if (owner != null) {
      TableName spelled = sealed.spelling(name);
      TableSchema schema =
          like != null
              ? shadows.copyOf(like, spelled)
              : predict(
                  new TableSchema(spelled, List.of(), Index.NO_KEY, List.of(), owner.collation()),
                  AlterParser::createTable);
      if (replaced != null) {
        replace(name, "a new table was created under its name", certain ? schema : null);
      } else {
        shadows.create(owner, name, schema);
      }
    }
    in.rewind(body);
  }

  /** Looks for the two things that matter in any table's definition: a query, and what follows. */
  private void tableBody() {
    while (!in.atEnd()) {
      if (in.at("SELECT")
          || in.at("TABLE")
          || in.at("VALUES", "ROW")
          || (in.at("WITH") && !in.at("WITH", "PARSER"))) {
        writes.effectOfQuery(in).ifPresent(others::add);
        return;
      }
      opensTransaction |= in.at("START", "TRANSACTION");
      in.next();
    }
  }

  private void alter() {
    if (!in.accept("TABLE")) {
      return;
    }
    TableName table = in.tableName();
    if (in.at("OPTIMIZE", "PARTITION")) {
      onKnown(table, check::optimized);
      return;
    }
    Token actions = in.peek();
    TableName finalName = table;
    while (!in.atEnd()) {
      if (in.accept("WITH", "TABLE")) {
        stale(in.tableName(), "its rows were exchanged with a partition's");
      } else if (in.accept("RENAME")) {
        if (!in.acceptAny("COLUMN", "INDEX", "KEY")) {
          in.acceptAny("TO", "AS", "=");
          finalName = in.tableName(table.database());
        }
      } else {
        in.skip();
      }
    }
    if (sealed.spelling(finalName).equals(sealed.spelling(table))) {
      in.rewind(actions);
      change(table, AlterParser::alterTable);
    } else {
      in.rewind(actions);
      TableSchema moved =
          sealed.find(finalName) == null ? null : shadows.copyOf(table, sealed.spelling(finalName));
      replace(finalName, REPLACED, moved == null ? null : predict(moved, AlterParser::alterTable));
      remove(table);
    }
  }

  private void drop() {
    if (in.acceptAny("TABLE", "TABLES")) {
      in.accept("IF", "EXISTS");
      do {
        remove(in.tableName());
      } while (in.accept(","));
    } else if (in.acceptAny("DATABASE", "SCHEMA")) {
      in.accept("IF", "EXISTS");
      String database = in.identifier();
      for (TableSchema schema : sealed.all()) {
        remove(new TableName(database, schema.name().table()));
      }
      sealed
          .shadows()
          .forEach(shadow -> shadows.forget(new TableName(database, shadow.name().table())));
    } else if (in.accept("INDEX")) {
      Token index = in.peek();
      skipPast("ON");
      TableName table = in.tableName();
      in.rewind(index);
      change(table, AlterParser::dropIndex);
    }
  }

  /** Follows the renames in order, since only where each table ends up matters. */
  private void rename() {
    if (!in.acceptAny("TABLE", "TABLES")) {
      return;
    }
    Map<TableName, Optional<TableName>> holders = new LinkedHashMap<>();
    do {
      TableName from = sealed.spelling(in.tableName());
      in.expect("TO");
      Optional<TableName> moved = holders.getOrDefault(from, Optional.of(from));
      holders.put(from, Optional.empty());
      holders.put(sealed.spelling(in.tableName()), moved.or(() -> Optional.of(from)));
    } while (in.accept(","));
    holders.forEach(
        (name, holder) -> {
          if (holder.isEmpty()) {
            remove(name);
          } else if (!holder.get().equals(name)) {
            replace(name, REPLACED, shadows.copyOf(holder.get(), name));
            shadows.forget(name);
          }
        });
  }

  /** Reads the tables of a REPAIR or an OPTIMIZE. */
  private List<TableName> tables() {
    in.acceptAny("TABLE", "TABLES");
    List<TableName> tables = new ArrayList<>();
    do {
      tables.add(in.tableName());
    } while (in.accept(","));
    return tables;
  }

  private void change(TableName name, Function<AlterParser, Alteration> statement) {
    shadows.change(name, shadow -> predict(shadow, statement));
    on(
        name,
        before -> {
          try {
            return sealed.isKnown(name)
                ? check.altered(before, statement.apply(new AlterParser(in, session, before)))
                : new Effect.Replaced(before.name(), "it was altered", null);
          } catch (UnreadableException e) {
            return new Effect.Replaced(
                before.name(), "a statement altered it, and " + e.why(), null);
          }
        });
  }

  /** Returns what the text alone says of a definition, or null, and stays where it is. */
  private @Nullable TableSchema predict(
      TableSchema before, Function<AlterParser, Alteration> statement) {
    Token start = in.peek();
    try {
      return statement.apply(new AlterParser(in, session, before)).unconfirmed(null);
    } catch (UnreadableException notCertain) {
      return null;
    } finally {
      in.rewind(start);
    }
  }

  private void skipPast(String keyword) {
    while (!in.atEnd() && !in.at(keyword)) {
      in.next();
    }
    in.expect(keyword);
  }

  private void remove(TableName name) {
    shadows.forget(name);
    on(name, table -> new Dropped(table.name()));
  }

  private void replace(TableName name, String cause, @Nullable TableSchema expected) {
    on(name, table -> new Effect.Replaced(table.name(), cause, expected));
  }

  private void stale(TableName name, String cause) {
    onKnown(name, table -> Altered.inPlace(table, List.of(Harm.toRows(cause))));
  }

  /** The rows of a table that is not known are all stale once it is. */
  private void onKnown(TableName name, Function<TableSchema, Effect> effect) {
    if (sealed.isKnown(name)) {
      on(name, effect);
    }
  }

  private void on(TableName name, Function<TableSchema, Effect> effect) {
    TableSchema schema = sealed.find(name);
    if (schema != null) {
      byTable.computeIfAbsent(schema.name(), same -> effect.apply(schema));
    }
  }
}
