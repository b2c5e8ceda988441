package io.sharedcapture.core.internal.parking;

import io.sharedcapture.store.internal.state.Census;
import io.sharedcapture.store.internal.state.LogCommit;
import io.sharedcapture.store.internal.state.Regroup;
import io.sharedcapture.store.internal.writing.ParkingAccess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides who is parked. It judges each commit before it is made, since one can be as large as the
 * budget. Most are judged by the last census and what was stored since. Any thread may call it.
 */
public final class Overflow {

  /** What becomes of a commit. */
  public enum Verdict {
    STORE,
    WAIT,
    /** The term ends without it, and the next one reads its transactions again. */
    DROP
  }

  private static final long FRESH_FOR = Duration.ofMillis(50).toNanos();

  /** What a commit adds beside its drafts, roughly. */
  private static final long ACK_BYTES = 2048;

  private final ParkingAccess store;
  private final long budget;
  private final boolean parks;
  private final LongSupplier clock;
  private final Holders holders = new Holders();

  /** The bytes that each stream has got since the last census. */
  private final Map<Long, Long> stored = new HashMap<>();

  private @Nullable Shares shares;
  private long takenAt;

  /** How long the main reader has waited of late. Each other moment pays a quarter of one back. */
  private long waited;

  private long judgedAt;
  private boolean waiting;

  /**
   * Creates one for all terms under a lease. Unless it {@code parks}, it only keeps the accounts.
   */
  public Overflow(ParkingAccess store, long budget, boolean parks, LongSupplier clock) {
    this.store = store;
    this.budget = budget;
    this.parks = parks;
    this.clock = clock;
    this.judgedAt = clock.getAsLong();
  }

  /** Forgets the census of the last term. */
  public synchronized void beginTerm() {
    shares = null;
    waiting = false;
  }

  /**
   * Judges a commit.
   *
   * @param logBytes the log's size at the last one
   * @param regroup is given the orders for which it is dropped
   */
  public synchronized Verdict judge(
      LogCommit commit, long logBytes, Consumer<List<Regroup>> regroup) {
    long now = clock.getAsLong();
    waited = Math.max(0, waiting ? waited + now - judgedAt : waited - (now - judgedAt) / 4);
    judgedAt = now;
    waiting = false;
    Map<Long, Long> coming = bytesOf(commit);
    long comingBytes = coming.values().stream().mapToLong(bytes -> bytes).sum();
    // While so little is used, no limit is near.
    if (!parks
        || !commit.needsRoom()
        || logBytes + comingBytes <= budget / 8
        || fitsLastCensus(coming)) {
      return Verdict.STORE;
    }
    Shares fresh = refresh();
    List<Regroup> orders = fresh.idleHoldTooMuch(coming) ? fresh.parkIdle(coming) : List.of();
    waiting = orders.isEmpty() && fresh.isFull(Map.of(), coming);
    if (waiting && waited >= Holders.PATIENCE.toNanos()) {
      orders = fresh.parkSlowest(coming);
    }
    if (orders.isEmpty()) {
      return waiting ? Verdict.WAIT : Verdict.STORE;
    }
    waited = 0;
    waiting = false;
    regroup.accept(orders);
    return Verdict.DROP;
  }

  public synchronized void stored(LogCommit commit) {
    if (parks) {
      bytesOf(commit).forEach((stream, bytes) -> stored.merge(stream, bytes, Long::sum));
    }
  }

  /** Returns the log's size at which no commit is made. */
  public synchronized long ceiling() {
    return shares == null || !parks ? budget : shares.ceiling();
  }

  /** Returns how far below the ceiling the log should be, for a commit to stay within it. */
  public synchronized long headroom(LogCommit commit) {
    long bytes = bytesOf(commit).values().stream().mapToLong(each -> each).sum();
    return shares == null || !parks ? 0 : Math.min(bytes + ACK_BYTES, shares.mostHeadroom());
  }

  /** Returns whether loads may read chunks of some bytes. */
  public synchronized boolean hasRoomForLoads(long logBytes, long reserved) {
    if (!parks) {
      return logBytes + reserved <= budget / 4 * 3;
    } else if (shares != null && shares.hasRoomForLoads(stored, logBytes, reserved)) {
      return true;
    }
    return (shares == null || clock.getAsLong() - takenAt >= FRESH_FOR)
        && refresh().hasRoomForLoads(stored, logBytes, reserved);
  }

  /** Takes a census, and returns what it calls for although no commit comes. */
  public synchronized List<Regroup> review() {
    Shares fresh = refresh();
    List<Regroup> orders = new ArrayList<>(fresh.chores());
    if (parks && fresh.idleHoldTooMuch(Map.of())) {
      orders.addAll(fresh.parkIdle(Map.of()));
    }
    return orders;
  }

  /** Returns the shares as of the last census. */
  public synchronized Shares shares() {
    return shares == null ? refresh() : shares;
  }

  private boolean fitsLastCensus(Map<Long, Long> coming) {
    Map<Long, Long> since = new HashMap<>(stored);
    coming.forEach((stream, bytes) -> since.merge(stream, bytes, Long::sum));
    return shares != null
        && since.values().stream().mapToLong(bytes -> bytes).sum() < budget / 16
        && !shares.idleHoldTooMuch(since)
        && !shares.isFull(stored, coming);
  }

  private Shares refresh() {
    Census census = store.census();
    takenAt = clock.getAsLong();
    stored.clear();

    shares = new Shares(census, holders.of(census, takenAt), budget);
    return shares;
  }

  private static Map<Long, Long> bytesOf(LogCommit commit) {
    Map<Long, Long> bytes = new HashMap<>();
    if (commit.advance() != null) {
      commit
          .advance()
          .drafts()
          .forEach(draft -> bytes.merge(draft.stream(), draft.size(), Long::sum));
    }
    return bytes;
  }
}
