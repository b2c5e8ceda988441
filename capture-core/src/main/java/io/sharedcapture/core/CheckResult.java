package io.sharedcapture.core;

import io.sharedcapture.error.Problem;
import java.util.List;

/**
 * What the start-up checks found on the two servers.
 *
 * @param refusals what keeps the capture from starting
 * @param warnings what puts it at risk without stopping it
 */
public record CheckResult(List<Problem> refusals, List<Problem> warnings) {
  /** Returns whether nothing was found that keeps the capture from starting. */
  public boolean isFit() {
    return refusals.isEmpty();
  }
}
