package io.sharedcapture.source.internal;

import io.sharedcapture.error.Problem;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the calls of the host's code, and lets another thread report one that hangs. That thread
 * may use the reader meanwhile, since the call cannot end while it does.
 */
final class HostCalls {
  private static final Logger LOG = LoggerFactory.getLogger(HostCalls.class);

  private final MergingReader reader;
  private final Duration limit;
  private @Nullable Supplier<String> work;
  private long began;
  private boolean stalled;

  HostCalls(MergingReader reader, Duration limit) {
    this.reader = reader;
    this.limit = limit;
  }

  /** Makes a call. {@code what} names it at the start of a sentence. */
  <T> T call(Supplier<String> what, Callable<T> call) throws Exception {
    enter(what);
    try {
      return call.call();
    } finally {
      leave();
    }
  }

  synchronized void reportIfStalled() {
    if (work != null && System.nanoTime() - began >= limit.toNanos()) {
      if (!stalled) {
        Problem problem = Failures.stalled(work.get(), limit);
        LOG.warn("The consumer is held up: {}", problem);
        reader.roster().stall(problem);
        stalled = true;
      }
      reader.report();
    }
  }

  private synchronized void enter(Supplier<String> what) {
    work = what;
    began = System.nanoTime();
  }

  private synchronized void leave() {
    Thread.interrupted(); // The thread is the library's, and only closing the consumer ends it.
    work = null;
    if (stalled) {
      stalled = false;
      reader.roster().stall(null);
    }
  }
}
