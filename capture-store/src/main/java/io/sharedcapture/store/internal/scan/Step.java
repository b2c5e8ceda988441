package io.sharedcapture.store.internal.scan;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.Problem;
import io.sharedcapture.store.internal.state.Bookmark;
import java.util.List;

/** What a scan yields next. */
public sealed interface Step {
  /**
   * Changes in commit order.
   *
   * @param moved the new place of each subscription that moved, which it can do without a change
   * @param endsTransaction whether the last change ends its source transaction
   * @param exhausted whether the scan has reached the head, or the position that it was held to
   */
  record Changes(
      List<Change> changes, List<Bookmark> moved, boolean endsTransaction, boolean exhausted)
      implements Step {}

  /** An event, and its subscription's place after it. */
  record Event(TableEvent event, Bookmark after) implements Step {}

  /** A subscription cannot be read any further, and has left the scan. */
  record Halt(long subscription, Problem problem) implements Step {}
}
