package io.sharedcapture.sink;

import static io.sharedcapture.values.internal.Arguments.required;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.SchemaPolicy;
import io.sharedcapture.source.StopSubscriptionException;
import io.sharedcapture.values.internal.Heap;
import io.sharedcapture.values.internal.row.SqlLiterals;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;

/**
 * Keeps MySQL tables equal to their sources, exactly once and a whole source transaction at a time.
 * It is immutable, and any number of consumers can share it.
 *
 * <pre>{@code
 * CapturedLogSource.of(store, orders, items).consume(MySqlTableSink.into(dataSource));
 * }</pre>
 *
 * <p>A missing table is created. A subscription stops, and the others go on, with {@code
 * TARGET_UNFIT} if its table cannot hold the source's rows, holds rows of unknown origin or is fed
 * by another subscription; and with {@code TARGET_DRIFT} if, once loaded, an update or delete finds
 * no row or an insert finds one. Foreign keys are neither checked nor cascaded.
 */
public final class MySqlTableSink implements JdbcSink {
  private final DataSource target;
  private final SinkSettings settings;
  private final Set<TableName> leftRunning = ConcurrentHashMap.newKeySet();

  private MySqlTableSink(DataSource target, SinkSettings settings) {
    this.target = target;
    this.settings = settings;
  }

  /**
   * Returns a sink whose tables have their sources' names, in the connections' database.
   *
   * @param target should pool its connections; each is handed back with the settings it came with
   */
  public static MySqlTableSink into(DataSource target) {
    return new MySqlTableSink(
        required(target, "data source"), new SinkSettings(null, false, false));
  }

  /**
   * Chooses each source table's target, in any existing database of the target's server. The
   * function must always give the same answer for a name.
   */
  public MySqlTableSink mapping(UnaryOperator<TableName> sourceToTarget) {
    return new MySqlTableSink(
        target,
        new SinkSettings(
            required(sourceToTarget, "mapping"), settings.follows(), settings.initialized()));
  }

  /**
   * Alters and truncates target tables as their sources are, and reloads after a gap. A table whose
   * source is dropped stays. Without this, a subscription holds at each such event.
   */
  public MySqlTableSink followingSchema() {
    return new MySqlTableSink(
        target, new SinkSettings(settings.mapping(), true, settings.initialized()));
  }

  /**
   * Declares the rows already in the target tables to be a copy of their sources. A changes-only
   * subscription goes on from them. A load overwrites them, and <em>removes</em> those that the
   * source does not have.
   */
  public MySqlTableSink initializedTarget() {
    return new MySqlTableSink(
        target, new SinkSettings(settings.mapping(), settings.follows(), true));
  }

  @Override
  public DataSource dataSource() {
    return target;
  }

  @Override
  public SchemaPolicy schemaPolicy() {
    return settings.follows() ? SchemaPolicy.FOLLOW : SchemaPolicy.HOLD;
  }

  /** Applies a batch. The connection must be the one that a consumer has handed over. */
  @Override
  public void write(Connection connection, Batch batch) throws SQLException {
    try (Target open = open(connection, batch.changes().get(0).subscription())) {
      new BatchWriter(open).write(batch.changes());
    } catch (SQLException e) {
      if (Heap.ranOut(e)) {
        throw setLargestAside(batch);
      }
      throw ServerErrors.withoutValues(e);
    } catch (OutOfMemoryError e) {
      throw setLargestAside(batch);
    }
  }

  /** Has the table with the largest row wait for room in the heap, so that the others can go on. */
  private static StopSubscriptionException setLargestAside(Batch batch) {
    Change largest =
        Collections.max(
            batch.changes(), Comparator.comparingInt(change -> SqlLiterals.sizeOf(change.row())));
    return StopSubscriptionException.forNow(
        largest.subscription(), Heap.tooSmallFor("A row of " + largest.schema().name()));
  }

  /** Applies an event. The connection must be the one that a consumer has handed over. */
  @Override
  public void onEvent(Connection connection, TableEvent event) throws SQLException {
    try (Target open = open(connection, event.subscription())) {
      Events.apply(open, event);
    } catch (SQLException e) {
      throw ServerErrors.withoutValues(e);
    }
  }

  private Target open(Connection connection, String subscription) throws SQLException {
    DatabaseMetaData server = connection.getMetaData();
    String product = server.getDatabaseProductName() + " " + server.getDatabaseProductVersion();
    if (!product.startsWith("MySQL ")
        || product.contains("MariaDB")
        || server.getDatabaseMajorVersion() < 8) {
      throw new StopSubscriptionException(
          subscription,
          new Problem(
              Reason.TARGET_UNFIT,
              "MySqlTableSink writes to MySQL 8 or later, and the target is " + product + ".",
              "Give it a data source for MySQL, or write a JdbcSink for this database."));
    }
    return new Target(connection, settings, leftRunning);
  }
}
