package io.sharedcapture.core.internal.statement;

import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.schema.ForeignKey;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.values.internal.catalog.Definition;
import io.sharedcapture.values.internal.catalog.Definitions;
import io.sharedcapture.values.internal.catalog.Lineage;
import io.sharedcapture.values.internal.sql.Sql;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.sql.SQLException;
import java.util.List;

/**
 * Asks the source for a table's definition and cascading keys, and judges what that says of an
 * earlier place in the binlog.
 */
record KeyLookUp(Sql sql, BinlogAhead ahead, BinlogPlace place) {

  Lineage.Table of(TableName table) throws SQLException {
    Definition definition;
    try {
      sql.execute("SET SESSION lock_wait_timeout = 1");
      // This waits for DDL that is in the binlog and has yet to take effect.
      sql.list("SHOW CREATE TABLE " + table.quoted(), row -> 1);
      definition = Definitions.readAlsoKeyless(sql.connection(), List.of(table)).get(table);
    } catch (SQLException e) {
      if (sql.connection().isClosed()) {
        throw e;
      } else if (SqlErrors.isDenied(e)) {
        return Lineage.Table.unknown(
            table,
            "The source account cannot read "
                + table
                + ". Run: GRANT SELECT ON "
                + table.quoted()
                + " TO "
                + Source.account(sql)
                + ";");
      } else if (!SqlErrors.isMissing(e)) {
        return Lineage.Table.unknown(
            table,
            "The source could not describe " + table + ", with error " + e.getErrorCode() + ".");
      }
      definition = null;
    }
    if (definition instanceof Definition.Refused refused) {
      return Lineage.Table.unknown(table, refused.problem().detail());
    }
    return judged(
        definition instanceof Definition.Found found
            ? Lineage.Table.of(found)
            : Lineage.Table.withoutKeys(table));
  }

  private Lineage.Table judged(Lineage.Table present) throws SQLException {
    TableName name = present.name();
    String doubt = name + " was changed again before the reader could look it up.";
    Lineage.Table then = present;
    for (Removal later :
        ahead.from(place, new BinlogPlace(place.file(), place.offset() + 1), sql).keySet()) {
      boolean renamesParent =
          later.kind() == Removal.Kind.RELATION
              && present.cascades().stream().map(ForeignKey::parent).anyMatch(later::concerns);
      if (later.concerns(name) && later.kind() == Removal.Kind.DEFINITION) {
        then = then.withSchema(null).doubted(Lineage.Keys.AT_MOST, doubt);
      } else if (later.concerns(name) && later.kind() != Removal.Kind.TRIGGER) {
        return Lineage.Table.unknown(name, doubt);
      } else if (renamesParent) {
        then =
            then.doubted(
                Lineage.Keys.UNKNOWN,
                "A parent of "
                    + name
                    + " was renamed or dropped before the reader could look it up.");
      }
    }
    return then;
  }
}
