package io.sharedcapture.store.internal.storage;

import io.sharedcapture.error.Problem;

/** Takes one capture out of its store. The caller holds the capture's lease. */
public interface Eraser {
  /** What became of the store's tables. */
  enum Rest {
    /** Other captures have rows there. */
    IN_USE,
    DROPPED,
    /** They are empty, and the account may not drop them. */
    EMPTY
  }

  /**
   * Makes the capture unusable to readers and consumers, and keeps its subscriptions' rows. If a
   * consumer is live, it changes nothing and returns false.
   */
  boolean retire(Problem why);

  /** Removes all of the capture's rows. Until that is done, the capture can still be opened. */
  Rest erase();
}
