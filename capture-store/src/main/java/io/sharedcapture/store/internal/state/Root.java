package io.sharedcapture.store.internal.state;

import io.sharedcapture.error.Problem;
import org.jspecify.annotations.Nullable;

/**
 * A capture's root row.
 *
 * @param now the store's clock when the row was read, in milliseconds since 1970
 */
public record Root(
    long token,
    Epoch epoch,
    String sourceUuid,
    byte @Nullable [] resumePoint,
    long headFrame,
    long headPosition,
    long logBytes,
    long budgetBytes,
    long registryVersion,
    @Nullable Problem readerProblem,
    long now) {

  /** One owner's term. */
  public record Epoch(long number, long token) {}
}
