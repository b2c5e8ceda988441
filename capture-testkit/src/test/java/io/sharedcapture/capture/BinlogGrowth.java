package io.sharedcapture.capture;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.Sink;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.server.MySqlServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * What a log on the source's server adds to its binlog under one-row commits, once all is consumed
 * and pruned.
 *
 * @param times the binlog's growth against that of the same commits without a capture
 * @param perSecond the commits that the server took in a second
 * @param slowest the 99th percentile of the time from a commit to the sink
 */
record BinlogGrowth(double times, long perSecond, Duration slowest) {
  private static final int WRITERS = 5;
  private static final int ALONE = 50;

  /**
   * Spreads commits evenly over the writers and the time, since a burst would share a store commit.
   */
  private record Schedule(long began, int commits, int perSecond, AtomicLong taken) {
    boolean awaitNext() {
      long next = taken.getAndIncrement();
      LockSupport.parkNanos(began + TimeUnit.SECONDS.toNanos(next) / perSecond - System.nanoTime());
      return next < commits;
    }
  }

  static BinlogGrowth measure(MySqlServer server, int tables, int commits, int perSecond) {
    String db = server.createDatabase("growth");
    List<SubscriptionRequest> requests = new ArrayList<>();
    for (int i = 0; i < tables; i++) {
      server.execute(
          "CREATE TABLE %s.t%d (id BIGINT PRIMARY KEY AUTO_INCREMENT, customer INT, total DECIMAL(10, 2), at DATETIME(3), note VARCHAR(100))"
              .formatted(db, i));
      requests.add(SubscriptionRequest.of("t" + i, db + ".t" + i).changesOnly());
    }
    long start = size(server);
    write(
        server,
        db,
        tables,
        new Schedule(System.nanoTime(), ALONE, Integer.MAX_VALUE, new AtomicLong()));
    double alone = (size(server) - start) / (double) ALONE * commits;

    List<Duration> delays = Collections.synchronizedList(new ArrayList<>());
    Sink sink =
        batch ->
            batch
                .changes()
                .forEach(
                    change -> delays.add(Duration.between(change.commitTime(), Instant.now())));
    try (SharedCapture capture =
            SharedCapture.builder()
                .source(server.url())
                .name(db)
                .replayWindow(Duration.ZERO)
                .start();
        LogConsumer consumer =
            CapturedLogSource.of(capture.store(), capture.subscribe(requests)).consume(sink)) {
      consumer.awaitCaughtUp(Await.PATIENCE);
      awaitPruned(capture);
      start = size(server);
      long began = System.nanoTime();
      Schedule schedule = new Schedule(began, commits, perSecond, new AtomicLong());
      Stream.generate(
              () ->
                  CompletableFuture.runAsync(
                      () -> write(server, db, tables, schedule), work -> new Thread(work).start()))
          .limit(WRITERS)
          .toList()
          .forEach(CompletableFuture::join);
      long reached = TimeUnit.SECONDS.toNanos(commits) / (System.nanoTime() - began);
      Await.until("all has arrived", () -> delays.size() == commits);
      awaitPruned(capture);
      return new BinlogGrowth(
          (size(server) - start) / alone,
          reached,
          delays.stream().sorted().toList().get(commits * 99 / 100));
    }
  }

  static long size(MySqlServer server) {
    return server.query("SHOW BINARY LOGS").stream()
        .mapToLong(row -> Long.parseLong(row.get(1)))
        .sum();
  }

  private static void awaitPruned(SharedCapture capture) {
    Await.until(
        "all is pruned",
        () ->
            capture.status().store().subscriptions().stream()
                .allMatch(each -> each.heldBytes() == 0));
  }

  private static void write(MySqlServer server, String db, int tables, Schedule schedule) {
    Random random = ThreadLocalRandom.current();
    try (Connection connection = server.connect(db);
        Statement statement = connection.createStatement()) {
      while (schedule.awaitNext()) {
        statement.execute(
            "INSERT INTO t%d VALUES (NULL, RAND() * 1e6, RAND() * 1e4, NOW(3), HEX(RANDOM_BYTES(45)))"
                .formatted(random.nextInt(tables)));
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
