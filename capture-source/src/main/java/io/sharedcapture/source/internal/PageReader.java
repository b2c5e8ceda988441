package io.sharedcapture.source.internal;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.Page;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.log.Tables;
import io.sharedcapture.store.internal.registry.Intents;
import io.sharedcapture.store.internal.registry.Registration;
import io.sharedcapture.store.internal.scan.Bookmark;
import io.sharedcapture.store.internal.scan.CursorCheck;
import io.sharedcapture.store.internal.scan.Ends;
import io.sharedcapture.store.internal.scan.LogScan;
import io.sharedcapture.store.internal.scan.LogView;
import io.sharedcapture.store.internal.scan.Step;
import io.sharedcapture.store.internal.scan.StoreView;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** One subscription, page by page, each in one snapshot and with nothing kept between. */
public record PageReader(StoreParts store, Subscription subscription) {
  public Cursor start() {
    return store.snapshot(tables -> CursorCheck.start(tables, started(tables))).toCursor();
  }

  public Cursor head() {
    return store.snapshot(tables -> new Ends(tables, started(tables)).head()).toCursor();
  }

  public Page read(Cursor after, LogScan.Limits limits) {
    return store.snapshot(
        tables -> {
          Registration row = started(tables);
          Set<Long> skips =
              tables.cursors().skips(List.of(row.id())).getOrDefault(row.id(), Set.of());
          Bookmark from = checked(tables, row, after);
          Optional<Bookmark> stop = new Ends(tables, row).stopAfterDrop(from);
          if (stop.isPresent()) {
            return page(new Step.Changes(List.of(), List.of(stop.get()), true, true), from);
          }
          LogView.Source view = StoreView.within(tables);
          return page(
              new LogScan(view, List.of(new LogScan.Member(row, from, skips)), limits)
                  .next(Long.MAX_VALUE),
              from);
        });
  }

  public void release(Cursor cursor) {
    Bookmark bookmark = Bookmark.of(cursor);
    store.snapshot(
        tables -> {
          Registration row = started(tables);
          // One that is already pruned was released before.
          CursorCheck.one(tables, row, bookmark)
              .filter(problem -> problem.reason() != Reason.CURSOR_PRUNED)
              .ifPresent(PageReader::refuse);
          return row;
        });
    store.use(tables -> tables.cursors().releaseUnclaimed(bookmark));
  }

  private static Page page(Step step, Bookmark from) {
    if (step instanceof Step.Changes changes) {
      Bookmark next = changes.moved().isEmpty() ? from : changes.moved().get(0);
      return new Page(
          changes.changes(),
          Optional.empty(),
          next.toCursor(),
          changes.endsTransaction(),
          changes.exhausted(),
          next.ended());
    } else if (step instanceof Step.Event event) {
      return new Page(
          List.of(), Optional.of(event.event()), event.after().toCursor(), true, false, false);
    }
    throw new CaptureException(((Step.Halt) step).problem(), null);
  }

  private static Bookmark checked(Tables tables, Registration row, Cursor cursor)
      throws SQLException {
    Bookmark bookmark = Bookmark.of(cursor);
    CursorCheck.one(tables, row, bookmark).ifPresent(PageReader::refuse);
    return bookmark;
  }

  private static void refuse(Problem problem) {
    throw new CaptureException(problem, null);
  }

  private Registration started(Tables tables) throws SQLException {
    Registration row =
        tables.subscriptions().find(List.of(subscription.id())).stream()
            .filter(found -> found.phase() != Registration.Phase.DROPPED)
            .findFirst()
            .orElseThrow(() -> Intents.unknown(subscription.name()));
    if (!row.hasStarted()) {
      throw new CaptureException(
          Reason.SUBSCRIPTION_CONFLICT,
          "Subscription "
              + row.name()
              + " is "
              + row.toSubscription().state()
              + ", and has nothing to read.",
          "Subscribe, and wait for that call to return.");
    }
    return row;
  }
}
