package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.core.internal.statement.alter.IndexChanges.NewIndex;
import io.sharedcapture.core.internal.statement.alter.IndexChanges.Role;
import io.sharedcapture.core.internal.statement.syntax.TokenCursor;
import io.sharedcapture.schema.Index.Part;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Reads the definition of an index or a constraint. */
final class IndexParser {
  private static final Set<String> CONSTRAINTS = Set.of("PRIMARY", "UNIQUE", "FOREIGN", "CHECK");

  private final TokenCursor in;
  private final IndexChanges indexes;

  IndexParser(TokenCursor in, IndexChanges indexes) {
    this.in = in;
    this.indexes = indexes;
  }

  void definition() {
    String constraint = in.accept("CONSTRAINT") && !in.atAny(CONSTRAINTS) ? in.identifier() : "";
    if (in.at("CHECK")) {
      acceptCheck(in);
      return;
    }
    Role role =
        switch (in.next().word()) {
          case "PRIMARY" -> Role.PRIMARY;
          case "UNIQUE" -> Role.UNIQUE;
          case "FOREIGN" -> Role.FOREIGN;
          case "FULLTEXT", "SPATIAL" -> Role.UNDESCRIBED;
          default -> Role.PLAIN;
        };
    in.acceptAny("INDEX", "KEY");
    String own = in.at("(") || in.at("USING") ? "" : in.identifier();
    options();
    if (in.accept("ON")) {
      in.tableName();
    }
    String name =
        own.isEmpty() || (role == Role.FOREIGN && !constraint.isEmpty()) ? constraint : own;
    List<Part> parts = parts();
    if (!parts.isEmpty()) {
      indexes.add(new NewIndex(name, role, parts));
    }
    if (role == Role.FOREIGN) {
      passReferences(in);
    }
    options();
  }

  /** Passes a check constraint, if one comes next. The server has tested the rows against it. */
  static boolean acceptCheck(TokenCursor in) {
    if (!in.accept("CHECK")) {
      return false;
    }
    in.skip();
    if (!in.accept("NOT", "ENFORCED")) {
      in.accept("ENFORCED");
    }
    return true;
  }

  /** Returns no parts for a functional index, which a schema does not describe. */
  private List<Part> parts() {
    List<Part> parts = new ArrayList<>();
    boolean functional = false;
    in.expect("(");
    do {
      if (in.at("(")) {
        functional = true;
        in.skip();
        in.acceptAny("ASC", "DESC");
      } else {
        String column = in.identifier();
        int prefix = Math.max(DataType.optionalLength(in), 0);
        parts.add(new Part(column, prefix, !in.accept("ASC") && in.accept("DESC")));
      }
    } while (in.accept(","));
    in.expect(")");
    return functional ? List.of() : parts;
  }

  /** Passes what a foreign key refers to and does. Adding one changes no row. */
  static void passReferences(TokenCursor in) {
    in.expect("REFERENCES");
    do {
      in.identifier();
    } while (in.accept("."));
    if (in.at("(")) {
      in.skip();
    }
    if (in.accept("MATCH")) {
      in.next();
    }
    while (in.accept("ON", "DELETE") || in.accept("ON", "UPDATE")) {
      in.acceptAny("SET", "NO");
      in.next();
    }
  }

  private void options() {
    while (true) {
      if (in.accept("WITH", "PARSER")
          || in.acceptAny("USING", "TYPE", "COMMENT", "KEY_BLOCK_SIZE")
          || in.acceptAny("ENGINE_ATTRIBUTE", "SECONDARY_ENGINE_ATTRIBUTE")) {
        in.accept("=");
        in.next();
      } else if (!in.acceptAny("VISIBLE", "INVISIBLE")) {
        return;
      }
    }
  }
}
