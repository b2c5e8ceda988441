package io.sharedcapture.source.internal;

import io.sharedcapture.store.internal.threads.Worker;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A thread that does a reader's chores ten times a second, whatever the host's thread is at. */
final class Bookkeeper implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Bookkeeper.class);

  private final Worker worker;

  Bookkeeper(Runnable chores) {
    worker = new Worker("bookkeeper", true, () -> run(chores));
  }

  void start() {
    worker.start();
  }

  @Override
  public void close() {
    worker.stop();
  }

  private void run(Runnable chores) {
    while (worker.pause(MergingReader.POLL)) {
      try {
        chores.run();
      } catch (RuntimeException e) {
        LOG.debug("The store could not be told; that is tried again", e);
      }
    }
  }
}
