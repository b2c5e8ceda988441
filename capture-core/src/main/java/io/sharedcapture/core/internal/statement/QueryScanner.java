package io.sharedcapture.core.internal.statement;

import io.sharedcapture.core.internal.statement.syntax.Token;
import io.sharedcapture.core.internal.statement.syntax.TokenCursor;
import io.sharedcapture.core.internal.statement.syntax.UnreadableException;
import io.sharedcapture.schema.TableName;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Passes over queries and expressions, and notes the tables and stored functions that they use. */
final class QueryScanner {
  /** A member of a FROM list. It has no table if it is a subquery or a common table expression. */
  record Source(@Nullable TableName table, String alias) {
    /** Ignores letter case, so it may match more sources than the server does, never fewer. */
    boolean isCalled(List<String> name) {
      return table != null
          && !name.isEmpty()
          && alias.equalsIgnoreCase(name.get(name.size() - 1))
          && (name.size() == 1 || table.database().equalsIgnoreCase(name.get(0)));
    }
  }

  private static final int MAX_DEPTH = 400;
  private static final Set<String> QUERY_STARTS = Set.of("SELECT", "WITH", "VALUES", "TABLE");
  private static final Set<String> SEPARATORS = Set.of(",", "JOIN", "STRAIGHT_JOIN");
  private static final Set<String> INDEX_HINTS = Set.of("USE", "IGNORE", "FORCE");
  private static final Set<String> AFTER_SOURCE =
      Words.of(
          """
          , JOIN STRAIGHT_JOIN WHERE SET GROUP HAVING WINDOW ORDER LIMIT UNION EXCEPT INTERSECT
          INTO FOR LOCK KEY""");
  private static final Set<String> JOIN_WORDS =
      Words.of("ON USING INNER CROSS LEFT RIGHT NATURAL USE IGNORE FORCE");

  private final TokenCursor in;
  private final Set<TableName> tables = new LinkedHashSet<>();
  private final List<String> commonTables = new ArrayList<>();
  private boolean callsStoredFunction;
  private boolean updatesDuplicates;
  private int depth;

  QueryScanner(TokenCursor in) {
    this.in = in;
  }

  /** Returns the tables and views that were named as sources. */
  Set<TableName> tables() {
    return tables;
  }

  boolean callsStoredFunction() {
    return callsStoredFunction;
  }

  /** Says whether there was an {@code ON DUPLICATE KEY UPDATE}. */
  boolean updatesDuplicates() {
    return updatesDuplicates;
  }

  /** Scans to the end of the statement, also from inside a parenthesis. */
  void rest() {
    do {
      expression(Set.of());
    } while (in.accept(")"));
  }

  /** Scans up to one of the words, or to the end of the enclosing parenthesis. */
  void expression(Set<String> until) {
    // FROM is also a word of TRIM, EXTRACT and SUBSTRING.
    boolean selecting = false;
    while (!in.atEnd() && !in.at(")") && !in.atAny(until)) {
      if (in.at("(")) {
        parenthesis(() -> {});
      } else if (in.accept("SELECT")) {
        selecting = true;
      } else if ((selecting && in.accept("FROM")) || in.accept("TABLE") || in.accept("JOIN")) {
        sources();
      } else if (in.accept("KEY", "UPDATE")) {
        updatesDuplicates = true;
      } else if (in.accept("AS")) {
        if (in.peek().isIdentifier() && !in.atAny(QUERY_STARTS)) {
          in.next();
        }
      } else if (!in.accept("WITH", "ROLLUP") && !in.accept("WITH", "QUERY", "EXPANSION")) {
        if (!commonTables()) {
          operand();
        }
      }
    }
  }

  /** Scans a WITH clause, if one comes next. Its names last to the end of the parenthesis. */
  boolean commonTables() {
    if (!in.accept("WITH")) {
      return false;
    }
    boolean recursive = in.accept("RECURSIVE");
    do {
      String name = in.identifier();
      if (recursive) {
        commonTables.add(name);
      }
      skipList();
      in.expect("AS");
      parenthesis(() -> {});
      commonTables.add(name);
    } while (in.accept(","));
    return true;
  }

  /** Scans a FROM list with its joins, and returns its members. */
  List<Source> sources() {
    List<Source> sources = new ArrayList<>();
    while (true) {
      source(sources);
      expression(AFTER_SOURCE);
      if (!in.atAny(SEPARATORS)) {
        return sources;
      }
      in.next();
    }
  }

  private void source(List<Source> sources) {
    in.accept("{", "OJ");
    in.accept("LATERAL");
    if (in.accept("DUAL")) {
      return;
    }
    if (in.at("(") || in.at("JSON_TABLE", "(")) {
      boolean function = in.accept("JSON_TABLE");
      parenthesis(
          () -> {
            if (!function && !in.atAny(QUERY_STARTS)) {
              sources.addAll(sources());
            }
          });
      String alias = alias("");
      if (!alias.isEmpty()) {
        skipList();
        sources.add(new Source(null, alias));
      }
      return;
    }
    Token start = in.peek();
    String first = in.identifier();
    TableName table = null;
    if (in.at(".") || !commonTables.contains(first)) {
      in.rewind(start);
      table = in.tableName();
      tables.add(table);
    }
    if (in.accept("PARTITION")) {
      skipList();
    }
    sources.add(new Source(table, alias(table == null ? first : table.table())));
    while (in.atAny(INDEX_HINTS)) {
      while (!in.atEnd() && !in.at("(")) {
        in.next();
      }
      skipList();
    }
  }

  private String alias(String otherwise) {
    boolean named =
        in.accept("AS")
            || (in.peek().isIdentifier() && !in.atAny(AFTER_SOURCE) && !in.atAny(JOIN_WORDS));
    return named ? in.identifier() : otherwise;
  }

  /** A name before a parenthesis that the server does not have built in is a stored function's. */
  private void operand() {
    Token token = in.next();
    if (token.isIdentifier() && in.at("(") && !Words.isBuiltIn(token.word())) {
      callsStoredFunction = true;
    }
  }

  private void parenthesis(Runnable first) {
    if (++depth > MAX_DEPTH) {
      throw new UnreadableException("it is nested too deeply");
    }
    int outerNames = commonTables.size();
    in.expect("(");
    first.run();
    expression(Set.of());
    in.expect(")");
    commonTables.subList(outerNames, commonTables.size()).clear();
    depth--;
  }

  private void skipList() {
    if (in.at("(")) {
      in.skip();
    }
  }
}
