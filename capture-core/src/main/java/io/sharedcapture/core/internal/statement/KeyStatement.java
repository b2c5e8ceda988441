package io.sharedcapture.core.internal.statement;

import io.sharedcapture.core.internal.statement.alter.AlterParser;
import io.sharedcapture.core.internal.statement.alter.AlterSettings;
import io.sharedcapture.core.internal.statement.syntax.Token;
import io.sharedcapture.core.internal.statement.syntax.TokenCursor;
import io.sharedcapture.core.internal.statement.syntax.UnreadableException;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ForeignKey;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads one DDL statement for what it does to foreign keys and to their parents. */
final class KeyStatement {
  private final TokenCursor in;
  private final AlterSettings session;
  private final Function<TableName, @Nullable TableSchema> parents;

  private final Map<String, String> renamedColumns = new HashMap<>();
  private final List<String> dropped = new ArrayList<>();
  private final List<ForeignKey> added = new ArrayList<>();
  private boolean certain = true;
  private boolean onlyRenames = true;
  private boolean forced;
  private @Nullable TableName newName;

  KeyStatement(
      TokenCursor in, AlterSettings session, Function<TableName, @Nullable TableSchema> parents) {
    this.in = in;
    this.session = session;
    this.parents = parents;
  }

  List<KeyChange> changes() {
    List<KeyChange> changes = new ArrayList<>();
    if (in.accept("CREATE", "TABLE")) {
      boolean onlyIfAbsent = in.accept("IF", "NOT", "EXISTS");
      TableName table = in.tableName();
      in.accept("(");
      changes.add(new KeyChange.Created(table, definition(table, null), onlyIfAbsent));
    } else if (in.accept("ALTER", "TABLE")) {
      TableName table = in.tableName();
      changes.add(definition(table, parents.apply(table)));
      if (newName != null) {
        changes.add(new KeyChange.Renamed(table, newName));
      }
    } else if (in.accept("DROP", "TABLE") || in.accept("DROP", "TABLES")) {
      in.accept("IF", "EXISTS");
      do {
        changes.add(new KeyChange.Dropped(in.tableName()));
      } while (in.accept(","));
    } else if (in.accept("DROP", "DATABASE") || in.accept("DROP", "SCHEMA")) {
      in.accept("IF", "EXISTS");
      changes.add(new KeyChange.DatabaseDropped(in.identifier()));
    } else if (in.accept("RENAME", "TABLE") || in.accept("RENAME", "TABLES")) {
      do {
        TableName from = in.tableName();
        in.expect("TO");
        changes.add(new KeyChange.Renamed(from, in.tableName()));
      } while (in.accept(","));
    }
    return changes;
  }

  /** Reads an ALTER's actions, or the columns and constraints of a CREATE. */
  private KeyChange definition(TableName table, @Nullable TableSchema before) {
    Token start = in.peek();
    try {
      elements(table);
    } catch (UnreadableException e) {
      return new KeyChange.Unreadable(table);
    }
    in.rewind(start);
    TableSchema after = altered(before);
    return new KeyChange.Altered(
        table, after, renamedColumns, dropped, added, certain, rebuild(before, after));
  }

  /** A CHANGE rebuilds the table if it moves its column, or allows or forbids NULL. */
  private KeyChange.Rebuild rebuild(@Nullable TableSchema before, @Nullable TableSchema after) {
    if (forced) {
      return KeyChange.Rebuild.FORCED;
    } else if (!onlyRenames || before == null || after == null) {
      return KeyChange.Rebuild.PERHAPS;
    }
    for (int i = 0; i < before.columns().size(); i++) {
      Column old = before.columns().get(i);
      String name = renamedColumns.getOrDefault(NameCase.lower(old.name()), old.name());
      if (after.indexOf(name) != i || after.column(name).nullable() != old.nullable()) {
        return KeyChange.Rebuild.PERHAPS;
      }
    }
    return KeyChange.Rebuild.NO;
  }

  private @Nullable TableSchema altered(@Nullable TableSchema before) {
    try {
      return before == null ? null : new AlterParser(in, session, before).alterTable().after();
    } catch (UnreadableException e) {
      return null;
    }
  }

  private void elements(TableName table) {
    do {
      forced |= in.at("FORCE");
      onlyRenames &=
          in.at("RENAME", "COLUMN") || in.at("CHANGE") || in.at("ALGORITHM") || in.at("LOCK");
      if (in.accept("ADD", "(") || in.accept("ADD", "COLUMN", "(")) {
        elements(table);
        in.expect(")");
      } else {
        element(table);
      }
    } while (in.accept(","));
  }

  private void element(TableName table) {
    if (in.accept("DROP", "FOREIGN", "KEY") || in.accept("DROP", "CONSTRAINT")) {
      dropped.add(in.identifier());
    } else if (in.accept("RENAME", "COLUMN")
        || in.accept("CHANGE", "COLUMN")
        || in.accept("CHANGE")) {
      String old = in.identifier();
      in.accept("TO");
      renamedColumns.put(NameCase.lower(old), in.identifier());
    } else if (in.accept("RENAME")) {
      if (!in.acceptAny("INDEX", "KEY")) {
        in.acceptAny("TO", "AS", "=");
        newName = in.tableName(table.database());
      }
    } else {
      in.accept("ADD");
      String name = in.accept("CONSTRAINT") && !in.at("FOREIGN") ? in.identifier() : "";
      if (in.accept("FOREIGN", "KEY")) {
        if (!in.at("(")) {
          in.identifier(); // The name of its index.
        }
        List<String> columns = columns();
        in.expect("REFERENCES");
        references(name, table, columns);
      }
    }
    while (!in.atEnd() && !in.at(",") && !in.at(")")) {
      if (in.accept("REFERENCES")) {
        references("", table, List.of()); // In a column's definition, where MySQL 8 ignores it.
      } else {
        in.skip();
      }
    }
  }

  private void references(String name, TableName table, List<String> columns) {
    String first = in.identifier();
    TableName parent =
        in.accept(".")
            ? new TableName(first, in.identifier())
            : new TableName(table.database(), first);
    List<String> parentColumns = in.at("(") ? columns() : List.of();
    if (in.accept("MATCH")) {
      in.next();
    }
    ForeignKey.Action onDelete = ForeignKey.Action.NONE;
    ForeignKey.Action onUpdate = ForeignKey.Action.NONE;
    while (in.accept("ON")) {
      if (in.accept("DELETE")) {
        onDelete = action();
      } else {
        in.expect("UPDATE");
        onUpdate = action();
      }
    }
    ForeignKey key =
        new ForeignKey(name, table, columns, parent, parentColumns, onDelete, onUpdate);
    if (key.cascades()) {
      added.add(key);
      certain &= !columns.isEmpty() && columns.size() == parentColumns.size();
    }
  }

  private ForeignKey.Action action() {
    if (in.accept("CASCADE")) {
      return ForeignKey.Action.CASCADE;
    } else if (in.accept("SET", "NULL")) {
      return ForeignKey.Action.SET_NULL;
    } else if (in.accept("RESTRICT") || in.accept("NO", "ACTION") || in.accept("SET", "DEFAULT")) {
      return ForeignKey.Action.NONE;
    }
    throw UnreadableException.syntax();
  }

  private List<String> columns() {
    List<String> names = new ArrayList<>();
    in.expect("(");
    do {
      names.add(in.identifier());
      in.acceptAny("ASC", "DESC");
    } while (in.accept(","));
    in.expect(")");
    return names;
  }
}
