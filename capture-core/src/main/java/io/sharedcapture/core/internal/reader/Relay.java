package io.sharedcapture.core.internal.reader;

import io.sharedcapture.core.internal.binlog.DumpStart;
import io.sharedcapture.core.internal.binlog.EventEnd;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.store.internal.frame.ParkedPlace;
import io.sharedcapture.store.internal.frame.Piece;
import io.sharedcapture.store.internal.frame.Prepared;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.LogState;
import io.sharedcapture.store.internal.state.Regroup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Passes what a {@link CatchUp} has read to the main reader's outbox, some transactions at a time.
 * They get their positions there, between two of the main reader's own, and never before that
 * reader has passed them. So the source has committed them by the time they are stored.
 */
final class Relay extends Outlet {

  private static final long LINGER_NANOS = Duration.ofMillis(100).toNanos();

  /** What a transaction costs in memory beside its rows, roughly. */
  private static final int OVERHEAD = 200;

  private final MainReader main;
  private final Set<Long> streams;
  private final Route route;
  private final long mostBytes;
  private final CatchUp.Host host;
  private final MovingResumePoint point;

  /** Staged pieces that nothing which was sent publishes or discards. */
  private final Set<Long> loose = new HashSet<>();

  private @Nullable Assembler own;
  private List<Outcome> unsent = new ArrayList<>();
  private long unsentBytes;
  private long sentAt = System.nanoTime();
  private long completeTo;
  private boolean rereading;
  private boolean hasPlace;
  private volatile Set<String> missing = Set.of();

  Relay(
      MainReader main,
      List<LogState.Stream> streams,
      Route route,
      String serverUuid,
      ReaderLimits limits,
      CatchUp.Host host) {
    this.main = main;
    this.streams =
        streams.stream().map(LogState.Stream::id).collect(Collectors.toUnmodifiableSet());
    this.route = route;
    this.mostBytes = limits.commitBytes() / 2;
    this.host = host;
    ResumePoint from = route.from().point();
    BinlogPlace serverEnd = route.serverEnd();
    this.point =
        new MovingResumePoint(
            from,
            serverUuid,
            serverEnd == null ? route.dump() : new DumpStart.AfterGtids(from.gtids(), serverEnd));
  }

  void attach(Assembler assembler) {
    own = assembler;
  }

  /**
   * Says whether the next transaction is one that the streams have, and is read only for its
   * prepared rows.
   */
  void rereading(boolean again) {
    rereading = again;
  }

  /** Moves to a place between two transactions, before which nothing is left to read. */
  void reach(EventEnd end) {
    rereading = false;
    hasPlace = true;
    point.pass(null, end);
    sendIfDue();
  }

  void lookBackFor(String xid) {
    send();
    throw new CatchUp.HaltException(Set.of(xid));
  }

  void abandon() {
    if (!loose.isEmpty()) {
      Outcome discard = new Outcome(0);
      discard.discarded.addAll(loose);
      var unused = main.add(null, List.of(discard), Map.of(), () -> {});
    }
  }

  @Override
  void begin(Origin transaction) {}

  @Override
  void stage(List<Piece> pieces) {
    pieces.forEach(piece -> loose.add(piece.ref().id()));
    host.await(main.stage(pieces));
  }

  @Override
  void add(Outcome outcome, @Nullable Origin origin, EventEnd end, long prepared) {
    if (rereading) {
      outcome.drafts.clear();
    }
    if (!outcome.runs.isEmpty() || !outcome.drafts.isEmpty() || !outcome.discarded.isEmpty()) {
      unsent.add(outcome.copy());
      unsentBytes += OVERHEAD + outcome.bytes();
    }
    if (!rereading && hasPlace) {
      point.pass(origin, end);
      completeTo = origin == null ? completeTo : origin.micros() / 1000;
      sendIfDue();
    }
  }

  @Override
  void idle() {
    haltIfPrepareIsMissing();
  }

  @Override
  ResumePoint readSoFar() {
    return point.now();
  }

  private void sendIfDue() {
    boolean stops = !route.stops().isEmpty() && route.stops().stream().anyMatch(point::covers);
    if (stops
        || unsentBytes >= Math.min(mostBytes, host.room())
        || !main.hasPassed(point.place())
        || System.nanoTime() - sentAt >= LINGER_NANOS) {
      send();
      haltIfPrepareIsMissing();
    }
    if (stops) {
      throw new CatchUp.HaltException(Set.of());
    }
  }

  private void send() {
    ParkedPlace place = route.from().movedTo(point.now(), completeTo);
    List<Outcome> outcomes = unsent;
    for (Outcome outcome : outcomes) {
      outcome.discarded.forEach(loose::remove);
      outcome.drafts.stream()
          .map(Draft::piece)
          .filter(Objects::nonNull)
          .forEach(piece -> loose.remove(piece.id()));
    }
    host.sending(place.point(), unsentBytes);
    unsent = new ArrayList<>();
    unsentBytes = 0;
    List<Prepared> prepared = Objects.requireNonNull(own).prepared().all();
    host.await(
        main.add(
            place.point().place(),
            outcomes,
            Map.of(streams, place),
            () -> arriveIfAble(place.point(), prepared)));
    sentAt = System.nanoTime();
  }

  /** Runs in the main reader's turn. */
  private void arriveIfAble(ResumePoint at, List<Prepared> prepared) {
    Assembler catchUp = Objects.requireNonNull(own);
    ResumePoint mainAt = main.outbox().readSoFar();
    if (at.serverUuid().isEmpty()
        || !at.serverUuid().equals(mainAt.serverUuid())
        || !at.place().equals(mainAt.place())
        || !catchUp.streams().agreeWith(main.assembler().streams())) {
      return;
    }
    Set<String> unseen = new HashSet<>();
    main.assembler().prepared().all().stream()
        .filter(xa -> xa.touchedAny() || xa.touched().stream().anyMatch(catchUp::reads))
        .forEach(xa -> unseen.add(xa.xid()));
    prepared.forEach(xa -> unseen.remove(xa.xid()));
    unseen.removeAll(route.unfindable());
    if (unseen.isEmpty()) {
      host.arrived(new Regroup.Join(streams, at, mainAt, prepared));
    } else {
      missing = unseen;
    }
  }

  private void haltIfPrepareIsMissing() {
    if (!missing.isEmpty()) {
      throw new CatchUp.HaltException(missing);
    }
  }
}
