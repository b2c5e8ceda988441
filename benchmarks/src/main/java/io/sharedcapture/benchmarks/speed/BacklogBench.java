package io.sharedcapture.benchmarks.speed;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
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

  /** Returns the ratio for 100 rows a transaction. The same backlog also serves three more rows. */
  public double bulk(boolean withTheRest) throws IOException, SQLException {
    Orders.create(lab.source, Orders.DATABASE, 0, TABLES, "");
    Start all = start(TABLES, ALL);
    Start ten = withTheRest ? start(10, FIRST_TEN) : all;
    double binlog = backlog(BULK_ROWS, 100);

    double[] times = race(all, BULK_ROWS);
    double ratio =
        Figures.show(
            "Capture into the log, bulk",
            "rows/s",
            BULK_ROWS / times[0],
            STOCK,
            BULK_ROWS / times[1],
            "4");
    if (withTheRest) {
      Figures.show("Log size, bulk", "MB", times[2] / 1e6, "of binlog", binlog / 1e6, "under 0.5");
      double[] tenth = race(ten, BULK_ROWS / 10);
      Figures.show(
          "Bulk, 10 of 100 tables (source rows)",
          "rows/s",
          BULK_ROWS / tenth[0],
          STOCK,
          BULK_ROWS / tenth[1],
          "3");
      double[] callback = lab.medians(run -> consume(all.stores().get(run)));
      Figures.show(
          "Log to callback, every column",
          "rows/s",
          BULK_ROWS / callback[0],
          "bulk capture",
          BULK_ROWS / times[0],
          "1.5");
    }
    return ratio;
  }

  /** Returns the ratio for one row a transaction. */
  public double oltp() throws IOException, SQLException {
    Orders.create(lab.source, Orders.DATABASE, 0, TABLES, "");
    Start all = start(TABLES, ALL);
    double binlog = backlog(OLTP_ROWS, 1);
    double[] times = race(all, OLTP_ROWS);
    Figures.show("Log size, OLTP", "MB", times[2] / 1e6, "of binlog", binlog / 1e6, "under 0.5");
    return Figures.show(
        "Capture into the log, OLTP",
        "rows/s",
        OLTP_ROWS / times[0],
        STOCK,
        OLTP_ROWS / times[1],
        "2.5");
  }

  private Start start(int tables, String include) throws IOException {
    List<String> stores =
        Stream.generate(() -> lab.subscribedStore(tables)).limit(lab.runs).toList();
    return new Start(include, stores, StockEngine.position(lab, "position" + tables, include));
  }

  /** Writes the backlog, and returns its bytes in the binlog. */
  private double backlog(int rows, int perTransaction) throws SQLException {
    double before = binlogBytes();
    Orders.insert(lab.sourceUrl(), TABLES, 0, rows, perTransaction);
    return binlogBytes() - before;
  }

  private double binlogBytes() {
    return lab.source.query("SHOW BINARY LOGS").stream()
        .mapToDouble(file -> Double.parseDouble(String.valueOf(file.get(1))))
        .sum();
  }

  /** Returns this library's seconds, the stock engine's, and the log's bytes. */
  private double[] race(Start start, int rows) {
    return lab.medians(
        run -> {
          double stock = StockEngine.read(lab, start.position(), start.include(), rows);
          double[] ours = CaptureRun.capture(lab, start.stores().get(run), rows);
          return new double[] {ours[0], stock, ours[3]};
        });
  }

  private double[] consume(String storeUrl) {
    double[] figures = lab.measure(CallbackRun.class, storeUrl);
    Figures.expect("rows in the callback", figures[1], BULK_ROWS);
    return figures;
  }
}
