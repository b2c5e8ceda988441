package io.sharedcapture.sink.internal;

import io.sharedcapture.change.TableEvent;
import org.jspecify.annotations.Nullable;

/**
 * What the sink knows of the rows that a copy lacks or has too many. It is kept in memory only:
 * once it is forgotten, a copy that is loading counts as partial.
 *
 * <p>A table that is a link of its own, such as a tree, misses cascades while it is first loaded.
 * This is what lets the second load end, however many cascades come during that.
 *
 * @param missed whether it has missed a cascade since its last load began
 */
record Completeness(Rows rows, boolean missed) {
  /** How the copy's rows relate to the source's. */
  enum Rows {
    /** It has them all, and perhaps some that the source has deleted. */
    ALL,
    /** That will be so when the present load ends. */
    ALL_ONCE_LOADED,
    UNKNOWN
  }

  static Completeness of(Target target, TableEvent.Cascaded event) {
    Completeness known = target.context().recall(event.subscription(), Completeness.class);
    return known != null
        ? known
        : new Completeness(event.duringLoad() ? Rows.UNKNOWN : Rows.ALL, false);
  }

  /**
   * Returns whether a subscription's changes must be upserts, though its cursor does not say so
   * yet.
   */
  static boolean hasMissed(Target target, String subscription) {
    Completeness known = target.context().recall(subscription, Completeness.class);
    return known != null && known.missed();
  }

  /** Returns what holds after an event, if anything is known. */
  static @Nullable Completeness after(@Nullable Completeness before, TableEvent event) {
    Rows rows = before == null ? Rows.UNKNOWN : before.rows();
    boolean missed = before != null && before.missed();
    if (event instanceof TableEvent.LoadBegan) {
      return new Completeness(rows == Rows.ALL && missed ? Rows.ALL : Rows.ALL_ONCE_LOADED, false);
    } else if (event instanceof TableEvent.LoadEnded) {
      return missed ? new Completeness(rows == Rows.UNKNOWN ? rows : Rows.ALL, true) : null;
    }
    return event instanceof TableEvent.Altered || event instanceof TableEvent.Truncated
        ? before
        : null;
  }

  Completeness missing(boolean onlyDeletes) {
    return new Completeness(onlyDeletes ? rows : Rows.UNKNOWN, true);
  }
}
