package io.sharedcapture.store.internal.state;

import io.sharedcapture.error.Problem;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.values.internal.bytes.ByteReader;
import java.util.Objects;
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

  /** Returns the resume point of a log that was found sound. */
  public ResumePoint point() {
    return ResumePoint.read(new ByteReader(Objects.requireNonNull(resumePoint)));
  }

  /** One owner's term. */
  public record Epoch(long number, long token) {}
}
