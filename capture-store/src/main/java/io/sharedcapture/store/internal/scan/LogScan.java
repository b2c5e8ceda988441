package io.sharedcapture.store.internal.scan;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.store.internal.frame.Commit;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.storage.Snapshots;
import io.sharedcapture.store.internal.threads.RecentCommits;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Set;

/**
 * Reads a set of subscriptions from their cursors, merged in commit order.
 *
 * <p>It holds one page of frames and those that overlap it, and no connection between calls. After
 * a call has thrown, the scan is of no more use: make a new one from the last durable cursors.
 */
public final class LogScan {
  /** A subscription, where to read it from, and the positions to leave out. */
  public record Start(
      Registration subscription, Bookmark cursor, Set<Long> skips, Mending mending) {
    public Start(Registration subscription, Bookmark cursor, Set<Long> skips) {
      this(subscription, cursor, skips, Mending.NEVER);
    }
  }

  /** The size at which a step of changes ends. */
  public record Limits(int changes, long bytes) {}

  /** Frames that were captured live hold few changes each, so a step can span pages. */
  private static final int PAGES_PER_STEP = 16;

  private record Turn(long position, Lane lane) {}

  private final Snapshots source;
  private final RecentCommits recent;
  private final Limits limits;
  private final Map<Long, Lane> lanes = new HashMap<>();
  private final Fetcher fetcher;
  private final PriorityQueue<Turn> turns =
      new PriorityQueue<>(Comparator.comparingLong(Turn::position));
  private final Set<Lane> waiting = new HashSet<>();

  /** The position after the last one of the transaction that was read last. */
  private long transactionEnd;

  private long position;

  /** Creates a scan that reads everything from the store. */
  public LogScan(Snapshots source, Collection<Start> starts, Limits limits) {
    this(source, new RecentCommits(), starts, limits);
  }

  /**
   * Creates a scan whose idea of the head can lack a commit that this process is about to announce.
   */
  public LogScan(Snapshots source, RecentCommits recent, Collection<Start> starts, Limits limits) {
    this.source = source;
    this.recent = recent;
    this.limits = limits;
    for (Start start : starts) {
      lanes.put(start.subscription().id(), new Lane(start));
    }
    this.fetcher = new Fetcher(lanes.values());
  }

  /** Returns a position up to which everything has been yielded. */
  public long position() {
    return position;
  }

  public void remove(long subscription) {
    Lane lane = lanes.remove(subscription);
    if (lane != null) {
      fetcher.remove(lane);
      if (waiting.remove(lane)) {
        turns.removeIf(turn -> turn.lane().equals(lane));
      }
    }
  }

  /**
   * Returns the next step. Changes end with a source transaction, unless that one alone exceeds the
   * limits or its next frame is damaged.
   *
   * @param upTo no transaction that begins after this position is read
   */
  public Step next(long upTo) {
    Slice slice = new Slice();
    int pages = 0;
    while (true) {
      Turn turn = turns.peek();
      if (turn == null || turn.position() > fetcher.horizon()) {
        boolean betweenTransactions = fetcher.horizon() >= transactionEnd - 1;
        boolean atHead = fetcher.isAtHead() && (pages > 0 || !slice.moved.isEmpty());
        if (betweenTransactions && (atHead || pages >= PAGES_PER_STEP)) {
          position = Math.max(position, fetcher.horizon());
          return slice.end(true, turn == null && pages > 0 && fetcher.isAtHead());
        }
        fetcher.take(recent).orElseGet(() -> source.snapshot(fetcher::fetch)).forEach(this::queue);
        pages++;
        continue;
      }
      boolean between = turn.position() >= transactionEnd;
      position = Math.max(position, turn.position() - 1);
      if (between && turn.position() > upTo) {
        return slice.end(true, true);
      }
      if (slice.endsBefore(turn.lane(), between)) {
        return slice.end(between, false);
      }
      Optional<Step> step = advance(slice);
      if (step.isPresent()) {
        return step.get();
      }
    }
  }

  private Optional<Step> advance(Slice slice) {
    Lane lane = turns.remove().lane();
    waiting.remove(lane);
    Optional<Step> step = Optional.empty();
    Commit commit = lane.nextCommit();
    if (commit == null) {
      Bookmark before = lane.bookmark();
      step = lane.enter();
      if (!lane.bookmark().equals(before)) {
        slice.moved.add(lane);
      }
    } else {
      takeRun(slice, lane, commit);
    }
    if (step.isPresent() && step.get() instanceof Step.Halt halt) {
      remove(halt.subscription());
    } else {
      queue(lane);
    }
    return step;
  }

  /** Takes a lane's changes of one transaction for as long as no other lane comes first. */
  private void takeRun(Slice slice, Lane lane, Commit commit) {
    if (commit.firstPosition() >= transactionEnd) {
      slice.beginTransaction();
    }
    transactionEnd = Math.max(transactionEnd, commit.firstPosition() + commit.positions());
    Turn other = turns.peek();
    long last = Math.min(fetcher.horizon(), other == null ? Long.MAX_VALUE : other.position());
    slice.moved.add(lane);
    do {
      slice.take(lane);
    } while (lane.isIn(commit) && lane.nextPosition() <= last && !slice.endsBefore(lane, false));
  }

  private void queue(Lane lane) {
    if (!lane.isEmpty() && waiting.add(lane)) {
      turns.add(new Turn(lane.nextPosition(), lane));
    }
  }

  /** The changes of one step, or what one cascade means to each lane. */
  private final class Slice {
    private final List<Change> changes = new ArrayList<>();
    private final List<TableEvent.Cascaded> cascades = new ArrayList<>(0);
    private final Set<Lane> moved = new LinkedHashSet<>();
    private long bytes;
    private int changesBeforeTransaction;
    private long bytesBeforeTransaction;

    boolean endsBefore(Lane lane, boolean betweenTransactions) {
      Commit commit = lane.nextCommit();
      if (commit == null) {
        return lane.facesEvent() && !moved.isEmpty();
      }
      if (!cascades.isEmpty()) {
        return lane.nextPosition() != cascades.get(0).version();
      } else if (lane.facesCascade()) {
        return !changes.isEmpty();
      } else if (!betweenTransactions) {
        return isOverfull();
      }
      return !changes.isEmpty()
          && (changes.size() + commit.positions() > limits.changes() || bytes >= limits.bytes());
    }

    void beginTransaction() {
      changesBeforeTransaction = changes.size();
      bytesBeforeTransaction = bytes;
    }

    /** Returns whether the present transaction alone has reached the limits. */
    boolean isOverfull() {
      return changes.size() - changesBeforeTransaction >= limits.changes()
          || bytes - bytesBeforeTransaction >= limits.bytes();
    }

    void take(Lane lane) {
      bytes += lane.nextSize();
      lane.take(changes, cascades);
    }

    Step end(boolean endsTransaction, boolean exhausted) {
      return new Step.Changes(
          changes,
          cascades,
          moved.stream().map(Lane::bookmark).toList(),
          endsTransaction,
          exhausted);
    }
  }
}
