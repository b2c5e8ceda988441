package io.sharedcapture.core.internal.statement;

import io.sharedcapture.core.internal.statement.Effect.Altered;
import io.sharedcapture.core.internal.statement.Effect.Dropped;
import io.sharedcapture.core.internal.statement.Effect.Gap;
import io.sharedcapture.core.internal.statement.Effect.Truncated;
import io.sharedcapture.core.internal.statement.Statement.Effects;
import io.sharedcapture.core.internal.statement.alter.AlterParser;
import io.sharedcapture.core.internal.statement.alter.AlterSettings;
import io.sharedcapture.core.internal.statement.alter.Alteration;
import io.sharedcapture.core.internal.statement.alter.TableCopy;
import io.sharedcapture.core.internal.statement.syntax.Token;
import io.sharedcapture.core.internal.statement.syntax.TokenCursor;
import io.sharedcapture.core.internal.statement.syntax.UnreadableException;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Reads one DDL statement. Of a statement on other tables it reads only the names, so that no
 * syntax there can cause a gap.
 */
final class DefinitionStatement {
  private static final String REPLACED = "Another table was renamed into this table's place.";
  private static final Set<String> INDEX_KINDS = Set.of("UNIQUE", "FULLTEXT", "SPATIAL", "INDEX");

  private final TokenCursor in;
  private final QueryEvent event;
  private final AlterSettings session;
  private final SealedTables sealed;
  private final SourceCatalog catalog;
  private final LoggedWrites writes;
  private final IndexCheck indexes;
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
    this.event = event;
    this.session = session;
    this.sealed = sealed;
    this.catalog = catalog;
    this.writes = new LoggedWrites(sealed, catalog, place);
    this.indexes = new IndexCheck(catalog, place);
  }

  Effects effects() {
    // The server marks every DROP TABLE as the session's own, but spells out a TEMPORARY.
    // Of the other DDL on a temporary table, only TRUNCATE is atomic.
    boolean mayBeTemporary =
        event.threadSpecific()
            && !in.at("DROP", "TABLE")
            && (in.at("TRUNCATE") || !event.atomicDdl());
    switch (in.next().word()) {
      case "CREATE" -> create();
      case "ALTER" -> alter();
      case "DROP" -> drop();
      case "RENAME" -> rename();
      case "TRUNCATE" -> {
        in.accept("TABLE");
        on(in.tableName(), Truncated::new);
      }
      case "REPAIR" ->
          tables().forEach(t -> gap(t, "The table was repaired, which can remove rows."));
      case "OPTIMIZE" -> tables().forEach(this::optimize);
      default -> throw new UnreadableException("it is of an unknown kind");
    }
    List<Effect> effects = new ArrayList<>(others);
    byTable.forEach(
        (table, effect) -> {
          if (event.failed()) {
            effects.add(new Gap(table, "A statement on the table failed partway."));
          } else if (mayBeTemporary && !(effect instanceof Gap)) {
            effects.add(
                new Gap(table, "A statement may have meant a temporary table of this name."));
          } else {
            effects.add(effect);
          }
        });
    return new Effects(effects, opensTransaction);
  }

  private void create() {
    if (in.accept("TEMPORARY", "TABLE")) {
      in.accept("IF", "NOT", "EXISTS");
      gap(in.tableName(), "A temporary table hides this one in a session that logs statements.");
      tableBody();
    } else if (in.accept("TABLE")) {
      boolean onlyIfAbsent = in.accept("IF", "NOT", "EXISTS");
      TableName name = in.tableName();
      if (!onlyIfAbsent) {
        gap(name, "A new table was created under this table's name.");
      }
      tableBody();
    } else if (in.atAny(INDEX_KINDS) && !in.at("SPATIAL", "REFERENCE")) {
      Token index = in.peek();
      skipPast("ON");
      TableName table = in.tableName();
      in.rewind(index);
      change(table, before -> new AlterParser(in, session, before).createIndex());
    }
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
      optimize(table);
      return;
    }
    Token actions = in.peek();
    TableName finalName = table;
    while (!in.atEnd()) {
      if (in.accept("WITH", "TABLE")) {
        gap(in.tableName(), "The table's rows were exchanged with a partition's.");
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
      change(table, before -> new AlterParser(in, session, before).alterTable());
    } else {
      on(table, Dropped::new);
      gap(finalName, REPLACED);
    }
  }

  private void drop() {
    if (in.acceptAny("TABLE", "TABLES")) {
      in.accept("IF", "EXISTS");
      do {
        on(in.tableName(), Dropped::new);
      } while (in.accept(","));
    } else if (in.acceptAny("DATABASE", "SCHEMA")) {
      in.accept("IF", "EXISTS");
      String database = in.identifier();
      for (TableSchema schema : sealed.all()) {
        on(new TableName(database, schema.name().table()), Dropped::new);
      }
    } else if (in.accept("INDEX")) {
      Token index = in.peek();
      skipPast("ON");
      TableName table = in.tableName();
      in.rewind(index);
      change(table, before -> new AlterParser(in, session, before).dropIndex());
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
            on(name, Dropped::new);
          } else if (!holder.get().equals(name)) {
            gap(name, REPLACED);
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

  /** Where this copies the table, it zeroes odd dates even in strict mode. */
  private void optimize(TableName name) {
    TableSchema table = sealed.find(name);
    if (table == null) {
      return;
    }
    TableCopy copy = new TableCopy(table, session);
    Optional<String> harm =
        table.columns().stream().flatMap(column -> copy.harmTo(column).stream()).findFirst();
    if (harm.isPresent()) {
      gap(name, "An OPTIMIZE cannot be replayed: " + harm.get() + ".");
    } else if (table.columns().stream().anyMatch(copy::mayRefuse)
        && catalog.optimizesByCopy(table.name())) {
      gap(name, "An OPTIMIZE copied the table, which zeroes odd dates.");
    }
  }

  private void change(TableName table, Function<TableSchema, Alteration> parser) {
    TableSchema before = sealed.find(table);
    if (before == null) {
      return;
    }
    try {
      Alteration result = indexes.correct(parser.apply(before));
      if (result.changes(before)) {
        on(table, name -> new Altered(name, result.after(), result.origins()));
      }
    } catch (UnreadableException e) {
      gap(table, "An ALTER TABLE cannot be replayed: " + e.why() + ".");
    }
  }

  private void skipPast(String keyword) {
    while (!in.atEnd() && !in.at(keyword)) {
      in.next();
    }
    in.expect(keyword);
  }

  private void gap(TableName name, String cause) {
    on(name, table -> new Gap(table, cause));
  }

  private void on(TableName name, Function<TableName, Effect> effect) {
    TableSchema schema = sealed.find(name);
    if (schema != null) {
      byTable.computeIfAbsent(schema.name(), effect);
    }
  }
}
