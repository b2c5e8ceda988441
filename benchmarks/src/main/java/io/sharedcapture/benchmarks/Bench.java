package io.sharedcapture.benchmarks;

import io.sharedcapture.benchmarks.speed.BacklogBench;
import io.sharedcapture.benchmarks.speed.CatalogBench;
import io.sharedcapture.benchmarks.speed.CatchUpBench;
import io.sharedcapture.benchmarks.speed.Lab;
import io.sharedcapture.benchmarks.speed.LatencyBench;
import io.sharedcapture.benchmarks.speed.LiveBench;
import io.sharedcapture.benchmarks.speed.LoadBench;
import io.sharedcapture.benchmarks.speed.PostgresBench;
import io.sharedcapture.benchmarks.speed.ScaleBench;
import io.sharedcapture.benchmarks.speed.SinkBench;
import io.sharedcapture.benchmarks.speed.TrafficBench;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code ./run bench}. */
@Command(
    name = "bench",
    mixinStandardHelpOptions = true,
    description =
        "Measures this library beside its baselines, each run in a new JVM, checks that each"
            + " delivered every row, and reports medians.")
public final class Bench implements Callable<Integer> {
  enum Part {
    BULK,
    OLTP,
    SINK,
    POSTGRES,
    LOAD,
    LATENCY,
    LIVE,
    APPLICATION,
    REPLICA,
    PARKED,
    CONSUMERS,
    SUBSCRIPTIONS,
    GROWTH,
    CATALOG
  }

  @Option(
      names = "--quick",
      description =
          "Only the ratios: into the log, end to end, and the delay at the 99th percentile.")
  boolean quick;

  @Option(names = "--only", split = ",", description = "Any of: ${COMPLETION-CANDIDATES}.")
  Set<Part> parts = EnumSet.allOf(Part.class);

  @Option(names = "--runs", description = "Runs of each measurement (default: ${DEFAULT-VALUE}).")
  int runs = 3;

  @Option(
      names = "--catalog",
      description = "Tables in the large catalog (default: ${DEFAULT-VALUE}).")
  int catalog = 100_000;

  @Option(
      names = "--jvm-option",
      description = "For each measured JVM, such as a flight recording.")
  List<String> jvmOptions = new ArrayList<>();

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new Bench()).setCaseInsensitiveEnumValuesAllowed(true).execute(arguments));
  }

  @Override
  public Integer call() throws Exception {
    List<String> ratios = new ArrayList<>();
    for (Part part :
        quick ? EnumSet.of(Part.BULK, Part.OLTP, Part.LATENCY) : EnumSet.copyOf(parts)) {
      try (Lab lab = Lab.open(quick && part == Part.LATENCY ? 1 : runs, jvmOptions)) {
        switch (part) {
          case BULK -> {
            BacklogBench.Ratios bulk = new BacklogBench(lab).bulk(!quick);
            ratios.add("bulk %.2f".formatted(bulk.intoTheLog()));
            ratios.add("end-to-end %.2f".formatted(bulk.endToEnd()));
          }
          case OLTP -> ratios.add("oltp %.2f".formatted(new BacklogBench(lab).oltp()));
          case SINK -> new SinkBench(lab).run();
          case POSTGRES -> new PostgresBench(lab).run();
          case LOAD -> new LoadBench(lab).run();
          case LATENCY -> ratios.add("p99 %.2f".formatted(new LatencyBench(lab).run(!quick)));
          case LIVE -> new LiveBench(lab).sizes();
          case APPLICATION -> new LiveBench(lab).oneServer();
          case REPLICA -> new TrafficBench(lab).catchUp();
          case PARKED -> new CatchUpBench(lab).run();
          case CONSUMERS -> new BacklogBench(lab).tenConsumers();
          case SUBSCRIPTIONS -> new ScaleBench(lab).subscriptions();
          case GROWTH -> new ScaleBench(lab).growth();
          case CATALOG -> new CatalogBench(lab).run(catalog);
        }
      }
    }
    ratios.forEach(System.out::println);
    return 0;
  }
}
