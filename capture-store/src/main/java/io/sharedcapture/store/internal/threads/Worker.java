package io.sharedcapture.store.internal.threads;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** A named thread that is asked to stop, never interrupted, so that no commit is cut short. */
public final class Worker {
  private final CountDownLatch stop = new CountDownLatch(1);
  private final Thread thread;

  /** Creates the thread. A daemon does not keep the host's JVM alive. */
  public Worker(String name, boolean daemon, Runnable body) {
    thread = new Thread(body, "shared-capture-" + name);
    thread.setDaemon(daemon);
  }

  public void start() {
    thread.start();
  }

  public boolean isStopping() {
    return stop.getCount() == 0;
  }

  /** Waits, and returns false as soon as the worker is asked to stop. */
  public boolean pause(Duration time) {
    try {
      return !stop.await(time.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      requestStop();
      return false;
    }
  }

  public void requestStop() {
    stop.countDown();
  }

  /** Interrupts the thread: the last resort for host code that does not return. */
  public void interrupt() {
    thread.interrupt();
  }

  /**
   * Waits for the thread's end, and returns whether it came. The thread itself does not wait. An
   * interrupt is kept for the caller and does not end the wait, so closing works on any thread.
   */
  public boolean join(Duration limit) {
    if (Thread.currentThread().equals(thread)) {
      return true;
    }
    long deadline = System.nanoTime() + limit.toNanos();
    boolean interrupted = false;
    while (thread.isAlive() && deadline - System.nanoTime() > 0) {
      try {
        TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return !thread.isAlive();
  }

  /** Asks the thread to stop, and waits longer than any of the library's own calls can block. */
  public void stop() {
    requestStop();
    join(Duration.ofMinutes(2));
  }
}
