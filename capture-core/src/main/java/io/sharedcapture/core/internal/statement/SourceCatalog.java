package io.sharedcapture.core.internal.statement;

import io.sharedcapture.core.internal.statement.syntax.Collations;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.values.internal.catalog.Lineage;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What the source says about itself now. A look-up that fails throws a {@link
 * io.sharedcapture.error.CaptureException}; none guesses.
 */
public interface SourceCatalog {
  /** What a name stands for. */
  enum Relation {
    /** A table without triggers. */
    TABLE,
    TABLE_WITH_TRIGGERS,
    /** A table whose triggers the account may not see. */
    TABLE_WITH_UNKNOWN_TRIGGERS,
    VIEW,
    /** Nothing has the name, or the account may not see it. */
    MISSING
  }

  /**
   * A foreign key that changes the child when a row of the parent is updated or deleted.
   *
   * @param parentHidden whether the parent is gone, or the account cannot see it
   */
  record Cascade(TableName parent, TableName child, boolean parentHidden) {}

  /**
   * A table's definition at present.
   *
   * @param settled whether it surely shows all the DDL that the reader has seen, which is logged
   *     before it takes effect
   */
  record Present(TableSchema schema, boolean settled) {}

  /** Returns an entry for each of the names. */
  Map<TableName, Relation> relations(Collection<TableName> names);

  /** Returns the cascades into every table that the account can see. */
  List<Cascade> cascades();

  /**
   * Returns what the binlog removes from the start of an event on. DDL is logged before it takes
   * effect, so this includes all that earlier look-ups came too late to see.
   */
  Set<Removal> removalsFrom(BinlogPlace place);

  /** Returns nothing if the table is gone, or cannot be read or captured. */
  Optional<Present> definition(TableName table);

  /** Returns as much as can be told of a table's definition and keys just after a place. */
  Lineage.Table keysOf(TableName table, BinlogPlace place);

  /** Says whether an event after the one that begins at a place may redefine the table. */
  boolean changesAfter(TableName table, BinlogPlace place);

  /**
   * Proves what a table's definition was at the start of an event. It waits for DDL that has the
   * table to itself.
   *
   * @param place not before that of an earlier look-up in this catalog
   */
  Proof definitionAt(TableName table, BinlogPlace place);

  /** Says whether a row meets a condition now, or the table cannot be searched in good time. */
  boolean mayHaveRow(TableName table, String condition);

  /** Returns the abbreviation of the zone that {@code SYSTEM} stands for. */
  String systemTimeZone();

  /** Says whether {@code OPTIMIZE} copies the table row by row in a session with the defaults. */
  boolean optimizesByCopy(TableName table);

  Collations collations();

  /**
   * Returns the string of a savepoint name's sort weights, which is what the server compares. For
   * ASCII that is the name in upper case.
   */
  String savepointKey(String name);
}
