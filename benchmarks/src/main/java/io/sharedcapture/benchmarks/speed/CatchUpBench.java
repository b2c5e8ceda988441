package io.sharedcapture.benchmarks.speed;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** The same backlog to a callback, by the main reader and by a catch-up beside it. */
public record CatchUpBench(Lab lab) {

  private static final int TABLES = 10;

  public void run() throws SQLException {
    Orders.create(lab.source, Orders.DATABASE, 0, TABLES, "");
    measure("bulk", 0, 1_000_000, 100, 4L << 30);
    measure("bulk, 8 MiB budget", 1_000_000, 1_000_000, 100, 8 << 20);
    measure("OLTP", 2_000_000, 200_000, 1, 4L << 30);
  }

  /**
   * Takes the two URLs, the rows, the budget, and a start if the store has not subscribed. Reports
   * seconds and the heap.
   */
  public static void main(String[] arguments) {
    CaptureStore store = CaptureStore.open(arguments[1], "bench");
    SharedCapture capture =
        SharedCapture.builder()
            .source(arguments[0])
            .store(store)
            .logBudget(Long.parseLong(arguments[3]))
            .start();
    List<Subscription> subscriptions =
        arguments.length == 4
            ? store.subscriptions()
            : capture.subscribe(
                Orders.requests(TABLES).stream()
                    .map(request -> request.startingAfter(arguments[4]))
                    .toList());
    long began = System.nanoTime();
    AtomicLong given = new AtomicLong();
    CapturedLogSource.of(store, subscriptions)
        .consume(batch -> given.addAndGet(batch.changes().size()));
    Figures.await(() -> given.get() >= Long.parseLong(arguments[2]));
    Figures.report(Figures.secondsSince(began), Figures.liveHeap());
  }

  private void measure(String work, long firstId, int rows, int perTransaction, long budget)
      throws SQLException {
    List<String> stores =
        Stream.generate(() -> lab.subscribedStore(TABLES)).limit(lab.runs).toList();
    String start = lab.source.value("SELECT @@gtid_executed");
    Orders.insert(lab.sourceUrl(), TABLES, firstId, rows, perTransaction);
    double[] figures =
        lab.medians(
            run -> {
              String fresh = lab.stateUrl(lab.state.createDatabase("store"));
              double[] past =
                  lab.measure(CatchUpBench.class, lab.sourceUrl(), fresh, rows, budget, start);
              double[] ordinary =
                  lab.measure(CatchUpBench.class, lab.sourceUrl(), stores.get(run), rows, budget);
              return new double[] {past[0], ordinary[0], past[1], ordinary[1]};
            });
    Figures.show(
        "Catching up to a callback, " + work,
        "rows/s",
        rows / figures[0],
        "ordinary capture",
        rows / figures[1]);
    Figures.show(
        "Heap after catching up, " + work, "MB", figures[2], "ordinary capture", figures[3]);
  }
}
