package io.sharedcapture.testkit.server.internal;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Bounded waits. An interrupt ends a wait with an unchecked exception and stays set. */
public final class Waits {
  private static final long POLL_MILLIS = 10;

  private Waits() {}

  /** A call that blocks. */
  public interface Blocking<T> {
    T call() throws InterruptedException;
  }

  /** Returns whether the condition came true within the limit. */
  public static boolean until(Duration limit, BooleanSupplier condition) {
    long start = System.nanoTime();
    return on(
        () -> {
          while (!condition.getAsBoolean()) {
            if (System.nanoTime() - start > limit.toNanos()) {
              return false;
            }
            Thread.sleep(POLL_MILLIS);
          }
          return true;
        });
  }

  public static <T> T on(Blocking<T> call) {
    try {
      return call.call();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while waiting", e);
    }
  }
}
