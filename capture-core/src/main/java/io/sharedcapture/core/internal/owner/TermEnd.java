package io.sharedcapture.core.internal.owner;

import io.sharedcapture.core.internal.reader.Outbox;
import io.sharedcapture.store.internal.state.Regroup;
import io.sharedcapture.store.internal.state.StartOverException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;

/** How a term ends. Any of its threads may bring that about, and the first cause counts. */
final class TermEnd {
  private final Outbox outbox;
  private final CompletableFuture<Throwable> cause = new CompletableFuture<>();
  private final Queue<Regroup> orders = new ConcurrentLinkedQueue<>();
  private final StartOverException regrouping =
      new StartOverException("streams are parked or given back");
  private volatile boolean abrupt;

  TermEnd(Outbox outbox) {
    this.outbox = outbox;
  }

  /** Reads no further. What was read is still stored, even if that must wait for room. */
  void stopReading(Throwable why) {
    cause.complete(why);
    outbox.close();
  }

  /** Reads no further, and stores only what needs no wait. */
  void stopNow(Throwable why) {
    stopReading(why);
    abrupt = true;
  }

  /** Reads no further, so that orders can be carried out once what was read is stored. */
  void regroup(List<Regroup> more) {
    orders.addAll(more);
    cause.complete(regrouping);
    outbox.closeHere();
  }

  /**
   * Returns the orders for which the term has ended. After a failure, the next term finds them
   * anew.
   */
  List<Regroup> orders() {
    return regrouping.equals(cause()) ? List.copyOf(orders) : List.of();
  }

  boolean hasCome() {
    return cause.isDone();
  }

  boolean isAbrupt() {
    return abrupt;
  }

  Throwable cause() {
    return cause.join();
  }
}
