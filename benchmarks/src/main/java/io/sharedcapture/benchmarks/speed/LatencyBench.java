package io.sharedcapture.benchmarks.speed;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.store.CaptureStore;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Struct;

/**
 * The time from a source commit to the callback, at 1,000 transactions a second over ten tables.
 * The writer is a thread of the measured JVM, so both times are of one clock. The first half warms
 * up.
 */
public record LatencyBench(Lab lab) {
  private static final int TABLES = 10;
  private static final int TRANSACTIONS = 30_000;
  private static final long INTERVAL_NANOS = 1_000_000;

  /**
   * Takes the source's URL, a store's URL or the source's port, and whether another process is the
   * reader. Reports p50 and p99, in ms.
   */
  public static void main(String[] arguments) throws IOException, SQLException {
    AtomicLongArray arrived = new AtomicLongArray(TRANSACTIONS + 1);
    listen(
        arguments[0],
        arguments[1],
        Boolean.parseBoolean(arguments[2]),
        id -> arrived.compareAndSet((int) id, 0, System.nanoTime()));
    long[] committed = new long[TRANSACTIONS];
    Orders orders = new Orders(1);
    try (Connection connection = DriverManager.getConnection(arguments[0]);
        Statement statement = connection.createStatement()) {
      while (arrived.get(TRANSACTIONS) == 0) { // Until the reader streams.
        statement.execute("REPLACE INTO t0 VALUES " + orders.values(TRANSACTIONS));
        LockSupport.parkNanos(100 * INTERVAL_NANOS);
      }
      long began = System.nanoTime();
      for (int id = 0; id < TRANSACTIONS; id++) {
        LockSupport.parkNanos(began + id * INTERVAL_NANOS - System.nanoTime());
        statement.execute(
            "INSERT INTO " + Orders.table(id % TABLES) + " VALUES " + orders.values(id));
        committed[id] = System.nanoTime();
      }
    }
    Figures.await(() -> IntStream.range(0, TRANSACTIONS).allMatch(id -> arrived.get(id) != 0));
    double[] delays =
        IntStream.range(TRANSACTIONS / 2, TRANSACTIONS)
            .mapToDouble(id -> (arrived.get(id) - committed[id]) / 1e6)
            .sorted()
            .toArray();
    Figures.report(delays[delays.length / 2], delays[delays.length * 99 / 100]);
  }

  /** Returns the ratio at the 99th percentile. */
  public double run(boolean withTheRest) throws SQLException {
    Orders.create(lab.source, Orders.DATABASE, 0, TABLES, "");
    double[] figures =
        lab.medians(
            run -> {
              double[] stock = measure(() -> String.valueOf(lab.source.port()));
              double[] ours = measure(() -> lab.subscribedStore(TABLES));
              return new double[] {ours[0], stock[0], ours[1], stock[1]};
            });
    Figures.show(
        "Source commit to callback, p50", "ms", figures[0], "the stock engine", figures[1]);
    double ratio =
        Figures.show(
            "Source commit to callback, p99", "ms", figures[2], "the stock engine", figures[3]);
    if (withTheRest) {
      double[] apart = lab.medians(run -> measureApart());
      Figures.show(
          "The same in another process, p50", "ms", apart[0], "the reader's own", figures[0]);
      Figures.show(
          "The same in another process, p99", "ms", apart[1], "the reader's own", figures[2]);
    }
    return ratio;
  }

  private double[] measure(Supplier<String> storeOrPort) {
    empty();
    return lab.measure(LatencyBench.class, lab.sourceUrl(), storeOrPort.get(), false);
  }

  private double[] measureApart() {
    empty();
    String url = lab.subscribedStore(TABLES);
    try (CaptureStore store = CaptureStore.open(url, "bench");
        SharedCapture unused =
            SharedCapture.builder().source(lab.sourceUrl()).store(store).start()) {
      return lab.measure(LatencyBench.class, lab.sourceUrl(), url, true);
    }
  }

  private void empty() {
    IntStream.range(0, TABLES)
        .forEach(number -> lab.source.execute("TRUNCATE bench." + Orders.table(number)));
  }

  private static void listen(String sourceUrl, String storeOrPort, boolean apart, LongConsumer ids)
      throws IOException {
    if (storeOrPort.startsWith("jdbc:")) {
      CaptureStore store = CaptureStore.open(storeOrPort, "bench");
      if (!apart) {
        SharedCapture.builder().source(sourceUrl).store(store).start();
      }
      CapturedLogSource.of(store, store.subscriptions())
          .consume(
              batch ->
                  batch
                      .changes()
                      .forEach(
                          change ->
                              ids.accept(Objects.requireNonNull(change.row().getLong("id")))));
    } else {
      StockEngine.start(
          StockEngine.settings(
              storeOrPort, Files.createTempDirectory("stock"), "no_data", "bench\\.t\\d"),
          record -> ids.accept(((Struct) record.key()).getInt64("id")));
    }
  }
}
