package io.sharedcapture.store.internal.reading;

import io.sharedcapture.store.internal.storage.Lease;
import io.sharedcapture.store.internal.storage.Storage;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One lease that shows all of this process's consumers to be alive. A subscription's row names the
 * lock, and is free for the taking once the server has let go of it.
 */
public final class Presence implements AutoCloseable {
  private static final Duration LEASE = Duration.ofSeconds(10);

  private final Storage storage;
  private @Nullable Lease lease;
  private int runners;

  public Presence(Storage storage) {
    this.storage = storage;
  }

  public synchronized void enter() {
    runners++;
  }

  public synchronized void leave() {
    if (--runners == 0) {
      close();
    }
  }

  /** Returns the name of a lock that is held. A new name means that earlier claims have lapsed. */
  public synchronized String lock() {
    if (lease == null || !lease.isHeld()) {
      close();
      lease = storage.consumerLease(LEASE);
    }
    return lease.name();
  }

  /** Lets every claim lapse. Runners that go on make theirs again. */
  @Override
  public synchronized void close() {
    if (lease != null) {
      lease.close();
      lease = null;
    }
  }
}
