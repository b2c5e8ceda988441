package io.sharedcapture.store.internal.storage;

import io.sharedcapture.store.internal.state.Hold;
import io.sharedcapture.store.internal.state.Registration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The subscriptions. A row that was altered is refused, unless it is asked for as stored. */
public interface SubscriptionTable {
  /** A row as it was found; {@code registration} is null if it was altered. */
  record Stored(long id, String name, long stream, @Nullable Registration registration) {}

  List<Stored> stored();

  List<Stored> stored(Collection<Long> ids);

  List<Registration> all();

  List<Registration> find(Collection<Long> ids);

  List<Registration> onStreams(Collection<Long> streams);

  List<Registration> changedAfter(long version);

  /** Returns, oldest first, the subscriptions of these names that are not dropped. */
  List<Registration> named(Collection<String> names);

  /** Returns how far the subscriptions on these streams have been read. */
  List<Hold> holdsOn(Collection<Long> streams);

  /** Returns how far these subscriptions have been read. */
  List<Hold> holdsOf(Collection<Long> ids);

  /**
   * Returns some rows, last changed up to a registry version, that are dropped or have ended and
   * been replaced, and that no frame above their stream's floor names.
   */
  List<Long> unreferenced(long version);

  /** Writes whole rows. The caller holds the root's lock, and has read them under it. */
  void save(Collection<Registration> registrations, long version);

  void delete(long id);

  /** Returns the newest subscription of each of these names. */
  default Map<String, Registration> newest(Collection<String> names) {
    Map<String, Registration> newest = new HashMap<>();
    named(names).forEach(row -> newest.put(row.name(), row));
    return newest;
  }
}
