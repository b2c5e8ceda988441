package io.sharedcapture.benchmarks.speed;

import io.sharedcapture.benchmarks.speed.CallbackRun.Way;
import io.sharedcapture.store.SubscriptionRequest;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Both readers on the same backlog of inserts into 100 tables, in turns. */
public record BacklogBench(Lab lab) {
  private static final int TABLES = 100;
  private static final int BULK_ROWS = 2_000_000;
  private static final int OLTP_ROWS = 400_000;
  private static final String ALL = "bench\\.t\\d+";
  private static final String FIRST_TEN = "bench\\.t\\d";
  private static final String STOCK = "the stock engine";

  /** Where both readers stand before the backlog: a store for each run, and the engine's files. */
  private record Start(String include, List<String> stores, Path position) {}

  /** How many times faster than the stock engine a backlog reaches the log, and a callback. */
  public record Ratios(double intoTheLog, double endToEnd) {}

  /** Measures 100 rows a transaction. The same backlog also serves the rest. */
  public Ratios bulk(boolean withTheRest) throws IOException, SQLException {
    Orders.create(lab.source, Orders.DATABASE, 0, TABLES, "");
    Start all = start(TABLES, ALL);
    List<String> consumed = stores(TABLES);
    Start ten = withTheRest ? start(10, FIRST_TEN) : all;
    double binlog = backlog(BULK_ROWS, 100);
    double[] times = race(all, BULK_ROWS);
    double intoTheLog =
        Figures.show(
            "Capture into the log, bulk",
            "rows/s",
            BULK_ROWS / times[0],
            STOCK,
            BULK_ROWS / times[1]);
    double[] whole =
        lab.medians(
            run ->
                new double[] {
                  CallbackRun.measure(lab, Way.FROM_BINLOG, consumed.get(run), BULK_ROWS),
                  StockEngine.read(lab, all.position(), ALL, BULK_ROWS, true)
                });
    double endToEnd =
        Figures.show(
            "Binlog to callback, every value",
            "rows/s",
            BULK_ROWS / whole[0],
            STOCK,
            BULK_ROWS / whole[1]);
    if (withTheRest) {
      Figures.show("Log size, bulk", "MB", times[2] / 1e6, "of binlog", binlog / 1e6);
      double[] tenth = race(ten, BULK_ROWS / 10);
      Figures.show(
          "Bulk, 10 of 100 tables (source rows)",
          "rows/s",
          BULK_ROWS / tenth[0],
          STOCK,
          BULK_ROWS / tenth[1]);
      double[] read =
          lab.medians(
              run ->
                  new double[] {
                    CallbackRun.measure(lab, Way.SMALL_PAGES, all.stores().get(run), BULK_ROWS),
                    CallbackRun.measure(lab, Way.CONSUMER, all.stores().get(run), BULK_ROWS)
                  });
      Figures.show(
          "Log to a callback in another process",
          "rows/s",
          BULK_ROWS / read[1],
          "bulk capture",
          BULK_ROWS / times[0]);
      Figures.show(
          "Log to pages of 100 changes",
          "rows/s",
          BULK_ROWS / read[0],
          "a consumer",
          BULK_ROWS / read[1]);
    }
    return new Ratios(intoTheLog, endToEnd);
  }

  /** Measures ten consumers of one table against one. */
  public void tenConsumers() throws SQLException {
    Orders.create(lab.source, Orders.DATABASE, 0, 1, "");
    List<SubscriptionRequest> ten =
        IntStream.range(0, 10)
            .mapToObj(i -> SubscriptionRequest.of("reader" + i, "bench.t0"))
            .toList();
    List<String> shared = Stream.generate(() -> lab.subscribedStore(ten)).limit(lab.runs).toList();
    List<String> alone = stores(1);
    int rows = BULK_ROWS / 2;
    Orders.insert(lab.sourceUrl(), 1, 0, rows, 100);
    double[] times =
        lab.medians(
            run ->
                new double[] {
                  CallbackRun.measure(lab, Way.FROM_BINLOG_EACH_APART, shared.get(run), rows),
                  CallbackRun.measure(lab, Way.FROM_BINLOG, alone.get(run), rows)
                });
    Figures.show(
        "Binlog to each of ten callbacks of one table",
        "rows/s",
        rows / times[0],
        "one callback",
        rows / times[1]);
  }

  /** Returns the ratio for one row a transaction. */
  public double oltp() throws IOException, SQLException {
    Orders.create(lab.source, Orders.DATABASE, 0, TABLES, "");
    Start all = start(TABLES, ALL);
    double binlog = backlog(OLTP_ROWS, 1);
    double[] times = race(all, OLTP_ROWS);
    Figures.show("Log size, OLTP", "MB", times[2] / 1e6, "of binlog", binlog / 1e6);
    return Figures.show(
        "Capture into the log, OLTP", "rows/s", OLTP_ROWS / times[0], STOCK, OLTP_ROWS / times[1]);
  }

  private Start start(int tables, String include) throws IOException {
    return new Start(
        include, stores(tables), StockEngine.position(lab, "position" + tables, include));
  }

  private List<String> stores(int tables) {
    return Stream.generate(() -> lab.subscribedStore(tables)).limit(lab.runs).toList();
  }

  /** Writes the backlog, and returns its bytes in the binlog. */
  private double backlog(int rows, int perTransaction) throws SQLException {
    double before = Lab.binlogBytes(lab.source);
    Orders.insert(lab.sourceUrl(), TABLES, 0, rows, perTransaction);
    return Lab.binlogBytes(lab.source) - before;
  }

  /** Returns this library's seconds, the stock engine's, and the log's bytes. */
  private double[] race(Start start, int rows) {
    return lab.medians(
        run -> {
          double stock = StockEngine.read(lab, start.position(), start.include(), rows, false);
          double[] ours = CaptureRun.capture(lab, start.stores().get(run), rows);
          return new double[] {ours[0], stock, ours[3]};
        });
  }
}
