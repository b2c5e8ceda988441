package io.sharedcapture.store.internal.state;

import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Who holds what in the log, as of one snapshot. Dropped subscriptions are left out. */
public record Census(
    Root root,
    List<Registration> subscriptions,
    Map<Long, CursorRow> cursors,
    Map<Long, Chain> chains,
    Forks forks,
    Map<Long, ParkedStream> parked) {

  /**
   * Returns what parked streams may hold, all together, with changes that no consumer has asked
   * for.
   */
  public long roomForStarts() {
    return root.budgetBytes() / 4;
  }

  /**
   * Returns whether a subscription that starts in the past is being filled, and has room to go on.
   */
  public boolean isFillingAStart() {
    long bytes =
        parked.keySet().stream()
            .map(chains::get)
            .filter(Objects::nonNull)
            .mapToLong(Chain::bytes)
            .sum();
    return bytes < roomForStarts() / 2 && subscriptions.stream().anyMatch(this::isBeingFilled);
  }

  private boolean isBeingFilled(Registration row) {
    CursorRow cursor = cursors.get(row.id());
    return Registration.Parked.STARTING.equals(row.parked())
        && row.isCapturing()
        && cursor != null
        && cursor.report() == null
        && (cursor.consumed() || cursor.runner() == 0);
  }
}
