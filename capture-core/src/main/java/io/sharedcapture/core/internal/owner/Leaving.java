package io.sharedcapture.core.internal.owner;

import io.sharedcapture.core.internal.server.Replication;
import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.source.internal.LedgerRemoval;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.internal.writing.CaptureRemoval;
import io.sharedcapture.store.internal.writing.WriteAccess;
import io.sharedcapture.values.internal.sql.JdbcUrl;
import io.sharedcapture.values.internal.sql.Sql;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Removes a capture from its targets' ledgers, its store and its source, in that order.
 *
 * @param source null to leave the source alone
 */
public record Leaving(
    WriteAccess store, @Nullable JdbcUrl source, TableName controlTable, Duration lease) {
  private static final String DATABASE = CaptureStore.DEFAULT_DATABASE;

  /** Returns a sentence for each thing that it had to leave. */
  public List<String> run(List<DataSource> targets) {
    List<LedgerRemoval> ledgers =
        targets.stream().map(target -> new LedgerRemoval(target, store.name())).toList();
    ledgers.forEach(LedgerRemoval::rehearse);
    String writable = source == null ? "" : new Source(source).use(Leaving::uuidIfWritable);
    List<String> left = new ArrayList<>();
    CaptureRemoval.Result result =
        store
            .removal()
            .run(
                lease,
                identity ->
                    ledgers.stream()
                        .flatMap(ledger -> ledger.run(identity).stream())
                        .forEach(
                            label ->
                                left.add(
                                    "The ledger's row '"
                                        + label
                                        + "' may be of another store's capture.")));
    if (result.leftTables()) {
      left.add(
          "The store's tables in "
              + store.database()
              + " are empty, and the account may not DROP them. To get their space back, drop those whose names begin with capture_, or the database if it has no others.");
    }
    if (source != null
        && result.wasLast()
        && !writable.isEmpty()
        && writable.equals(result.identity().sourceUuid())) {
      left.addAll(new Source(source).use(this::clearSource));
    }
    return left;
  }

  private static String uuidIfWritable(Sql sql) throws SQLException {
    // What a replica has came from its primary, and dropping it there would be an errant
    // transaction.
    return sql.first(
            "SELECT IF(@@read_only OR ?, '', @@server_uuid)",
            row -> row.getString(1),
            Replication.read(sql).isReplica())
        .orElseThrow();
  }

  /**
   * The control table is shared. A capture in a store that cannot be seen from here makes it again.
   */
  private List<String> clearSource(Sql sql) throws SQLException {
    if (tablesIn(sql, DATABASE).contains("capture_root")
        && sql.number("SELECT COUNT(*) FROM " + DATABASE + ".capture_root") > 0) {
      return List.of();
    }
    String next = controlTable.toString();
    try {
      if (isControlTable(sql)) {
        sql.execute("DROP TABLE " + controlTable.quoted());
      }
      next = "database " + DATABASE;
      if (sql.number(
                  "SELECT COUNT(*) FROM information_schema.schemata WHERE schema_name = ?",
                  DATABASE)
              == 1
          && tablesIn(sql, DATABASE).isEmpty()) {
        sql.execute("DROP DATABASE " + DATABASE);
      }
      return List.of();
    } catch (SQLException e) {
      if (!SqlErrors.isDenied(e)) {
        throw e;
      }
      return List.of("The source's " + next + " is empty, and the account may not DROP it.");
    }
  }

  private boolean isControlTable(Sql sql) throws SQLException {
    return sql.list(
            "SELECT column_name FROM information_schema.columns WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position",
            row -> row.getString(1),
            controlTable.database(),
            controlTable.table())
        .equals(List.of("id", "capture", "marker"));
  }

  private static List<String> tablesIn(Sql sql, String database) throws SQLException {
    return sql.list(
        "SELECT table_name FROM information_schema.tables WHERE table_schema = ?",
        row -> row.getString(1),
        database);
  }
}
