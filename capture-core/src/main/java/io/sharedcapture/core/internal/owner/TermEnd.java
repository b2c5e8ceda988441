package io.sharedcapture.core.internal.owner;

import io.sharedcapture.core.internal.reader.Outbox;
import java.util.concurrent.CompletableFuture;

/** How a term ends. Any of its threads may bring that about, and the first cause counts. */
final class TermEnd {
  private final Outbox outbox;
  private final CompletableFuture<Throwable> cause = new CompletableFuture<>();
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
