package io.sharedcapture.source.internal;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.ChangeHandler;
import io.sharedcapture.source.LogListener;
import io.sharedcapture.store.TablePattern;
import io.sharedcapture.store.internal.reading.ReadAccess;
import io.sharedcapture.store.internal.threads.Backoff;
import io.sharedcapture.store.internal.threads.Signals;
import io.sharedcapture.store.internal.threads.Worker;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The thread that runs a {@link Listening}. It does not keep the JVM alive. */
public final class ListenerThread implements LogListener {
  private static final Logger LOG = LoggerFactory.getLogger(ListenerThread.class);
  private static final Duration CLOSE_GRACE = Duration.ofSeconds(30);

  private final ReadAccess store;
  private final Signals.Waiter waiter;
  private final Worker worker = new Worker("listener", true, this::run);
  private @Nullable Listening listening;
  private volatile @Nullable Problem problem;

  private ListenerThread(ReadAccess store) {
    this.store = store;
    this.waiter = store.enter();
  }

  public static LogListener start(
      ReadAccess store, TablePattern tables, ChangeHandler handler, Runnable reset) {
    ListenerThread listener = new ListenerThread(store);
    try {
      listener.listening = new Listening(store, tables, handler, reset);
      listener.listening.awaitStart();
      listener.problem = listener.listening.problem().orElse(null);
    } catch (RuntimeException | Error e) {
      listener.leave();
      throw e;
    }
    listener.worker.start();
    return listener;
  }

  @Override
  public Optional<Problem> problem() {
    return Optional.ofNullable(problem);
  }

  @Override
  public void close() {
    worker.requestStop();
    waiter.wake();
    if (!worker.join(CLOSE_GRACE)) {
      worker.interrupt();
      worker.join(CLOSE_GRACE);
    }
  }

  private void run() {
    Listening running = Objects.requireNonNull(listening);
    Backoff backoff = new Backoff(Duration.ofMillis(100), Duration.ofSeconds(2));
    boolean failing = false;
    try {
      while (!worker.isStopping()) {
        try {
          boolean more = running.step();
          Thread.interrupted(); // The host's code may have left the flag set.
          problem = running.problem().orElse(null);
          failing = false;
          backoff.reset();
          if (!more) {
            waiter.watch(running.streams());
            waiter.await(MergingReader.POLL);
          }
        } catch (RuntimeException | Error e) {
          if (e instanceof CaptureException own && own.reason() == Reason.CLOSED) {
            break;
          } else if (!failing) {
            LOG.warn("A listener failed, and goes on when it can", e);
          }
          failing = true;
          problem = Failures.ofConsumer(e);
          worker.pause(backoff.next());
        }
      }
    } finally {
      leave();
    }
  }

  private void leave() {
    boolean interrupted = Thread.interrupted();
    problem = new Problem(Reason.CLOSED, "The listener was closed.", "Start a new one.");
    waiter.close();
    try {
      if (listening != null) {
        listening.close();
      }
    } catch (CaptureException e) {
      LOG.debug("The listener could not be removed, and will be once its lock is free", e);
    } finally {
      store.leave(List.of());
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
