package io.sharedcapture.source.internal;

import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.TablePattern;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Tells whether a capture has some tables. It asks the store, since consumers of different tables
 * may share a sink, and remembers a yes.
 */
public final class StoredTables implements Predicate<TablePattern> {
  private final CaptureStore store;
  private final Set<String> found = new HashSet<>();

  public StoredTables(CaptureStore store) {
    this.store = store;
  }

  @Override
  public boolean test(TablePattern tables) {
    if (!found.contains(tables.text()) && isMeant(tables)) {
      found.add(tables.text());
    }
    return found.contains(tables.text());
  }

  private boolean isMeant(TablePattern tables) {
    return store.subscriptions().stream().anyMatch(each -> tables.matches(each.request().table()))
        || store.status().patterns().stream()
            .flatMap(each -> each.pattern().request().pattern().stream())
            .anyMatch(own -> own.text().equalsIgnoreCase(tables.text()));
  }
}
