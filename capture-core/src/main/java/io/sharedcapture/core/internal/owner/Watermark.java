package io.sharedcapture.core.internal.owner;

import io.sharedcapture.core.internal.CaptureSettings;
import io.sharedcapture.core.internal.marker.ControlTable;
import io.sharedcapture.core.internal.marker.Marker;
import io.sharedcapture.core.internal.server.BinlogStatus;
import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.bytes.ByteReader;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.jdbc.Sql;
import io.sharedcapture.store.internal.log.Chain;
import io.sharedcapture.store.internal.log.Root;
import io.sharedcapture.store.internal.registry.ReaderWait;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/** Waits for the stored resume point to pass the source's present, whichever process reads. */
public record Watermark(StoreParts store, CaptureSettings settings) {
  private record Mark(String serverUuid, BinlogPlace place) {}

  public void await(Duration timeout) {
    ReaderWait wait = new ReaderWait(store, timeout);
    long token = root().map(Root::token).orElse(0L);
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
      if (!Source.isDenied(e) && !Source.isMissing(e)) {
        throw e;
      }
    }
    return mark;
  }

  private boolean hasPassed(Mark mark) {
    return root()
        .map(Root::resumePoint)
        .map(bytes -> ResumePoint.read(new ByteReader(bytes)))
        .filter(
            point ->
                point.serverUuid().equals(mark.serverUuid())
                    && point.place().hasReached(mark.place()))
        .isPresent();
  }

  private Optional<Root> root() {
    return store.use(tables -> tables.root().find());
  }
}
