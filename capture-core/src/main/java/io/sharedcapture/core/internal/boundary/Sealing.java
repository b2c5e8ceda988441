package io.sharedcapture.core.internal.boundary;

import io.sharedcapture.core.internal.reader.Boundary;
import io.sharedcapture.core.internal.server.Replication;
import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.core.internal.server.SourceFacts;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.store.internal.frame.Barrier;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.StoreTables;
import io.sharedcapture.values.internal.catalog.Definition;
import io.sharedcapture.values.internal.catalog.Definitions;
import io.sharedcapture.values.internal.catalog.Lineage;
import io.sharedcapture.values.internal.row.Schemas;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Reads what pending intents need of the source's catalog, in the caller's transaction. That holds
 * each table's metadata lock until it ends, so the definitions hold for any place taken before
 * then.
 */
final class Sealing {
  /**
   * What the transaction came to. The first intent that is in neither part found its table locked.
   */
  record Result(Map<Registration, Boundary> boundaries, Map<Registration, Problem> refused) {}

  private final Sql sql;
  private final TableName controlTable;
  private final SourceFacts source;
  private final Replication replication;
  private final TableLocks locks;
  private final Ancestry ancestry;

  Sealing(Sql sql, TableName controlTable, SourceFacts source) throws SQLException {
    this.sql = sql;
    this.controlTable = controlTable;
    this.source = source;
    this.replication = Replication.read(sql);
    this.locks = new TableLocks(sql);
    this.ancestry = new Ancestry(sql, source, locks, this::lockAndRead);
  }

  Result read(List<Registration> intents) throws SQLException {
    List<TableName> tables =
        intents.stream()
            .filter(intent -> !isStop(intent))
            .map(intent -> intent.request().table())
            .distinct()
            .toList();
    Map<TableName, Definition> definitions = lockAndRead(tables);
    Result result = new Result(new LinkedHashMap<>(), new LinkedHashMap<>());
    for (Registration intent : intents) {
      Definition definition = definitions.get(intent.request().table());
      if (isStop(intent)) {
        boolean gone = isGone(intent.request().table());
        result
            .boundaries()
            .put(intent, new Boundary.Stop(intent.id(), intent.operation().id(), gone));
      } else if (definition instanceof Definition.Refused refused) {
        result.refused().put(intent, refused.problem());
      } else if (definition instanceof Definition.Found found) {
        Optional<Problem> problem = objection(intent, found);
        if (problem.isPresent()) {
          result.refused().put(intent, problem.get());
        } else {
          try {
            Optional<Lineage> lineage = lineage(intent, found);
            if (lineage.isEmpty()) {
              break; // A parent is busy, and DDL is waiting for the locks that are held.
            }
            result
                .boundaries()
                .put(
                    intent,
                    new Boundary.Start(
                        intent.id(),
                        intent.operation().id(),
                        found.schema(),
                        estimate(intent, found.schema()),
                        lineage.get()));

          } catch (CaptureException unwatchable) {
            result.refused().put(intent, unwatchable.problem());
          }
        }
      }
    }

    return result;
  }

  /**
   * Returns definitions that were read under their locks, and refusals; busy tables are left out.
   */
  private Map<TableName, Definition> lockAndRead(List<TableName> tables) throws SQLException {
    if (tables.isEmpty()) {
      return Map.of();
    }
    Map<TableName, Definition> definitions = new HashMap<>();
    for (Map.Entry<TableName, Definition> entry :
        Definitions.readAlsoKeyless(sql.connection(), locks.takeUntilBusy(tables)).entrySet()) {
      TableName name = entry.getKey();
      Definition definition = entry.getValue();
      // The server spells the name differently, or the table has only just been created.
      if (definition instanceof Definition.Found found && !locks.holds(name)) {
        name = found.schema().name();
        locks.takeUntilBusy(List.of(name));
        definition =
            locks.holds(name)
                ? Definitions.readAlsoKeyless(sql.connection(), List.of(name)).get(name)
                : null;
      }
      if (locks.wasDenied(name)) {
        definition = new Definition.Refused(unreadable(name));
      }
      if (definition != null) {
        definitions.put(entry.getKey(), definition);
      }
    }
    return definitions;
  }

  /** It touches no table that is listed, so that a stop does not wait for DDL. */
  private boolean isGone(TableName table) throws SQLException {
    String listed =
        "SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = ? AND table_name = ?";
    return sql.number(listed, table.database(), table.table()) == 0
        && lockAndRead(List.of(table)).get(table) instanceof Definition.Refused refused
        && refused.problem().reason() == Reason.TABLE_NOT_FOUND
        && !locks.wasDenied(table);
  }

  private Optional<Problem> objection(Registration intent, Definition.Found found) {
    TableName table = found.schema().name();
    if (!source.logs(table) || source.fold(table).equals(source.fold(controlTable))) {
      return Optional.of(
          new Problem(
              Reason.TABLE_UNSUPPORTED,
              "Table "
                  + table
                  + " is the control table, or the source filters its database out of the binlog.",
              "Choose another table, or restart the source without that binlog-do-db or binlog-ignore-db."));
    }
    if (replication.hides(table, source.foldsNames())) {
      return Optional.of(
          new Problem(
              Reason.TABLE_UNSUPPORTED,
              "The source is a replica whose replication filters keep changes from " + table + ".",
              "Capture from the primary, or from a replica that has this table."));
    }
    if (StoreTables.include(table)) {
      return Optional.of(
          new Problem(
              Reason.TABLE_UNSUPPORTED,
              "Table "
                  + table
                  + " has the name of one of a store's own tables, whose changes would feed the log without end.",
              "Choose another table, or rename this one if it is the application's."));
    }
    if (!found.schema().hasKey() && intent.startBarrier(0).kind() == Barrier.Kind.START_LOAD) {
      return Optional.of(
          Definitions.keyless(
              table, "It cannot be loaded. Subscribe with changesOnly(), or add a key"));
    }

    try {
      Schemas.select(found.schema(), intent.request().columns());
      return Optional.empty();
    } catch (CaptureException unknownColumn) {
      return Optional.of(unknownColumn.problem());
    }
  }

  private Optional<Lineage> lineage(Registration intent, Definition.Found found)
      throws SQLException {
    return source.logsCascades()
            || intent.request().acceptsUnloggedCascades()
            || found.cascades().isEmpty()
        ? Optional.of(Lineage.NONE)
        : ancestry.of(found);
  }

  private long estimate(Registration intent, TableSchema schema) throws SQLException {
    if (intent.startBarrier(0).kind() != Barrier.Kind.START_LOAD) {
      return 0;
    }
    return sql.number(
        "SELECT table_rows FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
        schema.name().database(),
        schema.name().table());
  }

  private Problem unreadable(TableName table) throws SQLException {
    return new Problem(
        Reason.TABLE_NOT_FOUND,
        "Table " + table + " does not exist, or the source account cannot read all of it.",
        "Check the name, or run: GRANT SELECT ON "
            + table.quoted()
            + " TO "
            + Source.account(sql)
            + ";");
  }

  private static boolean isStop(Registration intent) {
    return intent.operation().kind() == Registration.Operation.Kind.STOP;
  }
}
