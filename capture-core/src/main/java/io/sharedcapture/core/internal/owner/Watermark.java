package io.sharedcapture.core.internal.owner;

import io.sharedcapture.core.internal.CaptureSettings;
import io.sharedcapture.core.internal.binlog.GtidSet;
import io.sharedcapture.core.internal.server.BinlogStatus;
import io.sharedcapture.core.internal.server.ControlConnection;
import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.registry.ReaderWait;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.writing.ParkingAccess;
import io.sharedcapture.store.internal.writing.WriteAccess;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Waits for the stored resume point to pass the source's present, whichever process reads.
 *
 * <p>A reader stores that point only every few seconds while no subscribed table changes, and not
 * at all for a store's own writes. So the caller asks for it: directly if the reader runs in this
 * process, and otherwise by holding a named lock on the source, which the reader looks for.
 *
 * @param localReader asks this process's reader, and returns false if it has none
 */
public record Watermark(
    WriteAccess store, CaptureSettings settings, Predicate<BinlogPlace> localReader) {
  static final String WAITERS = "waiters";

  /** The source's present. The GTIDs are empty unless every transaction has one. */
  private record Mark(String serverUuid, BinlogPlace place, String gtids) {
    /** The reader may be on a replica of this server, or on its primary. */
    boolean isPassedBy(ResumePoint point) {
      return point.serverUuid().equals(serverUuid)
          ? point.place().hasReached(place)
          : !gtids.isEmpty() && GtidSet.parse(point.gtids()).containsAll(GtidSet.parse(gtids));
    }
  }

  public void await(Duration timeout) {
    ReaderWait wait = store.readerWait(timeout);
    String lock = ControlConnection.lock(store.root().map(Root::token).orElse(0L), WAITERS);
    Source source = new Source(settings.source());
    Mark mark = source.use(Watermark::mark);
    try (var waiting = new ControlConnection(source, mark.serverUuid(), lock, settings.lease())) {
      if (!wait.until(Set.of(Chain.ACKS), () -> hasPassedOrAsk(mark, waiting))) {
        throw wait.timedOut(
            mark.place().toString(),
            "It is behind, or reads another server than " + settings.source() + ".",
            "Repeat the call to go on waiting.");
      }
    }
    ParkingAccess parking = store.parking();
    if (!wait.until(
        Set.of(), () -> !parking.anyIsParked() || !parking.census().isFillingAStart())) {
      throw wait.timedOut(
          "the present for a subscription that starts in the past",
          "It is still catching up.",
          "Repeat the call to go on waiting.");
    }
  }

  private static Mark mark(Sql sql) throws SQLException {
    BinlogPlace place = BinlogStatus.read(sql).end();
    return sql.first(
            "SELECT @@server_uuid, IF(@@global.gtid_mode = 'ON', @@global.gtid_executed, '')",
            row -> new Mark(row.getString(1), place, row.getString(2)))
        .orElseThrow();
  }

  private boolean hasPassedOrAsk(Mark mark, ControlConnection waiting) {
    boolean passed =
        store
            .root()
            .map(Root::resumePoint)
            .map(bytes -> ResumePoint.read(new ByteReader(bytes)))
            .filter(mark::isPassedBy)
            .isPresent();
    try {
      if (!passed && !localReader.test(mark.place()) && waiting.isReady()) {
        waiting.use(sql -> sql.number("SELECT 1")); // The server ends a silent session.
      }
    } catch (SQLException | CaptureException e) {
      waiting.close(); // It is tried again, and the reader may get there unasked.
    }
    return passed;
  }
}
