package io.sharedcapture.core.internal.owner;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.Worker;
import io.sharedcapture.store.internal.jdbc.Lease;
import io.sharedcapture.store.internal.log.Freshness;
import io.sharedcapture.store.internal.log.Root;
import io.sharedcapture.store.internal.registry.ReaderNotes;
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

  private final StoreParts store;
  private final Lease lease;
  private final HealthBoard health;
  private final Supplier<Freshness> freshness;
  private final Worker worker = new Worker("lag", true, this::run);
  private volatile Root.@Nullable Epoch epoch;

  LagNotice(StoreParts store, Lease lease, HealthBoard health, Supplier<Freshness> freshness) {
    this.store = store;
    this.lease = lease;
    this.health = health;
    this.freshness = freshness;
  }

  void start(Root.Epoch claimed) {
    epoch = claimed;
    health.follow(freshness);
    worker.start();
  }

  /** The last note goes by the lease's connection, which fails at once if the store has gone. */
  @Override
  public void close() {
    Root.Epoch claimed = epoch;
    if (claimed == null) {
      return;
    }
    worker.stop();
    long completeTo = freshness.get().completeTo();
    health.follow(() -> new Freshness(completeTo, false));
    if (completeTo != 0) {
      attempt(() -> lease.use(sql -> new ReaderNotes(store).note(sql, claimed, completeTo, true)));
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
      if (isNews && attempt(() -> note(completeTo, behind))) {
        notedBehind = behind;
        notedTo = completeTo;
      }
    }
  }

  private void note(long completeTo, boolean behind) {
    Root.Epoch claimed = Objects.requireNonNull(epoch);
    store.connections().use(sql -> new ReaderNotes(store).note(sql, claimed, completeTo, behind));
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
