package io.sharedcapture.benchmarks.speed;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.internal.fault.ChildJvm;
import io.sharedcapture.testkit.server.MySqlServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Two fresh servers for one benchmark. The store's has MySQL's full durability and its binlog on.
 * The source's does not sync, so that backlogs are quick to make; that does not change reading
 * them.
 */
public final class Lab implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofMinutes(3);
  static final String NO_TLS = "&sslMode=DISABLED";

  final MySqlServer source;
  final MySqlServer state;
  final Path folder;
  final int runs;
  private final List<String> jvmOptions;

  private Lab(int runs, List<String> jvmOptions) throws IOException {
    this.runs = runs;
    this.jvmOptions = jvmOptions;
    String pool = "--innodb-buffer-pool-size=2G";
    String redo = "--innodb-redo-log-capacity=1G";
    folder = Files.createTempDirectory("shared-capture-bench");
    source =
        MySqlServer.start(
            pool,
            redo,
            "--innodb-flush-log-at-trx-commit=0",
            "--sync-binlog=0",
            "--innodb-doublewrite=OFF");
    state = MySqlServer.start(pool, redo);
    source.execute("CREATE DATABASE " + Orders.DATABASE);
  }

  public static Lab open(int runs, List<String> jvmOptions) throws IOException {
    return new Lab(runs, jvmOptions);
  }

  String sourceUrl() {
    return source.url(Orders.DATABASE) + NO_TLS;
  }

  String stateUrl(String database) {
    return state.url(database) + NO_TLS;
  }

  /** Makes a store that has subscribed to the first tables' changes, and returns its URL. */
  String subscribedStore(int tables) {
    return subscribedStore(Orders.requests(tables));
  }

  String subscribedStore(List<SubscriptionRequest> requests) {
    String url = stateUrl(state.createDatabase("store"));
    try (CaptureStore store = CaptureStore.open(url, "bench");
        SharedCapture capture = SharedCapture.builder().source(sourceUrl()).store(store).start()) {
      capture.subscribe(requests.stream().map(SubscriptionRequest::changesOnly).toList());
    }
    return url;
  }

  /**
   * Runs a program in a new JVM with its default compiler and collector, and returns its figures.
   */
  double[] measure(Class<?> subject, Object... arguments) {
    return measure(List.of(), subject, arguments);
  }

  double[] measure(List<String> options, Class<?> subject, Object... arguments) {
    try (ChildJvm child = start(options, subject, arguments)) {
      String line = child.awaitLine(Figures.PREFIX, PATIENCE);
      child.awaitExit();
      return Figures.parse(line);
    }
  }

  ChildJvm start(List<String> options, Class<?> subject, Object... arguments) {
    List<String> all =
        new ArrayList<>(
            List.of(
                "-da",
                "-XX:TieredStopAtLevel=4",
                "-XX:-UseSerialGC",
                "-XX:+UseG1GC",
                "-XX:+BytecodeVerificationRemote"));
    all.addAll(options);
    all.addAll(jvmOptions);
    String[] words = Stream.of(arguments).map(String::valueOf).toArray(String[]::new);
    return ChildJvm.start(folder.resolve("subject.log"), all, subject, words);
  }

  static double binlogBytes(MySqlServer server) {
    return server.query("SHOW BINARY LOGS").stream()
        .mapToDouble(file -> Double.parseDouble(String.valueOf(file.get(1))))
        .sum();
  }

  /** Returns the median of each figure over the runs. */
  double[] medians(IntFunction<double[]> run) {
    List<double[]> all = IntStream.range(0, runs).mapToObj(run).toList();
    return IntStream.range(0, all.get(0).length)
        .mapToDouble(
            figure ->
                all.stream().mapToDouble(figures -> figures[figure]).sorted().toArray()[runs / 2])
        .toArray();
  }

  @Override
  public void close() throws IOException {
    source.close();
    state.close();
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
