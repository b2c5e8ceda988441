package io.sharedcapture.store.internal.scan;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.Problem;
import io.sharedcapture.store.internal.state.Bookmark;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a scan yields next. */
public sealed interface Step {
  /**
   * Changes in commit order, or one cascade.
   *
   * @param cascades if there are no changes, the cascade as each subscription that it reaches sees
   *     it
   * @param moved the new place of each subscription that moved, which it can do without a change
   * @param endsTransaction whether the last change ends its source transaction
   * @param exhausted whether the scan has reached the head, or the position that it was held to
   */
  record Changes(
      List<Change> changes,
      List<TableEvent.Cascaded> cascades,
      List<Bookmark> moved,
      boolean endsTransaction,
      boolean exhausted)
      implements Step {

    /** Returns a step that delivers nothing, between transactions. */
    public static Changes none(List<Bookmark> moved, boolean exhausted) {
      return new Changes(List.of(), List.of(), moved, true, exhausted);
    }

    public Changes withMoved(List<Bookmark> places) {
      return new Changes(changes, cascades, places, endsTransaction, exhausted);
    }

    public Changes notExhausted() {
      return new Changes(changes, cascades, moved, endsTransaction, false);
    }
  }

  /**
   * An event, and its subscription's place after it.
   *
   * @param judged what a schema policy goes by. One statement can give two events, and is judged
   *     whole at the first
   * @param loss the lost changes that it goes past, if those are not on record yet
   */
  record Event(TableEvent event, Bookmark after, List<TableEvent> judged, @Nullable Problem loss)
      implements Step {}

  /**
   * A subscription cannot be read any further, and has left the scan.
   *
   * @param atLoss whether it is at lost changes, which a scan passes once a reload lies beyond them
   */
  record Halt(long subscription, Problem problem, boolean atLoss) implements Step {
    public Halt(long subscription, Problem problem) {
      this(subscription, problem, false);
    }
  }
}
