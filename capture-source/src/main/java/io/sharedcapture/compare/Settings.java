package io.sharedcapture.compare;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.sink.Substitutes;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A comparer's settings. {@link TableComparer} describes each at its method. */
record Settings(
    int chunkRows,
    int keyLimit,
    Duration timeout,
    TableComparer.@Nullable CatchUp catchUp,
    Substitutes substitutes) {

  private static final int MOST = 1_000_000;

  Settings {
    if (chunkRows < 1 || chunkRows > MOST || keyLimit < 1 || keyLimit > MOST) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "A chunk's rows or the limit on keys is out of range.",
          "Make it from 1 to " + MOST + ".");
    }
    if (timeout.isNegative()) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT, "The timeout is negative.", "Make it zero or more.");
    }
  }

  static Settings defaults() {
    return new Settings(20_000, 100, Duration.ofSeconds(30), null, Substitutes.NONE);
  }
}
