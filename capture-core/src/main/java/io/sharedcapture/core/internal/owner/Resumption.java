package io.sharedcapture.core.internal.owner;

import io.sharedcapture.core.internal.binlog.DumpReader;
import io.sharedcapture.core.internal.binlog.DumpStart;
import io.sharedcapture.core.internal.binlog.GtidSet;
import io.sharedcapture.core.internal.server.BinlogStatus;
import io.sharedcapture.core.internal.server.Replication;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Decides whether a source still holds everything after the resume point. It never picks a newer
 * place.
 *
 * <pre>
 * the same server, and the file reaches the place      by place; the fingerprint is checked next
 * the same server, which purged exactly what was read  by GTIDs
 * the same server, otherwise                           BINLOG_LOST
 * another server that lacks a GTID, or GTIDs are off   SOURCE_CHANGED
 * another server that purged what was not read         BINLOG_LOST
 * another server, otherwise                            by GTIDs
 * </pre>
 */
final class Resumption {
  /** How long a replica is given to apply what was read from another server. */
  private static final int SECONDS_TO_CATCH_UP = 5;

  private record Gtids(boolean on, String lacking, boolean purgedOnlyRead, String purged) {}

  private Resumption() {}

  static DumpStart decide(Sql sql, String serverUuid, ResumePoint resumePoint) throws SQLException {
    BinlogPlace place = resumePoint.place();
    Gtids gtids = gtids(sql, resumePoint);
    boolean comparable = gtids.on() && !resumePoint.anonymous() && !resumePoint.gtids().isEmpty();
    if (serverUuid.equals(resumePoint.serverUuid())) {
      Optional<Long> size = sizeOf(sql, place.file());
      if (size.isPresent() && size.get() >= place.offset()) {
        return new DumpStart.AtPlace(resumePoint);
      } else if (size.isPresent() || !comparable || !gtids.purged().equals(resumePoint.gtids())) {
        throw DumpReader.lost(
            "The source's binlog no longer has "
                + place
                + ", where reading must go on: it was purged or reset.");
      }
    } else if (!comparable) {
      throw changed(serverUuid, "without GTIDs it cannot be matched to the one before.", "");
    } else if (!gtids.lacking().isEmpty() && !catchesUp(sql, gtids.lacking())) {
      throw changed(
          serverUuid,
          "lacks transactions that were read from the one before: " + gtids.lacking() + ".",
          "A replica that is only behind can be read once it has applied them. ");
    } else if (!gtids.purgedOnlyRead()) {
      throw DumpReader.lost(
          "The new source, server "
              + serverUuid
              + ", has purged transactions that were not read yet.");
    }
    return new DumpStart.AfterGtids(resumePoint.gtids(), BinlogStatus.read(sql).end());
  }

  private static boolean catchesUp(Sql sql, String gtids) throws SQLException {
    for (int second = 0;
        second < SECONDS_TO_CATCH_UP && Replication.read(sql).isReplica();
        second++) {
      if (sql.number("SELECT WAIT_FOR_EXECUTED_GTID_SET(?, 1)", gtids) == 0) {
        return true;
      }
    }
    return false;
  }

  private static CaptureException changed(String serverUuid, String how, String hope) {
    return new CaptureException(
        Reason.SOURCE_CHANGED,
        "The source is now server " + serverUuid + ", and " + how,
        hope
            + "Point the capture at its old source, or at a replica that has all of its GTIDs, or accept the gap.");
  }

  private static Gtids gtids(Sql sql, ResumePoint resumePoint) throws SQLException {
    return sql.first(
            """
            SELECT @@global.gtid_mode = 'ON', GTID_SUBTRACT(?, @@global.gtid_executed),
                   GTID_SUBSET(@@global.gtid_purged, ?), @@global.gtid_purged""",
            row ->
                new Gtids(
                    row.getBoolean(1),
                    GtidSet.parse(row.getString(2)).toString(),
                    row.getBoolean(3),
                    GtidSet.parse(row.getString(4)).toString()),
            resumePoint.gtids(),
            resumePoint.gtids())
        .orElseThrow();
  }

  private static Optional<Long> sizeOf(Sql sql, String file) throws SQLException {
    return sql
        .list("SHOW BINARY LOGS", row -> new BinlogPlace(row.getString(1), row.getLong(2)))
        .stream()
        .filter(end -> end.file().equals(file))
        .map(BinlogPlace::offset)
        .findFirst();
  }
}
