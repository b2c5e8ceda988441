package io.sharedcapture.core.internal.parking;

import io.sharedcapture.core.internal.binlog.GtidSet;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ParkedPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.StartPlace;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds in the source's binlog the place that a subscription asks to start after, or says why that
 * cannot be used.
 */
record StartFinder(BinlogIndex index, BinlogIndex.Overview now) {

  private static final String OR_LOAD =
      ", or subscribe without a start, which loads the table's rows.";

  /** A walk through the transactions up to one. */
  private static final class Walk {
    final GtidSet before;
    BinlogIndex.@Nullable Entry previous;
    BinlogIndex.@Nullable Entry next;

    Walk(GtidSet before) {
      this.before = before;
    }

    /** Passes an entry unless it is the one that is looked for, and returns whether it has. */
    boolean passes(BinlogIndex.Entry entry, boolean isNext) {
      if (isNext) {
        next = entry;
      } else if (entry.isTransaction()) {
        previous = entry;
        before.addAll(GtidSet.parse(entry.gtid()));
      }
      return !isNext;
    }
  }

  /**
   * Finds a start. Nothing that follows it lies before its point's place.
   *
   * @throws CaptureException with the cause of a refusal
   */
  ParkedPlace find(StartPlace asked) {
    BinlogPlace place = asked.place();
    if (place == null) {
      return byGtids(asked);
    } else if (asked.gtids().isEmpty() || !now.gtidsOn()) {
      return byPlace(asked, place, walkTo(place));
    }
    // Debezium's place is exact, while its set can lack the last statement. But the place may be
    // that of another server with the same GTIDs.
    if (now.has(place)) {
      Walk walk = walkTo(place);
      if (isBoundary(place, walk) && agrees(GtidSet.parse(asked.gtids()), walk)) {
        return byPlace(asked, place, walk);
      }
    }
    return byGtids(asked);
  }

  private Walk walkTo(BinlogPlace place) {
    if (!now.has(place)) {
      throw notThere(place);
    }
    Walk walk = walkFrom(place.file());
    index.list(
        place.file(),
        entry ->
            walk.passes(
                entry, entry.start().offset() >= place.offset() || entry.body() == place.offset()));
    return walk;
  }

  private Walk walkFrom(String file) {
    GtidSet before = index.gtidsBefore(file);
    before.addAll(now.purged());
    return new Walk(before);
  }

  private boolean isBoundary(BinlogPlace place, Walk walk) {
    BinlogIndex.Entry next = walk.next;
    return now.files().contains(place)
        || (next != null && (next.start().equals(place) || next.body() == place.offset()));
  }

  private static boolean agrees(GtidSet debeziums, Walk walk) {
    GtidSet atMost = GtidSet.parse(walk.before.toString());
    GtidSet withLast = GtidSet.parse(debeziums.toString());
    atMost.addAll(GtidSet.parse(walk.next == null ? "" : walk.next.gtid()));
    withLast.addAll(GtidSet.parse(walk.previous == null ? "" : walk.previous.gtid()));
    return atMost.containsAll(debeziums) && withLast.containsAll(walk.before.ofOrigins(debeziums));
  }

  private ParkedPlace byPlace(StartPlace asked, BinlogPlace place, Walk walk) {
    if (!isBoundary(place, walk)) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "No transaction begins or ends at "
              + place
              + ", so it is inside one, or is a place of another server.",
          "Give the offset at which a transaction ends, as SHOW BINLOG EVENTS or SHOW BINARY LOG STATUS has it.");
    }
    BinlogIndex.Entry next = walk.next;
    StartPlace.Debezium debezium = asked.debezium();
    if (debezium != null
        && debezium.serverId() != 0
        && debezium.serverId() != now.serverId()
        && Stream.of(next, walk.previous)
            .noneMatch(entry -> entry != null && entry.serverId() == debezium.serverId())) {
      throw ofAnotherServer(
          "Debezium's offset was saved at an event of server id "
              + debezium.serverId()
              + ", and the source has none at "
              + place
              + ".");
    }
    BinlogPlace first = next != null && next.body() == place.offset() ? next.start() : place;
    ResumePoint point =
        new ResumePoint(now.serverUuid(), first, 0, 0, walk.before.toString(), !now.gtidsOn());
    // The count of events means nothing between two transactions.
    return found(point, debezium, next != null && next.body() == place.offset() ? next : null);
  }

  private ParkedPlace byGtids(StartPlace asked) {
    GtidSet gtids = GtidSet.parse(asked.gtids());
    requireKept(gtids);
    int file = index.lastFileAfter(gtids, now);
    Walk walk = walkFrom(now.files().get(file).file());
    AtomicReference<@Nullable BinlogPlace> firstAnonymous = new AtomicReference<>();
    for (; walk.next == null && file < now.files().size(); file++) {
      index.list(
          now.files().get(file).file(),
          entry -> {
            boolean isNew = !gtids.containsAll(GtidSet.parse(entry.gtid()));
            if (entry.isTransaction() && !isNew) {
              firstAnonymous.updateAndGet(
                  first -> !entry.gtid().isEmpty() ? null : first != null ? first : entry.start());
            }
            return walk.passes(entry, isNew);
          });
    }
    BinlogIndex.Entry next = walk.next;
    BinlogPlace first =
        Objects.requireNonNullElse(firstAnonymous.get(), next == null ? now.end() : next.start());
    // A set with holes says what follows by itself, and no place does.
    String server = walk.before.containsAll(gtids) ? now.serverUuid() : "";
    StartPlace.Debezium debezium = asked.debezium();
    if (debezium != null && debezium.rows() > 0 && next == null) {
      throw inTheFuture(
          "Debezium's offset lies in a transaction that the source does not have yet.");
    }
    return found(new ResumePoint(server, first, 0, 0, gtids.toString(), false), debezium, next);
  }

  private static ParkedPlace found(
      ResumePoint point,
      StartPlace.@Nullable Debezium debezium,
      BinlogIndex.@Nullable Entry partial) {
    ParkedPlace.Takeover takeover = null;
    if (debezium != null) {
      String id =
          partial == null
              ? ""
              : partial.gtid().isEmpty() ? partial.start().toString() : partial.gtid();
      takeover = new ParkedPlace.Takeover(point, id, debezium.events(), debezium.rows());
    }
    return new ParkedPlace(point, 0, takeover);
  }

  private void requireKept(GtidSet gtids) {
    if (!now.gtidsOn()) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The start is a GTID set, and the source's gtid_mode is not ON.",
          "Give a binlog file and an offset instead.");
    } else if (!gtids.ofOrigins(now.executed()).containsAll(gtids)) {
      throw ofAnotherServer(
          "The start has GTIDs of a server from which the source has no transaction. The source has executed "
              + now.executed()
              + ".");
    } else if (!now.executed().containsAll(gtids)) {
      throw inTheFuture(
          "The start lies in the future: the source has executed only " + now.executed() + ".");
    } else if (!gtids.containsAll(now.purged())) {
      throw purged(
          "The source has purged transactions that follow the start. All of "
              + now.purged()
              + " is purged.");
    }
  }

  private CaptureException notThere(BinlogPlace place) {
    BinlogPlace end = now.end();
    if (!baseName(place).equals(baseName(end))) {
      return ofAnotherServer(
          "The source has no binlog files named like "
              + place.file()
              + ". Its binlog ends at "
              + end
              + ".");
    } else if (place.hasReached(end)) {
      return inTheFuture(
          "The start " + place + " lies in the future: the source's binlog ends at " + end + ".");
    }
    return now.indexOf(place.file()) >= 0
        ? ofAnotherServer(
            "The source's file " + place.file() + " ends before offset " + place.offset() + ".")
        : purged(
            "The source has purged "
                + place.file()
                + ". Its oldest binlog file is "
                + now.startOf(0).file()
                + ".");
  }

  static CaptureException inTheFuture(String detail) {
    return new CaptureException(
        Reason.INVALID_ARGUMENT,
        detail,
        "Check that the start is this source's. If the source is a replica that is behind, try again later.");
  }

  private static CaptureException purged(String detail) {
    return new CaptureException(Reason.BINLOG_LOST, detail, "Start at a later place" + OR_LOAD);
  }

  private static CaptureException ofAnotherServer(String detail) {
    return new CaptureException(
        Reason.SOURCE_CHANGED,
        detail + " So it is a place of another server.",
        "Give a place of this source" + OR_LOAD);
  }

  private static String baseName(BinlogPlace place) {
    return place.file().substring(0, place.file().lastIndexOf('.'));
  }
}
