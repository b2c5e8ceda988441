package io.sharedcapture.core.internal.owner;

import io.sharedcapture.core.internal.CaptureSettings;
import io.sharedcapture.core.internal.binlog.GtidSet;
import io.sharedcapture.core.internal.marker.ControlTable;
import io.sharedcapture.core.internal.marker.Marker;
import io.sharedcapture.core.internal.server.BinlogStatus;
import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.core.internal.server.SourceFacts;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.check.ChainCheck;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.LogState;
import io.sharedcapture.store.internal.writing.Ownership;
import io.sharedcapture.store.internal.writing.WriteAccess;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What comes before reading: the checks of both servers, and the first or a new resume point. */
public record StartUp(WriteAccess store, CaptureSettings settings) {
  private static final Duration WAIT_FOR_REFUSED_READERS = Duration.ofSeconds(10);

  public List<String> acceptGap() {
    Inspection.Fit fit = requireFit();
    try (Ownership ownership =
        own(WAIT_FOR_REFUSED_READERS)
            .orElseThrow(() -> owned("Close it before accepting a gap."))) {
      return ownership.acceptGap(present(fit.source()));
    }
  }

  Source source() {
    return new Source(settings.source());
  }

  Optional<Ownership> own(Duration wait) {
    return store.own(settings.lease(), wait);
  }

  CaptureException owned(String remedy) {
    return new CaptureException(
        Reason.OWNED_ELSEWHERE, "Capture " + store.name() + " has a live reader.", remedy);
  }

  Inspection.Fit requireFit() {
    return Inspection.of(settings, store).requireFit();
  }

  LogState load(Ownership ownership, SourceFacts source, ChainCheck chains) {
    return ownership.load(chains, () -> present(source));
  }

  private void commitAMarker(Sql sql) throws SQLException {
    ControlTable control = new ControlTable(settings.controlTable(), 0);
    long began = System.nanoTime();
    while (!control.writeUnlessLocked(sql, new Marker.Sync())) {
      if (System.nanoTime() - began > settings.timeout().toNanos()) {
        throw new CaptureException(control.locked("Try again when that lock is released."), null);
      }
    }
  }

  /**
   * A transaction is in the binlog a moment before it is in {@code gtid_executed}. Commits are
   * ordered, so after a commit of its own this connection sees the GTIDs of all before the place.
   */
  private ResumePoint present(SourceFacts facts) {
    return source()
        .use(
            sql -> {
              BinlogPlace place = BinlogStatus.read(sql).end();
              commitAMarker(sql);
              return sql.first(
                      "SELECT @@server_uuid, @@global.gtid_executed, @@global.gtid_mode <> 'ON'",
                      row ->
                          new ResumePoint(
                              row.getString(1),
                              place,
                              0,
                              0,
                              GtidSet.parse(row.getString(2)).toString(),
                              row.getBoolean(3)))
                  .filter(present -> present.serverUuid().equals(facts.uuid()))
                  .orElseThrow(
                      () -> new SQLException("The address led to another server meanwhile"));
            });
  }
}
