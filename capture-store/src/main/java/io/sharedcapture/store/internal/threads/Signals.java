package io.sharedcapture.store.internal.threads;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Wakes threads of this process when the store has changed. It only shortens waits: every waiter
 * also polls, which is how it learns of other processes' commits.
 */
public final class Signals {
  /** A waiter that has not waited for this long is behind, and gains nothing by a prompt commit. */
  private static final Duration KEEPING_UP = Duration.ofMillis(250);

  private final Set<Waiter> waiters = ConcurrentHashMap.newKeySet();
  private final AtomicLong registryChanges = new AtomicLong();
  private final RecentCommits recent = new RecentCommits();

  /** One thread's place in line. A signal that comes before the wait is not lost. */
  public final class Waiter implements AutoCloseable {
    private final Semaphore rung = new Semaphore(0);
    private volatile Set<Long> streams = Set.of();
    private volatile boolean patient;
    private volatile long lastIdle = System.nanoTime();

    /** Lets the log's writer gather changes for a while before this waiter gets them. */
    public void bePatient() {
      patient = true;
    }

    /** Asks to be woken for new frames of these streams, as well as for registry changes. */
    public void watch(Set<Long> streamIds) {
      streams = streamIds;
    }

    public void wake() {
      rung.release();
    }

    /** Waits for a signal, and returns whether one came. */
    public boolean await(Duration limit) {
      lastIdle = System.nanoTime();
      try {
        boolean signalled = rung.tryAcquire(limit.toNanos(), TimeUnit.NANOSECONDS);
        rung.drainPermits();
        lastIdle = System.nanoTime();
        return signalled;
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new CaptureException(
            Reason.CLOSED, "The thread was interrupted.", "Repeat the call to go on waiting.", e);
      }
    }

    @Override
    public void close() {
      waiters.remove(this);
    }
  }

  public Waiter newWaiter() {
    Waiter waiter = new Waiter();
    waiters.add(waiter);
    return waiter;
  }

  /** Counts the calls of {@link #registryChanged}. */
  public long registryChanges() {
    return registryChanges.get();
  }

  public void registryChanged() {
    registryChanges.incrementAndGet();
    waiters.forEach(Waiter::wake);
  }

  /** Returns whether a thread of this process would take one of these streams' frames at once. */
  public boolean isAwaited(Set<Long> streams) {
    long now = System.nanoTime();
    for (Waiter waiter : waiters) {
      if (!waiter.patient
          && now - waiter.lastIdle < KEEPING_UP.toNanos()
          && streams.stream().anyMatch(waiter.streams::contains)) {
        return true;
      }
    }
    return false;
  }

  public RecentCommits recentCommits() {
    return recent;
  }

  /** Passes a durable commit on to this process's readers of the log, if it has any. */
  public void committed(RecentCommits.Stored commit) {
    int readers = (int) waiters.stream().filter(waiter -> !waiter.streams.isEmpty()).count();
    if (readers == 0) {
      recent.clear();
      return;
    }
    recent.add(commit, readers);
    for (Waiter waiter : waiters) {
      if (commit.frames().stream()
          .anyMatch(frame -> waiter.streams.contains(frame.header().stream()))) {
        waiter.wake();
      }
    }
  }
}
