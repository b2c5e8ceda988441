package io.sharedcapture.store.internal.writing;

import io.sharedcapture.store.internal.scan.Ends;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.PatternRow;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.store.internal.storage.Tables;
import java.util.List;

/**
 * Releases, for the subscriptions that listeners share, whatever is stored. So they hold back no
 * log however slow a listener is, and only the replay window keeps changes for them.
 */
public final class ListenerCursors {
  private final Storage store;
  private List<Bookmark> heads = List.of();
  private long frame;

  private record Seen(List<Bookmark> heads, long frame) {}

  ListenerCursors(Storage store) {
    this.store = store;
  }

  /** Releases what the last call found, which a listener that keeps up has read by now. */
  public void advance() {
    store.write(tables -> heads.forEach(tables.cursors()::releaseUnclaimed));
    Seen seen = store.snapshot(this::look);
    heads = seen.heads();
    frame = seen.frame();
  }

  private Seen look(Tables tables) {
    List<Long> moved =
        tables.streams().movedAfter(frame).stream()
            .map(Chain::stream)
            .filter(id -> id != Chain.ACKS)
            .toList();
    return new Seen(
        tables.subscriptions().onStreams(moved).stream()
            .filter(row -> row.isCapturing() && row.name().startsWith(PatternRow.OF_LISTENERS))
            .map(row -> new Ends(tables, row).head())
            .toList(),
        tables.root().read().headFrame());
  }
}
