package io.sharedcapture.core.internal.owner;

import io.sharedcapture.core.ReaderStatus;
import io.sharedcapture.core.ReaderStatus.Health;
import io.sharedcapture.core.internal.CaptureSettings;
import io.sharedcapture.core.internal.reader.SealedBatch;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.state.Freshness;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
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

  /** Whether the last term that claimed the log has made no progress. */
  private boolean hasSeenTheCapture;

  private boolean stuck;

  private long lagChanges;
  private long storedChanges;
  private long logBytes;

  private Supplier<Freshness> freshness = () -> new Freshness(0, true);

  /** The last time that the log was known to be complete to. */
  private long completeTo = System.currentTimeMillis();

  HealthBoard(String capture, CaptureSettings settings, Runnable changed) {
    this.capture = capture;
    this.settings = settings;
    this.changed = changed;
  }

  synchronized ReaderStatus status() {
    return new ReaderStatus(
        health,
        Optional.ofNullable(problem),
        Optional.ofNullable(lastError),
        lag(),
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

  /**
   * Notes that a term has begun, and returns the last problem if it is likely to meet that again.
   * That problem stands until the term has made progress, or it would flicker with each try.
   */
  synchronized @Nullable Problem beginTerm() {
    boolean stands = problem != null && (stuck || problem.reason() == Reason.UNKNOWN_EVENT);
    stuck = true;
    sawTheCapture();
    return stands ? problem : null;
  }

  synchronized void sawTheCapture() {
    hasSeenTheCapture = true;
  }

  /** Returns whether the store has had the capture while this process ran. */
  synchronized boolean hasSeenTheCapture() {
    return hasSeenTheCapture;
  }

  synchronized void madeProgress() {
    stuck = false;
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

  synchronized void stored(SealedBatch batch, long bytesNow, long unstoredChanges) {
    storedChanges += batch.changes();
    logBytes = bytesNow;
    lagChanges = unstoredChanges;
  }

  synchronized void progress(long unstoredChanges) {
    lagChanges = unstoredChanges;
  }

  /** Takes the lag from this process's reader, or from what the store shows of another's. */
  synchronized void follow(Supplier<Freshness> source) {
    lag();
    freshness = source;
  }

  private Duration lag() {
    Freshness known = freshness.get();
    boolean keepingUp = known.keepingUp() && problem == null && health != Health.CLOSED;
    completeTo = known.completeTo() == 0 ? completeTo : known.completeTo();
    return new Freshness(completeTo, keepingUp).lagAt(System.currentTimeMillis());
  }
}
