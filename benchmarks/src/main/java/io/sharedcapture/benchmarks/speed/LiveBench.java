package io.sharedcapture.benchmarks.speed;

import com.zaxxer.hikari.HikariDataSource;
import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.server.MySqlServer;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.DoubleStream;

/** What capture costs while an application writes: in bytes, and in the application's own speed. */
public record LiveBench(Lab lab) {
  private static final int STEADY = 4000;
  private static final Duration INTERVAL = Duration.ofMillis(5);
  private static final int FLAT_OUT = 20_000;
  private static final String OF_SOURCE = "of the source's binlog";
  private static final String UNCAPTURED = "without capture";

  /** Measures the log and its server's binlog under 200 transactions a second. */
  public void sizes() {
    WriteOnly.create(lab.source, Orders.DATABASE);
    lab.state.execute(
        "CREATE USER plain",
        "GRANT CREATE, SELECT, INSERT, UPDATE, DELETE ON `store%`.* TO plain",
        "CREATE DATABASE target");
    try (HikariDataSource target = new HikariDataSource()) {
      target.setJdbcUrl(lab.stateUrl("target") + "&sessionVariables=sql_log_bin=0");
      JdbcSink sink = JdbcSink.of(target, (connection, batch) -> {});
      sizes(
          "a JDBC sink",
          "plain",
          source -> {
            lab.state.execute("SET sql_log_bin = 0", "DROP TABLE IF EXISTS target.capture_ledger");
            return source.consume(sink);
          });
    }
    sizes("a callback", "plain", LiveBench::callback);
    sizes("a callback, with the grant", "root", LiveBench::callback);
  }

  /** Measures one writer that commits as fast as it can, beside no capture and beside each kind. */
  public void oneServer() {
    WriteOnly.create(lab.source, Orders.DATABASE);
    double[] figures =
        lab.medians(
            run -> {
              double[] apart = beside(lab.state);
              double[] together = beside(lab.source);
              double[] alone = flatOut();
              return new double[] {together[0], apart[0], alone[0], together[1], alone[1]};
            });
    Figures.show(
        "The application, with the log on its server", "trx/s", figures[0], UNCAPTURED, figures[2]);
    Figures.show(
        "The same with the log on a second server", "trx/s", figures[1], UNCAPTURED, figures[2]);
    Figures.show(
        "Its binlog, with the log on its server", "bytes", figures[3], UNCAPTURED, figures[4]);
  }

  private void sizes(
      String consumer, String account, Function<CapturedLogSource, LogConsumer> start) {
    double[] bytes =
        lab.medians(
            run -> {
              String url =
                  lab.subscribedStore(WriteOnly.TABLES).replace("user=root", "user=" + account);
              try (CaptureStore store = CaptureStore.open(url, "bench")) {
                return grownBy(store, start);
              }
            });
    Figures.show("Live log, " + consumer, "bytes", bytes[0], OF_SOURCE, bytes[2]);
    Figures.show("Live binlog of the store's server", "bytes", bytes[1], OF_SOURCE, bytes[2]);
    Figures.show("The same once the changes are deleted", "bytes", bytes[3], OF_SOURCE, bytes[2]);
  }

  /** Returns what {@link #sizesOf} grows by for each transaction, and the store's binlog in all. */
  private double[] grownBy(CaptureStore store, Function<CapturedLogSource, LogConsumer> start) {
    double[] before;
    double[] after;
    try (SharedCapture capture = builder(store).start();
        LogConsumer consumer = start.apply(CapturedLogSource.of(store, store.subscriptions()))) {
      consumer.awaitCaughtUp(Lab.PATIENCE);
      before = sizesOf(store);
      writer().run(lab.sourceUrl(), STEADY, INTERVAL);
      capture.awaitCaughtUp(Lab.PATIENCE);
      consumer.awaitCaughtUp(Lab.PATIENCE);
      after = sizesOf(store);
    }
    try (SharedCapture unused = builder(store).replayWindow(Duration.ZERO).start()) {
      Figures.await(() -> store.status().logBytes() <= before[0]);
    }
    return DoubleStream.of(
            after[0] - before[0],
            after[1] - before[1],
            after[2] - before[2],
            Lab.binlogBytes(lab.state) - before[1])
        .map(bytes -> bytes / STEADY)
        .toArray();
  }

  private double[] beside(MySqlServer storesServer) {
    String url = storesServer.url(storesServer.createDatabase("store")) + Lab.NO_TLS;
    try (CaptureStore store = CaptureStore.open(url, "bench");
        SharedCapture capture =
            builder(store).allowSameServer().replayWindow(Duration.ZERO).start()) {
      List<Subscription> tables =
          capture.subscribe(
              Orders.requests(WriteOnly.TABLES).stream()
                  .map(SubscriptionRequest::changesOnly)
                  .toList());
      try (LogConsumer consumer = callback(CapturedLogSource.of(store, tables))) {
        double[] figures = flatOut();
        capture.awaitCaughtUp(Lab.PATIENCE);
        consumer.awaitCaughtUp(Lab.PATIENCE);
        return figures;
      }
    }
  }

  /** Returns the transactions in a second and the source's binlog for each, after a warm-up. */
  private double[] flatOut() {
    writer().run(lab.sourceUrl(), FLAT_OUT / 2, Duration.ZERO);
    double before = Lab.binlogBytes(lab.source);
    double seconds = writer().run(lab.sourceUrl(), FLAT_OUT, Duration.ZERO);
    return new double[] {FLAT_OUT / seconds, (Lab.binlogBytes(lab.source) - before) / FLAT_OUT};
  }

  private CaptureBuilder builder(CaptureStore store) {
    return SharedCapture.builder().source(lab.sourceUrl()).store(store);
  }

  private double[] sizesOf(CaptureStore store) {
    return new double[] {
      (double) store.status().logBytes(), Lab.binlogBytes(lab.state), Lab.binlogBytes(lab.source)
    };
  }

  /** A writer that repeated an earlier one would make updates that change nothing. */
  private static WriteOnly writer() {
    return new WriteOnly(System.nanoTime());
  }

  private static LogConsumer callback(CapturedLogSource source) {
    return source.consume((Batch batch) -> {});
  }
}
