package io.sharedcapture.source;

import io.sharedcapture.error.Problem;
import java.util.Optional;

/**
 * A running listener, from {@link CapturedLogSource#listen}. It recovers from every failure by
 * itself. Any thread may call its methods. Only the library implements this interface.
 */
public interface LogListener extends AutoCloseable {
  /**
   * Returns what keeps changes from it now: the store is out of reach, no process reads the source,
   * or a table cannot be captured. A cache may be out of date meanwhile. It asks no server.
   */
  Optional<Problem> problem();

  /** Stops after the present call, and removes what only this listener needed from the store. */
  @Override
  void close();
}
