package io.sharedcapture.benchmarks.soak;

import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Verification;
import io.sharedcapture.testkit.server.ServerPair;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;

/** One soak test, from empty servers to its verdict. */
public final class SoakRun {
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  private final ServerPair servers;
  private final CaptureStore store;
  private final List<String> failures = new CopyOnWriteArrayList<>();
  private final Gauges gauges = new Gauges();

  private SoakRun(ServerPair servers, CaptureStore store) {
    this.servers = servers;
    this.store = store;
  }

  /** Returns whether everything held. */
  public static boolean run(Duration length, long seed) throws InterruptedException {
    System.out.println("Soaking for " + length.toSeconds() + " s, with seed " + seed + ".");
    try (ServerPair servers = ServerPair.start();
        CaptureStore store = CaptureStore.open(servers.state().url("state"), "soak")) {
      servers.state().execute("CREATE DATABASE target");
      servers.source().execute("CREATE DATABASE soak");
      for (String table : Roles.TABLES) {
        servers
            .source()
            .execute(
                "CREATE TABLE soak."
                    + table
                    + " (id INT PRIMARY KEY, code INT UNIQUE, n BIGINT, note VARCHAR(200))");
      }
      SoakRun run = new SoakRun(servers, store);
      try (Cast cast = new Cast(servers, store)) {
        run.shake(cast, length, seed);
        run.judge(cast);
      }
      run.failures.stream()
          .distinct()
          .limit(20)
          .forEach(failure -> System.out.println("FAILED: " + failure));
      System.out.println(
          run.failures.isEmpty() ? "The soak test passed." : "The soak test failed.");
      return run.failures.isEmpty();
    }
  }

  private void shake(Cast cast, Duration length, long seed) throws InterruptedException {
    Random random = new Random(seed);
    Writer writer = new Writer(servers.source(), random.nextLong());
    Churn churn = new Churn(store, random.nextLong(), failures::add);
    List<Thread> threads = List.of(new Thread(writer, "writer"), new Thread(churn, "churn"));
    threads.forEach(Thread::start);
    long began = System.nanoTime();
    try {
      for (long minute = 0, elapsed = 0;
          elapsed < length.toNanos() && failures.isEmpty();
          elapsed = System.nanoTime() - began) {
        cast.strike(random);
        Thread.sleep(3000 + random.nextInt(8000));
        Gauges.Sample sample = gauges.sample(servers.state());
        if (Duration.ofNanos(elapsed).toMinutes() >= minute) {
          System.out.printf(
              "%3d min: %,d transactions, %d subscriptions gone by, %s%n",
              minute++, writer.committed(), churn.rounds(), sample);
        }
      }
    } finally {
      writer.stop();
      churn.stop();
      for (Thread thread : threads) {
        thread.join();
      }
    }
    System.out.printf(
        "%,d transactions, %d subscriptions gone by, %s%n",
        writer.committed(), churn.rounds(), cast.strikes());
  }

  private void judge(Cast cast) throws InterruptedException {
    cast.dismissChildren();
    cast.capture().awaitCaughtUp(PATIENCE);
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!isStreaming(cast) && System.nanoTime() < deadline) {
      Thread.sleep(100);
    }
    cast.consumer().awaitCaughtUp(PATIENCE);
    if (!isStreaming(cast)) {
      failures.add("the consumer is at " + cast.consumer().status());
    }
    for (String table : Roles.TABLES) {
      String rows = "SELECT * FROM %s." + table + " ORDER BY id";
      var source = servers.source().query(rows.replace("%s", "soak"));
      boolean equal = source.equals(servers.state().query(rows.replace("%s", "target")));
      System.out.printf("%s: %,d rows, %s%n", table, source.size(), equal ? "equal" : "DIFFERENT");
      if (!equal || source.isEmpty()) {
        failures.add(table + " differs, or is empty");
      }
    }
    Verification verification = store.verify(JdbcSink.cursorsIn(cast.target(), store));
    System.out.printf(
        "verifier: %,d frames, %d findings%n", verification.frames(), verification.damage().size());
    verification.damage().forEach(damage -> failures.add(damage.detail()));
    gauges.judge(failures::add);
  }

  private static boolean isStreaming(Cast cast) {
    return cast.consumer().status().stream()
        .allMatch(status -> status.state() == ConsumerStatus.State.STREAMING);
  }
}
