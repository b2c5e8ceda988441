package io.sharedcapture.core.internal.owner;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.check.ChainCheck;
import io.sharedcapture.store.internal.threads.Worker;
import io.sharedcapture.store.internal.writing.WriteAccess;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The owner's thread that prunes the log: every few seconds, and at once when room is short. In
 * between it goes on with the check of the chains that start-up began.
 */
final class Retention implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Retention.class);
  private static final Duration TICK = Duration.ofMillis(100);
  private static final Duration LEAST_REST = Duration.ofSeconds(1);
  private static final Duration MOST_REST = Duration.ofSeconds(5);
  private static final int REST_PER_WORK = 20;
  private static final int PASSES_BETWEEN_SWEEPS = 5;

  private final WriteAccess store;
  private final Duration replayWindow;
  private final LongSupplier seenVersion;
  private final ChainCheck chains;
  private final LongConsumer logBytes;
  private final Consumer<Throwable> failed;
  private final Worker worker = new Worker("retention", true, this::run);
  private volatile boolean hurried;
  private long passes;

  /**
   * Creates the thread.
   *
   * @param seenVersion gives the registry version up to which the reader knows of drops
   * @param logBytes is told the log's size after each pass
   * @param failed is told of a failure that must end the owner's term
   */
  Retention(
      WriteAccess store,
      Duration replayWindow,
      LongSupplier seenVersion,
      ChainCheck chains,
      LongConsumer logBytes,
      Consumer<Throwable> failed) {
    this.store = store;
    this.replayWindow = replayWindow;
    this.seenVersion = seenVersion;
    this.chains = chains;
    this.logBytes = logBytes;
    this.failed = failed;
  }

  void start() {
    worker.start();
  }

  void hurry() {
    hurried = true;
  }

  /** Prunes all that is consumed, however recent, for a store whose server has no space left. */
  void makeRoom() {
    try {
      boolean more;
      do {
        more = store.prune(Duration.ZERO, () -> false);
      } while (more);
    } catch (CaptureException e) {
      LOG.debug("The full store could not be pruned", e);
    }
  }

  @Override
  public void close() {
    worker.stop();
  }

  private void run() {
    boolean failing = false;
    long due = System.nanoTime() + LEAST_REST.toNanos();
    while (worker.pause(TICK)) {
      try {
        long began = System.nanoTime();
        if (hurried || began - due >= 0) {
          hurried = false;
          pass();
          failing = false;
          due = System.nanoTime() + restAfter(System.nanoTime() - began);
        }
        store.goOnWith(chains);
      } catch (RuntimeException | Error e) {
        if (!(e instanceof CaptureException known) || known.reason() == Reason.STORE_DAMAGED) {
          failed.accept(e);
          return;
        }
        if (!failing && !worker.isStopping()) {
          LOG.warn("The log could not be pruned, and will be again: {}", e.getMessage());
        }
        failing = true;
        due = System.nanoTime() + LEAST_REST.toNanos();
      }
    }
  }

  /** Finding what may go takes a while among thousands of streams, even if nothing may. */
  private static long restAfter(long passNanos) {
    return Math.max(LEAST_REST.toNanos(), Math.min(REST_PER_WORK * passNanos, MOST_REST.toNanos()));
  }

  private void pass() {
    if (store.prune(replayWindow, worker::isStopping)) {
      hurry();
    }
    if (passes++ % PASSES_BETWEEN_SWEEPS == 0 && store.sweep(seenVersion.getAsLong())) {
      passes = 0;
    }
    logBytes.accept(store.logBytes());
  }
}
