package io.sharedcapture.core.internal.statement;

import io.sharedcapture.core.internal.statement.syntax.Collations;
import io.sharedcapture.schema.TableName;
import java.util.Collection;
import java.util.Map;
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

  /** Returns an entry for each of the names. */
  Map<TableName, Relation> relations(Collection<TableName> names);

  /**
   * Returns the tables that foreign keys may change, directly or through others, when rows of the
   * given tables are updated or deleted.
   */
  Set<TableName> cascadesFrom(Collection<TableName> tables);

  /** Returns the names of the visible triggers in a database. */
  Set<String> triggers(String database);

  Collations collations();

  /**
   * Returns the string of a savepoint name's sort weights, which is what the server compares. For
   * ASCII that is the name in upper case.
   */
  String savepointKey(String name);
}
