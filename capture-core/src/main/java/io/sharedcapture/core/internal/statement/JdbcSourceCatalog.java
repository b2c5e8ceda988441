package io.sharedcapture.core.internal.statement;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.core.internal.binlog.Present;
import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.core.internal.statement.syntax.Collations;
import io.sharedcapture.core.internal.statement.syntax.Collations.Collation;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.values.internal.catalog.Definition;
import io.sharedcapture.values.internal.catalog.Definitions;
import io.sharedcapture.values.internal.catalog.Lineage;
import io.sharedcapture.values.internal.sql.Sql;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Looks things up on the source, each time on a new connection: an old one keeps the global
 * privileges that its account had when it was opened. Not thread-safe.
 *
 * <p>Answers are precise for an account with {@code SELECT} and {@code TRIGGER} on the tables
 * concerned, and err toward a gap for one without.
 */
public final class JdbcSourceCatalog implements SourceCatalog {
  private static final String RELATION =
      """
      SELECT t.table_type, EXISTS (SELECT 1 FROM information_schema.triggers
                                   WHERE event_object_schema = ? AND event_object_table = ?)
      FROM information_schema.tables t WHERE t.table_schema = ? AND t.table_name = ?""";

  /** The limit overrides {@code sql_select_limit}. */
  private static final String CASCADES =
      """
      SELECT k.unique_constraint_schema, k.referenced_table_name, k.constraint_schema, k.table_name,
        NOT EXISTS (SELECT 1 FROM information_schema.tables t
                    WHERE t.table_schema = k.unique_constraint_schema
                      AND t.table_name = k.referenced_table_name)
      FROM information_schema.referential_constraints k
      WHERE k.update_rule NOT IN ('RESTRICT', 'NO ACTION')
         OR k.delete_rule NOT IN ('RESTRICT', 'NO ACTION')
      LIMIT 100000000""";

  private static final String OPTIMIZES_BY_COPY =
      """
      SELECT @@global.old_alter_table OR EXISTS (SELECT 1 FROM information_schema.statistics
        WHERE table_schema = ? AND table_name = ? AND index_type = 'FULLTEXT')""";

  private static final String COLLATIONS =
      "SELECT id, collation_name, is_default = 'Yes' FROM information_schema.collations LIMIT 10000";

  private static final String WEIGHTS =
      "SELECT HEX(WEIGHT_STRING(CONVERT(UNHEX(?) USING utf8mb3)))";

  /**
   * Capture waits for a search, and so does the table's next ALTER, with all that queues behind it.
   */
  private static final int SEARCH_MILLIS = 5000;

  private static final int LOCK_WAIT_SECONDS = 5;

  private final Source source;
  private final String serverUuid;
  private final BinlogAhead ahead;
  private @Nullable Collations collations;

  /**
   * Makes no connection yet.
   *
   * @param serverUuid the server whose binlog is being read; a look-up that reaches another fails
   * @param cancelled ends a long look at the binlog
   */
  public JdbcSourceCatalog(Source source, String serverUuid, BooleanSupplier cancelled) {
    this.source = source;
    this.serverUuid = serverUuid;
    this.ahead = new BinlogAhead(cancelled);
  }

  @Override
  public Map<TableName, Relation> relations(Collection<TableName> names) {
    return lookUp(
        sql -> {
          TriggerGrants grants =
              new TriggerGrants(
                  sql.list("SHOW GRANTS", row -> row.getString(1)),
                  sql.number("SELECT @@partial_revokes") != 0,
                  sql.number("SELECT @@lower_case_table_names") != 0);
          Map<TableName, Relation> relations = new HashMap<>();
          for (TableName name : names) {
            Object[] twice = {name.database(), name.table(), name.database(), name.table()};
            relations.put(
                name,
                sql.first(RELATION, row -> relation(row, grants.cover(name)), twice)
                    .orElse(Relation.MISSING));
          }
          return relations;
        });
  }

  @Override
  public List<Cascade> cascades() {
    return lookUp(sql -> sql.list(CASCADES, JdbcSourceCatalog::cascade));
  }

  @Override
  public Set<Removal> removalsFrom(BinlogPlace place) {
    return lookUp(sql -> ahead.from(place, place, sql).keySet());
  }

  @Override
  public Optional<Present> definition(TableName table) {
    return lookUp(
        sql -> {
          sql.execute("SET SESSION lock_wait_timeout = 1");
          // This waits for DDL that has the table to itself, and for no other lock.
          boolean settled =
              unlessRefused(sql, same -> same.list("SHOW CREATE TABLE " + table.quoted(), row -> 1))
                  .isPresent();
          return unlessRefused(
                  sql, same -> Definitions.readAlsoKeyless(same.connection(), List.of(table)))
              .map(definitions -> definitions.get(table))
              .map(
                  definition ->
                      definition instanceof Definition.Found found
                          ? new Present(found.schema(), settled)
                          : null);
        });
  }

  @Override
  public Lineage.Table keysOf(TableName table, BinlogPlace place) {
    return lookUp(sql -> new KeyLookUp(sql, ahead, place).of(table));
  }

  @Override
  public boolean changesAfter(TableName table, BinlogPlace place) {
    BinlogPlace next = new BinlogPlace(place.file(), place.offset() + 1);
    return lookUp(sql -> ahead.pastLastChange(table, place, next, sql)).isPresent();
  }

  /** DDL is logged before it takes effect, so the binlog is listed after the definition is read. */
  @Override
  public Proof definitionAt(TableName table, BinlogPlace place) {
    return lookUp(
        sql -> {
          sql.execute("SET SESSION lock_wait_timeout = " + LOCK_WAIT_SECONDS);
          Optional<Definition> definition = settledDefinition(sql, table);
          Optional<BinlogPlace> later = ahead.pastLastChange(table, place, place, sql);
          if (later.isPresent()) {
            return new Proof.NotBefore(later.get());
          }
          Definition present =
              definition.orElseThrow(
                  () ->
                      new CaptureException(
                          Reason.SOURCE_UNAVAILABLE,
                          "Another session has locked "
                              + table
                              + ", whose new definition the reader needs.",
                          "Nothing is lost. Capture goes on when that lock is released."));
          return present instanceof Definition.Found found
              ? new Proof.Proven(found.schema())
              : new Proof.Refused(((Definition.Refused) present).problem());
        });
  }

  @Override
  public boolean mayHaveRow(TableName table, String condition) {
    String search =
        "SELECT /*+ MAX_EXECUTION_TIME("
            + SEARCH_MILLIS
            + ") */ 1 FROM "
            + table.quoted()
            + " WHERE "
            + condition
            + " LIMIT 1";
    return lookUp(
        sql -> {
          sql.execute("SET SESSION lock_wait_timeout = " + LOCK_WAIT_SECONDS);
          return unlessRefused(sql, same -> same.number(search) == 1).orElse(true);
        });
  }

  @Override
  public String systemTimeZone() {
    return lookUp(sql -> sql.list("SELECT @@system_time_zone", row -> row.getString(1))).get(0);
  }

  @Override
  public boolean optimizesByCopy(TableName table) {
    return lookUp(sql -> sql.number(OPTIMIZES_BY_COPY, table.database(), table.table())) != 0;
  }

  @Override
  public Collations collations() {
    if (collations == null) {
      collations =
          new Collations(lookUp(sql -> sql.list(COLLATIONS, JdbcSourceCatalog::collation)));
    }
    return collations;
  }

  @Override
  public String savepointKey(String name) {
    String hex = HexFormat.of().formatHex(name.getBytes(UTF_8));
    String weights = lookUp(sql -> sql.list(WEIGHTS, row -> row.getString(1), hex)).get(0);
    StringBuilder key = new StringBuilder();
    for (int i = 0; i < weights.length(); i += 4) {
      key.append((char) HexFormat.fromHexDigits(weights, i, i + 4));
    }
    return key.toString();
  }

  private static Relation relation(ResultSet row, boolean seesTriggers) throws SQLException {
    if (row.getString(1).equals("VIEW")) {
      return Relation.VIEW;
    }
    if (row.getBoolean(2)) {
      return Relation.TABLE_WITH_TRIGGERS;
    }
    return seesTriggers ? Relation.TABLE : Relation.TABLE_WITH_UNKNOWN_TRIGGERS;
  }

  private static Cascade cascade(ResultSet row) throws SQLException {
    return new Cascade(
        new TableName(row.getString(1), row.getString(2)),
        new TableName(row.getString(3), row.getString(4)),
        row.getBoolean(5));
  }

  private static Collation collation(ResultSet row) throws SQLException {
    return new Collation(row.getInt(1), row.getString(2), row.getBoolean(3));
  }

  /** Returns nothing if a lock is in the way. */
  private static Optional<Definition> settledDefinition(Sql sql, TableName table)
      throws SQLException {
    try {
      try {
        sql.list("SHOW CREATE TABLE " + table.quoted(), row -> 1);
      } catch (SQLException e) {
        if (SqlErrors.isLockTimeout(e) || sql.connection().isClosed()) {
          throw e; // For any other failure, the definition says what is wrong with the table.
        }
      }
      return Optional.ofNullable(
          Definitions.readAlsoKeyless(sql.connection(), List.of(table)).get(table));
    } catch (SQLException e) {
      if (!SqlErrors.isLockTimeout(e)) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** One table that is locked, gone or broken must not stop the reader. */
  private static <T> Optional<T> unlessRefused(Sql sql, Sql.Work<T> work) throws SQLException {
    try {
      return Optional.of(work.run(sql));
    } catch (SQLException e) {
      if (sql.connection().isClosed()) {
        throw e;
      }
      return Optional.empty();
    }
  }

  private <T> T lookUp(Sql.Work<T> work) {
    return source.useServer(serverUuid, work);
  }
}
