package io.sharedcapture.source.internal;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.scan.Bookmark;
import java.util.HashMap;
import java.util.Map;

/**
 * Places that are durable in the sink, and that the store has yet to hear of. They are written some
 * ten times a second: a commit for each batch would double the store's commits under a live load.
 */
final class Releases {
  private final StoreParts store;
  private final long runner;
  private final Map<Long, Bookmark> pending = new HashMap<>();

  Releases(StoreParts store, long runner) {
    this.store = store;
    this.runner = runner;
  }

  void add(Bookmark place) {
    pending.put(place.subscription(), place);
  }

  /** Writes them. If the store fails, they are kept for the next call. */
  void flush() {
    if (pending.isEmpty()) {
      return;
    }
    boolean stillClaimed = store.use(tables -> tables.cursors().release(pending.values(), runner));
    pending.clear();
    if (!stillClaimed) {
      throw new CaptureException(
          Reason.OWNED_ELSEWHERE,
          "Another consumer has taken a subscription over, or it was dropped.",
          "Nothing is needed: this one stands by.");
    }
  }
}
