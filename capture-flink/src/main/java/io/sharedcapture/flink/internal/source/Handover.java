package io.sharedcapture.flink.internal.source;

import io.sharedcapture.source.LogReader;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Passes polls from the fetcher's thread to the task's, a few ahead. */
final class Handover {
  private static final int AHEAD = 2;

  /**
   * One poll.
   *
   * @param over the subscriptions that have nothing after it
   */
  record Fetched(LogReader.Polled polled, List<String> over) {}

  private final Queue<Fetched> queue = new ArrayDeque<>();
  private CompletableFuture<Void> available = new CompletableFuture<>();
  private @Nullable Throwable failure;

  /** Adds a poll, or returns false if there was no room for a while. */
  synchronized boolean offer(Fetched fetched, Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (queue.size() >= AHEAD) {
      if (deadline - System.nanoTime() <= 0) {
        return false;
      }
      TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
    }
    queue.add(fetched);
    signal();
    return true;
  }

  /** Has the task fail, once it has taken all that came before. */
  synchronized void fail(Throwable cause) {
    failure = cause;
    signal();
  }

  /** Has the task look again. */
  synchronized void signal() {
    available.complete(null);
  }

  /** Returns the next poll, or null until {@link #available} completes. */
  synchronized @Nullable Fetched take() throws Exception {
    Fetched fetched = queue.poll();
    if (fetched != null) {
      notifyAll();
    } else if (failure != null) {
      ExceptionUtils.rethrowException(failure);
    } else if (available.isDone()) {
      available = new CompletableFuture<>();
    }
    return fetched;
  }

  synchronized CompletableFuture<Void> available() {
    return available;
  }

  synchronized long changes() {
    return queue.stream().mapToLong(fetched -> fetched.polled().changes().size()).sum();
  }
}
