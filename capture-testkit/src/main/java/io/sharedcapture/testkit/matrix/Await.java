package io.sharedcapture.testkit.matrix;

import io.sharedcapture.testkit.server.internal.Waits;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** A case's waits, all with one limit that a busy machine does not reach. */
final class Await {
  static final Duration PATIENCE = Duration.ofSeconds(60);

  private Await() {}

  static void until(String expectation, BooleanSupplier condition) {
    if (!Waits.until(PATIENCE, condition)) {
      throw new AssertionError("Waited " + PATIENCE.toSeconds() + " s until " + expectation);
    }
  }
}
