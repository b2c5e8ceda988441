package io.sharedcapture.core.internal.owner;

import io.sharedcapture.core.internal.load.Loaders;
import io.sharedcapture.core.internal.marker.MarkerWriter;
import io.sharedcapture.core.internal.pattern.PatternWatch;
import io.sharedcapture.store.internal.writing.LogWriter;

/**
 * The threads that work beside the reader for the length of a term, once it has claimed the log.
 */
record SideThreads(
    LagNotice lag,
    MarkerWriter markers,
    Loaders loaders,
    Retention retention,
    SemiSync semiSync,
    PatternWatch patterns)
    implements AutoCloseable {
  void start(LogWriter log) {
    lag.start(log);
    semiSync.start();
    markers.start();
    loaders.start();
    retention.start();
    patterns.start();
  }

  @Override
  public void close() {
    try (lag;
        markers;
        loaders;
        retention;
        patterns) {
      semiSync.close();
    }
  }
}
