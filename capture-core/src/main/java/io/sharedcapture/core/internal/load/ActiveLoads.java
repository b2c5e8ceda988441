package io.sharedcapture.core.internal.load;

import io.sharedcapture.schema.TableSchema;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/**
 * The loads that are under way, shared by the reader, which alone moves them on, and the threads
 * that read their chunks. It lasts for one run of the reader, and so do its attempts.
 */
public final class ActiveLoads {
  private final Map<Long, Load> loads = new LinkedHashMap<>();

  /** For each load that is being read or is resting, when it may be taken again. */
  private final Map<Long, Long> unavailableUntil = new HashMap<>();

  private boolean closed;

  public synchronized void put(long subscription, TableSchema schema, byte[] resumeToken) {
    loads.put(subscription, new Load(subscription, schema, resumeToken));
    notifyAll();
  }

  /** Voids a load's present chunk, if the subscription is loading. */
  public synchronized void reseal(long subscription, TableSchema schema) {
    loads.computeIfPresent(subscription, (id, load) -> new Load(id, schema, load.resumeToken()));
  }

  /** Ends a subscription's load, and returns whether it had one. */
  public synchronized boolean remove(long subscription) {
    return loads.remove(subscription) != null;
  }

  public synchronized boolean isCurrent(Load load) {
    return load.equals(loads.get(load.subscription()));
  }

  /** Begins an attempt at the oldest load that nobody is reading, waiting a while for one. */
  public synchronized Optional<Attempt> begin(Duration limit) throws InterruptedException {
    Optional<Load> next = next();
    if (next.isEmpty() && !closed) {
      TimeUnit.NANOSECONDS.timedWait(this, limit.toNanos());
      next = next();
    }
    return next.map(
        load -> {
          unavailableUntil.put(load.subscription(), System.nanoTime() + Long.MAX_VALUE / 2);
          return new Attempt(load);
        });
  }

  /** Ends an attempt. Its load rests for a time, in which others get their turn. */
  public synchronized void end(Attempt attempt, Duration rest) {

    unavailableUntil.put(attempt.load().subscription(), System.nanoTime() + rest.toNanos());
  }

  synchronized void close() {
    closed = true;

    notifyAll();
  }

  private Optional<Load> next() {
    long now = System.nanoTime();
    unavailableUntil.values().removeIf(until -> until - now <= 0);
    return loads.values().stream()
        .filter(load -> !closed && !unavailableUntil.containsKey(load.subscription()))
        .findFirst();
  }
}
