package io.sharedcapture.core.internal.reader;

import io.sharedcapture.core.internal.binlog.DumpStart;
import io.sharedcapture.core.internal.binlog.EventEnd;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ParkedPlace;
import io.sharedcapture.store.internal.frame.Piece;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.Freshness;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The hand-over from the binlog thread to the thread that commits.
 *
 * <p>A batch stays open until the committer is free to take it, and the {@link CommitPace} finds it
 * due, so a backlog is stored in large commits. The binlog thread compresses a full batch while the
 * one before it is being committed, and waits when it is two batches ahead.
 */
public final class Outbox extends Outlet {

  private static final int BATCHES_AHEAD = 2;

  private final ReaderLimits limits;
  private final MovingResumePoint resumePoint;
  private final CommitPace pace;
  private final CommitTimes times = new CommitTimes();
  private final ArrayDeque<SealedBatch> full = new ArrayDeque<>();
  private OpenBatch open = new OpenBatch();
  private boolean sealing;
  private boolean closed;

  /** Whether the open batch holds part of a transaction, which is so if adding that one failed. */
  private boolean halfAdded;

  /** A place at which someone wants the resume point stored. */
  private @Nullable BinlogPlace wanted;

  private boolean sourceIsIdle;
  private long transactions;

  private long unstoredChanges;
  private long unstoredBytes;

  /** Creates an outbox that commits at once for the streams that a test finds awaited. */
  public Outbox(
      ReaderLimits limits,
      ResumePoint from,
      String serverUuid,
      DumpStart start,
      Predicate<Set<Long>> isAwaited) {
    this.pace = new CommitPace(isAwaited);
    this.limits = limits;
    this.resumePoint = new MovingResumePoint(from, serverUuid, start);
  }

  /** Waits for a batch that is due. After {@link #close}, it gives what is left without waiting. */
  public Optional<SealedBatch> take(Duration limit) throws InterruptedException {
    OpenBatch taken;
    synchronized (this) {
      long deadline = System.nanoTime() + limit.toNanos();
      long seen = -1;
      while (full.isEmpty()) {
        long untilDue =
            halfAdded || sealing
                ? Long.MAX_VALUE
                : pace.untilDue(open, transactions != seen, closed);
        if (untilDue <= 0) {
          break;
        }
        long left = deadline - System.nanoTime();
        if (halfAdded || (closed && !sealing) || (left <= 0 && (sealing || !open.isUrgent()))) {
          return Optional.empty();
        }
        seen = open.isUrgent() ? transactions : -1;
        TimeUnit.NANOSECONDS.timedWait(
            this,
            Math.min(untilDue, open.isUrgent() ? CommitPace.PAUSE_IN_BACKLOG.toNanos() : left));
      }
      pace.batchTaken();
      if (!full.isEmpty()) {
        notifyAll();
        return Optional.of(full.removeFirst());
      }
      taken = cut();
    }
    return Optional.of(taken.seal());
  }

  public synchronized void stored(SealedBatch batch) {
    unstoredChanges -= batch.changes();
    unstoredBytes -= batch.bytes();
    times.batchStored();
    pace.allowance.stored(batch.commit());
    notifyAll();
  }

  public synchronized long unstoredChanges() {
    return unstoredChanges + open.changes();
  }

  /** Returns whether the source has nothing more, and nobody waits for anything that was read. */
  public synchronized boolean isCaughtUp() {
    return sourceIsIdle && unstoredChanges() == 0;
  }

  public synchronized Freshness freshness() {
    return times.freshness();
  }

  /**
   * Has the resume point stored as soon as it has reached a place, whatever tables have changed.
   * Only the earliest such place is remembered, so a caller asks again for as long as it waits.
   */
  public synchronized void storeAt(BinlogPlace place) {
    wanted = wanted == null || wanted.hasReached(place) ? place : wanted;
    hurryIfWanted();
    notifyAll();
  }

  /** Refuses further transactions. Those that it holds are whole, and can still be taken. */
  public synchronized void close() {
    closed = true;
    notifyAll();
  }

  /** Refuses further transactions, and has the resume point stored where it stands. */
  public synchronized void closeHere() {
    storeAt(resumePoint.place());
    close();
  }

  @Override
  synchronized ResumePoint readSoFar() {
    return resumePoint.now();
  }

  @Override
  synchronized void idle() {
    sourceIsIdle = true;
    times.sourceIsIdle();
  }

  @Override
  void begin(Origin transaction) {
    times.begin(transaction);
  }

  @Override
  void add(Outcome outcome, @Nullable Origin origin, EventEnd end, long prepared) {
    addWhole(
        () -> {
          open.add(outcome, prepared);
          resumePoint.pass(origin, end);
          pace.allowance.passed(end, outcome.quiet);
          if (origin != null) {
            times.end(origin, open.isUrgent());
            sourceIsIdle = false;
          }
        });
  }

  /** Adds what was read for parked streams, and their new places, to one batch. */
  void addParked(List<Outcome> outcomes, Map<Set<Long>, ParkedPlace> places, long prepared) {
    addWhole(
        () -> {
          outcomes.forEach(outcome -> open.add(outcome, prepared));
          places.forEach(open::move);
        });
  }

  private void addWhole(Runnable adding) {
    OpenBatch filled;
    synchronized (this) {
      checkOpen();
      int reasonsToStore = open.reasonsToStore();
      halfAdded = true;
      adding.run();
      halfAdded = false;
      transactions++;
      hurryIfWanted();
      if (open.changes() < limits.commitChanges() && open.bytes() < limits.commitBytes()) {
        if (open.reasonsToStore() > reasonsToStore) {
          notifyAll();
        }
        return;
      }
      filled = cut();
      sealing = true;
    }
    enqueue(filled);
  }

  @Override
  void stage(List<Piece> pieces) {
    OpenBatch filled;
    synchronized (this) {
      checkOpen();
      open.stage(pieces);
      filled = cut();
      sealing = true;
    }
    enqueue(filled);
  }

  private void hurryIfWanted() {
    if (wanted != null && resumePoint.place().hasReached(wanted)) {
      wanted = null;
      if (open.hasTransactions()) {
        open.hurry();
      }
    }
  }

  private OpenBatch cut() {
    OpenBatch batch = open;
    open = batch.next();
    times.batchCut();
    if (batch.hasTransactions()) {
      batch.close(resumePoint.now());
    }
    unstoredChanges += batch.changes();
    unstoredBytes += batch.bytes();
    return batch;
  }

  private void enqueue(OpenBatch filled) {
    SealedBatch batch = null;
    try {
      batch = filled.seal();
    } finally {
      offer(batch);
    }
    awaitRoom();
  }

  /** A batch that could not be sealed ends the outbox, since none may be stored after a hole. */
  private synchronized void offer(@Nullable SealedBatch batch) {
    sealing = false;
    if (batch == null) {
      closed = true;
    } else {
      full.add(batch);
    }
    notifyAll();
  }

  private synchronized void awaitRoom() {
    try {
      while (!closed
          && (full.size() >= BATCHES_AHEAD
              || unstoredBytes > (BATCHES_AHEAD + 1L) * limits.commitBytes())) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      closed = true;
    }
  }

  private void checkOpen() {
    if (closed || halfAdded) {
      throw new CaptureException(Reason.CLOSED, "The reader has stopped.", "Nothing is needed.");
    }
  }
}
