package io.sharedcapture.store.internal.writing;

import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.store.internal.storage.Tables;
import java.util.List;

/** Removes the rows of subscriptions and streams that nothing needs or refers to any more. */
record Sweeper(Storage store) {

  /**
   * Removes a few such rows, and returns whether there were any.
   *
   * @param seenVersion the registry version up to which the reader knows of drops. A later one's
   *     row stays, since the reader must not take a missing row for a drop
   */
  boolean sweep(long seenVersion) {
    if (store.use(
        tables ->
            tables.subscriptions().unreferenced(seenVersion).isEmpty()
                && deadStreams(tables).isEmpty())) {
      return false;
    }
    return store.transaction(
        tables -> {
          tables.root().lock();
          for (Registration dead :
              tables.subscriptions().find(tables.subscriptions().unreferenced(seenVersion))) {
            tables.frames().deleteOf(dead.range().stream(), dead.id());
            tables.cursors().delete(dead.id());
            tables.subscriptions().delete(dead.id());
          }
          for (long stream : deadStreams(tables)) {
            tables.frames().deleteStream(stream);
            tables.streams().delete(stream);
          }
          return true;
        });
  }

  /** Pruned to the head, without a subscription, and named by no ACK that is kept. */
  private static List<Long> deadStreams(Tables tables) {
    return tables.streams().unreferenced(Holds.windowEdge(tables));
  }
}
