package io.sharedcapture.core.internal.owner;

import io.sharedcapture.core.internal.boundary.BoundaryFinder;
import io.sharedcapture.core.internal.load.Loaders;
import io.sharedcapture.core.internal.parking.Parking;
import io.sharedcapture.core.internal.pattern.PatternWatch;
import io.sharedcapture.store.internal.writing.LogWriter;

/**
 * The threads that work beside the reader for the length of a term, once it has claimed the log.
 */
record SideThreads(
    LagNotice lag,
    BoundaryFinder boundaries,
    Loaders loaders,
    Retention retention,
    SourceWatch watch,
    PatternWatch patterns,
    Parking parking)
    implements AutoCloseable {
  void start(LogWriter log) {
    lag.start(log);
    watch.start();
    boundaries.start();
    loaders.start();
    retention.start();
    patterns.start();
    parking.start();
  }

  @Override
  public void close() {
    try (lag;
        boundaries;
        loaders;
        retention;
        patterns;
        parking) {
      watch.close();
    }
  }
}
