package io.sharedcapture.store.internal.state;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.frame.ParkedPlace;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A stream whose later changes wait in the source's binlog.
 *
 * @param keptSeconds how long the source keeps its binlog; 0 if that is for ever or not known
 * @param problem why those changes cannot be read
 */
public record ParkedStream(
    long stream, ParkedPlace place, long keptSeconds, @Nullable Problem problem) {

  /** Returns the earliest time at which the source purges what the stream needs by itself. */
  public Optional<Instant> expiry() {
    return keptSeconds == 0 || place.completeTo() == 0
        ? Optional.empty()
        : Optional.of(Instant.ofEpochMilli(place.completeTo()).plusSeconds(keptSeconds));
  }

  /** Returns its problem, or a warning once half of the time until the purge has gone. */
  public Optional<Problem> warning(long nowMillis) {
    if (problem != null
        || expiry().isEmpty()
        || nowMillis - place.completeTo() < keptSeconds * 500) {
      return Optional.ofNullable(problem);
    }
    return Optional.of(
        new Problem(
            Reason.BINLOG_EXPIRING,
            "Its changes wait in the source's binlog, which is kept for "
                + keptSeconds
                + " s, and over half of that time has gone.",
            "Run or resume its consumer, or raise binlog_expire_logs_seconds."));
  }
}
