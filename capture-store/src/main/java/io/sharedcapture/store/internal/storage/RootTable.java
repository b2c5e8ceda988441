package io.sharedcapture.store.internal.storage;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.store.internal.frame.Problems;
import io.sharedcapture.store.internal.state.Freshness;
import io.sharedcapture.store.internal.state.Root;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The capture's root row, and its owner's note. */
public interface RootTable {
  Optional<Root> find();

  default Root read() {
    return find().orElseThrow(RootTable::missing);
  }

  Optional<Root> lockIfPresent();

  /** Takes the lock that orders every change to the log and the registry. */
  default Root lock() {
    return lockIfPresent().orElseThrow(RootTable::missing);
  }

  /** Counts a change to the registry, and returns the version for the rows that it changes. */
  long nextRegistryVersion(Root locked);

  void create(String name);

  void claim(Root.Epoch epoch, long budgetBytes, @Nullable Problem standing);

  /**
   * Locks the row and moves its head on. It returns false and changes nothing unless the row {@link
   * Root#hasSameLogAs} it had, in a format that this library knows.
   */
  boolean advance(Root was, Root next);

  /** Moves on the head of a row that the caller has locked. */
  default void advanceLocked(Root was, Root next) {
    if (!advance(was, next)) {
      throw new IllegalStateException("The root row changed under its lock");
    }
  }

  void free(long bytes);

  /** Records why an owner is not reading, unless another has taken over. */
  int report(Root.Epoch epoch, @Nullable Problem problem);

  /** Records why nobody is reading, unless someone holds the owner's lock. */
  int reportIfUnowned(Problem problem);

  /** Returns whether a reader in any process holds the capture now. */
  boolean isOwned();

  /** Returns whether any session on the store's server holds a named lock. */
  boolean isLockHeld(String name);

  /** Records how far the owner has come. A time of 0 leaves the last one. */
  void note(Freshness.Note note);

  /** Returns an owner's last note. A store of format 1 has none. */
  Optional<Freshness.Note> lastNote();

  private static CaptureException missing() {
    return new CaptureException(Problems.damage("The capture's root row is missing."), null);
  }
}
