package io.sharedcapture.examples;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.Row;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.StopSubscriptionException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each customer's revenue in PostgreSQL, from a changes-only subscription to their orders. A
 * running sum is wrong for good if one change is lost or repeated, so it needs exactly once.
 */
public final class PostgresRevenue {
  public static final String TABLE =
      "CREATE TABLE IF NOT EXISTS revenue (customer BIGINT PRIMARY KEY, total NUMERIC NOT NULL)";

  private static final String ADD =
      """
      INSERT INTO revenue VALUES (?, ? * ?)
      ON CONFLICT (customer) DO UPDATE SET total = revenue.total + excluded.total""";

  private PostgresRevenue() {}

  public static JdbcSink into(DataSource postgres) {
    return JdbcSink.of(postgres, PostgresRevenue::write);
  }

  static void write(Connection connection, Batch batch) throws SQLException {
    try (PreparedStatement add = connection.prepareStatement(ADD)) {
      for (Change change : batch.changes()) {
        requireNoLoad(change); // a sum cannot take upserts
        book(add, change.before(), -1);
        book(add, change.after(), 1);
      }
      add.executeBatch();
    }
  }

  /** A reload would add every order a second time, and its changes name rows not yet counted. */
  private static void requireNoLoad(Change change) {
    if (change.duringLoad()) {
      throw new StopSubscriptionException(
          change.subscription(),
          new Problem(
              Reason.TARGET_UNFIT,
              "Running sums cannot be kept through a load.",
              "While no order is written, compute them anew and subscribe under a new name."));
    }
  }

  private static void book(PreparedStatement add, @Nullable Row order, int sign)
      throws SQLException {
    if (order != null) {
      add.setObject(1, order.getLong("customer"));
      add.setInt(2, sign);
      add.setBigDecimal(3, order.getBigDecimal("amount"));
      add.addBatch();
    }
  }
}
