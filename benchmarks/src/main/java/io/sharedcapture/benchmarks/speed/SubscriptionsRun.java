package io.sharedcapture.benchmarks.speed;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.values.internal.catalog.Definitions;
import io.sharedcapture.values.internal.sql.Sql;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** Many subscriptions in one call, and one consumer over them all while a hundredth are busy. */
public final class SubscriptionsRun {
  private static final int ROWS = 100_000;
  private static final String CONNECTIONS =
      "SELECT COUNT(*) - 1 FROM performance_schema.processlist WHERE user = 'root'";

  private SubscriptionsRun() {}

  /**
   * Takes the two URLs, the number of tables and an unused id. Reports the seconds to subscribe,
   * the seconds to read the definitions in bulk, the live heap, the threads, the connections, and
   * the seconds to read the definitions one by one.
   */
  public static void main(String[] arguments) throws SQLException, InterruptedException {
    int tables = Integer.parseInt(arguments[2]);
    List<SubscriptionRequest> requests =
        Orders.requests(tables).stream().map(SubscriptionRequest::changesOnly).toList();
    CaptureStore store = CaptureStore.open(arguments[1], "bench");
    SharedCapture capture =
        SharedCapture.builder().source(arguments[0]).store(store).timeout(Lab.PATIENCE).start();
    double definitions = secondsToRead(arguments[0], requests);
    long began = System.nanoTime();
    List<Subscription> subscriptions = capture.subscribe(requests);
    double subscribing = Figures.secondsSince(began);

    AtomicLong rows = new AtomicLong();
    LogConsumer consumer =
        CapturedLogSource.of(store, subscriptions)
            .consume(batch -> rows.addAndGet(batch.changes().size()));
    consumer.awaitCaughtUp(Lab.PATIENCE);
    Orders.insert(arguments[0], Math.max(1, tables / 100), Long.parseLong(arguments[3]), ROWS, 10);
    capture.awaitCaughtUp(Lab.PATIENCE);
    consumer.awaitCaughtUp(Lab.PATIENCE);
    Figures.expect("rows in the callback", (double) rows.get(), ROWS);
    Thread.sleep(1500); // The idle connection for requests is closed after a second.
    Figures.report(
        subscribing,
        definitions,
        Figures.liveHeap(),
        ManagementFactory.getThreadMXBean().getThreadCount(),
        connections(arguments[0]) + connections(arguments[1]),
        secondsToShow(arguments[0], requests));
  }

  private static double secondsToRead(String url, List<SubscriptionRequest> requests)
      throws SQLException {
    try (Connection connection = DriverManager.getConnection(url)) {
      long began = System.nanoTime();
      int read =
          Definitions.read(connection, requests.stream().map(SubscriptionRequest::table).toList())
              .size();
      Figures.expect("definitions", read, requests.size());
      return Figures.secondsSince(began);
    }
  }

  private static double secondsToShow(String url, List<SubscriptionRequest> requests)
      throws SQLException {
    try (Connection connection = DriverManager.getConnection(url)) {
      long began = System.nanoTime();
      for (SubscriptionRequest request : requests) {
        new Sql(connection).execute("SHOW CREATE TABLE " + request.table().quoted());
      }
      return Figures.secondsSince(began);
    }
  }

  private static double connections(String url) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url)) {
      return (double) new Sql(connection).number(CONNECTIONS);
    }
  }
}
