package io.sharedcapture.store.internal.threads;

import java.time.Duration;

/** Pauses that double up to a cap. */
public final class Backoff {
  private final Duration first;
  private final Duration cap;
  private Duration next;

  public Backoff(Duration first, Duration cap) {
    this.first = first;
    this.cap = cap;
    this.next = first;
  }

  public Duration next() {
    Duration pause = next;
    Duration doubled = pause.multipliedBy(2);
    next = doubled.compareTo(cap) < 0 ? doubled : cap;
    return pause;
  }

  public void reset() {
    next = first;
  }
}
