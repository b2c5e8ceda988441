package io.sharedcapture.core.internal.statement;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tables being captured, with all their columns, as of the event being read. */
public interface SealedTables {
  /** Returns the table's schema, or null. Folds letter case as the server does. */
  @Nullable TableSchema find(TableName name);

  /** Says whether a sealed table exists with that schema, rather than having had it last. */
  default boolean isKnown(TableName name) {
    return true;
  }

  /** Returns the shadow of this name, or null. */
  default Effect.@Nullable Shadow shadow(TableName name) {
    return null;
  }

  default Collection<Effect.Shadow> shadows() {
    return List.of();
  }

  /** Returns every sealed table. */
  Collection<TableSchema> all();

  /** Returns the name as its sealed schema spells it, or as it is if the table is not sealed. */
  default TableName spelling(TableName name) {
    TableSchema schema = find(name);
    return schema == null ? name : schema.name();
  }
}
