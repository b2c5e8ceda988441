package io.sharedcapture.core.internal.statement;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.sharedcapture.core.internal.statement.syntax.ClientCharset;
import io.sharedcapture.core.internal.statement.syntax.SqlMode;
import io.sharedcapture.core.internal.statement.syntax.TokenCursor;
import io.sharedcapture.core.internal.statement.syntax.UnreadableException;
import io.sharedcapture.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Something that DDL took out of the catalog, and that an earlier write may have set off. Names are
 * in lower case, and an empty one stands for any.
 */
public record Removal(Kind kind, String database, String table) {
  /** What is gone. */
  public enum Kind {
    /** A table or view was dropped or renamed, and the name may now be another's. */
    RELATION,
    /** A trigger. The statement that drops it does not name its table. */
    TRIGGER,
    /** One of the table's foreign keys. */
    FOREIGN_KEY,
    /** The table's earlier definition, in columns and indexes. No write depends on that. */
    DEFINITION
  }

  static final Removal ANYTHING = new Removal(Kind.RELATION, "", "");

  /** Returns whether a table may have another definition for this. */
  public boolean redefines(TableName name) {
    return kind != Kind.TRIGGER && concerns(name);
  }

  boolean concerns(TableName name) {
    return (database.isEmpty() || database.equals(NameCase.lower(name.database())))
        && (table.isEmpty() || table.equals(NameCase.lower(name.table())));
  }

  /**
   * Reads a statement as {@code SHOW BINLOG EVENTS} lists it. That listing leaves out the character
   * set and the SQL mode, so whatever depends on them is taken to remove more.
   */
  public static List<Removal> in(byte[] listed) {
    try {
      TokenCursor in = new TokenCursor(listed, ClientCharset.UTF8, SqlMode.ANSI_QUOTES, "");
      if (in.accept("USE")) {
        in = new TokenCursor(listed, ClientCharset.UTF8, SqlMode.ANSI_QUOTES, in.identifier());
        while (!in.atEnd() && !in.accept(";")) {
          in.next();
        }
      }
      if (in.accept("DROP")) {
        return dropped(in);
      } else if (in.accept("RENAME", "TABLE") || in.accept("RENAME", "TABLES")) {
        return relations(in);
      } else if (in.accept("CREATE")) {
        if (in.accept("TABLE")) {
          return in.at("IF") ? List.of() : List.of(of(Kind.DEFINITION, in.tableName()));
        }
        in.acceptAny("UNIQUE", "FULLTEXT", "SPATIAL");
        return in.accept("INDEX") ? indexed(in) : List.of();
      } else if (in.accept("ALTER", "TABLE")) {
        return altered(in, new String(listed, ISO_8859_1).contains("\\"));
      }
      return List.of();
    } catch (UnreadableException e) {
      return List.of(ANYTHING);
    }
  }

  private static List<Removal> dropped(TokenCursor in) {
    String kind = in.next().word();
    in.accept("IF", "EXISTS");
    return switch (kind) {
      case "TABLE", "TABLES", "VIEW" -> relations(in);
      case "DATABASE", "SCHEMA" -> List.of(new Removal(Kind.RELATION, sure(in.identifier()), ""));
      case "TRIGGER" -> List.of(new Removal(Kind.TRIGGER, sure(in.tableName().database()), ""));
      case "INDEX" -> indexed(in);
      default -> List.of();
    };
  }

  private static List<Removal> indexed(TokenCursor in) {
    while (!in.atEnd() && !in.accept("ON")) {
      in.next();
    }
    return List.of(of(Kind.DEFINITION, in.tableName()));
  }

  private static List<Removal> relations(TokenCursor in) {
    List<Removal> removals = new ArrayList<>();
    do {
      removals.add(of(Kind.RELATION, in.tableName()));
    } while (in.acceptAny(",", "TO"));
    return removals;
  }

  /** With a backslash in the statement, there is no telling where its strings end. */
  private static List<Removal> altered(TokenCursor in, boolean hasBackslash) {
    TableName table = in.tableName();
    if (Stream.of("ADD", "DROP", "TRUNCATE", "REORGANIZE", "COALESCE", "EXCHANGE")
        .anyMatch(verb -> in.at(verb, "PARTITION"))) {
      return List.of(); // The server allows no other action beside these.
    }
    List<Removal> removals = new ArrayList<>(List.of(of(Kind.DEFINITION, table)));
    if (hasBackslash) {
      return List.of(of(Kind.RELATION, table));
    }
    while (!in.atEnd()) {
      if (in.accept("DROP", "FOREIGN") || in.accept("DROP", "CONSTRAINT")) {
        removals.add(of(Kind.FOREIGN_KEY, table));
      } else if (!in.accept("RENAME")) {
        in.skip();
      } else if (!in.acceptAny("COLUMN", "INDEX", "KEY")) {
        in.acceptAny("TO", "AS", "=");
        removals.add(of(Kind.RELATION, table));
        removals.add(of(Kind.RELATION, in.tableName(table.database())));
      }
    }
    return removals;
  }

  private static Removal of(Kind kind, TableName name) {
    return new Removal(kind, sure(name.database()), sure(name.table()));
  }

  private static String sure(String name) {
    return NameCase.isAscii(name) ? NameCase.lower(name) : "";
  }
}
