package io.sharedcapture.testkit.internal;

import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Bounded waits. An interrupt ends a wait with an unchecked exception and stays set. */
public final class Await {
  /** A limit that a busy machine does not reach. */
  public static final Duration PATIENCE = Duration.ofSeconds(60);

  private static final long POLL_MILLIS = 10;

  private Await() {}

  /** A call that blocks. */
  public interface Blocking<T> {
    T call() throws InterruptedException;
  }

  /** Throws an {@link AssertionError} unless the condition comes true within {@link #PATIENCE}. */
  public static void until(String expectation, BooleanSupplier condition) {
    until(() -> expectation, condition);
  }

  /** The same, with words that are put together only after a failure. */
  public static void until(Supplier<String> expectation, BooleanSupplier condition) {
    if (!within(PATIENCE, condition)) {
      throw new AssertionError("Waited " + PATIENCE.toSeconds() + " s until " + expectation.get());
    }
  }

  /** Returns whether the condition came true within the limit. */
  public static boolean within(Duration limit, BooleanSupplier condition) {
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
