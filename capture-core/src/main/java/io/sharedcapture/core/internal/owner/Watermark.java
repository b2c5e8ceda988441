package io.sharedcapture.core.internal.owner;

import io.sharedcapture.core.internal.CaptureSettings;
import io.sharedcapture.core.internal.marker.ControlTable;
import io.sharedcapture.core.internal.marker.Marker;
import io.sharedcapture.core.internal.server.BinlogStatus;
import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.Signals;
import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.bytes.ByteReader;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.log.Chain;
import io.sharedcapture.store.internal.log.Root;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/** Waits for the stored resume point to pass the source's present, whichever process reads. */
public record Watermark(StoreParts store, CaptureSettings settings) {
  private static final Duration POLL = Duration.ofMillis(50);

  private record Mark(String serverUuid, BinlogPlace place) {}

  public void await(Duration timeout) {
    long began = System.nanoTime();
    try (Signals.Waiter waiter = store.signals().newWaiter()) {
      waiter.watch(Set.of(Chain.ACKS));
      Mark mark = mark();
      while (!hasPassed(mark)) {
        if (timeout.minusNanos(System.nanoTime() - began).isNegative()) {
          throw new CaptureException(
              Reason.TIMEOUT,
              "The reader did not reach " + mark.place() + " in " + timeout.toMillis() + " ms.",
              "Wait again, or mend what its status names.");
        }
        waiter.await(POLL);
      }
    }
  }

  /** The marker makes the reader store its resume point, even if only other tables have changed. */
  private Mark mark() {
    ControlTable control =
        new ControlTable(settings.controlTable(), root().map(Root::token).orElse(0L));
    return new Source(settings.source())
        .use(
            sql -> {
              String uuid =
                  sql.first("SELECT @@server_uuid", row -> row.getString(1)).orElseThrow();
              BinlogPlace place = BinlogStatus.read(sql).end();
              control.write(sql, new Marker.Sync());
              return new Mark(uuid, place);
            });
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
