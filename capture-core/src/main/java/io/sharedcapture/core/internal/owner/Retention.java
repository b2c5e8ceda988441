package io.sharedcapture.core.internal.owner;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.Worker;
import io.sharedcapture.store.internal.log.Pruner;
import io.sharedcapture.store.internal.log.Sweeper;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The owner's thread that prunes the log: every second, and more often when room is short. */
final class Retention implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Retention.class);
  private static final Duration TICK = Duration.ofMillis(100);
  private static final int TICKS_BETWEEN_PASSES = 10;
  private static final int PASSES_BETWEEN_SWEEPS = 5;

  private final StoreParts store;
  private final Duration replayWindow;
  private final LongSupplier seenVersion;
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
      StoreParts store,
      Duration replayWindow,
      LongSupplier seenVersion,
      LongConsumer logBytes,
      Consumer<Throwable> failed) {
    this.store = store;
    this.replayWindow = replayWindow;
    this.seenVersion = seenVersion;
    this.logBytes = logBytes;
    this.failed = failed;
  }

  void start() {
    worker.start();
  }

  void hurry() {
    hurried = true;
  }

  @Override
  public void close() {
    worker.stop();
  }

  private void run() {
    boolean failing = false;
    for (int ticks = 1; worker.pause(TICK); ticks++) {
      if (hurried || ticks >= TICKS_BETWEEN_PASSES) {
        ticks = 0;
        hurried = false;
        try {
          pass();
          failing = false;
        } catch (CaptureException e) {
          if (!failing && !worker.isStopping()) {
            LOG.warn("The log could not be pruned, and will be again: {}", e.getMessage());
          }
          failing = true;
        } catch (RuntimeException | Error e) {
          failed.accept(e);
          return;
        }
      }
    }
  }

  private void pass() {
    if (new Pruner(store).prune(replayWindow, worker::isStopping)) {
      hurry();
    }
    if (passes++ % PASSES_BETWEEN_SWEEPS == 0
        && new Sweeper(store).sweep(seenVersion.getAsLong())) {
      passes = 0;
    }
    logBytes.accept(store.use(tables -> tables.root().read()).logBytes());
  }
}
