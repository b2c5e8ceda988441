package io.sharedcapture.core.internal.owner;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.store.internal.state.Freshness;
import io.sharedcapture.store.internal.threads.Worker;
import io.sharedcapture.store.internal.writing.LogWriter;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells other processes when the reader falls behind, catches up or stops. It has a thread of its
 * own, since the reader's threads are busy or blocked just when there is something to tell.
 */
final class LagNotice implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LagNotice.class);
  private static final Duration TICK = Duration.ofMillis(200);

  /** Noting less progress could keep a source that also holds the store from ever falling idle. */
  private static final Duration PROGRESS_WORTH_NOTING = Duration.ofSeconds(3);

  private final HealthBoard health;
  private final Supplier<Freshness> freshness;
  private final Worker worker = new Worker("lag", true, this::run);
  private volatile @Nullable LogWriter log;

  LagNotice(HealthBoard health, Supplier<Freshness> freshness) {
    this.health = health;
    this.freshness = freshness;
  }

  void start(LogWriter claimed) {
    log = claimed;
    health.follow(freshness);
    worker.start();
  }

  @Override
  public void close() {
    LogWriter claimed = log;
    if (claimed == null) {
      return;
    }
    worker.stop();
    long completeTo = freshness.get().completeTo();
    health.follow(() -> new Freshness(completeTo, false));
    if (completeTo != 0) {
      attempt(() -> claimed.noteStop(completeTo));
    }
  }

  private void run() {
    boolean notedBehind = false;
    long notedTo = 0;
    while (worker.pause(TICK)) {
      long completeTo = freshness.get().completeTo();
      boolean behind = health.status().lag().compareTo(Freshness.NEGLIGIBLE) >= 0;
      boolean isNews =
          behind != notedBehind
              || (behind && completeTo - notedTo >= PROGRESS_WORTH_NOTING.toMillis());
      if (isNews && attempt(() -> Objects.requireNonNull(log).note(completeTo, behind))) {
        notedBehind = behind;
        notedTo = completeTo;
      }
    }
  }

  private static boolean attempt(Runnable write) {
    try {
      write.run();
      return true;
    } catch (CaptureException e) {
      LOG.debug("The reader's lag could not be noted in the store", e);
      return false;
    }
  }
}
