package io.sharedcapture.store.internal.registry;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.store.internal.threads.Signals;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** One caller's wait for the reader, in whichever process that runs, within one timeout. */
public final class ReaderWait {
  private static final Duration POLL = Duration.ofMillis(50);

  private final Storage store;
  private final Duration timeout;
  private final long began = System.nanoTime();

  public ReaderWait(Storage store, Duration timeout) {
    this.store = store;
    this.timeout = timeout;
  }

  /**
   * Waits for a condition, and returns whether it came in time.
   *
   * @param streams those whose new frames are worth a look, as changes of the registry always are
   */
  public boolean until(Set<Long> streams, BooleanSupplier condition) {
    try (Signals.Waiter waiter = store.signals().newWaiter()) {
      waiter.watch(streams);
      while (!condition.getAsBoolean()) {
        Duration left = timeout.minusNanos(System.nanoTime() - began);
        if (left.isNegative()) {
          return false;
        }
        waiter.await(left.compareTo(POLL) < 0 ? left : POLL);
      }
      return true;
    }
  }

  /**
   * Returns the failure of a wait whose time has run out, with the cause that the store shows.
   *
   * @param goal what the reader did not reach
   * @param guess what may be the cause if the reader is live and reports nothing
   */
  public CaptureException timedOut(String goal, String guess, String remedy) {
    String cause =
        store.use(
            tables -> {
              Optional<Problem> problem = tables.root().find().map(Root::readerProblem);
              if (problem.isPresent()) {
                return problem.get().detail() + " " + problem.get().remedy();
              }
              return tables.root().isOwned() ? guess : "No process runs the reader now.";
            });
    return new CaptureException(
        Reason.TIMEOUT,
        "The reader did not reach " + goal + " in " + timeout.toMillis() + " ms. " + cause,
        remedy);
  }
}
