package io.sharedcapture.store.internal.state;

import org.jspecify.annotations.Nullable;

/**
 * How far a subscription has been read, which is all that pruning asks of it. The rest are frame
 * numbers.
 *
 * @param released frames up to here are no longer needed
 * @param rewind the same for a rewind that the consumer has yet to make, or null
 */
public record Hold(
    long subscription,
    long stream,
    Registration.Phase phase,
    long start,
    long stop,
    long released,
    @Nullable Long rewind) {
  public boolean isDropped() {
    return phase == Registration.Phase.DROPPED;
  }

  /** Returns the last frame that it needs neither now nor after its rewind. */
  public long needsNothingUpTo() {
    return rewind == null ? released : Math.min(released, rewind);
  }

  /** Returns whether it has released its whole range. */
  public boolean isDrained() {
    return rewind == null && stop > 0 && released >= stop;
  }

  /** Returns whether it reads its last generation, and the stream goes on without it. */
  public boolean isLeftBehind() {
    return rewind == null
        && released >= start
        && (phase == Registration.Phase.SUSPENDED || phase == Registration.Phase.ENDED);
  }
}
