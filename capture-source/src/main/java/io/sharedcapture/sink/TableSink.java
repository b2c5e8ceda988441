package io.sharedcapture.sink;

import static io.sharedcapture.values.internal.Arguments.required;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.Row;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.sink.internal.BatchWriter;
import io.sharedcapture.sink.internal.CascadeWriter;
import io.sharedcapture.sink.internal.Dialect;
import io.sharedcapture.sink.internal.Events;
import io.sharedcapture.sink.internal.SinkSettings;
import io.sharedcapture.sink.internal.Target;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.Cascades;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.SchemaPolicy;
import io.sharedcapture.source.StopSubscriptionException;
import io.sharedcapture.store.TablePattern;
import io.sharedcapture.values.internal.Heap;
import io.sharedcapture.values.internal.row.RowImages;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Keeps tables equal to their sources, exactly once and a whole source transaction at a time. It is
 * immutable: each setting returns a new sink, and any number of consumers can share one.
 *
 * <p>A missing table is created. A subscription stops, and the others go on, with {@code
 * TARGET_UNFIT} if its table cannot hold the source's rows, holds rows of unknown origin or is fed
 * by another subscription; and with {@code TARGET_DRIFT} if, once loaded, an update or delete finds
 * no row or an insert finds one. The target's own foreign keys are neither checked nor cascaded.
 *
 * @param <S> the sink for one make of server
 */
public abstract sealed class TableSink<S extends TableSink<S>> implements JdbcSink
    permits MySqlTableSink, PostgresTableSink {
  final DataSource target;
  final SinkSettings settings;
  private final Dialect dialect;

  TableSink(DataSource target, SinkSettings settings, Dialect dialect) {
    this.target = required(target, "data source");
    this.settings = settings;
    this.dialect = dialect;
  }

  abstract S with(SinkSettings changed);

  /**
   * Chooses each source table's target, in any existing MySQL database or PostgreSQL schema that
   * the connections reach. The function must always give the same answer for a name.
   */
  public S mapping(UnaryOperator<TableName> sourceToTarget) {
    return with(settings.mappedBy(required(sourceToTarget, "mapping")));
  }

  /**
   * Alters and truncates target tables as their sources are, and reloads after a gap. A table whose
   * source is dropped stays. Without this, a subscription stops at each such event.
   */
  public S followingSchema() {
    return with(settings.following());
  }

  /**
   * Declares the rows already in the target tables to be a copy of their sources. A changes-only
   * subscription goes on from them. A load overwrites them, and <em>removes</em> those that the
   * source does not have.
   */
  public S initializedTarget() {
    return with(settings.takingOver());
  }

  /**
   * Puts tables of one name into one copy, whose key begins with a column for the source database's
   * name. The copy has every column that any of them has, in a type that holds them all, so they
   * can be migrated one by one. A truncate or a reload touches only its own table's rows.
   */
  public S merging(String tenantColumn) {
    String name = required(tenantColumn, "tenant column").strip();
    if (name.isEmpty()) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The tenant column has no name.",
          "Give it one, such as tenant.");
    }
    return with(settings.mergedBy(name));
  }

  /**
   * Copies only the rows that a predicate keeps. One that an update moves in is inserted, and one
   * that it moves out is deleted. The log still holds them all.
   *
   * @param tables a source table, or a pattern such as {@code tenant_*.orders}
   * @param keeps sees the row unmasked, and must always give the same answer for it. After changing
   *     it, reload the tables
   */
  public S where(String tables, Predicate<Row> keeps) {
    return with(
        settings.with(
            new SinkSettings.Filter(TablePattern.of(tables), required(keeps, "predicate"))));
  }

  /**
   * Copies what a function makes of a column's values. NULL stays NULL. The log still holds the
   * real values. A table stops if the column is in its key, or if it lacks the column and is named
   * without a wildcard after the dot.
   *
   * @param tables a source table, or a pattern such as {@code tenant_*.customers}
   * @param mask takes what {@link Row#get(String)} returns, and gives a value that the column's
   *     type holds. After changing it, reload the tables
   */
  public S masking(String tables, String column, Function<Object, @Nullable Object> mask) {
    return with(
        settings.with(
            new SinkSettings.Mask(
                TablePattern.of(tables),
                required(column, "column").strip(),
                required(mask, "mask"))));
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
      throw withoutValues(e);
    } catch (OutOfMemoryError e) {
      throw setLargestAside(batch);
    }
  }

  /** Applies an event. The connection must be the one that a consumer has handed over. */
  @Override
  public void onEvent(Connection connection, TableEvent event) throws SQLException {
    try (Target open = open(connection, event.subscription())) {
      Events.apply(open, event);
    } catch (SQLException e) {
      throw withoutValues(e);
    }
  }

  /** Repeats a cascade. The connection must be the one that a consumer has handed over. */
  @Override
  public void onCascade(Connection connection, Cascades cascades) throws SQLException {
    try (Target open = open(connection, cascades.events().get(0).subscription())) {
      new CascadeWriter(open, cascades.events()).write();
    } catch (SQLException e) {
      throw withoutValues(e);
    }
  }

  private Target open(Connection connection, String subscription) throws SQLException {
    Optional<Problem> refusal = dialect.refusal(connection.getMetaData());
    if (refusal.isPresent()) {
      throw new StopSubscriptionException(subscription, refusal.get());
    }
    return new Target(connection, dialect, settings);
  }

  /** Returns an exception that is safe to log. */
  private SQLException withoutValues(SQLException e) {
    SQLException safe =
        new SQLException(
            "The target failed: " + dialect.describe(e), e.getSQLState(), e.getErrorCode());
    safe.setStackTrace(e.getStackTrace());
    return safe;
  }

  /** Has the table with the largest row wait for room in the heap, so that the others can go on. */
  private static StopSubscriptionException setLargestAside(Batch batch) {
    Change largest =
        Collections.max(
            batch.changes(), Comparator.comparingInt(change -> RowImages.size(change.row())));
    return StopSubscriptionException.forNow(
        largest.subscription(), Heap.tooSmallFor("A row of " + largest.schema().name()));
  }
}
