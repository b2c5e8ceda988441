package io.sharedcapture.core.internal.owner;

import io.sharedcapture.core.internal.CaptureSettings;
import io.sharedcapture.core.internal.marker.ControlTable;
import io.sharedcapture.core.internal.marker.Marker;
import io.sharedcapture.core.internal.server.BinlogStatus;
import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.registry.ReaderWait;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.writing.WriteAccess;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.sql.Sql;
import io.sharedcapture.values.internal.sql.SqlErrors;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;

/** Waits for the stored resume point to pass the source's present, whichever process reads. */
public record Watermark(WriteAccess store, CaptureSettings settings) {
  private record Mark(String serverUuid, BinlogPlace place) {}

  public void await(Duration timeout) {
    ReaderWait wait = store.readerWait(timeout);
    long token = store.root().map(Root::token).orElse(0L);
    Mark mark = new Source(settings.source()).use(sql -> mark(sql, token));
    if (!wait.until(Set.of(Chain.ACKS), () -> hasPassed(mark))) {
      throw wait.timedOut(
          mark.place().toString(),
          "It is behind, or reads another server than " + settings.source() + ".",
          "Repeat the call to go on waiting.");
    }
  }

  /** The marker makes the reader store its resume point at once, whatever tables have changed. */
  private Mark mark(Sql sql, long token) throws SQLException {
    String uuid = sql.first("SELECT @@server_uuid", row -> row.getString(1)).orElseThrow();
    Mark mark = new Mark(uuid, BinlogStatus.read(sql).end());
    try {
      new ControlTable(settings.controlTable(), token).writeUnlessLocked(sql, new Marker.Sync());
    } catch (SQLException e) {
      // Without it the reader gets there too, by its idle advance.
      if (!SqlErrors.isDenied(e) && !SqlErrors.isMissing(e)) {
        throw e;
      }
    }
    return mark;
  }

  private boolean hasPassed(Mark mark) {
    return store
        .root()
        .map(Root::resumePoint)
        .map(bytes -> ResumePoint.read(new ByteReader(bytes)))
        .filter(
            point ->
                point.serverUuid().equals(mark.serverUuid())
                    && point.place().hasReached(mark.place()))
        .isPresent();
  }
}
