package io.sharedcapture.benchmarks.speed;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.store.CaptureStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.sql.SQLException;

/** The initial load of one table into the log, beside the stock engine's snapshot of it. */
public record LoadBench(Lab lab) {
  private static final int ROWS = 2_000_000;

  /**
   * Takes the two URLs, and reports the seconds from the subscribe call to the last row's commit.
   */
  public static void main(String[] arguments) {
    CaptureStore store = CaptureStore.open(arguments[1], "bench");
    SharedCapture capture = SharedCapture.builder().source(arguments[0]).store(store).start();
    long began = System.nanoTime();
    capture.subscribe(Orders.requests(1));
    Figures.await(() -> capture.readerStatus().storedChanges() >= ROWS);
    Figures.report(Figures.secondsSince(began));
  }

  public void run() throws SQLException {
    Orders.create(lab.source, Orders.DATABASE, 0, 1, "");
    Orders.insert(lab.sourceUrl(), 1, 0, ROWS, 1000);
    double[] times = lab.medians(run -> new double[] {load(), snapshot()});
    Figures.show(
        "Initial load into the log",
        "rows/s",
        ROWS / times[0],
        "the stock engine's snapshot",
        ROWS / times[1]);
  }

  private double load() {
    String storeUrl = lab.stateUrl(lab.state.createDatabase("store"));
    double seconds = lab.measure(LoadBench.class, lab.sourceUrl(), storeUrl)[0];
    CaptureRun.expectRows(storeUrl, ROWS);
    return seconds;
  }

  private double snapshot() {
    try {
      double[] figures =
          lab.measure(
              StockEngine.class,
              lab.source.port(),
              Files.createTempDirectory(lab.folder, "run"),
              "initial",
              "bench\\.t0",
              ROWS);
      Figures.expect("rows in the snapshot", figures[1], ROWS);
      return figures[0];
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
