package io.sharedcapture.examples;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.sink.MySqlTableSink;
import io.sharedcapture.sink.PostgresTableSink;
import io.sharedcapture.sink.Substitutes;
import io.sharedcapture.sink.Substitutes.InvalidDates;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import javax.sql.DataSource;

/** The manual's examples of the table sinks. */
final class TableCopies {
  private TableCopies() {}

  static LogConsumer toMySql(
      CaptureStore store, Subscription orders, Subscription items, DataSource dataSource) {
    var sink = MySqlTableSink.into(dataSource).followingSchema();
    return CapturedLogSource.of(store, orders, items).consume(sink);
  }

  static LogConsumer toPostgres(SharedCapture capture, DataSource reports) {
    Subscription shop = capture.subscribe("reports", "shop.*");
    return CapturedLogSource.of(capture.store(), shop)
        .consume(PostgresTableSink.into(reports).followingSchema());
  }

  static JdbcSink substituting(DataSource reports) {
    return PostgresTableSink.into(reports)
        .substituting(
            Substitutes.NONE
                .forInvalidDates(InvalidDates.NULL)
                .forBadCharacters("?")
                .forName("xmin", "x_min"));
  }

  static JdbcSink partial(DataSource reports) {
    return PostgresTableSink.into(reports)
        .where("shop.customers", row -> "EU".equals(row.getString("region")))
        .masking("shop.customers", "email", email -> email.toString().replaceFirst(".*@", "*@"));
  }
}
