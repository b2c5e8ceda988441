package io.sharedcapture.store.internal.writing;

import io.sharedcapture.store.internal.scan.Trail;
import io.sharedcapture.store.internal.state.Forks;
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
        tables -> deadRows(tables, seenVersion).isEmpty() && deadStreams(tables).isEmpty())) {
      return false;
    }
    return store.transaction(
        tables -> {
          tables.root().lock();
          for (Registration dead : deadRows(tables, seenVersion)) {
            Trail.of(tables, dead)
                .legs()
                .forEach(leg -> tables.frames().deleteOf(leg.stream(), dead.id()));
            tables.cursors().delete(dead.id());
            tables.subscriptions().delete(dead.id());
          }
          for (long stream : deadStreams(tables)) {
            tables.frames().deleteStream(stream);
            tables.streams().delete(stream);
            tables.parking().forget(stream);
          }
          return true;
        });
  }

  /** One that moved to a fork can have frames in the streams before, up to where it left them. */
  private static List<Registration> deadRows(Tables tables, long seenVersion) {
    List<Registration> rows =
        tables.subscriptions().find(tables.subscriptions().unreferenced(seenVersion));
    if (rows.isEmpty()) {
      return rows;
    }
    Forks forks = tables.parking().forks();
    return rows.stream()
        .filter(
            row ->
                forks.path(row.range().stream()).stream()
                    .allMatch(leg -> leg.upTo() == Long.MAX_VALUE || isPruned(tables, leg)))
        .toList();
  }

  private static boolean isPruned(Tables tables, Forks.Leg leg) {
    return tables
        .streams()
        .find(leg.stream())
        .filter(chain -> chain.floor().number() < leg.upTo())
        .isEmpty();
  }

  /** Pruned to the head, without a subscription or a fork, and named by no ACK that is kept. */
  private static List<Long> deadStreams(Tables tables) {
    return tables.streams().unreferenced(Holds.windowEdge(tables));
  }
}
