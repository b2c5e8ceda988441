package io.sharedcapture.core.internal.parking;

import io.sharedcapture.core.internal.binlog.DumpStart;
import io.sharedcapture.core.internal.binlog.GtidSet;
import io.sharedcapture.core.internal.reader.Route;
import io.sharedcapture.core.internal.statement.XaStep;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ParkedPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Finds the way through the source's binlog for streams that are parked at one place. */
public record Routes(BinlogIndex index, BinlogIndex.Overview now) {

  static final Problem LOST =
      new Problem(
          Reason.BINLOG_LOST,
          "The source has purged a part of its binlog in which its changes waited.",
          "Its consumer gets all that is stored, and then stops at a gap. Resume or reload it there.");

  /** Returns whether the source has all that follows a point. */
  boolean hasAllAfter(ResumePoint point) {
    return holdsByPlace(point)
        || (now.gtidsOn()
            && !point.anonymous()
            && !point.gtids().isEmpty()
            && GtidSet.parse(point.gtids()).containsAll(now.purged()));
  }

  /**
   * Returns a route from a place, or from the first one after it that the source has.
   *
   * @param main the main reader's resume point
   * @param xids XA transactions that may be undecided at that place
   */
  public Route from(
      ParkedPlace parked, ResumePoint main, Set<String> xids, Set<ResumePoint> stops) {
    boolean whole = hasAllAfter(parked.point());
    ParkedPlace from = whole ? parked : new ParkedPlace(afterLoss(parked.point(), main), 0, null);
    ResumePoint point = from.point();
    boolean byPlace = holdsByPlace(point);
    Map<String, BinlogIndex.Entry> undecided =
        xids.isEmpty() || !whole ? Map.of() : undecidedAt(from, xids);

    Set<String> unfindable = new HashSet<>(whole ? xids : Set.of());
    unfindable.removeAll(undecided.keySet());
    Set<String> delivered = new HashSet<>();
    Set<BinlogPlace> prepares = new HashSet<>();
    ParkedPlace.Takeover takeover = from.takeover();
    if (takeover != null && hasAllAfter(takeover.from())) {
      delivered.addAll(unfindable);
    }
    undecided.forEach(
        (xid, entry) -> {
          if (takeover != null && isIn(entry, takeover.from())) {
            delivered.add(xid);
          } else {
            prepares.add(entry.start());
          }
        });

    BinlogPlace first = byPlace ? point.place() : now.startOf(firstFileAfter(point));
    for (BinlogPlace prepare : prepares) {
      first = first.hasReached(prepare) ? prepare : first;
    }
    ResumePoint dump =
        byPlace && prepares.isEmpty()
            ? point
            : new ResumePoint(now.serverUuid(), first, 0, 0, "", false);
    return new Route(
        from,
        byPlace ? null : now.end(),
        new DumpStart.AtPlace(dump),
        prepares,
        delivered,
        unfindable,
        whole ? null : "The source purged its binlog while those changes waited there.",
        stops);
  }

  private boolean holdsByPlace(ResumePoint point) {
    return point.serverUuid().equals(now.serverUuid()) && now.has(point.place());
  }

  private boolean isIn(BinlogIndex.Entry entry, ResumePoint point) {
    return entry.isIn(
        point, GtidSet.parse(point.gtids()), point.serverUuid().equals(now.serverUuid()));
  }

  private int firstFileAfter(ResumePoint point) {
    return holdsByPlace(point)
        ? now.indexOf(point.place().file())
        : index.lastFileAfter(GtidSet.parse(point.gtids()), now);
  }

  private ResumePoint afterLoss(ResumePoint lost, ResumePoint main) {
    BinlogPlace oldest = now.startOf(0);
    boolean sameServer = lost.serverUuid().equals(now.serverUuid());
    if (sameServer ? !oldest.hasReached(lost.place()) : lost.anonymous() || !now.gtidsOn()) {
      return main;
    }
    GtidSet gtids = GtidSet.parse(lost.gtids());
    gtids.addAll(now.purged());
    return new ResumePoint(
        sameServer ? now.serverUuid() : "", oldest, 0, 0, gtids.toString(), !now.gtidsOn());
  }

  /**
   * Goes back a file at a time until it has met the wanted ones, and returns all that it has found.
   */
  private Map<String, BinlogIndex.Entry> undecidedAt(ParkedPlace from, Set<String> wanted) {
    ResumePoint point = from.point();
    boolean byPlace = holdsByPlace(point);
    GtidSet gtids = GtidSet.parse(point.gtids());
    ParkedPlace.Takeover takeover = from.takeover();
    int oldest =
        takeover != null && hasAllAfter(takeover.from()) ? firstFileAfter(takeover.from()) : 0;
    Map<String, BinlogIndex.Entry> undecided = new HashMap<>();
    // Decisions whose PREPARE lies in an earlier file.
    Set<String> decided = new HashSet<>();
    int newest = byPlace ? now.indexOf(point.place().file()) : now.files().size() - 1;
    for (int file = newest; file >= oldest && !undecided.keySet().containsAll(wanted); file--) {
      Map<String, BinlogIndex.Entry> open = new HashMap<>();
      Set<String> decidedHere = new HashSet<>();
      index.list(
          now.files().get(file).file(),
          entry -> {
            XaStep step = entry.xa();
            if (step != null
                && step.verb() != XaStep.Verb.ONE_PHASE
                && entry.isIn(point, gtids, byPlace)) {
              if (step.verb() == XaStep.Verb.START) {
                open.put(step.xid(), entry);
              } else if (open.remove(step.xid()) == null) {
                decidedHere.add(step.xid());
              }
            }
            return !byPlace || !entry.start().hasReached(point.place());
          });
      open.keySet().removeAll(decided);
      open.forEach(undecided::putIfAbsent);
      decided.addAll(decidedHere);
    }
    return undecided;
  }
}
