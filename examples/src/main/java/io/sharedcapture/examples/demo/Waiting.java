package io.sharedcapture.examples.demo;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for a step of the demo to have its effect. */
final class Waiting {
  private static final Duration LIMIT = Duration.ofMinutes(2);
  private static final Duration POLL = Duration.ofMillis(10);

  private Waiting() {}

  static void until(String what, BooleanSupplier condition) {
    long began = System.nanoTime();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - began > LIMIT.toNanos()) {
        throw new IllegalStateException("Gave up waiting until " + what + ".");
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
  }
}
