package io.sharedcapture.core;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import java.util.List;
import java.util.stream.Collectors;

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

  /** Throws the refusals, if there are any, as {@link CaptureBuilder#start} would. */
  public void requireFit() {
    if (!isFit()) {
      throw new CaptureException(
          refusals.get(0).reason(),
          refusals.stream().map(Problem::detail).collect(Collectors.joining(" ")),
          refusals.stream().map(Problem::remedy).collect(Collectors.joining(" ")));
    }
  }
}
