package io.sharedcapture.store.internal.registry;

import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.Storage;
import java.util.List;
import java.util.Optional;

/** Follows the registry: one small query when nothing has changed, else the changed rows. */
public final class RegistryFeed {
  private final Storage store;
  private long version;

  /** Follows from a version on; 0 gives every row at first. */
  public RegistryFeed(Storage store, long version) {
    this.store = store;
    this.version = version;
  }

  /** Returns the rows that have changed since the last call. A row can come twice. */
  public List<Registration> poll() {
    return store.use(
        tables -> {
          Optional<Root> root = tables.root().find();
          if (root.isEmpty() || root.get().registryVersion() == version) {
            return List.of();
          }
          // A version that has gone back means a restored store.
          long from = root.get().registryVersion() < version ? 0 : version;
          List<Registration> changed = tables.subscriptions().changedAfter(from);
          version = root.get().registryVersion();
          return changed;
        });
  }

  public long version() {
    return version;
  }
}
