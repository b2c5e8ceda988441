package io.sharedcapture.store.internal.registry;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.SkippedChange;
import io.sharedcapture.store.internal.frame.Link;
import io.sharedcapture.store.internal.scan.CursorCheck;
import io.sharedcapture.store.internal.scan.Ends;
import io.sharedcapture.store.internal.scan.LogScan;
import io.sharedcapture.store.internal.scan.Step;
import io.sharedcapture.store.internal.scan.Trail;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.CursorRow;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.store.internal.storage.Tables;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An operator's orders to a consumer. They wait in the store for whichever process runs it. */
public record ConsumerCommands(Storage store) {
  private static final int MAX_NOTE_LENGTH = 10_000;

  private interface Command {
    void save(Tables tables, Root root, Registration row);
  }

  public void resume(String name) {
    order(
        name,
        (tables, root, row) -> {
          CursorRow cursor = tables.cursors().find(List.of(row.id())).get(row.id());
          Problem problem = cursor == null ? null : cursor.problem();
          // Without a stop to end, a resume must not lie in wait for the next schema change.
          if (problem != null && problem.reason() != Reason.GAP) {
            tables.cursors().askToResume(row.id());
          } else if (problem != null && !passLosses(tables, root, row)) {
            throw new CaptureException(problem, null);
          } else if (problem == null && cursor != null && !cursor.consumed()) {
            passLosses(tables, root, row); // Whoever reads pages reports no stop.
          }
        });
  }

  /** Gives up on record the changes that are missing just ahead, and returns whether any are. */
  private static boolean passLosses(Tables tables, Root root, Registration row) {
    CursorRow cursor = tables.cursors().find(List.of(row.id())).get(row.id());
    if (cursor == null || cursor.released() == null) {
      return false;
    }
    // A reader can have stopped beyond what it has released.
    CursorRow.StopMark stop = cursor.report() == null ? null : cursor.report().stop();
    long reached = Math.max(cursor.released().position(), stop == null ? 0 : stop.position());
    long next = Trail.of(tables, row).firstReaching(cursor.released().releasedFrame(), reached + 1);
    Map<Long, Problem> losses = next == 0 ? Map.of() : new Ends(tables, row).lossesFrom(next);
    losses.forEach(
        (position, loss) ->
            tables
                .cursors()
                .addSkip(
                    row,
                    position,
                    "A resume went past lost changes. " + loss.detail() + " [GAP]",
                    root.now()));
    return !losses.isEmpty();
  }

  public void rewind(String name, Cursor cursor) {
    order(name, (tables, root, row) -> rewind(tables, row, Bookmark.of(cursor)));
  }

  public void rewind(String name, Instant since) {
    order(name, (tables, root, row) -> rewind(tables, row, bookmarkAt(tables, row, since)));
  }

  public void skip(String name, long version, String note) {
    order(
        name,
        (tables, root, row) -> {
          if (note.isBlank() || note.length() > MAX_NOTE_LENGTH) {
            throw invalid(
                "The note is blank or has over " + MAX_NOTE_LENGTH + " characters.",
                "Say briefly why.");
          }
          if (!isUnreadChange(tables, row, version)) {
            throw invalid(
                "Subscription " + name + " has no unread change with version " + version + ".",
                "Take the version from the change that the sink cannot write.");
          }
          tables.cursors().addSkip(row, version, note, root.now());
        });
  }

  public List<SkippedChange> skipped() {
    return store.use(tables -> tables.cursors().skipped());
  }

  private void order(String name, Command command) {
    store.transaction(
        tables -> {
          Root root = tables.root().lockIfPresent().orElseThrow(() -> Intents.unknown(name));
          Registration row = Intents.newest(tables, name);
          if (!row.hasStarted()) {
            throw Intents.conflict(
                "Subscription " + name + " has not started.", "Wait until it has.");
          }
          command.save(tables, root, row);
          // Saving the row under a new version is what makes its runner look.
          tables.subscriptions().save(List.of(row), tables.root().nextRegistryVersion(root));
          return row;
        });
    store.signals().registryChanged();
  }

  private static void rewind(Tables tables, Registration row, Bookmark to) {
    Optional<Problem> problem = CursorCheck.one(tables, row, to);
    if (problem.isPresent()) {
      throw new CaptureException(problem.get(), null);
    }
    Bookmark released = released(tables, row);
    if (Trail.of(tables, row).lacksChunkAfter(to.releasedFrame(), row.id())) {
      throw new CaptureException(CursorCheck.pruned(row.name()), null);
    }
    if (released != null && to.isAfter(released)) {
      throw invalid(
          "That place is ahead of the consumer of " + row.name() + ", so changes would be lost.",
          "Rewind to an earlier place, or skip the one change that is in the way.");
    }
    tables.cursors().askToRewind(to);
  }

  /** Returns the place before the generation's first frame that was stored since a time. */
  private static Bookmark bookmarkAt(Tables tables, Registration row, Instant since) {
    Registration.Range range = row.range();
    Trail trail = Trail.of(tables, row);
    long number = trail.lastStoredBefore(range.startFrame(), since.toEpochMilli());
    Optional<Link> last =
        tables.frames().link(range.stopFrame() == 0 ? number : Math.min(number, range.stopFrame()));
    Chain chain = trail.oldestKept();
    if (last.isEmpty() && range.startFrame() > chain.floor().number()) {
      return startWithSomethingAfter(tables, row);
    }
    if (last.isEmpty() || last.get().number() < chain.floor().number()) {
      return atFloor(tables, row, chain, since);
    }
    return Bookmark.after(
        last.get(),
        row.id(),
        row.generation(),
        row.wasLoadingAt(number),
        last.get().number() == range.stopFrame());
  }

  /** Whoever asks for a time before the start wants changes that the log never had. */
  private static Bookmark startWithSomethingAfter(Tables tables, Registration row) {
    Bookmark start = CursorCheck.start(tables, row);
    Bookmark released = released(tables, row);
    if (released != null && released.changes() == start.changes() && row.load().rows() == 0) {
      throw invalid(
          "That time is before the start of "
              + row.name()
              + ", whose consumer has had no change since.",
          "The log holds nothing from before a subscription's start. Reload it to get the table's rows.");
    }
    return start;
  }

  private static @Nullable Bookmark released(Tables tables, Registration row) {
    CursorRow cursor = tables.cursors().find(List.of(row.id())).get(row.id());
    return cursor == null ? null : cursor.released();
  }

  /** Every frame that has been pruned was stored before the ACK chain's anchor. */
  private static Bookmark atFloor(Tables tables, Registration row, Chain chain, Instant since) {
    long anchor = tables.streams().find(Chain.ACKS).orElseThrow().floor().number();
    boolean allKept =
        tables
            .frames()
            .link(anchor)
            .filter(link -> link.header().storedAt() < since.toEpochMilli())
            .isPresent();
    if (!allKept
        || (row.range().stopFrame() != 0 && row.range().stopFrame() <= chain.floor().number())) {
      throw new CaptureException(CursorCheck.pruned(row.name()), null);
    }
    long position =
        tables.frames().linksOf(chain.stream(), chain.floor().number(), Long.MAX_VALUE, 1).stream()
            .map(next -> next.header().firstPosition() - 1)
            .findFirst()
            .orElse(tables.root().read().headPosition());
    return new Bookmark(
        row.id(),
        row.generation(),
        chain.floor(),
        position,
        true,
        chain.changes(),
        row.wasLoadingAt(chain.floor().number()),
        false);
  }

  private static boolean isUnreadChange(Tables tables, Registration row, long version) {
    Bookmark released = released(tables, row);
    if (released == null
        || version <= released.position()
        || (row.range().stopFrame() != 0 && version > row.range().stopPosition())) {
      return false;
    }
    long number = Trail.of(tables, row).firstReaching(released.releasedFrame(), version);
    // Other tables' versions lie between a frame's own, so only its rows can tell.
    return tables
        .frames()
        .link(number)
        .map(Link::header)
        .filter(frame -> frame.firstPosition() <= version)
        .map(
            frame ->
                new Bookmark(
                    row.id(),
                    row.generation(),
                    frame.previous(),
                    version - 1,
                    true,
                    0,
                    false,
                    false))
        .map(before -> List.of(new LogScan.Start(row, before, Set.of())))
        .map(start -> new LogScan(tables::within, start, new LogScan.Limits(1, 1)).next(version))
        .filter(
            step ->
                step instanceof Step.Changes next
                    && (next.changes().stream().anyMatch(change -> change.version() == version)
                        || next.cascades().stream().anyMatch(event -> event.version() == version)))
        .isPresent();
  }

  private static CaptureException invalid(String detail, String remedy) {
    return new CaptureException(Reason.INVALID_ARGUMENT, detail, remedy);
  }
}
