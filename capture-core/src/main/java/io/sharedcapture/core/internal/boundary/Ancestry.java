package io.sharedcapture.core.internal.boundary;

import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.core.internal.server.SourceFacts;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.ForeignKey;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.values.internal.catalog.Definition;
import io.sharedcapture.values.internal.catalog.Lineage;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Reads the tables that can cascade into others, each under its metadata lock. */
final class Ancestry {
  /** Reads definitions under their locks, and leaves out the tables that are busy. */
  interface Reader {
    Map<TableName, Definition> lockAndRead(List<TableName> tables) throws SQLException;
  }

  private final Sql sql;
  private final SourceFacts source;
  private final TableLocks locks;
  private final Reader reader;
  private final Map<TableName, Definition> known = new HashMap<>();

  Ancestry(Sql sql, SourceFacts source, TableLocks locks, Reader reader) {
    this.sql = sql;
    this.source = source;
    this.locks = locks;
    this.reader = reader;
  }

  /**
   * Returns a table's lineage with the table itself, or nothing while one of its tables is busy.
   *
   * @throws CaptureException with {@code UNLOGGED_CASCADE} if one of them cannot be watched
   */
  Optional<Lineage> of(Definition.Found child) throws SQLException {
    Map<TableName, Lineage.Table> found = new LinkedHashMap<>();
    found.put(source.fold(child.schema().name()), Lineage.Table.of(child));
    for (List<TableName> next = missingParents(found);
        !next.isEmpty();
        next = missingParents(found)) {
      known.putAll(
          reader.lockAndRead(next.stream().filter(name -> !known.containsKey(name)).toList()));
      for (TableName name : next) {
        Definition definition = known.get(name);
        if (definition == null) {
          return Optional.empty();
        }
        found.put(source.fold(name), parent(name, definition, child.schema().name()));
      }
    }
    return Optional.of(new Lineage(List.copyOf(found.values())));
  }

  private List<TableName> missingParents(Map<TableName, Lineage.Table> found) {
    return found.values().stream()
        .flatMap(table -> table.cascades().stream())
        .map(ForeignKey::parent)
        .filter(name -> !found.containsKey(source.fold(name)))
        .distinct()
        .toList();
  }

  private Lineage.Table parent(TableName name, Definition definition, TableName child)
      throws SQLException {
    if (locks.wasDenied(name)) {
      throw refusal(
          name,
          child,
          "The source account cannot read all of it.",
          "Run: GRANT SELECT ON " + name.quoted() + " TO " + Source.account(sql) + ";");
    } else if (!source.logs(name)) {
      throw refusal(
          name,
          child,
          "The source filters its database out of the binlog.",
          "Restart the source without that binlog-do-db or binlog-ignore-db.");
    } else if (definition instanceof Definition.Refused refused
        && refused.problem().reason() != Reason.TABLE_NOT_FOUND) {
      throw refusal(name, child, refused.problem().detail(), refused.problem().remedy());
    }
    // With foreign_key_checks off, a key can name a table that does not exist.
    return definition instanceof Definition.Found found
            && source.fold(found.schema().name()).equals(source.fold(name))
        ? Lineage.Table.of(found)
        : Lineage.Table.withoutKeys(name);
  }

  private static CaptureException refusal(
      TableName parent, TableName child, String why, String remedy) {
    return new CaptureException(
        Reason.UNLOGGED_CASCADE,
        "Changes to "
            + parent
            + " can cascade into "
            + child
            + ". This server does not log cascades, so "
            + parent
            + " must be watched. "
            + why,
        remedy + " To do without those changes, subscribe with acceptingUnloggedCascades().");
  }
}
