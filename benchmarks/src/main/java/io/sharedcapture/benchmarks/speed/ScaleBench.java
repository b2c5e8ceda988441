package io.sharedcapture.benchmarks.speed;

import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** What ten times the subscriptions, the rows or the log costs. */
public record ScaleBench(Lab lab) {
  private static final int MANY = 10_000;
  private static final int ROWS = 200_000;
  private static final int TABLES = 100;

  public void subscriptions() throws SQLException {
    CatalogBench.grow(lab, 0, MANY);
    AtomicLong ids = new AtomicLong();
    double[] few = subscribe(10, ids);
    double[] tenth = subscribe(MANY / 10, ids);
    double[] many = subscribe(MANY, ids);
    Figures.show(
        "Subscribing 10,000 in one call",
        "s",
        many[0],
        "reading their definitions in bulk",
        many[1]);
    Figures.show(
        "Subscribing 10,000 in one call", "s", many[0], "SHOW CREATE TABLE for each", many[5]);
    Figures.show("Subscribing 10,000 in one call", "s", many[0], "1,000", tenth[0]);
    Figures.show("Live heap, 10,000, under -Xmx256m", "MB", many[2], "1,000", tenth[2]);
    Figures.show("Threads, 10,000 subscriptions", "", many[3], "10", few[3]);
    Figures.show("Connections, 10,000 subscriptions", "", many[4], "10", few[4]);
  }

  public void growth() throws SQLException {
    Orders.create(lab.source, Orders.DATABASE, 0, TABLES, "");
    double[] small = captureAndRestart(0, ROWS);
    double[] large = captureAndRestart(ROWS, 10 * ROWS);
    Figures.show("Capturing 2,000,000 rows", "s", large[0], "200,000", small[0]);
    Figures.show("Live heap after them", "MB", large[1], "200,000", small[1]);
    Figures.show("Start on their log", "s", large[2], "200,000", small[2]);
    Figures.show("Consuming them", "s", large[3], "200,000", small[3]);
  }

  private double[] subscribe(int tables, AtomicLong ids) {
    return lab.medians(
        run ->
            lab.measure(
                List.of("-Xmx256m"),
                SubscriptionsRun.class,
                lab.sourceUrl(),
                lab.stateUrl(lab.state.createDatabase("store")),
                tables,
                ids.addAndGet(1_000_000)));
  }

  private double[] captureAndRestart(long firstId, int rows) throws SQLException {
    List<String> stores =
        Stream.generate(() -> lab.subscribedStore(TABLES)).limit(lab.runs).toList();
    Orders.insert(lab.sourceUrl(), TABLES, firstId, rows, 100);
    return lab.medians(
        run -> {
          double[] captured = CaptureRun.capture(lab, stores.get(run), rows);
          double start = lab.measure(CaptureRun.class, lab.sourceUrl(), stores.get(run), 0)[1];
          double consumed =
              CallbackRun.measure(lab, CallbackRun.Way.CONSUMER, stores.get(run), rows);
          return new double[] {captured[0], captured[2], start, consumed};
        });
  }
}
