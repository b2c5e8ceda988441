package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.core.internal.statement.alter.IndexChanges.NewIndex;
import io.sharedcapture.core.internal.statement.alter.IndexChanges.Role;
import io.sharedcapture.core.internal.statement.syntax.TokenCursor;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.Index.Part;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A column's name, type and attributes, as a statement gives them. */
final class ColumnDefinition {
  private final AlterSettings session;
  private final String name;
  private final DataType type;
  private boolean nullable;
  private Literal initial = new Literal.Null();
  private @Nullable String collation;
  private @Nullable Long srid;
  private Column.@Nullable Generation generation;
  private boolean invisible;
  private boolean autoIncrement;
  private boolean primary;
  private boolean unique;

  /** Reads a definition, and stops at the first word that is no attribute. */
  ColumnDefinition(TokenCursor in, AlterSettings session) {
    this.session = session;
    name = in.identifier();
    type = new DataType(in, session);
    nullable = !type.isTimestamp() || session.explicitTimestampDefaults();
    boolean more;
    do {
      more = acceptAttribute(in) || acceptRemark(in);
    } while (more);
  }

  String name() {
    return name;
  }

  /** Returns what follows {@code DEFAULT}. */
  Literal initial() {
    boolean serverChooses =
        type.isTimestamp()
            && !session.explicitTimestampDefaults()
            && !nullable
            && initial instanceof Literal.Null;
    return serverChooses ? new Literal.Unsure() : initial;
  }

  /** Returns the indexes that the attributes ask for. */
  List<NewIndex> indexes() {
    List<NewIndex> indexes = new ArrayList<>();
    if (primary) {
      indexes.add(new NewIndex("", Role.PRIMARY, List.of(new Part(name, 0, false))));
    }
    if (unique) {
      indexes.add(new NewIndex("", Role.UNIQUE, List.of(new Part(name, 0, false))));
    }
    return indexes;
  }

  /**
   * Returns the column without its default. The table's collation may be set later in the
   * statement.
   */
  Column resolve(String tableCollation) {
    return DataType.requireAsDeclared(
        type.column(name, collation, tableCollation)
            .nullable(nullable)
            .srid(srid)
            .generation(generation)
            .autoIncrement(autoIncrement)
            .invisible(invisible)
            .build());
  }

  private boolean acceptAttribute(TokenCursor in) {
    if (in.accept("NOT", "NULL")) {
      nullable = false;
    } else if (in.accept("NULL")) {
      nullable = true;
    } else if (in.accept("DEFAULT")) {
      initial = Literal.read(in, session);
    } else if (in.accept("AUTO_INCREMENT")) {
      autoIncrement = true;
      nullable = false;
    } else if (in.accept("PRIMARY", "KEY") || in.accept("KEY")) {
      primary = true;
    } else if (in.accept("UNIQUE", "KEY") || in.accept("UNIQUE")) {
      unique = true;
    } else if (in.accept("COLLATE")) {
      collation = in.identifierOrString();
    } else if (in.accept("GENERATED", "ALWAYS", "AS") || in.accept("AS")) {
      generation =
          new Column.Generation(
              ExpressionText.read(in), !in.accept("VIRTUAL") && in.accept("STORED"));
    } else if (in.accept("SRID")) {
      srid = in.integer();
    } else if (in.at("VISIBLE") || in.at("INVISIBLE")) {
      invisible = in.next().word().equals("INVISIBLE");
    } else {
      return false;
    }
    return true;
  }

  /** Passes an attribute that a schema does not hold. */
  private boolean acceptRemark(TokenCursor in) {
    if (in.accept("ON", "UPDATE")) {
      Literal.read(in, session);
    } else if (in.acceptAny("COMMENT", "COLUMN_FORMAT", "STORAGE")
        || in.acceptAny("ENGINE_ATTRIBUTE", "SECONDARY_ENGINE_ATTRIBUTE")) {
      in.accept("=");
      in.next();
    } else if (in.at("REFERENCES")) {
      IndexParser.passReferences(in);
    } else if (in.accept("CONSTRAINT")) {
      if (!in.at("CHECK")) {
        in.identifier();
      }
    } else {
      return IndexParser.acceptCheck(in) || in.accept("NOT", "SECONDARY");
    }
    return true;
  }
}
