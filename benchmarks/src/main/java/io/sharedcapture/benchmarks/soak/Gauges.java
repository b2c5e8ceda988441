package io.sharedcapture.benchmarks.soak;

import io.sharedcapture.testkit.server.MySqlServer;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/** Samples of what must stay flat. The last third of the run is compared with the first. */
final class Gauges {
  private static final long MIB = 1 << 20;

  /** The store's rows and bytes are those of its frames, pieces, streams and subscriptions. */
  record Sample(long heap, long threads, long storeRows, long storeFiles) {}

  private final List<Sample> samples = new ArrayList<>();

  Sample sample(MySqlServer state) {
    System.gc();
    String rows =
        """
        SELECT (SELECT COUNT(*) FROM state.capture_frame) + (SELECT COUNT(*) FROM state.capture_piece)
             + (SELECT COUNT(*) FROM state.capture_stream) + (SELECT COUNT(*) FROM state.capture_subscription)""";
    String files =
        "SELECT SUM(file_size) FROM information_schema.innodb_tablespaces WHERE name LIKE 'state/%'";
    Sample sample =
        new Sample(
            ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed(),
            ManagementFactory.getThreadMXBean().getThreadCount(),
            Long.parseLong(state.value(rows)),
            Long.parseLong(state.value(files)));
    samples.add(sample);
    return sample;
  }

  /**
   * Each allowance covers what differs between an owner and a standby, or before and after a kill.
   */
  void judge(Consumer<String> failures) {
    judge("heap bytes", Sample::heap, 8 * MIB, failures);
    judge("threads", Sample::threads, 4, failures);
    judge("store rows", Sample::storeRows, 2000, failures);
    judge("store file bytes", Sample::storeFiles, 12 * MIB, failures);
  }

  private void judge(
      String what, ToLongFunction<Sample> value, long allowance, Consumer<String> failures) {
    int third = Math.max(1, samples.size() / 3);
    long early = upperQuartile(samples.subList(0, third), value);
    long late = upperQuartile(samples.subList(samples.size() - third, samples.size()), value);
    System.out.printf("%-17s %,12d in the first third, %,12d in the last%n", what, early, late);
    if (late > early + allowance) {
      failures.accept(what + " grew by more than " + allowance);
    }
  }

  private static long upperQuartile(List<Sample> part, ToLongFunction<Sample> value) {
    return part.stream().mapToLong(value).sorted().toArray()[part.size() * 3 / 4];
  }
}
