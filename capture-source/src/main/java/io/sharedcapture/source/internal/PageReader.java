package io.sharedcapture.source.internal;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.Page;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.internal.frame.Problems;
import io.sharedcapture.store.internal.reading.ReadAccess;
import io.sharedcapture.store.internal.reading.Seat;
import io.sharedcapture.store.internal.registry.Intents;
import io.sharedcapture.store.internal.scan.CursorCheck;
import io.sharedcapture.store.internal.scan.LogScan;
import io.sharedcapture.store.internal.scan.Mending;
import io.sharedcapture.store.internal.scan.StaleScanException;
import io.sharedcapture.store.internal.scan.Step;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.CursorRow;
import io.sharedcapture.store.internal.state.Registration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One subscription, page by page, with no claim. It keeps its last scan, so a page that follows the
 * last one costs no query of its own. That scan holds no connection.
 */
public final class PageReader {
  private final ReadAccess store;
  private final Subscription subscription;
  private final LogScan.Limits limits;
  private final AtomicReference<@Nullable Open> kept = new AtomicReference<>();

  /** Whether its caller began at the last release. One that began elsewhere may only be looking. */
  private volatile boolean goesOnFromRelease;

  /** A scan, the cursor that it goes on from, and when its subscription was last looked at. */
  private record Open(LogScan scan, Cursor at, Seat seat, long seenAt, long localChanges) {}

  public PageReader(ReadAccess store, Subscription subscription, LogScan.Limits limits) {
    this.store = store;
    this.subscription = subscription;
    this.limits = limits;
  }

  public Cursor start() {
    Seat seat = started();
    return Optional.ofNullable(seat.start())
        .orElseThrow(() -> refusal(CursorCheck.noStart(seat.subscription())))
        .toCursor();
  }

  public Cursor released() {
    return Optional.ofNullable(started().released())
        .orElseThrow(
            () ->
                refusal(
                    Problems.damage(
                        "The cursor of subscription "
                            + subscription.name()
                            + " is missing or altered.")))
        .toCursor();
  }

  public Cursor head() {
    return store.head(started().subscription().id()).toCursor();
  }

  public Page read(Cursor after) {
    Open open = goingOn(kept.getAndSet(null), after);
    Step step;
    try {
      step = open.scan().next(Long.MAX_VALUE);
    } catch (StaleScanException e) {
      return read(after);
    }
    Page page = page(step, after);
    if (!page.ended()) {
      kept.set(new Open(open.scan(), page.next(), open.seat(), open.seenAt(), open.localChanges()));
    }
    return page;
  }

  public void release(Cursor cursor) {
    Bookmark place = Bookmark.of(cursor);
    Open open = kept.get();
    if (open == null || !open.at().equals(cursor)) {
      Problem problem = store.check(Map.of(started().subscription(), place)).get(subscription.id());
      // One that is already pruned was released before.
      if (problem != null && problem.reason() != Reason.CURSOR_PRUNED) {
        throw refusal(problem);
      }
    }
    store.releaseUnclaimed(place);
  }

  /** Returns the last scan if it stands at the cursor and its orders still hold, or a new one. */
  private Open goingOn(@Nullable Open last, Cursor after) {
    long now = System.nanoTime();
    long localChanges = store.localChanges();
    boolean follows = last != null && last.at().equals(after);
    if (last != null
        && follows
        && last.localChanges() == localChanges
        && now - last.seenAt() < MergingReader.POLL.toNanos()) {
      return last;
    }
    Seat seat = started();
    askForLoad(seat.subscription(), Bookmark.of(after));
    CursorRow stored = seat.cursor();
    if (!follows) {
      goesOnFromRelease = Bookmark.of(after).equals(seat.released());
    }
    if (goesOnFromRelease
        && seat.subscription().isParked()
        && stored != null
        && stored.runner() != 0
        && stored.rewind() == null
        && stored.released() != null) {
      store.releaseUnclaimed(
          stored.released()); // The owner must not wait for a consumer that has left.
    }
    if (last != null
        && follows
        && last.seat().skips().equals(seat.skips())
        && last.seat().subscription().range().stream() == seat.subscription().range().stream()) {
      return new Open(last.scan(), after, seat, now, localChanges);
    }
    Bookmark from = Bookmark.of(after);
    Problem problem = store.check(Map.of(seat.subscription(), from)).get(subscription.id());
    if (problem != null) {
      throw refusal(problem);
    }
    return new Open(
        store.scan(
            List.of(
                new LogScan.Start(seat.subscription(), from, seat.skips(), Mending.ALL_COLUMNS)),
            limits),
        after,
        seat,
        now,
        localChanges);
  }

  /**
   * Asks for the rows of a load that a page has begun. One that was refused is the caller's to
   * mend.
   */
  private void askForLoad(Registration row, Bookmark place) {
    if (place.owed().isBegun() && place.generation() == row.generation() && row.problem() == null) {
      store.reloadOnce(List.of(row));
    }
  }

  private Page page(Step step, Cursor after) {
    if (step instanceof Step.Changes changes) {
      Bookmark next = changes.moved().isEmpty() ? Bookmark.of(after) : changes.moved().get(0);
      return new Page(
          changes.changes(),
          changes.cascades().stream().findFirst().map(TableEvent.class::cast),
          next.toCursor(),
          changes.endsTransaction(),
          changes.exhausted(),
          next.ended());
    } else if (step instanceof Step.Event event) {
      return new Page(
          List.of(), Optional.of(event.event()), event.after().toCursor(), true, false, false);
    }
    Bookmark stop =
        store
            .stopAfterDrop(started().subscription(), Bookmark.of(after))
            .orElseThrow(() -> refusal(((Step.Halt) step).problem()));
    return new Page(List.of(), Optional.empty(), stop.toCursor(), true, true, true);
  }

  private Seat started() {
    Seat seat = store.seats(List.of(subscription.id())).get(subscription.id());
    if (seat == null || seat.subscription().phase() == Registration.Phase.DROPPED) {
      throw Intents.unknown(subscription.name());
    } else if (!seat.subscription().hasStarted()) {
      throw new CaptureException(
          Reason.SUBSCRIPTION_CONFLICT,
          "Subscription "
              + subscription.name()
              + " is "
              + seat.subscription().toSubscription().state()
              + ", and has nothing to read.",
          "Subscribe, and wait for that call to return.");
    }
    return seat;
  }

  private static CaptureException refusal(Problem problem) {
    return new CaptureException(problem, null);
  }
}
