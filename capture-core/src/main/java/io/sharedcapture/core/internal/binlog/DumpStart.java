package io.sharedcapture.core.internal.binlog;

import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;

/** How the source is asked for what follows a resume point. */
public sealed interface DumpStart {
  /** By file and offset, on the server that the resume point is of. */
  record AtPlace(ResumePoint resumePoint) implements DumpStart {
    private static final long FIRST_EVENT = 4;
    private static final long LARGEST_ON_THE_WIRE = 0xFFFF_FFFFL;

    /** Returns where to ask for: at the last event that was read, so as to check it. */
    public BinlogPlace place() {
      long offset = resumePoint.place().offset() - resumePoint.lastEventSize();
      return new BinlogPlace(
          resumePoint.place().file(), offset > LARGEST_ON_THE_WIRE ? FIRST_EVENT : offset);
    }
  }

  /**
   * By GTIDs, on a server that has them all.
   *
   * @param serverEnd the end of that server's binlog at this time. Transactions that were read may
   *     lie anywhere before it, so only from there on does a place say what has been read
   */
  record AfterGtids(String gtids, BinlogPlace serverEnd) implements DumpStart {}
}
