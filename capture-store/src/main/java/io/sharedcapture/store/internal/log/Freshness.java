package io.sharedcapture.store.internal.log;

import java.time.Duration;

/**
 * How up to date the log is.
 *
 * @param completeTo all that the source committed before this time is stored. In milliseconds since
 *     1970, or 0 if that is not known
 * @param keepingUp whether a reader is listening to the source, and knows of nothing later
 */
public record Freshness(long completeTo, boolean keepingUp) {
  /** A reader that is behind by less than this does not tell other processes. */
  public static final Duration NEGLIGIBLE = Duration.ofSeconds(1);

  /** Returns the greatest age that a change which is missing from the log can have. */
  public Duration lagAt(long nowMillis) {
    return Duration.ofMillis(
        keepingUp || completeTo == 0 ? 0 : Math.max(0, nowMillis - completeTo));
  }
}
