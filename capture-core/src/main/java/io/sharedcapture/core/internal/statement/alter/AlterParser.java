package io.sharedcapture.core.internal.statement.alter;

import io.sharedcapture.core.internal.statement.alter.ColumnChanges.Place;
import io.sharedcapture.core.internal.statement.syntax.Token.Kind;
import io.sharedcapture.core.internal.statement.syntax.TokenCursor;
import io.sharedcapture.core.internal.statement.syntax.UnreadableException;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.Index;
import io.sharedcapture.schema.TableSchema;
import java.util.HashSet;
import java.util.Set;

/**
 * Reads the actions of one ALTER and applies them to a schema. Each method throws {@link
 * UnreadableException} unless the resulting columns and key are certain.
 */
public final class AlterParser {
  private static final Set<String> NOT_COLUMNS =
      Set.of(
          "CONSTRAINT",
          "PRIMARY",
          "UNIQUE",
          "FOREIGN",
          "CHECK",
          "INDEX",
          "KEY",
          "FULLTEXT",
          "SPATIAL");

  private final TokenCursor in;
  private final AlterSettings session;
  private final TableSchema before;
  private final ColumnChanges columns;
  private final IndexChanges indexes;
  private final IndexParser indexParser;
  private final TableOptions options;
  private final Partitioning partitioning;

  public AlterParser(TokenCursor in, AlterSettings session, TableSchema before) {
    this.in = in;
    this.session = session;
    this.before = before;
    this.columns = new ColumnChanges(before);
    this.indexes = new IndexChanges(before, session);
    this.indexParser = new IndexParser(in, indexes);

    this.options = new TableOptions(in, session);
    this.partitioning = new Partitioning(in);
  }

  /** Reads from just after the table's name. A RENAME of the table must be to the same name. */
  public Alteration alterTable() {
    // The server never copies for this alone. Dumps have it around each table's rows.
    boolean onlyKeys = (in.accept("DISABLE", "KEYS") || in.accept("ENABLE", "KEYS")) && in.atEnd();
    while (!in.atEnd() && !in.at(";")) {
      if (!partitioning.accept() && !options.accept()) {
        action();
      }
      in.accept(",");
    }
    return result(!onlyKeys && !options.forbidCopy());
  }

  /**
   * Reads a CREATE TABLE from just after the name, as the alteration of a table without columns.
   */
  public Alteration createTable() {
    add();
    while (!in.atEnd() && !in.at(";")) {
      if (!partitioning.accept() && !options.accept()) {
        in.expect("START", "TRANSACTION");
      }
      in.accept(",");
    }
    return result(false);
  }

  /** Reads a CREATE INDEX from just after the word CREATE. */
  public Alteration createIndex() {
    indexParser.definition();
    return alterTable();
  }

  /** Reads a DROP INDEX from the index's name. */
  public Alteration dropIndex() {
    indexes.drop(in.identifier());
    in.expect("ON");
    in.tableName();
    return alterTable();
  }

  private void action() {
    switch (in.next().word()) {
      case "ADD" -> add();
      case "DROP" -> drop();
      case "ALTER" -> alter();
      case "RENAME" -> rename();
      case "CHANGE" -> {
        in.accept("COLUMN");
        String old = in.identifier();
        columns.redefine(old, definition(), place());
      }
      case "MODIFY" -> {
        in.accept("COLUMN");
        ColumnDefinition definition = definition();
        columns.redefine(definition.name(), definition, place());
      }
      case "ORDER" -> {
        while (!in.atEnd() && !in.at("PARTITION") && !in.at("REMOVE", "PARTITIONING")) {
          in.next();
        }
      }
      default -> throw UnreadableException.syntax();
    }
  }

  private void add() {
    in.accept("COLUMN");
    if (in.accept("(")) {
      do {
        element();
      } while (in.accept(","));
      in.expect(")");
    } else {
      element();
    }
  }

  private void element() {
    if (in.atAny(NOT_COLUMNS)) {
      indexParser.definition();
    } else {
      columns.add(definition(), place());
    }
  }

  private void drop() {
    if (in.accept("PRIMARY", "KEY")) {
      indexes.drop(Index.PRIMARY);
    } else if (in.acceptAny("INDEX", "KEY")) {
      indexes.drop(in.identifier());
    } else if (in.accept("CONSTRAINT")) {
      indexes.dropConstraint(in.identifier());
    } else if (in.accept("FOREIGN", "KEY") || in.accept("CHECK")) {
      in.identifier();
    } else {
      in.accept("COLUMN");
      columns.drop(in.identifier());
      in.acceptAny("RESTRICT", "CASCADE");
    }
  }

  private void alter() {
    if (in.acceptAny("INDEX", "CHECK", "CONSTRAINT")) {
      in.identifier();
      in.accept("NOT");
      in.next();
      return;
    }
    in.accept("COLUMN");
    String name = in.identifier();
    if (in.accept("SET", "DEFAULT")) {
      columns.setDefault(name, Literal.read(in, session));
    } else if (in.accept("DROP", "DEFAULT")) {
      columns.adjust(name, old -> old.toBuilder().defaultValue(null));
    } else {
      boolean invisible = in.accept("SET", "INVISIBLE");
      if (!invisible) {
        in.expect("SET", "VISIBLE");
      }
      columns.adjust(name, old -> old.toBuilder().invisible(invisible));
    }
  }

  private void rename() {
    boolean column = in.accept("COLUMN");
    if (!column && !in.acceptAny("INDEX", "KEY")) {
      in.acceptAny("TO", "AS", "=");
      in.tableName(before.name().database());
      return;
    }
    String from = in.identifier();
    in.expect("TO");
    String to = in.identifier();
    if (column) {
      columns.adjust(from, old -> old.toBuilder().name(to));
    } else {
      indexes.rename(from, to);
    }
  }

  private ColumnDefinition definition() {
    ColumnDefinition definition = new ColumnDefinition(in, session);
    definition.indexes().forEach(indexes::add);
    return definition;
  }

  private Place place() {
    if (in.accept("AFTER")) {
      return Place.after(in.identifier());
    }
    Place place = in.accept("FIRST") ? Place.FIRST : Place.UNSTATED;
    if (in.peek().kind() == Kind.WORD && !in.at("PARTITION") && !in.at("REMOVE")) {
      throw UnreadableException.syntax();
    }
    return place;
  }

  private Alteration result(boolean mayCopy) {
    String collation = options.collation(before.collation());
    AlteredColumns draft = columns.apply(collation, options.conversion());
    TableSchema after = indexes.apply(draft, collation);
    checkGeneratedKey(draft);
    Set<String> unsure = new HashSet<>(columns.unsure());
    after.columns().stream().filter(Defaults::isOddDate).map(Column::name).forEach(unsure::add);
    return new Alteration(
        after,
        draft.origins(),
        indexes.inDoubt(),
        unsure,
        partitioning.harm(),
        mayCopy && partitioning.harm().isEmpty());
  }

  /** The server keeps a key that it generated in first place. A schema cannot tell if it did. */
  private void checkGeneratedKey(AlteredColumns draft) {
    Column first = before.columns().isEmpty() ? null : before.columns().get(0);
    if (first != null
        && first.invisible()
        && first.name().equalsIgnoreCase("my_row_id")
        && draft.origins().containsValue(first.name())
        && !first.name().equals(draft.origins().get(draft.columns().get(0).name()))) {
      throw new UnreadableException("it puts a column before a generated invisible key");
    }
  }
}
