package io.sharedcapture.core;

import io.sharedcapture.error.Problem;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * What this process's reader is doing. A standby updates no figure but the lag.
 *
 * @param health what it is doing
 * @param problem why it is not reading now
 * @param lastError the last problem that it had, even if that is over
 * @param lag the age of the oldest change that the source has committed and the log may lack,
 *     whichever process reads. It compares the source's clock with this one
 * @param lagChanges changes that it has read and not yet stored
 * @param storedChanges changes and loaded rows that it has stored since it was started
 * @param logBytes the bytes that count against the budget
 * @param budgetBytes the budget
 * @param warnings what puts the capture at risk without stopping it, such as a short binlog
 */
public record ReaderStatus(
    Health health,
    Optional<Problem> problem,
    Optional<Problem> lastError,
    Duration lag,
    long lagChanges,
    long storedChanges,
    long logBytes,
    long budgetBytes,
    List<Problem> warnings) {

  /** What a reader is doing. From every state but the last, it goes on by itself when it can. */
  public enum Health {
    /** It has yet to read or to stand by. */
    STARTING,
    /** Another process reads. This one takes over when that one goes. */
    STANDBY,
    /** It holds the capture and reads the binlog. */
    READING,
    /** The log's budget is spent. The problem names who holds it. */
    WAITING_FOR_ROOM,
    /** A server failed or stalled. */
    RECONNECTING,
    /** Reading on would not be safe. It needs a person. */
    REFUSED,
    /** The capture or its store was closed. */
    CLOSED
  }
}
