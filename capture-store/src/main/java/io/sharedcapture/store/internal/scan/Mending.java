package io.sharedcapture.store.internal.scan;

import io.sharedcapture.store.internal.frame.Gap;
import io.sharedcapture.store.internal.state.Registration;

/** Which stale rows a reader has a load mend. A subscription for changes only gets none. */
public enum Mending {
  NEVER,
  /** Not those that only lack values in new columns. */
  OLD_COLUMNS,
  ALL_COLUMNS,
  /** It also goes past lost changes, which the load makes up for. */
  ALSO_LOST_CHANGES;

  boolean loadsAfter(Gap.Kind gap) {
    return switch (gap) {
      case CONVERTED, FINAL -> false;
      case NEW_COLUMNS -> compareTo(ALL_COLUMNS) >= 0;
      case OLD_ROWS, LOST_CHANGES -> this != NEVER;
    };
  }

  /** Returns what this means for one subscription. */
  public Mending of(Registration row) {
    return row.request().existingRows() ? this : NEVER;
  }
}
