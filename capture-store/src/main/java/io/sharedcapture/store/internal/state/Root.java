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

  /** Returns the row with another head. A commit ends the reader's problem. */
  public Root advancedTo(ResumePoint point, long frame, long position, long bytes) {
    return new Root(
        token,
        epoch,
        point.serverUuid(),
        point.toBytes(),
        frame,
        position,
        bytes,
        budgetBytes,
        registryVersion,
        null,
        now);
  }

  /** Returns the same row as if it were read at another time. */
  public Root at(long millis) {
    return new Root(
        token,
        epoch,
        sourceUuid,
        resumePoint,
        headFrame,
        headPosition,
        logBytes,
        budgetBytes,
        registryVersion,
        readerProblem,
        millis);
  }

  /**
   * Returns whether no frame was added or removed between two reads, and no subscription changed.
   */
  public boolean hasSameLogAs(Root other) {
    return epoch.equals(other.epoch)
        && headFrame == other.headFrame
        && logBytes == other.logBytes
        && registryVersion == other.registryVersion;
  }

  /** One owner's term. */
  public record Epoch(long number, long token) {}
}
