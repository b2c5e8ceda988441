package io.sharedcapture.benchmarks.speed;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.store.CaptureStore;

/** This library's reader, with its defaults, on a store that has subscribed before. */
public final class CaptureRun {
  private CaptureRun() {}

  /**
   * Takes the two URLs and the rows to wait for. Reports the seconds from before the first event to
   * the last row's commit, the seconds to start, the live heap and the log's bytes.
   */
  public static void main(String[] arguments) {
    long wanted = Long.parseLong(arguments[2]);
    long opened = System.nanoTime();
    CaptureStore store = CaptureStore.open(arguments[1], "bench");
    SharedCapture capture = SharedCapture.builder().source(arguments[0]).store(store).start();
    long started = System.nanoTime();
    Figures.await(() -> capture.readerStatus().storedChanges() >= wanted);
    double seconds = Figures.secondsSince(started);
    Figures.report(
        seconds,
        (started - opened) / 1e9,
        Figures.liveHeap(),
        (double) capture.readerStatus().logBytes());
  }

  /** Captures a backlog, and has the verifier count the rows that are then in the store. */
  static double[] capture(Lab lab, String storeUrl, int rows) {
    double[] figures = lab.measure(CaptureRun.class, lab.sourceUrl(), storeUrl, rows);
    expectRows(storeUrl, rows);
    return figures;
  }

  static void expectRows(String storeUrl, int rows) {
    try (CaptureStore store = CaptureStore.open(storeUrl, "bench")) {
      var verification = store.verify();
      Figures.expect("damage in the log", verification.damage().size(), 0);
      Figures.expect("rows in the log", (double) verification.changes(), rows);
    }
  }
}
