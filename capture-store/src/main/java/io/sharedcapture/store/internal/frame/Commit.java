package io.sharedcapture.store.internal.frame;

import io.sharedcapture.change.SourceTransaction;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * A committed source transaction and the positions that it was given.
 *
 * @param origin the GTID without its number, or the binlog file
 * @param number the GTID's number, or the offset in that file
 * @param micros the commit time, in microseconds since 1970
 * @param positions how many positions it takes, over all streams
 */
public record Commit(String origin, long number, long micros, long firstPosition, long positions) {
  public SourceTransaction toTransaction() {
    return new SourceTransaction(
        origin + ":" + number, Instant.EPOCH.plus(micros, ChronoUnit.MICROS));
  }
}
