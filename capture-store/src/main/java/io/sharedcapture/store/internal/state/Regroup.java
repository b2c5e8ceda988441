package io.sharedcapture.store.internal.state;

import io.sharedcapture.store.internal.frame.ParkedPlace;
import io.sharedcapture.store.internal.frame.Prepared;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.frame.SchemaSeal;
import java.util.List;
import java.util.Set;

/**
 * A change of who writes a stream, or of a subscription that the main reader does not serve. It is
 * made between two terms, when nobody reads the binlog. One whose premise has lapsed is ignored.
 */
public sealed interface Regroup {

  /**
   * Keeps a stream for some subscriptions alone, and parks it at the resume point unless it is
   * parked. Its other subscriptions go on in a fork.
   */
  record Park(long stream, Set<Long> staying) implements Regroup {}

  /**
   * Gives streams back to the main reader.
   *
   * @param at the streams' place, which says that the same has been read as {@code main} does
   * @param prepared the streams' rows of the XA transactions that are undecided there
   */
  record Join(Set<Long> streams, ResumePoint at, ResumePoint main, List<Prepared> prepared)
      implements Regroup {}

  /** Starts a subscription on a new stream that is parked at a place in the past. */
  record Start(
      Registration intent, SchemaSeal seal, long estimatedRows, ParkedPlace place, long micros)
      implements Regroup {}

  /** Begins a parked subscription's next generation where its stream stands. */
  record Reload(Registration intent, long estimatedRows) implements Regroup {}

  /** Fixes the end of a parked subscription's range at the main reader's resume point. */
  record Stop(Registration intent, ResumePoint main, boolean tableGone) implements Regroup {}

  /** Writes the stop boundary of a subscription whose stream has reached the end of its range. */
  record End(long subscription) implements Regroup {}

  /**
   * Only forgets the places of streams that nobody captures through any more, as each regrouping
   * does.
   */
  record Tidy() implements Regroup {}
}
