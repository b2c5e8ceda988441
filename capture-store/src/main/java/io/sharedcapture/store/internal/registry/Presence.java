package io.sharedcapture.store.internal.registry;

import io.sharedcapture.store.internal.Tokens;
import io.sharedcapture.store.internal.jdbc.Lease;
import io.sharedcapture.store.internal.jdbc.StoreConnections;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One lease that shows all of this process's consumers to be alive. A subscription's row names the
 * lock, and is free for the taking once the server has let go of it.
 */
public final class Presence implements AutoCloseable {
  private static final Duration LEASE = Duration.ofSeconds(10);

  private final StoreConnections connections;
  private @Nullable Lease lease;
  private volatile String lock = "";
  private int runners;

  public Presence(StoreConnections connections) {
    this.connections = connections;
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
      lock = "shared_capture.consumer." + Long.toHexString(Tokens.next());
      lease = Lease.acquire(connections, lock, LEASE, Duration.ZERO).orElseThrow();
    }
    return lock;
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
