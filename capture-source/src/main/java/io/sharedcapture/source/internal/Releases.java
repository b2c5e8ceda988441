package io.sharedcapture.source.internal;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.scan.Bookmark;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Places that are durable in the sink, and that the store has yet to hear of. They are written some
 * ten times a second: a commit for each batch would double the store's commits under a live load.
 * One write is under way at a time, and a place is kept until it is known to be written.
 */
final class Releases {
  private record Written(List<Bookmark> places, boolean stillClaimed) {}

  private final StoreParts store;
  private final long runner;
  private final Map<Long, Bookmark> pending = new HashMap<>();
  private @Nullable Errand<Written> writing;

  Releases(StoreParts store, long runner) {
    this.store = store;
    this.runner = runner;
  }

  void add(Bookmark place) {
    pending.put(place.subscription(), place);
  }

  /** Writes them, and returns once they are durable. */
  void flush() {
    finish();
    if (!pending.isEmpty()) {
      note(write(List.copyOf(pending.values())));
    }
  }

  /** Has them written while changes keep flowing. A later call throws what that comes to. */
  void flushAside() {
    if (writing != null && !writing.isDone()) {
      return;
    }
    finish();
    if (!pending.isEmpty()) {
      List<Bookmark> places = List.copyOf(pending.values());
      writing = Errand.start("release", () -> write(places));
    }
  }

  private void finish() {
    Errand<Written> last = writing;
    writing = null;
    if (last != null) {
      note(last.get());
    }
  }

  private Written write(List<Bookmark> places) {
    return new Written(places, store.use(tables -> tables.cursors().release(places, runner)));
  }

  private void note(Written written) {
    written.places().forEach(place -> pending.remove(place.subscription(), place));
    if (!written.stillClaimed()) {
      throw new CaptureException(
          Reason.OWNED_ELSEWHERE,
          "Another consumer has taken a subscription over, or it was dropped.",
          "Nothing is needed: this one stands by.");
    }
  }
}
