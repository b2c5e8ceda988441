package io.sharedcapture.source.internal;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.store.internal.frame.Problems;
import io.sharedcapture.store.internal.reading.Seat;
import io.sharedcapture.store.internal.scan.CursorCheck;
import io.sharedcapture.store.internal.scan.LogScan;
import io.sharedcapture.store.internal.scan.Mending;
import io.sharedcapture.store.internal.scan.Step;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.CursorRow;
import io.sharedcapture.store.internal.state.CursorRow.Report;
import io.sharedcapture.store.internal.state.CursorRow.StopMark;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Registration.Operation;
import java.time.Duration;
import java.util.HashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One subscription in a reader, as a state machine that does no I/O and reads no clock. The reader
 * does what its {@link Standing} calls for, and tells it the outcome.
 *
 * <pre>
 * OUTSIDE ──▶ CLAIMED ──▶ MOVING ──▶ READING ──▶ ENDED
 *  ▲   ▼         └──────────┴───────────┴──▶ STOPPING ──▶ STOPPED
 *  │ STANDBY                                                 │
 *  └───── after a failure, an operator's order or a reload ──┘
 * </pre>
 *
 * <p>Its cursor passes a change that the sink has not seen in one way only, a {@link Move.Jump}.
 */
final class Member {
  /** No retry, resume or skip gets a sink past these. */
  private static final Set<Reason> IMPASSABLE =
      Set.of(Reason.GAP, Reason.CURSOR_PRUNED, Reason.CURSOR_MISMATCH, Reason.STORE_DAMAGED);

  private static final Duration STANDBY_RETRY = Duration.ofMillis(400);

  final long id;
  final String name;

  private final Mending mending;

  private Standing standing = Standing.OUTSIDE;
  private @Nullable Registration row;
  private Set<Long> skips = Set.of();
  private long notBefore;

  /** The place that the sink has reached; null until it is known, or if its text is no cursor. */
  private @Nullable Bookmark cursor;

  /** The text of that place as the sink keeps it, which is empty for none. */
  private String kept = "";

  private @Nullable Bookmark released;
  private @Nullable Move move;
  private boolean inMainMerge;

  /** Whether its load may take the place of what an earlier subscription of its name delivered. */
  private boolean succeeds;

  private @Nullable Problem stop;

  /** Whether the stop is at lost changes. A reload leads through what follows them, not past it. */
  private boolean atLoss;

  /** A reload to a later generation than this leads past the stop. */
  private int stopGeneration;

  /** The last stop, perhaps of another process, until the member has got past it. */
  private @Nullable StopMark mark;

  /** The place at which an operator has resumed it, just before one schema change. */
  private @Nullable Bookmark resumedAt;

  /**
   * The operator's order that resumed it at a schema change, whose stop may be off the record by
   * the time it is obeyed.
   */
  private long resumeAtSchemaChange;

  private @Nullable Problem setback;
  private int setbacks;

  /** Why its sink is owed a load, if it was this reader that met the cause. */
  private @Nullable Problem staleness;

  /** Why no rows follow its cursor, if its table is gone or cannot be read. */
  private @Nullable Problem pause;

  Member(long id, String name, Mending mending, long now) {
    this.mending = mending;
    this.id = id;
    this.name = name;
    this.notBefore = now;
  }

  Standing standing() {
    return standing;
  }

  Registration row() {
    return Objects.requireNonNull(row);
  }

  Bookmark cursor() {
    return Objects.requireNonNull(cursor);
  }

  String kept() {
    return kept;
  }

  Move move() {
    return Objects.requireNonNull(move);
  }

  @Nullable StopMark mark() {
    return mark;
  }

  /** Returns how often in a row the sink has set it aside. */
  int setbacks() {
    return setbacks;
  }

  LogScan.Start scanStart() {
    return new LogScan.Start(row(), cursor(), skips, mending);
  }

  /** Returns whether it was in step with the others when they last read, as it is after a retry. */
  boolean wasInMainMerge() {
    return inMainMerge;
  }

  boolean needsClaim(long now) {
    return (standing == Standing.OUTSIDE || standing == Standing.STANDBY)
        && (row == null || row.hasStarted())
        && now - notBefore >= 0;
  }

  /** Returns whether changes for it wait in the source's binlog. */
  boolean isParked() {
    return row != null && row.isParked();
  }

  /** Returns whether something other than time keeps it from reading. */
  boolean isAtRest() {
    return switch (standing) {
      case STANDBY, STOPPED, ENDED, GONE -> true;
      case OUTSIDE -> row != null && !row.hasStarted();
      case CLAIMED, MOVING, READING, STOPPING -> false;
    };
  }

  /** Returns whether a reload waits beyond a stop that it has yet to meet again, or to pass. */
  boolean facesEarlierStop() {
    return mark != null && row().generation() > mark.generation();
  }

  boolean isAtGap() {
    return stop != null && stop.reason() == Reason.GAP;
  }

  /** Returns whether only a reload, which it asks for by itself, gets its sink right again. */
  boolean lacksLoad() {
    if (standing == Standing.STOPPED) {
      return isAtGap() && reloads() && !isOvertaken();
    }
    return standing == Standing.READING
        && cursor().owed() != Bookmark.Owed.NOTHING
        && cursor().generation() == row().generation();
  }

  /** Returns whether to ask for that now: none is pending, nor was refused unless retrying. */
  boolean needsReload(boolean retrying) {
    return lacksLoad()
        && row().isLive()
        && !row().isPaused()
        && row().operation().kind() == Operation.Kind.NONE
        && (standing == Standing.STOPPED
            || cursor().owed().isBegun()
            || row().phase() != Registration.Phase.LOADING)
        && (retrying || refusedReload() == null);
  }

  /** Returns whether it may have read up to where its table was dropped or became unreadable. */
  boolean mayBeAtPause() {
    Problem problem =
        standing == Standing.READING && pause == null && row().isCapturing()
            ? row().problem()
            : null;
    return problem != null && !Failures.passesByItself(problem);
  }

  /** Returns whether an operator has let it pass the schema change that lies ahead. */
  boolean wasResumedHere() {
    return cursor().equals(resumedAt);
  }

  /** Returns whether a place lies between what it has released and what it has read. */
  boolean canRelease(Bookmark place) {
    return standing != Standing.STANDBY
        && standing != Standing.GONE
        && cursor != null
        && released != null
        && place.isAfter(released)
        && !place.isAfter(cursor);
  }

  // Transitions.

  /** Takes in the store's present word; null if it has none for this subscription. */
  void see(@Nullable Seat seat) {
    if (seat == null || seat.subscription().phase() == Registration.Phase.DROPPED) {
      leave(standing == Standing.ENDED ? Standing.ENDED : Standing.GONE);
      return;
    }
    // A scan follows a fork by itself, and that keeps the start.
    Registration.Range range = seat.subscription().range();
    boolean newStream =
        row != null
            && row.range().stream() != range.stream()
            && row.range().startFrame() != range.startFrame();
    row = seat.subscription();
    pause = row.problem() == null ? null : pause;
    CursorRow orders = seat.cursor();
    Problem shown = orders == null ? null : orders.problem();
    if (orders != null
        && orders.resumeId() != 0
        && shown != null
        && shown.reason() == Reason.SCHEMA_CHANGED) {
      resumeAtSchemaChange = orders.resumeId();
    }
    if ((orders != null && (orders.rewind() != null || orders.resumeId() != 0))
        || !skips.equals(seat.skips())) {
      stop = null;
      leave(Standing.OUTSIDE);
    } else if (newStream) {
      leave(Standing.OUTSIDE);
    } else if (standing == Standing.STOPPED) {
      stopGeneration = Math.min(stopGeneration, newestAskedFor()); // A reload can be refused.
      if (isOvertaken()) {
        leave(Standing.OUTSIDE);
      } else if (isAtGap() && !row.isLive()) {
        leave(Standing.STOPPING); // It may have become the gap of a dropped table's last range.
      }
    }
    skips = seat.skips();
  }

  /** Takes the outcome of a claim. */
  void claimed(@Nullable Seat seat, boolean won, long now) {
    see(seat);
    if (seat == null || standing == Standing.GONE || !row().hasStarted()) {
      return;
    }
    if (!Objects.equals(released, seat.released())) {
      stop = null; // Another reader has had it.
    }
    released = seat.released();
    if (released == null) {
      halt(Problems.damage("The cursor of subscription " + name + " is missing or altered."));
    } else if (won) {
      Report report = Objects.requireNonNull(seat.cursor()).report();
      mark = report == null || report.stop() == null ? mark : report.stop();
      standing = Standing.CLAIMED;
    } else {
      stop = null;
      gotPast();
      notBefore = now + STANDBY_RETRY.toNanos();
      leave(Standing.STANDBY);
    }
  }

  /**
   * Decides where to go on, and returns that unless there is no such place.
   *
   * @param sinks the sink's cursor: empty if it has none, and null if it keeps none
   * @param nextLoad finds the first load that begins after a place
   */
  Optional<Move> plan(
      Seat seat, @Nullable String sinks, Function<Bookmark, Optional<Bookmark>> nextLoad) {
    CursorRow orders = Objects.requireNonNull(seat.cursor());
    Bookmark stored = Objects.requireNonNull(released);
    Problem unusable = CursorCheck.noStart(row());
    String before = kept;
    kept = sinks == null ? stored.toText() : sinks;
    if (!kept.equals(before)) {
      setback = null; // The sink has moved after all, as when its commit's reply was lost.
    }
    cursor = null;
    try {
      // A sink with no cursor starts where the oldest generation that is still unread does.
      cursor =
          !kept.isEmpty()
              ? Bookmark.parse(kept)
              : stored.generation() < row().generation() ? stored : seat.start();
    } catch (CaptureException e) {
      unusable = e.problem();
    }
    if (orders.resumeId() != 0) {
      resumedAt = orders.resumeId() == resumeAtSchemaChange ? cursor : null;
      mark = null;
    }
    if (atLoss && isOvertaken()) {
      stop = null;
    }
    Bookmark rewind = orders.rewind();
    if (rewind != null) {
      move = new Move.Rewind(rewound(rewind, seat), rewind);
    } else if (stop != null && isOvertaken()) {
      Problem past = stop;
      move =
          (isAtGap() && isOwnCursor() ? nextLoad.apply(cursor()) : Optional.<Bookmark>empty())
              .or(() -> Optional.ofNullable(seat.start()))
              .map(start -> new Move.Jump(start.fromEarlierGeneration(), past))
              .orElse(null);
    } else if (succeeds
        && cursor != null
        && !isOwnCursor()
        && row().request().existingRows()
        && seat.start() != null) {
      Bookmark start = seat.start().fromEarlierGeneration();
      move =
          cursor.ended()
              ? new Move.Stay(start)
              : new Move.Jump(start, Failures.namesakeDropped(name));
    } else {
      move = cursor == null ? null : new Move.Stay(cursor);
    }
    if (move == null) {
      checked(unusable);
    }
    return Optional.ofNullable(move);
  }

  /** Takes the verdict on the place that it planned for. */
  void checked(@Nullable Problem problem) {
    if (stop != null && isOvertaken() && (problem != null || move().to().equals(cursor))) {
      stop = problem == null ? stop : problem; // This reload is no way out.
      stopGeneration = row().generation();
      leave(Standing.STOPPED);
    } else if (problem != null) {
      halt(problem);
    } else if (move instanceof Move.Stay && (kept.isEmpty() || cursor().equals(released))) {
      arrive();
    } else {
      // A crash after the sink's commit leaves the checkpoint and the store behind, so they follow.
      inMainMerge &= move instanceof Move.Stay;
      standing = Standing.MOVING;
    }
  }

  /** Notes that its jump is on record, which is no new order. */
  void recorded(long boundary) {
    skips = new HashSet<>(skips);
    skips.add(boundary);
  }

  void succeedsNamesakes() {
    succeeds = true;
  }

  void wentStale(Problem cause) {
    staleness = cause;
  }

  void pausedBy(Problem cause) {
    pause = cause;
  }

  void joinedMainMerge() {
    inMainMerge = true;
  }

  /**
   * Moves to a place that the sink has reached, and returns whether that lies before its release.
   */
  boolean advance(Bookmark place) {
    if (!place.equals(cursor)) {
      pause = null;
      staleness = place.owed().isBegun() || !place.whole() ? staleness : null;
      gotPast();
    }
    cursor = place;
    kept = place.toText();
    arrive();
    return Objects.requireNonNull(released).isAfter(place);
  }

  void released(Bookmark place) {
    released = place;
  }

  /** Notes that its scan cannot go on. */
  void halt(Step.Halt at) {
    halt(at.problem());
    atLoss = at.atLoss();
  }

  /** Notes that it cannot go on. */
  void halt(Problem problem) {
    atLoss = false;
    stop = problem;
    stopGeneration = Integer.MAX_VALUE;
    resumedAt = null;
    setback = null;
    setbacks = 0;
    leave(Standing.STOPPING);
  }

  /**
   * Makes a halt a stop, once it has seen the store afresh.
   *
   * @param end the stop boundary, if nothing but its table's drop lies before that
   */
  void confirmStop(Optional<Bookmark> end) {
    Problem problem = Objects.requireNonNull(stop);
    if (end.isPresent()) {
      move = new Move.Jump(end.get(), problem);
      standing = Standing.MOVING;
      return;
    }
    long position = cursor == null ? 0 : cursor.position();
    if (released == null) {
      stopGeneration = row().generation();
    } else if (atLoss) {
      stopGeneration = cursor().generation();
    } else if (IMPASSABLE.contains(problem.reason())) {
      stopGeneration =
          Math.min(
              released.generation(), isOwnCursor() ? cursor().generation() : Integer.MAX_VALUE);
    } else {
      // A reload that came first was not chosen as the way past what the sink has yet to get.
      stopGeneration =
          mark != null && mark.position() == position ? mark.generation() : newestAskedFor();
    }
    mark = new StopMark(position, stopGeneration);
    standing = Standing.STOPPED;
  }

  /** Leaves a stop that a reload has overtaken. */
  void followReload() {
    if (standing == Standing.STOPPED && isOvertaken()) {
      leave(Standing.OUTSIDE);
    }
  }

  /** Steps aside while the others go on, and tries again at a time. */
  void setAside(Problem why, long until) {
    setback = why;
    setbacks++;
    notBefore = until;
    leave(Standing.OUTSIDE);
  }

  /** Forgets all that is not durable. If its claim has lapsed, a stop is met anew too. */
  void reset(boolean claimLapsed) {
    if (claimLapsed && (standing == Standing.STOPPED || standing == Standing.STOPPING)) {
      stop = null;
      leave(Standing.OUTSIDE);
    } else if (standing == Standing.CLAIMED
        || standing == Standing.MOVING
        || standing == Standing.READING) {
      standing = Standing.OUTSIDE;
    }
  }

  /**
   * Returns what the host is shown.
   *
   * @param trouble what holds the whole reader up
   */
  ConsumerStatus status(@Nullable Problem trouble) {
    return new MemberStatus(
            this, row, cursor, stop, trouble != null ? trouble : setback, pause, staleness)
        .get();
  }

  /**
   * Returns whether a reload that leads past its stop has been asked for, or it will ask itself.
   */
  boolean expectsReload() {
    return newestAskedFor() > stopGeneration || (reloads() && isAtGap() && row().isLive());
  }

  /** The sink can be behind the store's cursor, and a rewind must never pass what it lacks. */
  private Bookmark rewound(Bookmark order, Seat seat) {
    if (isOwnCursor()) {
      boolean owedNothing = cursor().owed() == Bookmark.Owed.NOTHING || order.ended();
      return order.isAfter(cursor())
          ? cursor()
          : owedNothing ? order : order.owing(Bookmark.Owed.RESTART);
    }
    return !kept.isEmpty() && order.equals(seat.start()) ? order.fromEarlierGeneration() : order;
  }

  @Nullable Problem refusedReload() {
    Problem problem = row().problem();
    return problem == null || problem.reason() == Reason.GAP ? null : problem;
  }

  private boolean reloads() {
    return mending.of(row()) == Mending.ALSO_LOST_CHANGES;
  }

  boolean isOvertaken() {
    return row().hasStarted() && row().generation() > stopGeneration;
  }

  private int newestAskedFor() {
    return row().generation() + (row().operation().kind() == Operation.Kind.RELOAD ? 1 : 0);
  }

  boolean isOwnCursor() {
    return cursor != null && cursor.subscription() == id;
  }

  private void gotPast() {
    mark = null;
    resumedAt = null;
    setback = null;
    setbacks = 0;
  }

  private void arrive() {
    stop = null;
    standing = cursor().ended() ? Standing.ENDED : Standing.READING;
    if (standing == Standing.READING
        && cursor().owed() != Bookmark.Owed.NOTHING
        && cursor().generation() == row().generation()
        && !row().request().existingRows()) {
      halt(Failures.staleWithoutLoad(name));
    }
  }

  private void leave(Standing next) {
    standing = next;
    inMainMerge = false;
  }
}
