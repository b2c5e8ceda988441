package io.sharedcapture.sink.internal.mysql;

import com.mysql.cj.exceptions.MysqlErrorNumbers;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.exceptions.PacketTooBigException;
import io.sharedcapture.change.Row;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.sink.internal.Dialect;
import io.sharedcapture.sink.internal.Route;
import io.sharedcapture.sink.internal.Target;
import io.sharedcapture.sink.internal.TargetTable;
import io.sharedcapture.values.internal.Heap;
import io.sharedcapture.values.internal.row.SqlLiterals;
import io.sharedcapture.values.internal.sql.SessionSettings;
import io.sharedcapture.values.internal.sql.Sql;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** MySQL as a target. */
public final class MySqlDialect implements Dialect {

  private static final SessionSettings SESSION =
      SessionSettings.EXACT
          .with("foreign_key_checks", "OFF")
          // While the sink waits for one table, the others wait too, and so do that one's readers.
          .with("lock_wait_timeout", "1")
          .with("innodb_lock_wait_timeout", "2");

  /** The tables whose ALTER the sink has hung up on. */
  private final Set<TableName> leftRunning = ConcurrentHashMap.newKeySet();

  @Override
  public Optional<Problem> refusal(DatabaseMetaData server) throws SQLException {
    String product = server.getDatabaseProductName() + " " + server.getDatabaseProductVersion();
    if (product.startsWith("MySQL ")
        && !product.contains("MariaDB")
        && server.getDatabaseMajorVersion() >= 8) {
      return Optional.empty();
    }
    return Optional.of(
        new Problem(
            Reason.TARGET_UNFIT,
            "MySqlTableSink writes to MySQL 8 or later, and the target is " + product + ".",
            "Give it a data source for MySQL. PostgresTableSink writes to PostgreSQL."));
  }

  @Override
  public SessionSettings.Applied enter(Connection connection) throws SQLException {
    return SESSION.applyTo(connection);
  }

  @Override
  public String quote(String name) {
    return TableName.quote(name);
  }

  @Override
  public String literal(Row row, int column) throws SQLException {
    StringBuilder sql = new StringBuilder();
    SqlLiterals.appendStored(sql, row, column);
    return sql.toString();
  }

  @Override
  public long update(Target target, CharSequence statement) throws SQLException {
    return statement.length() > Heap.roomFor(32)
        ? updateInParts(target, statement.toString())
        : target.statement().executeLargeUpdate(statement.toString());
  }

  /** The driver takes four times a statement's size to send it, but sends a parameter in parts. */
  private static long updateInParts(Target target, String text) throws SQLException {
    Sql sql = target.sql();
    long limit = sql.number("SELECT @@max_allowed_packet");
    if (text.length() > limit) {
      throw new PacketTooBigException(text.length(), limit);
    }
    try (PreparedStatement upload =
        sql.connection()
            .unwrap(JdbcConnection.class)
            .serverPrepareStatement("SET @capture_statement = ?")) {
      upload.setCharacterStream(1, new StringReader(text));
      upload.execute();
    }
    sql.execute("PREPARE capture_statement FROM @capture_statement");
    try {
      return target.statement().executeLargeUpdate("EXECUTE capture_statement");
    } finally {
      sql.execute("DEALLOCATE PREPARE capture_statement");
      sql.execute("SET @capture_statement = NULL");
    }
  }

  @Override
  public Trouble classify(SQLException e) {
    if (SqlErrors.isLockTimeout(e)) {
      return Trouble.LOCKED;
    } else if (e.getErrorCode() == MysqlErrorNumbers.ER_DUP_ENTRY) {
      return Trouble.DUPLICATE;
    }
    return ServerErrors.isLasting(e) ? Trouble.LASTING : Trouble.PASSING;
  }

  @Override
  public String describe(SQLException e) {
    return ServerErrors.describe(e);
  }

  @Override
  public String lockViews() {
    return "sys.schema_table_lock_waits and sys.innodb_lock_waits";
  }

  /** A statement that fails undoes only itself. */
  @Override
  public void recoverably(Target target, Target.Work work) throws SQLException {
    work.run();
  }

  /**
   * DDL commits, which frees the ledger row that fences a stale consumer. So the table's named lock
   * is taken while that row is still held, and kept to the end. A consumer that takes over cannot
   * get past the event until the old one has finished or the server has ended its session.
   */
  @Override
  public void exclusively(Target target, Route route, Target.Work work) throws SQLException {
    int waitSeconds = leftRunning.contains(route.table()) ? 0 : 1;
    if (target.sql().number("SELECT GET_LOCK(?, ?)", route.lockName(), waitSeconds) != 1) {
      throw route.beingAltered();
    }
    try {
      target.patiently(work);
      leftRunning.remove(route.table());
    } finally {
      if (!target.sql().connection().isClosed()) {
        target.sql().number("SELECT RELEASE_LOCK(?)", route.lockName());
      }
    }
  }

  @Override
  public TableName defaultName(Target target, TableName source) throws SQLException {
    String database =
        target.sql().first("SELECT DATABASE()", row -> row.getString(1)).orElseThrow();
    return new TableName(database, source.table());
  }

  @Override
  public byte[] identity(Target target, Route route) throws SQLException {
    return target
        .sql()
        .first(
            "SELECT CAST(IF(@@lower_case_table_names > 0, LOWER(?), ?) AS BINARY)",
            row -> row.getBytes(1),
            route.table().table(),
            route.table().table())
        .orElseThrow();
  }

  @Override
  public void checkName(Target target, Route route) throws SQLException {
    TableName source = route.schema().name();
    if (route.table().quoted().equalsIgnoreCase(source.quoted())
        && target
                .sql()
                .number(
                    "SELECT @@server_uuid = ? AND (? OR @@lower_case_table_names > 0)",
                    target.context().sourceServer(),
                    route.table().equals(source))
            == 1) {
      throw route.unfit(
          "is the source table itself", "Give the sink another server, database or mapping.");
    }
  }

  @Override
  public boolean exists(Target target, TableName table) throws SQLException {
    return target
            .sql()
            .number(
                "SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
                table.database(),
                table.table())
        > 0;
  }

  @Override
  public TargetTable read(Target target, Route route, TableName table) throws SQLException {
    return MySqlTable.read(target, route, table, leftRunning);
  }

  @Override
  public void create(Target target, Route route, TableName table, TableSchema source)
      throws SQLException {
    new Ddl(target, route, leftRunning).run(TableSql.create(table, CopyDesign.of(target, source)));
  }

  @Override
  public void createOwn(Target target, TableSchema definition, String comment) throws SQLException {
    target.update(
        TableSql.create(definition.name(), definition).replaceFirst("TABLE", "TABLE IF NOT EXISTS")
            + " COMMENT '"
            + comment
            + "'");
  }
}
