package io.sharedcapture.benchmarks.speed;

import com.zaxxer.hikari.HikariDataSource;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.sink.MySqlTableSink;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.server.MySqlServer;
import java.time.Duration;
import java.util.List;

/** The time to catch up with an application's ordinary writes. */
public record TrafficBench(Lab lab) {
  private static final int BACKLOG = 100_000;

  /** Measures a backlog into the table sink, and into MySQL's own replica. */
  public void catchUp() {
    WriteOnly.create(lab.source, Orders.DATABASE);
    double[] times = lab.medians(this::race);
    Figures.show(
        "Catching up through the table sink",
        "trx/s",
        BACKLOG / times[0],
        "MySQL's replica, without syncs",
        BACKLOG / times[1]);
  }

  /**
   * Takes the source's, the store's and the target's URLs. Reports the seconds to bring the target
   * up to date, as {@code mirror} does.
   */
  public static void main(String[] arguments) {
    CaptureStore store = CaptureStore.open(arguments[1], "bench");
    HikariDataSource target = new HikariDataSource();
    target.setJdbcUrl(arguments[2]);
    target.setMaximumPoolSize(2);
    SharedCapture capture = SharedCapture.builder().source(arguments[0]).store(store).start();
    long began = System.nanoTime();
    List<Subscription> tables = capture.subscribe(Orders.requests(WriteOnly.TABLES));
    LogConsumer consumer =
        CapturedLogSource.of(store, tables).consume(MySqlTableSink.into(target).followingSchema());
    capture.awaitCaughtUp(Lab.PATIENCE);
    tables.forEach(table -> consumer.awaitDelivered(table.name(), Lab.PATIENCE));
    Figures.report(Figures.secondsSince(began));
  }

  private double[] race(int run) {
    String store = lab.stateUrl(lab.state.createDatabase("store"));
    String target = lab.state.createDatabase("target");
    try (MySqlServer replica =
        MySqlServer.start(
            "--innodb-buffer-pool-size=2G",
            "--innodb-redo-log-capacity=1G",
            "--innodb-flush-log-at-trx-commit=0",
            "--sync-binlog=0")) {
      replica.execute(
          "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_USER = 'root', SOURCE_AUTO_POSITION = 1, SOURCE_SSL = 0, SOURCE_PORT = "
              + lab.source.port());
      replicate(replica);
      lab.measure(TrafficBench.class, lab.sourceUrl(), store, lab.stateUrl(target));
      new WriteOnly(run + 1).run(lab.sourceUrl(), BACKLOG, Duration.ZERO);
      double ours =
          lab.measure(TrafficBench.class, lab.sourceUrl(), store, lab.stateUrl(target))[0];
      for (int number = 0; number < WriteOnly.TABLES; number++) {
        String sum =
            "SELECT SUM(CRC32(CONCAT_WS('|', id, k, c, pad))) FROM %s." + Orders.table(number);
        Figures.expect(
            "the copy's checksum",
            Double.parseDouble(lab.state.value(sum.formatted(target))),
            Double.parseDouble(lab.source.value(sum.formatted(Orders.DATABASE))));
      }
      return new double[] {ours, replicate(replica)};
    }
  }

  private double replicate(MySqlServer replica) {
    String all = lab.source.value("SELECT @@gtid_executed");
    long began = System.nanoTime();
    replica.execute("START REPLICA");
    Figures.expect(
        "the replica's timeout",
        Double.parseDouble(replica.value("SELECT WAIT_FOR_EXECUTED_GTID_SET('" + all + "', 600)")),
        0);
    double seconds = Figures.secondsSince(began);
    replica.execute("STOP REPLICA");
    return seconds;
  }
}
