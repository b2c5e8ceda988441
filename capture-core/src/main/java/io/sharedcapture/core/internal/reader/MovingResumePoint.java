package io.sharedcapture.core.internal.reader;

import io.sharedcapture.core.internal.binlog.DumpStart;
import io.sharedcapture.core.internal.binlog.EventEnd;
import io.sharedcapture.core.internal.binlog.GtidSet;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The resume point as it moves. It becomes text only when a commit needs it. */
final class MovingResumePoint {
  private final String serverUuid;
  private final DumpStart start;
  private final GtidSet gtids;
  private boolean anonymous;
  private @Nullable EventEnd end;

  MovingResumePoint(ResumePoint from, String serverUuid, DumpStart start) {
    this.serverUuid = serverUuid;
    this.start = start;
    this.gtids = GtidSet.parse(from.gtids());
    this.anonymous = from.anonymous();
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

  ResumePoint now() {
    EventEnd at = Objects.requireNonNull(end);
    BinlogPlace place = new BinlogPlace(at.file(), at.offset());
    boolean placeHolds =
        !(start instanceof DumpStart.AfterGtids byGtids) || place.hasReached(byGtids.serverEnd());
    return new ResumePoint(
        placeHolds ? serverUuid : "",
        place,
        at.size(),
        at.fingerprint(),
        gtids.toString(),
        anonymous);
  }
}
