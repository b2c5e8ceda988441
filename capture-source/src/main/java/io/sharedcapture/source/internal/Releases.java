package io.sharedcapture.source.internal;

import io.sharedcapture.store.internal.reading.ReadAccess;
import io.sharedcapture.store.internal.state.Bookmark;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Cursors that the store has yet to hear of. They are written some ten times a second: a commit for
 * each batch would double the store's commits under a live load. Any thread may call it.
 */
final class Releases {
  private final ReadAccess store;
  private final Map<Long, Bookmark> pending = new ConcurrentHashMap<>();
  private final AtomicBoolean claimLost = new AtomicBoolean();

  Releases(ReadAccess store) {
    this.store = store;
  }

  void add(Bookmark place) {
    pending.put(place.subscription(), place);
  }

  /** Writes them, and returns once they are durable. After a failure they are still pending. */
  synchronized void flush() {
    List<Bookmark> places = List.copyOf(pending.values());
    if (!places.isEmpty() && !store.release(places)) {
      claimLost.set(true);
    }
    places.forEach(place -> pending.remove(place.subscription(), place));
  }

  /** Returns whether, since the last call, a subscription was found taken over or dropped. */
  boolean foundClaimLost() {
    return claimLost.getAndSet(false);
  }
}
