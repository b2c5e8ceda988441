package io.sharedcapture.core.internal.owner;

import io.sharedcapture.core.ReaderStatus.Health;
import io.sharedcapture.core.internal.CaptureSettings;
import io.sharedcapture.core.internal.parking.Overflow;
import io.sharedcapture.core.internal.reader.Outbox;
import io.sharedcapture.core.internal.reader.SealedBatch;
import io.sharedcapture.core.internal.server.Visibility;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.state.StartOverException;
import io.sharedcapture.store.internal.writing.LogWriter;
import io.sharedcapture.store.internal.writing.WriteAccess;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Stores one term's batches, each once the source has committed it and the log has room for it. */
final class Committer {
  private static final Duration POLL = Duration.ofMillis(50);
  private static final Duration WORTH_TELLING = Duration.ofSeconds(1);

  private static final Duration TIME_TO_PRUNE = Duration.ofSeconds(2);

  private final WriteAccess store;
  private final CaptureSettings settings;
  private final LogWriter log;
  private final SourceWatch watch;
  private final Retention retention;
  private final Overflow overflow;
  private final HealthBoard health;
  private final Outbox outbox;
  private final TermEnd end;

  /** The problem that the status shows, here and in the store. */
  private volatile @Nullable Problem shown;

  Committer(
      StartUp startUp,
      LogWriter log,
      SideThreads threads,
      HealthBoard health,
      Outbox outbox,
      TermEnd end,
      @Nullable Problem standing) {
    this.store = startUp.store();
    this.settings = startUp.settings();
    this.log = log;
    this.watch = threads.watch();
    this.retention = threads.retention();
    this.overflow = threads.parking().overflow();
    this.health = health;
    this.outbox = outbox;
    this.end = end;
    this.shown = standing;
  }

  /** Returns once the batch is durable, and throws otherwise. */
  void store(SealedBatch batch) {
    awaitSource(batch);
    if (!commitIfRoom(batch, true)) {
      awaitRoom(batch);
    }
    overflow.stored(batch.commit());
    outbox.stored(batch);
    health.stored(batch, log.logBytes(), outbox.unstoredChanges());
    if (batch.commit().advance() != null) {
      madeProgress();
    }
    if (log.logBytes() > settings.logBudget() / 2) {
      retention.hurry();
    }
  }

  /** Notes that the resume point has moved, or that nothing is left to read. */
  void madeProgress() {
    health.madeProgress();
    tell(Health.READING, watch.problem().orElse(null));
  }

  private void awaitSource(SealedBatch batch) {
    CompletableFuture<Boolean> committed = watch.committed(batch.commit());
    if (isDoneWithin(committed, WORTH_TELLING)) {
      return;
    }
    tell(Health.READING, Visibility.UNCOMMITTED);
    while (!isDoneWithin(committed, POLL)) {
      health.progress(outbox.unstoredChanges());
      if (end.hasCome()) {
        throw stopped();
      }
    }
    tell(Health.READING, null);
  }

  /**
   * What pruning cannot free in time, such as a named hold's, gives way only once the budget is
   * spent.
   */
  private boolean commitIfRoom(SealedBatch batch, boolean mustFit) {
    return switch (overflow.judge(batch.commit(), log.logBytes(), end::regroup)) {
      case STORE ->
          log.commit(
              batch.commit(),
              overflow.ceiling() - (mustFit ? overflow.headroom(batch.commit()) : 0));
      case WAIT -> false;
      case DROP -> {
        tell(Health.READING, null);
        throw new StartOverException("a consumer is to be parked");
      }
    };
  }

  private void awaitRoom(SealedBatch batch) {
    BudgetNotice notice = new BudgetNotice(store, settings.logBudget());
    long began = System.nanoTime();
    do {
      retention.hurry();
      notice.ifDue().ifPresent(problem -> tell(Health.WAITING_FOR_ROOM, problem));
      health.progress(outbox.unstoredChanges());
      LockSupport.parkNanos(POLL.toNanos());
      if (end.isAbrupt()) {
        throw stopped();
      } else if (System.nanoTime() - began > settings.lease().toNanos()) {
        // The source cannot purge a file that it is sending, and a full disk would stop it.
        end.stopReading(new StartOverException("it let go of the binlog while it waited for room"));
      }
    } while (!commitIfRoom(batch, System.nanoTime() - began < TIME_TO_PRUNE.toNanos()));
    tell(Health.READING, null);
  }

  private void tell(Health now, @Nullable Problem why) {
    if (!Objects.equals(why, shown)) {
      shown = why;
      health.set(now, why);
      log.report(why);
    }
  }

  private static boolean isDoneWithin(CompletableFuture<Boolean> answer, Duration limit) {
    try {
      return answer.get(limit.toNanos(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      return false;
    } catch (ExecutionException e) {
      throw e.getCause() instanceof CaptureException known
          ? known
          : new CompletionException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw stopped();
    }
  }

  private static CaptureException stopped() {
    return new CaptureException(
        Reason.CLOSED, "The reader stopped while it waited.", "Nothing is needed.");
  }
}
