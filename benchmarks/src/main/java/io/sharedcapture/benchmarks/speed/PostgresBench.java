package io.sharedcapture.benchmarks.speed;

import io.sharedcapture.benchmarks.speed.SinkRun.Way;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.server.PostgresServer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * The table sink for PostgreSQL beside plain JDBC, on ten tables: first a load, then updates and
 * deletes.
 */
public record PostgresBench(Lab lab) {
  private static final int ROWS = 2_000_000;
  private static final int MIXED = 1_000_000;
  private static final String SUMS =
      "SELECT COUNT(*), SUM(id), SUM(customer), SUM(amount), SUM(LENGTH(CONCAT(state, note))), SUM(EXTRACT(MINUTE FROM created)) FROM ";

  /** One run's log and the database that it is applied to. */
  private record Copy(String storeUrl, String target) {}

  public void run() throws SQLException {
    Orders.create(lab.source, Orders.DATABASE, 0, SinkBench.TABLES, "");
    Orders.insert(lab.sourceUrl(), SinkBench.TABLES, 0, ROWS, SinkBench.PER_TRANSACTION);
    try (PostgresServer postgres =
        PostgresServer.start("--shared-buffers=2GB", "--max-wal-size=4GB")) {
      List<Copy> copies = new ArrayList<>();
      for (int i = 0; i < 2 * lab.runs; i++) {
        copies.add(new Copy(loadedStore(), postgres.createDatabase("target")));
        for (int table = 0; table < SinkBench.TABLES; table++) {
          postgres.execute(
              copies.get(i).target(), Orders.definition(table).replace("DATETIME", "TIMESTAMP"));
        }
      }
      double[] load = race(postgres, copies, Way.COPY);
      Figures.show(
          "Log to PostgreSQL, a load",
          "rows/s",
          ROWS / load[0],
          "plain COPY from memory",
          ROWS / load[1]);
      new SinkBench(lab).updateAndDelete(ROWS, MIXED);
      copies.forEach(
          copy -> lab.measure(CaptureRun.class, lab.sourceUrl(), copy.storeUrl(), MIXED));
      double[] mixed = race(postgres, copies, Way.ONE_STATEMENT_EACH);
      Figures.show(
          "Log to PostgreSQL, updates and deletes",
          "rows/s",
          MIXED / mixed[0],
          "one statement a change",
          MIXED / mixed[1]);
    }
  }

  /** Makes a store whose log has the tables' whole loads, and returns its URL. */
  private String loadedStore() {
    String url = lab.stateUrl(lab.state.createDatabase("store"));
    try (CaptureStore store = CaptureStore.open(url, "bench");
        SharedCapture capture =
            SharedCapture.builder().source(lab.sourceUrl()).store(store).start()) {
      capture.subscribe(Orders.requests(SinkBench.TABLES));
      if (!Await.within(
          Lab.PATIENCE,
          () ->
              capture.readerStatus().storedChanges() >= ROWS
                  && store.subscriptions().stream()
                      .allMatch(each -> each.state() == Subscription.State.STREAMING))) {
        throw new IllegalStateException("The load did not end");
      }
    }
    return url;
  }

  private double[] race(PostgresServer postgres, List<Copy> copies, Way baseline) {
    return lab.medians(
        run ->
            new double[] {
              apply(postgres, copies.get(2 * run), Way.TABLE_SINK),
              apply(postgres, copies.get(2 * run + 1), baseline)
            });
  }

  private double apply(PostgresServer postgres, Copy copy, Way way) {
    double seconds =
        lab.measure(SinkRun.class, way, copy.storeUrl(), postgres.url(copy.target()))[0];
    for (int number = 0; number < SinkBench.TABLES; number++) {
      String table = Orders.table(number);
      if (!postgres
          .query(copy.target(), SUMS + table)
          .equals(lab.source.query(SUMS + Orders.DATABASE + "." + table))) {
        throw new IllegalStateException(way + " left " + table + " different from the source");
      }
    }
    // Or the server would do this during the next run.
    postgres.execute(copy.target(), "VACUUM ANALYZE");
    return seconds;
  }
}
