package io.sharedcapture.sink;

import io.sharedcapture.schema.TableName;
import io.sharedcapture.sink.internal.SinkSettings;
import io.sharedcapture.sink.internal.mysql.MySqlDialect;
import io.sharedcapture.source.JdbcSink;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;

/**
 * The {@link TableSink} for MySQL 8.0.19 or later.
 *
 * <pre>{@code
 * CapturedLogSource.of(store, orders, items).consume(MySqlTableSink.into(dataSource));
 * }</pre>
 */
public final class MySqlTableSink extends TableSink<MySqlTableSink> implements JdbcSink {
  private MySqlTableSink(DataSource target, SinkSettings settings) {
    super(target, settings, new MySqlDialect());
  }

  /**
   * Returns a sink whose tables have their sources' names, in the connections' database.
   *
   * @param target should pool its connections; each is handed back with the settings it came with
   */
  public static MySqlTableSink into(DataSource target) {
    return new MySqlTableSink(target, SinkSettings.DEFAULTS);
  }

  // Compiled programs link to these three by their return type.

  @Override
  public MySqlTableSink mapping(UnaryOperator<TableName> sourceToTarget) {
    return super.mapping(sourceToTarget);
  }

  @Override
  public MySqlTableSink followingSchema() {
    return super.followingSchema();
  }

  @Override
  public MySqlTableSink initializedTarget() {
    return super.initializedTarget();
  }

  @Override
  MySqlTableSink with(SinkSettings changed) {
    return new MySqlTableSink(target, changed);
  }
}
