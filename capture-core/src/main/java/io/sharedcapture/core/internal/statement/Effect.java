package io.sharedcapture.core.internal.statement;

import io.sharedcapture.core.internal.statement.alter.Harm;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a statement does that no row event tells. A sealed table is named as its sealed schema names
 * it. A cause is a short sentence that holds no values and no statement text.
 */
public sealed interface Effect {

  /** What DDL does to one sealed table. */
  sealed interface OnTable extends Effect {
    TableName table();
  }

  /**
   * The table's definition or rows have changed, and the definition is known.
   *
   * @param origins maps a column's name after to its name before. A column that is absent is new:
   *     old rows hold what {@code ALTER TABLE ... ADD} with its definition gives them
   * @param harms what happened to old rows besides
   * @param zone the one in which values passed between TIMESTAMP and DATETIME
   */
  record Altered(
      TableName table,
      TableSchema after,
      Map<String, String> origins,
      List<Harm> harms,
      ZoneOffset zone)
      implements OnTable {
    public Altered {
      origins = Map.copyOf(origins);
      harms = List.copyOf(harms);
    }

    /** Returns the effect of a statement that leaves the definition alone. */
    public static Altered inPlace(TableSchema table, List<Harm> harms) {
      return byName(table, table, harms);
    }

    /** Returns the effect in which each column comes from its namesake. */
    public static Altered byName(TableSchema before, TableSchema after, List<Harm> harms) {
      Map<String, String> origins = new HashMap<>();
      after
          .columnNames()
          .forEach(name -> before.findColumn(name).ifPresent(old -> origins.put(name, old.name())));
      return new Altered(after.name(), after, origins, harms, ZoneOffset.UTC);
    }

    /** Equal schemas are not enough: two like columns may have been swapped, or one made anew. */
    public boolean redefines(TableSchema before) {
      return !after.equals(before)
          || !after.columnNames().stream().allMatch(name -> name.equals(origins.get(name)));
    }
  }

  /**
   * The table may have any rows, and its definition must be asked for.
   *
   * @param cause a clause
   * @param expected what the binlog's statements led to, for when the source cannot tell
   */
  record Replaced(TableName table, String cause, @Nullable TableSchema expected)
      implements OnTable {}

  /**
   * A table that may be renamed into a sealed one's place, as an online schema change does.
   *
   * @param schema null once it is gone, or its definition is not known
   */
  record Shadow(TableName table, TableName name, @Nullable TableSchema schema) implements OnTable {}

  /** The table lost all its rows. */
  record Truncated(TableName table) implements OnTable {}

  /** No table has the name any more: it was dropped, or renamed with nothing put in its place. */
  record Dropped(TableName table) implements OnTable {}

  /** Changes to any table may be missing. */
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
