package io.sharedcapture.core.internal.statement;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import java.util.List;
import java.util.Map;

/**
 * What a statement does that no row event tells. A sealed table is named as its sealed schema names
 * it. A cause is a short sentence that holds no values and no statement text.
 */
public sealed interface Effect {
  /**
   * The table has a new definition, and every row kept its values.
   *
   * @param origins maps a column's name after to its name before. A column that is absent is new:
   *     old rows hold what {@code ALTER TABLE ... ADD} with its definition gives them.
   */
  record Altered(TableName table, TableSchema after, Map<String, String> origins)
      implements Effect {
    public Altered {
      origins = Map.copyOf(origins);
    }
  }

  /** The table lost all its rows. */
  record Truncated(TableName table) implements Effect {}

  /** No table has the name any more: it was dropped, or renamed with nothing put in its place. */
  record Dropped(TableName table) implements Effect {}

  /** The table changed in a way that cannot be replayed. */
  record Gap(TableName table, String cause) implements Effect {}

  /** Any table may have changed. */
  record GapOnAll(String cause) implements Effect {}

  /**
   * A write was logged as a statement. Names every sealed table that it can have changed, and in an
   * XA transaction the others too, since they can be sealed before it commits.
   */
  record Writes(List<TableName> tables, String cause) implements Effect {
    public Writes {
      tables = List.copyOf(tables);
    }
  }
}
