package io.sharedcapture.store.internal.storage;

import io.sharedcapture.store.internal.state.NamedHold;
import java.util.Collection;
import java.util.List;

/** The named holds. A store that has yet to be migrated has none, and takes none. */
public interface HoldTable {
  /** Returns the holds on these subscriptions that have not lapsed. */
  List<NamedHold> on(Collection<Long> subscriptions, long now);

  /** Returns the names of the holds that have lapsed, or of those that have not. */
  List<String> names(boolean lapsed, long now);

  /** Adds holds, in place of any of the same name on the same subscription. */
  void save(Collection<NamedHold> holds);

  void delete(String name);
}
