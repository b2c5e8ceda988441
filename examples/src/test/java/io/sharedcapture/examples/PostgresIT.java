package io.sharedcapture.examples;

import static io.sharedcapture.examples.Shop.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.sink.MySqlTableSink;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.Checkpoint;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.ChildJvm;
import io.sharedcapture.testkit.server.PostgresServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestPostgres;
import io.sharedcapture.testkit.server.TestServers;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.postgresql.ds.PGSimpleDataSource;

@ExtendWith({TestServers.class, TestPostgres.class})
class PostgresIT {
  /** A consumer that dies after the target has committed and before the store hears of it. */
  public static final class Dying {
    private Dying() {}

    public static void main(String[] arguments) {
      CaptureStore store = CaptureStore.open(arguments[0], "shop");
      PGSimpleDataSource postgres = new PGSimpleDataSource();
      postgres.setUrl(arguments[1]);
      CapturedLogSource.named(store, "revenue")
          .withBatchLimit(7, 1 << 20)
          .withCheckpoint(new DyingCheckpoint())
          .consume(PostgresRevenue.into(postgres));
    }
  }

  private static final class DyingCheckpoint implements Checkpoint {
    private int saves;

    @Override
    public Optional<Cursor> load(String subscription) {
      return Optional.empty();
    }

    @Override
    public void save(String subscription, Cursor cursor) {
      if (++saves == 3) {
        Runtime.getRuntime().halt(9);
      }
    }
  }

  @Test
  void runningSumsAreExactAlthoughTheConsumerDiesAfterTheTargetsCommits(
      ServerPair servers, PostgresServer server) throws SQLException {
    String stateUrl = Shop.create(servers);
    String database = server.createDatabase("revenue");
    DataSource postgres = server.dataSource(database);
    try (Connection connection = postgres.getConnection();
        Statement statement = connection.createStatement();
        CaptureStore store = CaptureStore.open(stateUrl, "shop");
        SharedCapture capture =
            SharedCapture.builder().source(servers.source().url()).store(store).start()) {

      statement.execute(PostgresRevenue.TABLE);
      servers.source().execute("DELETE FROM shop.orders");
      capture.subscribe(SubscriptionRequest.of("revenue", "shop.orders").changesOnly());
      for (int id = 1; id <= 40; id++) {
        servers
            .source()
            .execute(
                "INSERT INTO shop.orders VALUES (%d, %d, %d.25)".formatted(id, id % 3, id),
                "UPDATE shop.orders SET amount = amount + 1, customer = (customer + 1) % 3 WHERE id % 5 = "
                    + id % 5);
      }
      capture.unsubscribe("revenue");

      for (int death = 0; death < 3; death++) {
        try (ChildJvm consumer = ChildJvm.start(Dying.class, stateUrl, server.url(database))) {
          assertThat(consumer.awaitExit()).as(consumer.output()).isEqualTo(9);
        }
      }
      assertThat(totals(statement)).as("the dead consumers got somewhere").isNotEmpty();
      try (LogConsumer consumer =
          CapturedLogSource.named(store, "revenue").consume(PostgresRevenue.into(postgres))) {
        consumer.awaitEnd(PATIENCE);
      }

      assertThat(totals(statement))
          .isEqualTo(
              servers
                  .source()
                  .query(
                      "SELECT customer, SUM(amount) FROM shop.orders GROUP BY customer ORDER BY customer"));
      assertThat(store.verify(JdbcSink.cursorsIn(postgres, store)).damage()).isEmpty();
    }
  }

  @Test
  void theMySqlTableSinkStopsAndSaysWhatItNeeds(ServerPair servers, PostgresServer server) {
    DataSource postgres = server.dataSource(server.createDatabase("wrong"));
    try (CaptureStore store = CaptureStore.open(Shop.create(servers), "shop");
        SharedCapture capture =
            SharedCapture.builder().source(servers.source().url()).store(store).start()) {

      try (LogConsumer consumer =
          CapturedLogSource.of(store, capture.subscribe("copy", "shop.orders"))
              .consume(MySqlTableSink.into(postgres))) {
        Await.until(
            "it stops", () -> consumer.status().get(0).state() == ConsumerStatus.State.STOPPED);

        assertThat(consumer.status().get(0).problem().toString())
            .contains("TARGET_UNFIT", "the target is PostgreSQL");
      }
    }
  }

  private static List<List<String>> totals(Statement statement) throws SQLException {
    List<List<String>> totals = new ArrayList<>();
    try (ResultSet rows =
        statement.executeQuery("SELECT customer, total FROM revenue ORDER BY customer")) {
      while (rows.next()) {
        totals.add(List.of(rows.getString(1), rows.getString(2)));
      }
    }
    return totals;
  }
}
