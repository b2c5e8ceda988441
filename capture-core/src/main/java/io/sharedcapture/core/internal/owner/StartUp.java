package io.sharedcapture.core.internal.owner;

import io.sharedcapture.core.internal.CaptureSettings;
import io.sharedcapture.core.internal.server.ControlTable;
import io.sharedcapture.core.internal.server.DefaultStore;
import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.core.internal.server.SourceFacts;
import io.sharedcapture.core.internal.server.Visibility;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.check.ChainCheck;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.LogState;
import io.sharedcapture.store.internal.writing.Ownership;
import io.sharedcapture.store.internal.writing.WriteAccess;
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
    if (settings.hasDefaultStore()) {
      new DefaultStore(settings.source()).requireNoCopy(); // The address may lead elsewhere by now.
    }
    return Inspection.of(settings, store).requireFit();
  }

  /** Creates the capture in a store that lacks it, unless it is known to have been there. */
  LogState load(Ownership ownership, SourceFacts source, ChainCheck chains, boolean wasThere) {
    return ownership.load(
        chains,
        () -> {
          if (wasThere) {
            throw new CaptureException(
                Reason.UNKNOWN_CAPTURE,
                "Capture " + store.name() + " was removed from its store while this process ran.",
                "Close it. Starting it again makes a new capture, without subscriptions.");
          }
          return present(source);
        });
  }

  Visibility visibility() {
    return new Visibility(new ControlTable(settings.controlTable()));
  }

  private ResumePoint present(SourceFacts facts) {
    long began = System.nanoTime();
    return source()
        .use(
            sql -> {
              Optional<ResumePoint> present = visibility().present(sql);
              for (; present.isEmpty(); present = visibility().present(sql)) {
                if (System.nanoTime() - began > settings.timeout().toNanos()) {
                  throw new CaptureException(
                      Reason.SOURCE_BUSY,
                      "A transaction on the source does not finish: it waits for a semi-synchronous replica, or is a long one that the source replicates.",
                      "Try again when it has committed.");
                }
              }
              return present
                  .filter(point -> point.serverUuid().equals(facts.uuid()))
                  .orElseThrow(
                      () -> new SQLException("The address led to another server meanwhile"));
            });
  }
}
