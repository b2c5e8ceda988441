package io.sharedcapture.core.internal.owner;

import io.sharedcapture.core.ReaderStatus;
import io.sharedcapture.core.ReaderStatus.Health;
import io.sharedcapture.core.internal.CaptureSettings;
import io.sharedcapture.core.internal.reader.Batch;
import io.sharedcapture.error.Problem;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The reader's status, as its threads report it. Each change is logged once and passed on. */
final class HealthBoard {
  private static final Logger LOG = LoggerFactory.getLogger(HealthBoard.class);

  private final String capture;
  private final CaptureSettings settings;
  private final Runnable changed;
  private final Set<Thread> inListener = ConcurrentHashMap.newKeySet();
  private Health health = Health.STARTING;
  private @Nullable Problem problem;
  private @Nullable Problem lastError;
  private List<Problem> warnings = List.of();
  private long lagChanges;
  private long storedChanges;
  private long logBytes;

  /** The source time up to which the log is complete, and how far behind that was when it was. */
  private long completeToMillis = System.currentTimeMillis();

  private long lagMillis;

  HealthBoard(String capture, CaptureSettings settings, Runnable changed) {
    this.capture = capture;
    this.settings = settings;
    this.changed = changed;
  }

  synchronized ReaderStatus status() {
    long lag =
        switch (health) {
          case STARTING, STANDBY, CLOSED -> 0;
          case READING -> lagMillis;
          case WAITING_FOR_ROOM, RECONNECTING, REFUSED ->
              System.currentTimeMillis() - completeToMillis;
        };
    return new ReaderStatus(
        health,
        Optional.ofNullable(problem),
        Optional.ofNullable(lastError),
        Duration.ofMillis(Math.max(0, lag)),
        lagChanges,
        storedChanges,
        logBytes,
        settings.logBudget(),
        warnings);
  }

  void set(Health now, @Nullable Problem why) {
    synchronized (this) {
      if (health == now && Objects.equals(problem, why)) {
        return;
      }
      if (why == null) {
        LOG.info("Capture {} is {}", capture, now);
      } else if (health != now || problem == null || problem.reason() != why.reason()) {
        LOG.warn("Capture {} is {}: {}", capture, now, why);
      }
      health = now;
      problem = why;
      lastError = why == null ? lastError : why;
    }
    changed.run();
    inListener.add(Thread.currentThread());
    try {
      settings.listener().accept(status());
    } catch (RuntimeException | Error e) {
      LOG.warn("The capture's listener failed", e);
    } finally {
      inListener.remove(Thread.currentThread());
    }
  }

  /** Returns whether the calling thread is one of the reader's, and is in the host's listener. */
  boolean isInListener() {
    return inListener.contains(Thread.currentThread());
  }

  synchronized void warn(List<Problem> found) {
    found.stream()
        .filter(warning -> !warnings.contains(warning))
        .forEach(warning -> LOG.warn("Capture {}: {}", capture, warning));
    warnings = found;
  }

  synchronized void logBytes(long bytes) {
    logBytes = bytes;
  }

  synchronized void stored(Batch batch, long bytesNow, long unstoredChanges) {
    storedChanges += batch.changes();
    logBytes = bytesNow;
    lagChanges = unstoredChanges;
    if (batch.sourceMicros() != 0) {
      completeToMillis = batch.sourceMicros() / 1000;
      lagMillis = System.currentTimeMillis() - completeToMillis;
    }
  }

  synchronized void progress(long unstoredChanges, boolean caughtUp) {
    lagChanges = unstoredChanges;
    if (caughtUp) {
      completeToMillis = System.currentTimeMillis();
      lagMillis = 0;
    }
  }
}
