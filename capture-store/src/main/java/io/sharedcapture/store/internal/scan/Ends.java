package io.sharedcapture.store.internal.scan;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.frame.Barrier;
import io.sharedcapture.store.internal.frame.Frame;
import io.sharedcapture.store.internal.frame.FrameKind;
import io.sharedcapture.store.internal.frame.Gap;
import io.sharedcapture.store.internal.frame.Link;
import io.sharedcapture.store.internal.frame.Problems;
import io.sharedcapture.store.internal.frame.SchemaSeal;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.storage.Tables;
import io.sharedcapture.values.internal.bytes.ByteReader;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** Finds a subscription's later boundaries without reading up to them. */
public record Ends(Tables tables, Registration row) {
  private static final int MOST_LOSSES = 2000;

  /** Returns the place after all that the log now holds for it. One that is suspended has none. */
  public Bookmark head() {
    if (row.range().stopFrame() != 0) {
      return stop();
    } else if (!row.isCapturing()) {
      throw new CaptureException(Objects.requireNonNull(row.problem()), null);
    }
    Chain chain = tables.streams().find(row.range().stream()).orElseThrow(() -> missing("log"));
    return new Bookmark(
        row.id(),
        row.generation(),
        chain.head(),
        tables.root().read().headPosition(),
        true,
        chain.changes(),
        row.phase() == Registration.Phase.LOADING,
        false);
  }

  /**
   * Returns the stop boundary, if the cursor stands just after its table was dropped, and no table
   * had that name at the stop. The gap that follows a drop then hides no row that is still there.
   */
  public Optional<Bookmark> stopAfterDrop(Bookmark cursor) {
    if (row.range().stopFrame() == 0 || cursor.generation() != row.generation()) {
      return Optional.empty();
    }
    boolean dropped =
        content(cursor.frame().number(), FrameKind.SCHEMA)
            .filter(seal -> SchemaSeal.readCause(seal) == SchemaSeal.Cause.DROPPED)
            .isPresent();
    return dropped
            && content(row.range().stopFrame(), FrameKind.BARRIER)
                .filter(barrier -> Barrier.read(barrier).tableGone())
                .isPresent()
        ? Optional.of(stop())
        : Optional.empty();
  }

  /** Returns why no rows follow a cursor, if it has read all and its table is gone or unknown. */
  public Optional<Problem> pauseAt(Bookmark cursor) {
    Problem shown = Objects.requireNonNull(row.problem());
    return tables
        .streams()
        .find(row.range().stream())
        .filter(chain -> chain.head().equals(cursor.frame()))
        .flatMap(chain -> content(chain.headSchema(), FrameKind.SCHEMA))
        .map(SchemaSeal::readCause)
        .filter(cause -> cause == SchemaSeal.Cause.DROPPED || cause == SchemaSeal.Cause.UNKNOWN)
        .map(
            cause ->
                cause == SchemaSeal.Cause.DROPPED
                    ? new Problem(Reason.TABLE_NOT_FOUND, shown.detail(), shown.remedy())
                    : shown);
  }

  /** Returns by position the losses from a frame on that no change lies between. */
  public Map<Long, Problem> lossesFrom(long frame) {
    Map<Long, Problem> losses = new TreeMap<>();
    for (Link link : Trail.of(tables, row).linksAfter(frame - 1, MOST_LOSSES)) {
      Optional<Gap> loss =
          content(link.number(), FrameKind.GAP)
              .map(Gap::read)
              .filter(gap -> gap.kind() == Gap.Kind.LOST_CHANGES);
      loss.ifPresent(gap -> losses.put(link.header().firstPosition(), gap.problem()));
      if (losses.isEmpty() || link.header().kind() == FrameKind.GROUP) {
        break;
      }
    }
    return losses;
  }

  /** Returns the place before the first load that begins after a cursor and is still kept. */
  public Optional<Bookmark> nextLoad(Bookmark cursor) {
    Trail trail = Trail.of(tables, row);
    long floor = trail.oldestKept().floor().number();
    for (long number : trail.barriersAfter(Math.max(floor, cursor.frame().number()), row.id())) {
      Optional<Barrier> load = loadAt(number);
      if (load.isPresent()) {
        return tables
            .frames()
            .link(number)
            .map(link -> Bookmark.before(link.header(), load.get().generation()));
      }
    }
    return Optional.empty();
  }

  private Optional<Barrier> loadAt(long number) {
    return content(number, FrameKind.BARRIER)
        .map(Barrier::read)
        .filter(barrier -> barrier.kind() == Barrier.Kind.START_LOAD);
  }

  private Optional<ByteReader> content(long number, FrameKind kind) {
    if (tables.frames().link(number).filter(link -> link.header().kind() == kind).isEmpty()) {
      return Optional.empty();
    }
    long token = tables.root().read().token();
    return Optional.ofNullable(tables.frames().frames(List.of(number)).get(number))
        .filter(frame -> frame.isIntact(token))
        .map(Frame::content);
  }

  private Bookmark stop() {
    return Bookmark.after(
        tables.frames().link(row.range().stopFrame()).orElseThrow(() -> missing("end")),
        row.id(),
        row.generation(),
        row.range().loadedFrame() == 0 && loadAt(row.range().startFrame()).isPresent(),
        true);
  }

  private CaptureException missing(String what) {
    return new CaptureException(
        Problems.damage("The " + what + " of " + row.name() + " is missing."), null);
  }
}
