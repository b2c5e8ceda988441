package io.sharedcapture.sink;

import static io.sharedcapture.values.internal.Arguments.required;

import io.sharedcapture.sink.internal.SinkSettings;
import io.sharedcapture.sink.internal.postgres.PostgresDialect;
import javax.sql.DataSource;

/**
 * The {@link TableSink} for PostgreSQL 15 or later. The application adds the driver, {@code
 * org.postgresql:postgresql}.
 *
 * <pre>{@code
 * CapturedLogSource.of(store, orders, items).consume(PostgresTableSink.into(dataSource));
 * }</pre>
 */
public final class PostgresTableSink extends TableSink<PostgresTableSink> {
  private final Substitutes substitutes;

  private PostgresTableSink(DataSource target, SinkSettings settings, Substitutes substitutes) {
    super(target, settings, new PostgresDialect(substitutes));
    this.substitutes = substitutes;
  }

  /**
   * Returns a sink whose tables have their sources' names, in the connections' current schema.
   *
   * @param target should pool its connections; each is handed back with the settings it came with
   */
  public static PostgresTableSink into(DataSource target) {
    return new PostgresTableSink(target, SinkSettings.DEFAULTS, Substitutes.NONE);
  }

  /** Chooses what is written in place of what PostgreSQL cannot hold. */
  public PostgresTableSink substituting(Substitutes chosen) {
    return new PostgresTableSink(target, settings, required(chosen, "substitutes"));
  }

  @Override
  PostgresTableSink with(SinkSettings changed) {
    return new PostgresTableSink(target, changed, substitutes);
  }
}
