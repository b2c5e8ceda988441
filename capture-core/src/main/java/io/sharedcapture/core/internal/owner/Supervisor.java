package io.sharedcapture.core.internal.owner;

import io.sharedcapture.core.ReaderStatus;
import io.sharedcapture.core.ReaderStatus.Health;
import io.sharedcapture.core.internal.CaptureSettings;
import io.sharedcapture.core.internal.debezium.BinlogEngine;
import io.sharedcapture.core.internal.parking.Overflow;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.check.ChainCheck;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.state.Freshness;
import io.sharedcapture.store.internal.state.StartOverException;
import io.sharedcapture.store.internal.threads.Backoff;
import io.sharedcapture.store.internal.threads.Worker;
import io.sharedcapture.store.internal.writing.Ownership;
import io.sharedcapture.store.internal.writing.WriteAccess;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The capture's thread: stands by until it gets the lease, runs a term, and starts over when that
 * ends. The first outcome goes to whoever started it; later ones show in the status.
 */
public final class Supervisor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
  private static final Duration LEASE_WAIT = Duration.ofSeconds(1);
  private static final Duration STEADY = Duration.ofSeconds(5);

  private final StartUp startUp;
  private final HealthBoard health;
  private final Worker worker = new Worker("reader", false, this::run);
  private final CompletableFuture<Health> started = new CompletableFuture<>();
  private final Backoff backoff = new Backoff(Duration.ofMillis(50), Duration.ofSeconds(3));
  private final ChainCheck chains = new ChainCheck();
  private volatile @Nullable Term running;

  private @Nullable BinlogEngine engine;

  private Supervisor(WriteAccess store, CaptureSettings settings) {
    this.startUp = new StartUp(store, settings);
    this.health = new HealthBoard(store.name(), settings, this::healthChanged);
  }

  /** Returns once the capture reads or stands by, and throws what keeps it from either. */
  public static Supervisor start(WriteAccess store, CaptureSettings settings) {
    store.migrate();
    Supervisor supervisor = new Supervisor(store, settings);
    supervisor.worker.start();
    try {
      supervisor.started.join();
      return supervisor;
    } catch (CompletionException e) {
      supervisor.close();
      throw e.getCause() instanceof CaptureException cause
          ? new CaptureException(cause.problem(), cause.getCause())
          : e;
    }
  }

  public ReaderStatus status() {
    return health.status();
  }

  /**
   * Has the resume point stored once it reaches a place, and returns false if no reader runs here.
   */
  public boolean storeAt(BinlogPlace place) {
    Term term = running;
    if (term != null) {
      term.storeAt(place);
    }
    return term != null;
  }

  @Override
  public void close() {
    worker.requestStop();
    Term term = running;
    if (term != null) {
      term.stop(closed());
    }
    if (!health.isInListener()) { // The term cannot end before its listener has returned.
      worker.stop();
    }
  }

  private void healthChanged() {
    Health now = health.status().health();
    if (now == Health.READING || now == Health.STANDBY) {
      started.complete(now);
    }
  }

  private void run() {
    try {
      serveUntilClosed();
    } finally {
      if (engine != null) {
        engine.close();
      }
      if (!started.completeExceptionally(closed()) && !started.isCompletedExceptionally()) {
        health.set(Health.CLOSED, null);
      }
    }
  }

  private void serveUntilClosed() {
    while (!worker.isStopping()) {
      long began = System.nanoTime();
      Throwable end;
      try {
        end = serve();
      } catch (RuntimeException | Error e) {
        end = e;
      }
      if (System.nanoTime() - began > STEADY.toNanos()) {
        backoff.reset();
      }
      if (!worker.isStopping()) {
        report(end);
        worker.pause(backoff.next());
      }
    }
  }

  /**
   * Runs terms under one lease, and returns what ended the first that did not just regroup the
   * streams.
   */
  private Throwable serve() {
    // Checking first keeps a process that cannot reach the source from holding the lease.
    Inspection.Fit fit = startUp.requireFit();
    health.warn(fit.warnings());
    startUp.store().sourceIs(fit.source().uuid());
    Optional<Ownership> ownership = startUp.own(LEASE_WAIT);
    if (ownership.isEmpty()) {
      ownership = standBy();
      if (ownership.isEmpty()) {
        return closed();
      }
      fit = null;
    }
    try (Ownership held = ownership.get()) {
      Inspection.Fit checked = fit == null ? startUp.requireFit() : fit;
      CaptureSettings settings = startUp.settings();
      Overflow overflow =
          new Overflow(
              startUp.store().parking(), settings.logBudget(), settings.parks(), System::nanoTime);
      while (true) {
        Term term = new Term(startUp, held, checked, health, chains, overflow);
        running = term;
        if (worker.isStopping()) {
          term.stop(closed());
        }
        Throwable end = term.run(engine());
        running = null;
        if (worker.isStopping() || !term.regroup()) {
          return new Endings(startUp).explain(end, term.hasRead());
        }
      }
    }
  }

  /** A process that only ever stands by starts no engine. */
  private BinlogEngine engine() {
    if (engine == null || engine.hasStopped()) {
      engine = BinlogEngine.start(startUp.settings().serverId());
    }
    return engine;
  }

  private Optional<Ownership> standBy() {
    if (!startUp.settings().standsBy() && !started.isDone()) {
      throw startUp.owned("Close that one first, or leave out refuseIfOwned() to stand by.");
    }
    health.set(Health.STANDBY, null);
    while (!worker.isStopping()) {
      Optional<Ownership> ownership = startUp.own(LEASE_WAIT);
      if (ownership.isPresent()) {
        return ownership;
      }
      if (!health.hasSeenTheCapture() && startUp.store().root().isPresent()) {
        health.sawTheCapture();
      }
      Freshness shown = startUp.store().freshness();
      // What is known of a reader that keeps up is that it does so now.
      Freshness seen = shown.keepingUp() ? new Freshness(System.currentTimeMillis(), true) : shown;
      health.follow(() -> seen);
    }
    return Optional.empty();
  }

  private void report(Throwable end) {
    if (end instanceof StartOverException) {
      LOG.debug("Reading starts again from the resume point: {}", end.getMessage());
      return;
    }
    CaptureException failure = new Endings(startUp).toFailure(end);
    record(failure);
    if (started.completeExceptionally(failure) || failure.reason() == Reason.CLOSED) {
      worker.requestStop();
      return;
    }
    if (failure.reason() == Reason.INTERNAL
        && !health.status().lastError().equals(Optional.of(failure.problem()))) {
      LOG.error("The reader failed", end);
    }
    health.set(Endings.healthAfter(failure.reason()), failure.problem());
  }

  /** Leaves a failure in the store for other processes to see, unless the store is out of reach. */
  private void record(CaptureException failure) {
    boolean wanted =
        switch (failure.reason()) {
          case CLOSED, OWNED_ELSEWHERE -> false;
          case STORE_UNFIT -> !startUp.settings().hasDefaultStore(); // It may be a replica's copy.
          case STORE_UNAVAILABLE ->
              failure.getCause() instanceof SQLException e && e.getErrorCode() != 0;
          default -> true;
        };
    if (wanted) {
      try {
        startUp.store().reportIfUnowned(failure.problem());
      } catch (CaptureException e) {
        LOG.debug("The problem could not be recorded in the store", e);
      }
    }
  }

  private static CaptureException closed() {
    return new CaptureException(Reason.CLOSED, "The capture was closed.", "Start a new one.");
  }
}
