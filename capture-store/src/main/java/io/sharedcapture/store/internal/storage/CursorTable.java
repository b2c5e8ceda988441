package io.sharedcapture.store.internal.storage;

import io.sharedcapture.store.SkippedChange;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.CursorRow;
import io.sharedcapture.store.internal.state.Registration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The consumers' side of subscriptions: their cursors, orders and skips. A runner's writes take
 * effect only while the row names that runner.
 */
public interface CursorTable {
  /**
   * What a subscription has yet to read.
   *
   * @param changesAtEnd the stream's count at the subscription's end
   * @param firstPosition that of its next frame, or 0 if that is no longer kept
   * @param storedAt when its oldest frame was stored
   */
  record Unread(long changesAtEnd, long firstPosition, long storedAt) {}

  Map<Long, CursorRow> all();

  Map<Long, CursorRow> find(Collection<Long> ids);

  void createIfMissing(List<Bookmark> cursors);

  /** Gives a runner those of these subscriptions that no live process consumes. */
  int claim(Collection<Long> ids, String lock, long runner);

  int unclaim(Collection<Long> ids, long runner);

  /** Moves a runner's cursors, and returns whether it still had them all. */
  boolean release(Collection<Bookmark> cursors, long runner);

  /** Moves a cursor that no runner has, never backwards. A reader of pages takes no rewind. */
  int releaseUnclaimed(Bookmark cursor);

  int report(Collection<Long> ids, long runner, CursorRow.@Nullable Report report);

  void askToRewind(Bookmark to);

  /** Clears a rewind that has been carried out, unless another has replaced it. */
  int rewound(Bookmark to);

  void askToResume(long subscription);

  int resumed(long subscription, long resumeId);

  /** Returns the positions that each of these subscriptions skips. */
  Map<Long, Set<Long>> skips(Collection<Long> ids);

  /** Records that a subscription's sink is not given a change, or those before a boundary. */
  int addSkip(Registration row, long position, String note, long now);

  void delete(long subscription);

  /** Lists all skips, oldest first. */
  List<SkippedChange> skipped();

  /** Returns whether a cursor has no subscription's row. */
  boolean hasStray();

  /** Returns what each subscription that is behind its end has yet to read. */
  Map<Long, Unread> unread(long now);
}
