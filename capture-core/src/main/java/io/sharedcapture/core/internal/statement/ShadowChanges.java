package io.sharedcapture.core.internal.statement;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What one statement does to the tables that an online schema change builds beside sealed ones. By
 * following them from their {@code CREATE TABLE}, a reader that is behind knows what is renamed
 * into place.
 */
final class ShadowChanges {
  /** The names that gh-ost, pt-online-schema-change, LHM and people give them. */
  private static final Pattern NAME =
      Pattern.compile("(?i)_*(.+)_(?:gho|new|tmp|temp)|_*(?:lhmn|new|tmp|temp)_(.+)");

  private final SealedTables sealed;
  private final List<Effect.Shadow> changes = new ArrayList<>();

  ShadowChanges(SealedTables sealed) {
    this.sealed = sealed;
  }

  /** Returns the changes. After a statement whose outcome is in doubt, no definition is known. */
  List<Effect.Shadow> effects(boolean inDoubt) {
    return changes.stream()
        .map(change -> inDoubt ? new Effect.Shadow(change.table(), change.name(), null) : change)
        .toList();
  }

  /** Returns the definition of a sealed table or a shadow under another name, if it is known. */
  @Nullable TableSchema copyOf(TableName original, TableName name) {
    Effect.Shadow shadow = sealed.shadow(original);
    TableSchema table =
        sealed.find(original) != null && sealed.isKnown(original)
            ? sealed.find(original)
            : shadow == null ? null : shadow.schema();
    return table == null
        ? null
        : new TableSchema(
            name, table.columns(), table.key(), table.otherIndexes(), table.collation());
  }

  /** Returns the sealed table that a new one is likely to replace, or null. */
  @Nullable TableSchema ownerOf(TableName created, @Nullable TableName like) {
    Matcher parts = NAME.matcher(created.table());
    TableSchema named =
        parts.matches()
            ? sealed.find(
                new TableName(created.database(), parts.group(parts.group(1) != null ? 1 : 2)))
            : null;
    return named != null || like == null ? named : sealed.find(like);
  }

  void create(TableSchema owner, TableName name, @Nullable TableSchema schema) {
    changes.add(new Effect.Shadow(owner.name(), name, schema));
  }

  /** Gives the table a new definition, or null for none, if it is a shadow. */
  void change(TableName name, Function<TableSchema, @Nullable TableSchema> change) {
    Effect.Shadow shadow = sealed.shadow(name);
    if (shadow != null && shadow.schema() != null) {
      changes.add(new Effect.Shadow(shadow.table(), name, change.apply(shadow.schema())));
    }
  }

  void forget(TableName name) {
    change(name, schema -> null);
  }
}
