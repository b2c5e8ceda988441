package io.sharedcapture.store.internal.state;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.Position;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.Subscription.State;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.internal.frame.Barrier;
import io.sharedcapture.store.internal.frame.FrameHeader;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.values.internal.RandomIds;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.bytes.ByteWriter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A subscription's row, and every transition that it can make.
 *
 * @param parked null while the main reader writes its stream, or nobody need
 */
public record Registration(
    long id,
    SubscriptionRequest request,
    Phase phase,
    Operation operation,
    int generation,
    Range range,
    Load load,
    @Nullable Problem problem,
    @Nullable Parked parked) {

  /**
   * Says that its stream has a place of its own in the binlog, and its phase is as of there.
   *
   * @param stopAt where its range ends, once it is unsubscribed. The barrier follows when the
   *     stream has come that far
   * @param tableGone what that barrier will say
   * @param starting whether it starts in the past, and has been parked ever since
   */
  public record Parked(@Nullable ResumePoint stopAt, boolean tableGone, boolean starting) {
    public static final Parked OPEN = new Parked(null, false, false);
    public static final Parked STARTING = new Parked(null, false, true);

    public static Parked read(ByteReader in) {
      return in.bool()
          ? new Parked(ResumePoint.read(in), in.bool(), false)
          : new Parked(null, false, in.bool());
    }

    public void write(ByteWriter out) {
      out.bool(stopAt != null);
      if (stopAt != null) {
        stopAt.write(out);
      }
      out.bool(stopAt != null ? tableGone : starting);
    }
  }

  /** What the log says of a subscription. */
  public enum Phase {
    WAITING,
    LOADING,
    STREAMING,
    SUSPENDED,
    ENDED,
    REFUSED,
    CANCELLED,
    /** Gone for users. The row stays for as long as BARRIER frames name it. */
    DROPPED
  }

  /** A saved intent that waits for its boundary. Every try at answering it carries the same id. */
  public record Operation(Kind kind, long id) {
    static final Operation NONE = new Operation(Kind.NONE, 0);

    /** What is intended. */
    public enum Kind {
      NONE,
      START,
      RELOAD,
      STOP
    }

    static Operation fresh(Kind kind) {
      return new Operation(kind, RandomIds.next());
    }
  }

  /** The present generation's barriers; 0 for those that it does not have. */
  public record Range(
      long stream,
      long startFrame,
      long startPosition,
      long loadedFrame,
      long stopFrame,
      long stopPosition) {
    static final Range NONE = new Range(0, 0, 0, 0, 0, 0);

    public List<Long> barriers() {
      return List.of(startFrame, loadedFrame, stopFrame).stream()
          .filter(frame -> frame != 0)
          .toList();
    }
  }

  /** An initial load's progress. The token says where the next chunk begins. */
  public record Load(byte[] token, long rows, long estimatedRows, long beganAt) {
    static Load none() {
      return new Load(new byte[0], 0, 0, 0);
    }
  }

  public static Registration pending(SubscriptionRequest request, int generation) {
    return new Registration(
        RandomIds.next(),
        request,
        Phase.WAITING,
        Operation.fresh(Operation.Kind.START),
        generation,
        Range.NONE,
        Load.none(),
        null,
        null);
  }

  public String name() {
    return request.name();
  }

  public boolean hasStarted() {
    return range.startFrame() != 0;
  }

  /** Returns whether its table's changes are being written to its stream for it. */
  public boolean isCapturing() {
    return phase == Phase.LOADING || phase == Phase.STREAMING;
  }

  /** Returns whether the present generation's load was under way at a frame. */
  public boolean wasLoadingAt(long frame) {
    return range.loadedFrame() == 0 ? phase == Phase.LOADING : frame < range.loadedFrame();
  }

  public boolean isLive() {
    return (isCapturing() || phase == Phase.WAITING || phase == Phase.SUSPENDED) && !isEnding();
  }

  public boolean isParked() {
    return parked != null;
  }

  /** Returns whether it is unsubscribed, and the rest of its range waits in the binlog. */
  public boolean isEnding() {
    return parked != null && parked.stopAt() != null;
  }

  /** Returns whether its pending request is for a start in the past. */
  public boolean startsInThePast() {
    return operation.kind() == Operation.Kind.START && request.start().isPresent();
  }

  /**
   * Returns its chosen columns as a stream has them: in lower case and in order, or none for all.
   */
  public List<String> choice() {
    return request.columns().stream()
        .map(name -> name.toLowerCase(Locale.ROOT))
        .distinct()
        .sorted()
        .toList();
  }

  public Registration parkedAs(@Nullable Parked now) {
    return new Registration(id, request, phase, operation, generation, range, load, problem, now);
  }

  /** Answers the pending stop of a subscription that is parked. */
  public Registration endingAt(ResumePoint stop, boolean tableGone) {
    return with(phase, Operation.NONE, problem).parkedAs(new Parked(stop, tableGone, false));
  }

  /** Moves it to a fork of its stream. Its barriers stay where they are. */
  public Registration movedTo(long fork) {
    return in(
        new Range(
            fork,
            range.startFrame(),
            range.startPosition(),
            range.loadedFrame(),
            range.stopFrame(),
            range.stopPosition()));
  }

  public boolean awaits(long operationId) {
    return operation.kind() != Operation.Kind.NONE && operation.id() == operationId;
  }

  /** Returns the barrier that answers the pending start or reload. */
  public Barrier startBarrier(long estimatedRows) {
    boolean reload = operation.kind() == Operation.Kind.RELOAD;
    Barrier.Kind kind =
        reload || request.existingRows() ? Barrier.Kind.START_LOAD : Barrier.Kind.START;
    return new Barrier(
        kind, operation.id(), reload ? generation + 1 : generation, estimatedRows, false);
  }

  /** Saves an intent, unless the same one is pending. */
  public Registration intending(Operation.Kind kind) {
    return operation.kind() == kind ? this : with(phase, Operation.fresh(kind), problem);
  }

  /** Ends a subscription that needs no boundary: it is cancelled or dropped. */
  public Registration closed(Phase end) {
    return with(end, Operation.NONE, null).parkedAs(null);
  }

  /** Turns down the pending start or reload. */
  public Registration refused(Problem why) {
    return with(
        operation.kind() == Operation.Kind.START ? Phase.REFUSED : phase, Operation.NONE, why);
  }

  public Registration suspended(Problem gap) {
    return with(Phase.SUSPENDED, operation, gap);
  }

  /** Notes that its table is gone or cannot be read, or with null that its rows go on. */
  public Registration pausedBy(@Nullable Problem cause) {
    return with(phase, operation, cause);
  }

  /** Returns whether it waits for its table to come back. It goes on by itself then. */
  public boolean isPaused() {
    return isCapturing() && problem != null && problem.reason() == Reason.GAP;
  }

  public Registration loadedUpTo(byte[] token, int rows) {
    Load progress = new Load(token, load.rows() + rows, load.estimatedRows(), load.beganAt());
    return new Registration(
        id, request, phase, operation, generation, range, progress, null, parked);
  }

  /** Notes why a load cannot read its next chunk. The next chunk that it does read clears this. */
  public Registration loadHeldBy(Problem why) {
    return phase == Phase.LOADING && !isPaused() && !why.equals(problem)
        ? with(phase, operation, why)
        : this;
  }

  /** Notes why the pending request waits, unless there is other trouble. Its answer clears this. */
  public Registration requestHeldBy(Problem why) {
    return operation.kind() != Operation.Kind.NONE && problem == null
        ? with(phase, operation, why)
        : this;
  }

  public Registration passing(Barrier barrier, FrameHeader frame) {
    return switch (barrier.kind()) {
      case START, START_LOAD ->
          new Registration(
              id,
              request,
              barrier.kind() == Barrier.Kind.START ? Phase.STREAMING : Phase.LOADING,
              Operation.NONE,
              barrier.generation(),
              new Range(frame.stream(), frame.number(), frame.firstPosition(), 0, 0, 0),
              new Load(new byte[0], 0, barrier.estimatedRows(), frame.storedAt()),
              null,
              parked);
      case LOADED ->
          with(Phase.STREAMING, operation, problem)
              .in(
                  new Range(
                      range.stream(),
                      range.startFrame(),
                      range.startPosition(),
                      frame.number(),
                      0,
                      0));
      case STOP ->
          closed(Phase.ENDED)
              .in(
                  new Range(
                      range.stream(),
                      range.startFrame(),
                      range.startPosition(),
                      range.loadedFrame(),
                      frame.number(),
                      frame.firstPosition()));
    };
  }

  /** Marks it for reload. Without its stream, it has nothing left to drain or to stop. */
  public Registration afterAcceptedGap(boolean streamLost) {
    boolean goesOn = isLive() && operation.kind() != Operation.Kind.STOP;
    if (!hasStarted() || !streamLost) {
      return goesOn && operation.kind() == Operation.Kind.NONE
          ? intending(Operation.Kind.RELOAD)
          : this;
    }
    Registration lost =
        goesOn
            ? with(Phase.WAITING, Operation.fresh(Operation.Kind.RELOAD), null)
            : closed(Phase.DROPPED);
    return lost.in(Range.NONE).parkedAs(null);
  }

  public Subscription toSubscription() {
    return new Subscription(
        id,
        request,
        state(),
        generation,
        Optional.of(new Position(range.startPosition())).filter(position -> hasStarted()),
        Optional.of(new Position(range.stopPosition())).filter(position -> range.stopFrame() != 0),
        Optional.ofNullable(problem));
  }

  private State state() {
    return switch (operation.kind()) {
      case START -> State.PENDING;
      case RELOAD -> State.RELOAD_PENDING;
      case STOP -> State.STOP_PENDING;
      case NONE ->
          switch (isEnding() ? Phase.ENDED : isPaused() ? Phase.SUSPENDED : phase) {
            case LOADING -> State.LOADING;
            case STREAMING -> State.STREAMING;
            case WAITING, SUSPENDED -> State.SUSPENDED;
            case ENDED -> State.ENDED;
            case REFUSED -> State.REFUSED;
            case CANCELLED, DROPPED -> State.CANCELLED;
          };
    };
  }

  private Registration with(Phase newPhase, Operation newOperation, @Nullable Problem newProblem) {
    return new Registration(
        id, request, newPhase, newOperation, generation, range, load, newProblem, parked);
  }

  private Registration in(Range newRange) {
    return new Registration(
        id, request, phase, operation, generation, newRange, load, problem, parked);
  }
}
