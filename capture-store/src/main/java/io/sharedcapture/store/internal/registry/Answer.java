package io.sharedcapture.store.internal.registry;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.Signals;
import io.sharedcapture.store.internal.StoreParts;
import io.sharedcapture.store.internal.registry.Registration.Operation;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** One caller's wait for the reader, within one timeout. */
final class Answer {
  private static final Duration POLL = Duration.ofMillis(50);

  private final StoreParts store;
  private final Duration timeout;
  private final long began = System.nanoTime();

  Answer(StoreParts store, Duration timeout) {
    this.store = store;
    this.timeout = timeout;
  }

  /** A resume point exists before the first subscription does. */
  void awaitFirstStart() {
    if (!until(() -> store.use(tables -> tables.root().find()).isPresent())) {
      throw new CaptureException(
          Reason.TIMEOUT,
          "Capture " + store.name() + " has never been started, so nothing was saved.",
          "Check the capture's name, and start its reader.");
    }
  }

  /** Waits until the rows' intents of the given kinds are answered, and returns the rows then. */
  List<Registration> await(Intents.Saved saved, Set<Operation.Kind> kinds) {
    Map<Long, Registration> rows = new LinkedHashMap<>();
    Map<Long, Long> open = new HashMap<>();
    for (Registration row : saved.rows()) {
      rows.put(row.id(), row);
      if (kinds.contains(row.operation().kind())) {
        open.put(row.id(), row.operation().id());
      }
    }
    RegistryFeed feed = new RegistryFeed(store, saved.version());
    boolean answered =
        until(
            () -> {
              for (Registration row : open.isEmpty() ? List.<Registration>of() : feed.poll()) {
                Long operation = open.get(row.id());
                if (operation != null && !row.awaits(operation)) {
                  open.remove(row.id());
                  rows.put(row.id(), row);
                }
              }
              return open.isEmpty();
            });
    if (!answered) {
      throw timedOut(rows.values().stream().filter(row -> open.containsKey(row.id())).toList());
    }
    return List.copyOf(rows.values());
  }

  private boolean until(BooleanSupplier condition) {
    try (Signals.Waiter waiter = store.signals().newWaiter()) {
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

  private CaptureException timedOut(List<Registration> open) {
    String others = open.size() == 1 ? "" : " and " + (open.size() - 1) + " more";
    return new CaptureException(
        Reason.TIMEOUT,
        "The reader did not reach the boundary of "
            + open.get(0).name()
            + others
            + " in "
            + timeout.toMillis()
            + " ms. It may be stopped or behind, or DDL may hold the table's lock.",
        "The request stands: repeat the call to go on waiting, and see the status for the cause.");
  }
}
