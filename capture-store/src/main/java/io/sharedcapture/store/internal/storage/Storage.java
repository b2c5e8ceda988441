package io.sharedcapture.store.internal.storage;

import io.sharedcapture.store.internal.threads.Signals;
import io.sharedcapture.values.internal.sql.Sql;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/** One capture's rows, transactions and locks. Any thread may call it. */
public interface Storage extends Transactions, AutoCloseable {
  /** Returns the capture's name. */
  String name();

  String database();

  Signals signals();

  /** Runs one short step of a long job, in a snapshot of its own. */
  <T> T stepOfLongJob(Function<Tables, T> work);

  /**
   * Takes the capture's one lease, or returns empty if another holds it for all of {@code wait}.
   */
  Optional<Lease> ownerLease(Duration length, Duration wait);

  /** Takes a lease under a new name, for this process's consumers. */
  Lease consumerLease(Duration length);

  /** Names the source's server. A store on any other may then write less to its binlog. */
  default void sourceIs(String serverUuid) {}

  /** Returns a time in nanoseconds that passes as the store's clock does, without asking it. */
  default long nanoTime() {
    return System.nanoTime();
  }

  /** Brings the tables up to this version's format. */
  void migrate();

  /** Creates any table that has been lost, empty. */
  void recreateLostTables();

  Eraser eraser();

  /** Asks the server that is now at the store's address about itself, and stays with that one. */
  <T> T askServer(Sql.Work<T> work);

  @Override
  void close();
}
