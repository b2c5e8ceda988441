package io.sharedcapture.core.internal.binlog;

import io.sharedcapture.store.internal.frame.ResumePoint;

/** Compares resume points, which may be of different servers. */
public final class Points {

  private Points() {}

  /** Returns whether all that was read up to one point is known to be read at another. */
  public static boolean covers(ResumePoint later, ResumePoint earlier) {
    if (!later.serverUuid().isEmpty() && later.serverUuid().equals(earlier.serverUuid())) {
      return later.place().hasReached(earlier.place());
    }
    return !earlier.anonymous()
        && !earlier.gtids().isEmpty()
        && GtidSet.parse(later.gtids()).containsAll(GtidSet.parse(earlier.gtids()));
  }
}
