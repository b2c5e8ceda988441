package io.sharedcapture.benchmarks.speed;

import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** How a measured JVM takes and reports its figures, and how they are shown. */
final class Figures {
  static final String PREFIX = "figures ";

  private Figures() {}

  /** Reports to the parent, and ends this JVM. */
  static void report(double... figures) {
    System.out.println(
        DoubleStream.of(figures)
            .mapToObj(Double::toString)
            .collect(Collectors.joining(" ", PREFIX, "")));
    System.exit(0);
  }

  static double[] parse(String line) {
    return Stream.of(line.substring(PREFIX.length()).split(" ", -1))
        .mapToDouble(Double::parseDouble)
        .toArray();
  }

  static double secondsSince(long nanos) {
    return (System.nanoTime() - nanos) / 1e9;
  }

  /** Returns the heap in use after a full collection, in MB. */
  static double liveHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1e6;
  }

  static void await(BooleanSupplier condition) {
    while (!condition.getAsBoolean()) {
      LockSupport.parkNanos(2_000_000);
    }
  }

  static void expect(String what, double found, double wanted) {
    if (found != wanted) {
      throw new IllegalStateException(what + ": " + found + " instead of " + wanted);
    }
  }

  /** Prints one comparison, and returns its ratio. */
  static double show(String work, String unit, double ours, String baseline, double theirs) {
    System.out.printf(
        "%-52s %10s %-7s %10s %-32s %6.2f x%n",
        work, number(ours), unit, number(theirs), baseline, ours / theirs);
    return ours / theirs;
  }

  private static String number(double value) {
    return (value >= 100 ? "%,.0f" : "%.2f").formatted(value);
  }
}
