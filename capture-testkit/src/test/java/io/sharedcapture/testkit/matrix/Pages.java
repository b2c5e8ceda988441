package io.sharedcapture.testkit.matrix;

import io.sharedcapture.change.Change;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.Page;
import io.sharedcapture.store.CaptureStore;
import java.util.ArrayList;
import java.util.List;

/** Reads the log as a host would, page by page. */
final class Pages {
  private Pages() {}

  /** Returns a subscription's changes from its start, in the audit's words. */
  static List<String> changes(CaptureStore store, String name) {
    return read(store, name).stream().map(Audit::describe).toList();
  }

  static List<Change> read(CaptureStore store, String name) {
    CapturedLogSource source = CapturedLogSource.named(store, name);
    List<Change> changes = new ArrayList<>();
    for (Page page = source.read(source.startCursor()); ; page = source.read(page.next())) {
      changes.addAll(page.changes());
      if (page.atHead() || page.ended()) {
        return changes;
      }
    }
  }
}
