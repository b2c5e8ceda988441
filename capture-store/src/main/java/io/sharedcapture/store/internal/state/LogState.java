package io.sharedcapture.store.internal.state;

import io.sharedcapture.store.internal.frame.Prepared;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.frame.SchemaSeal;
import java.util.List;

/**
 * All that a reader needs in order to resume, as of the resume point.
 *
 * @param streams those that are not parked and have a live subscription, the one that was sealed
 *     longest ago first
 */
public record LogState(
    Root root, ResumePoint resumePoint, List<Stream> streams, List<Prepared> prepared) {

  /** A stream, its schema and its live subscriptions. */
  public record Stream(long id, SchemaSeal seal, List<Registration> subscriptions) {}
}
