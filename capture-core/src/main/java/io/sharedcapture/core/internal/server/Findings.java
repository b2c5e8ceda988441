package io.sharedcapture.core.internal.server;

import io.sharedcapture.error.Problem;
import java.util.ArrayList;
import java.util.List;

/** What the checks have found so far. Each finding has what was found, and what mends it. */
public record Findings(List<Problem> refusals, List<Problem> warnings) {
  public Findings() {
    this(new ArrayList<>(), new ArrayList<>());
  }
}
