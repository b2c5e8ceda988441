package io.sharedcapture.sink.internal.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sharedcapture.change.Row;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.sink.Substitutes;
import io.sharedcapture.sink.internal.Dialect;
import io.sharedcapture.sink.internal.Route;
import io.sharedcapture.sink.internal.Target;
import io.sharedcapture.sink.internal.TargetTable;
import io.sharedcapture.values.internal.sql.SessionSettings;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** PostgreSQL as a target. Its DDL commits with the cursor, so no event is ever half done. */
public record PostgresDialect(Substitutes substitutes) implements Dialect {
  private static final int OLDEST = 15;

  /**
   * They end with the transaction. Rows are always found by their keys: a planner whose statistics
   * are from before a load would read the whole table for each batch. The wait for a lock is longer
   * than the second after which autovacuum gives way.
   */
  private static final String SETTINGS =
      """
      SELECT set_config(name, value, true) FROM (VALUES
        ('lock_timeout', '2s'), ('statement_timeout', '0'), ('row_security', 'off'), ('array_nulls', 'on'),
        ('enable_seqscan', 'off'), ('enable_hashjoin', 'off'), ('enable_mergejoin', 'off'), ('jit', 'off'),
        ('plan_cache_mode', 'force_custom_plan')) AS settings (name, value)""";

  /** Connections, the transaction's state, conflicts, resources, an operator, the system. */
  private static final Set<String> PASSING = Set.of("08", "25", "40", "53", "57", "58");

  /** The first line of their messages names only tables, columns, constraints and limits. */
  private static final Set<String> NAMES_ONLY =
      Set.of("08", "0A", "23", "25", "28", "2B", "3D", "3F", "40", "42", "53", "54", "55", "57");

  @Override
  public Optional<Problem> refusal(DatabaseMetaData server) throws SQLException {
    String product = server.getDatabaseProductName();
    if (product.equals("PostgreSQL") && server.getDatabaseMajorVersion() >= OLDEST) {
      return Optional.empty();
    }
    return Optional.of(
        new Problem(
            Reason.TARGET_UNFIT,
            "PostgresTableSink writes to PostgreSQL %d or later, and the target is %s %s."
                .formatted(OLDEST, product, server.getDatabaseProductVersion()),
            "Give it a data source for PostgreSQL. MySqlTableSink writes to MySQL."));
  }

  @Override
  public SessionSettings.Applied enter(Connection connection) throws SQLException {
    new Sql(connection).execute(SETTINGS);
    return () -> {};
  }

  @Override
  public String quote(String name) {
    return Names.quote(name);
  }

  @Override
  public String literal(Row row, int column) throws SQLException {
    return TextForm.literal(new PostgresValues(substitutes).of(row, column, false));
  }

  @Override
  public long update(Target target, CharSequence statement) throws SQLException {
    return target.statement().executeLargeUpdate(statement.toString());
  }

  @Override
  public Trouble classify(SQLException e) {
    String state = e.getSQLState();
    if (state == null || PASSING.contains(classOf(e))) {
      return Trouble.PASSING;
    }
    return switch (state) {
      case "55P03" -> Trouble.LOCKED;
      case "23505" -> Trouble.DUPLICATE;
      default -> Trouble.LASTING;
    };
  }

  @Override
  public String describe(SQLException e) {
    if (e instanceof UnholdableException) {
      return String.valueOf(e.getMessage());
    }
    ServerErrorMessage server = e instanceof PSQLException own ? own.getServerErrorMessage() : null;
    String state = "SQL state " + e.getSQLState();
    if (!NAMES_ONLY.contains(classOf(e))
        || (server != null && "exec_stmt_raise".equals(server.getRoutine()))) {
      return "22P05".equals(e.getSQLState())
          ? "a character that the database's encoding lacks (" + state + ")"
          : state;
    }
    return (server == null ? e.getMessage() : server.getMessage()) + " (" + state + ")";
  }

  @Override
  public String lockViews() {
    return "pg_locks and pg_stat_activity";
  }

  @Override
  public void recoverably(Target target, Target.Work work) throws SQLException {
    target.update("SAVEPOINT capture_attempt");
    try {
      work.run();
    } catch (SQLException e) {
      if (classify(e) != Trouble.PASSING) {
        target.update("ROLLBACK TO SAVEPOINT capture_attempt; RELEASE SAVEPOINT capture_attempt");
      }
      throw e;
    }
    target.update("RELEASE SAVEPOINT capture_attempt");
  }

  /**
   * The ledger fences a subscription's own events. The lock is for those of a merged table's other
   * tenants. The transaction is about this table alone, so its foreign keys can be off to the end.
   */
  @Override
  public void exclusively(Target target, Route route, Target.Work work) throws SQLException {
    lock(target, route.lockName());
    Optional<Catalogued> table = Catalogued.read(target.sql(), route.table());
    if (table.filter(found -> found.hasForeignKeys() && found.mayActAsReplica()).isPresent()) {
      target.update(PostgresTable.AS_REPLICA);
    }
    target.patiently(work);
  }

  @Override
  public TableName defaultName(Target target, TableName source) throws SQLException {
    String schema =
        target.sql().first("SELECT current_schema()", row -> row.getString(1)).orElseThrow();
    return new TableName(schema, new Names(substitutes).of(source.table()));
  }

  @Override
  public byte[] identity(Target target, Route route) {
    return route.table().table().getBytes(UTF_8);
  }

  @Override
  public void checkName(Target target, Route route) {
    if (Names.isTooLong(route.table().table()) || Names.isTooLong(route.table().database())) {
      throw route.unfit(
          "has a name of over 63 bytes, which PostgreSQL cannot hold: " + Names.REMEDY,
          "Then resume the subscription.");
    }
  }

  @Override
  public boolean exists(Target target, TableName table) throws SQLException {
    return target.sql().number(Catalogued.RELATION, table.database(), table.table()) != 0;
  }

  @Override
  public TargetTable read(Target target, Route route, TableName table) throws SQLException {
    return PostgresTable.read(target, route, table, substitutes);
  }

  @Override
  public void create(Target target, Route route, TableName table, TableSchema source)
      throws SQLException {
    new PostgresDesign(substitutes, source).create(target, table);
  }

  @Override
  public void createOwn(Target target, TableSchema definition, String comment) throws SQLException {
    lock(target, definition.name().quoted());
    if (!exists(target, definition.name())) {
      new PostgresDesign(Substitutes.NONE, definition).create(target, definition.name());
      target.update(
          "COMMENT ON TABLE "
              + Names.quote(definition.name())
              + " IS "
              + TextForm.literal(comment));
    }
  }

  private static void lock(Target target, String name) throws SQLException {
    target.sql().number("SELECT 1 FROM pg_advisory_xact_lock(hashtextextended(?, 0))", name);
  }

  private static String classOf(SQLException e) {
    String state = String.valueOf(e.getSQLState());
    return state.substring(0, Math.min(2, state.length()));
  }
}
