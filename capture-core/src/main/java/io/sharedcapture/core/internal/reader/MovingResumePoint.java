package io.sharedcapture.core.internal.reader;

import io.sharedcapture.core.internal.binlog.DumpStart;
import io.sharedcapture.core.internal.binlog.EventEnd;
import io.sharedcapture.core.internal.binlog.GtidSet;
import io.sharedcapture.core.internal.binlog.Points;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import org.jspecify.annotations.Nullable;

/** The resume point as it moves. It becomes text only when a commit needs it. */
final class MovingResumePoint {
  private final String serverUuid;
  private final DumpStart start;
  private final GtidSet gtids;
  private boolean anonymous;
  private EventEnd end;

  MovingResumePoint(ResumePoint from, String serverUuid, DumpStart start) {
    this.serverUuid = serverUuid;
    this.start = start;
    this.gtids = GtidSet.parse(from.gtids());
    this.anonymous = from.anonymous();
    BinlogPlace place = from.place();
    this.end =
        new EventEnd(place.file(), place.offset(), from.lastEventSize(), from.fingerprint(), 0);
  }

  void pass(@Nullable Origin transaction, EventEnd at) {
    end = at;
    if (transaction != null) {
      anonymous = !transaction.isGtid();
      if (transaction.isGtid()) {
        gtids.add(transaction.name(), transaction.number());
      }
    }
  }

  BinlogPlace place() {
    return end.place();
  }

  /** Says what {@link Points#covers} does, without making text while a place can tell. */
  boolean covers(ResumePoint other) {
    return (start instanceof DumpStart.AtPlace && serverUuid.equals(other.serverUuid()))
        ? place().hasReached(other.place())
        : Points.covers(now(), other);
  }

  ResumePoint now() {
    BinlogPlace place = place();
    boolean placeHolds =
        !(start instanceof DumpStart.AfterGtids byGtids) || place.hasReached(byGtids.serverEnd());
    return new ResumePoint(
        placeHolds ? serverUuid : "",
        place,
        end.size(),
        end.fingerprint(),
        gtids.toString(),
        anonymous);
  }
}
