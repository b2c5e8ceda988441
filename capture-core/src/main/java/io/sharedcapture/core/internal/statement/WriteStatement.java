package io.sharedcapture.core.internal.statement;

import io.sharedcapture.core.internal.statement.QueryScanner.Source;
import io.sharedcapture.core.internal.statement.syntax.TokenCursor;
import io.sharedcapture.core.internal.statement.syntax.UnreadableException;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/** Reads a whole INSERT, REPLACE, UPDATE, DELETE or LOAD, and finds the tables that it writes. */
final class WriteStatement {
  private static final Set<String> MODIFIERS =
      Set.of("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "IGNORE");
  private static final Set<String> AFTER_ASSIGNMENT = Set.of(",", "WHERE", "ORDER", "LIMIT");

  private final TokenCursor in;
  private final QueryScanner query;
  private final SealedTables sealed;
  private final List<TableName> targets = new ArrayList<>();
  private boolean onlyInserts;

  WriteStatement(TokenCursor in, QueryScanner query, SealedTables sealed) {
    this.in = in;
    this.query = query;
    this.sealed = sealed;
    query.commonTables();
    String verb = in.next().word();
    while (in.atAny(MODIFIERS) || (verb.equals("DELETE") && in.at("QUICK"))) {
      in.next();
    }
    switch (verb) {
      case "INSERT", "REPLACE" -> insert(verb.equals("INSERT"));
      case "UPDATE" -> update();
      case "DELETE" -> delete();
      case "LOAD" -> load();
      default -> throw UnreadableException.syntax();
    }
    query.rest();
  }

  List<TableName> targets() {
    return targets;
  }

  /** Says whether rows may be updated or deleted, which is what sets off a cascade. */
  boolean changesExistingRows() {
    return !onlyInserts || query.updatesDuplicates();
  }

  private void insert(boolean keepsOldRows) {
    onlyInserts = keepsOldRows;
    in.accept("INTO");
    targets.add(in.tableName());
  }

  private void load() {
    onlyInserts = true;
    while (!in.atEnd() && !in.at("INTO")) {
      onlyInserts &= !in.next().word().equals("REPLACE");
    }
    in.expect("INTO", "TABLE");
    targets.add(in.tableName());
  }

  private void update() {
    List<Source> sources = query.sources();
    in.expect("SET");
    do {
      List<String> column = dottedName();
      if (column.size() > 1) {
        add(sources, source -> source.isCalled(column.subList(0, column.size() - 1)));
      } else {
        add(sources, source -> sources.size() == 1 || mayHave(source, column.get(0)));
      }
      query.expression(AFTER_ASSIGNMENT);
    } while (in.accept(","));
  }

  private void delete() {
    boolean fromFirst = in.accept("FROM");
    var start = in.peek();
    List<List<String>> names = new ArrayList<>();
    do {
      names.add(dottedName());
    } while (in.accept(","));
    if (in.accept(fromFirst ? "USING" : "FROM")) {
      List<Source> sources = query.sources();
      names.forEach(name -> add(sources, source -> source.isCalled(name)));
    } else if (fromFirst && names.size() == 1) {
      in.rewind(start);
      targets.add(in.tableName());
    } else {
      throw UnreadableException.syntax();
    }
  }

  /** Reads {@code a}, {@code a.b} or {@code a.b.c}, and drops a final {@code .*}. */
  private List<String> dottedName() {
    List<String> parts = new ArrayList<>();
    do {
      if (!in.accept("*")) {
        parts.add(in.identifier());
      }
    } while (in.accept("."));
    return parts;
  }

  private boolean mayHave(Source source, String column) {
    TableSchema schema = source.table() == null ? null : sealed.find(source.table());
    return schema == null || schema.indexOf(column) >= 0 || !NameCase.isAscii(column);
  }

  private void add(List<Source> sources, Predicate<Source> written) {
    List<TableName> tables =
        sources.stream().filter(written).map(Source::table).filter(Objects::nonNull).toList();
    if (tables.isEmpty()) {
      throw UnreadableException.syntax();
    }
    targets.addAll(tables);
  }
}
