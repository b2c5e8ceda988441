package io.sharedcapture.source;

import io.sharedcapture.store.Cursor;
import java.util.Optional;

/**
 * The host's own keeping of cursors, in place of the store's. A failure blocks the consumer, which
 * repeats the call, and only that call, until it succeeds.
 */
public interface Checkpoint {
  /** Returns what was saved last. With nothing saved, the subscription is read from its start. */
  Optional<Cursor> load(String subscription) throws Exception;

  /** Saves a cursor durably. Once this returns, the log may forget what lies before it. */
  void save(String subscription, Cursor cursor) throws Exception;
}
