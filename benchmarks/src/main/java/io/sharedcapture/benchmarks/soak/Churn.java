package io.sharedcapture.benchmarks.soak;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.change.Row;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Subscriptions that come, load, stream for a while and go. Each checks that every row before a
 * change is the row that it was last given, which a lost or reordered change would break.
 */
final class Churn implements Runnable {
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  private final CaptureStore store;
  private final Random random;
  private final Consumer<String> failures;
  private final AtomicLong rounds = new AtomicLong();
  private volatile boolean stopped;

  Churn(CaptureStore store, long seed, Consumer<String> failures) {
    this.store = store;
    this.random = new Random(seed);
    this.failures = failures;
  }

  long rounds() {
    return rounds.get();
  }

  void stop() {
    stopped = true;
  }

  @Override
  public void run() {
    try {
      while (!stopped) {
        round("churn-" + rounds.get());
        rounds.incrementAndGet();
      }
    } catch (RuntimeException e) {
      failures.accept("churn failed: " + e);
    }
  }

  private void round(String name) {
    SubscriptionRequest all =
        SubscriptionRequest.of(
            name, "soak." + Roles.TABLES.get(random.nextInt(Roles.TABLES.size())));
    SubscriptionRequest request = random.nextBoolean() ? all : all.withColumns("n");
    Subscription subscription = repeated(() -> store.subscribe(List.of(request), PATIENCE).get(0));
    Replay replay = new Replay();
    try (LogConsumer consumer =
        CapturedLogSource.of(store, subscription)
            .consume(batch -> batch.changes().forEach(replay::apply))) {
      LockSupport.parkNanos(Duration.ofMillis(500 + random.nextInt(5000)).toNanos());
      repeated(() -> store.unsubscribe(name, PATIENCE));
      consumer.awaitEnd(PATIENCE);
    }
    repeated(
        () -> {
          store.drop(name);
          return name;
        });
  }

  /** Every call is idempotent, so one that met a killed store is made again. */
  private static <T> T repeated(Supplier<T> call) {
    while (true) {
      try {
        return call.get();
      } catch (CaptureException e) {
        if (e.reason() != Reason.STORE_UNAVAILABLE) {
          throw e;
        }
        LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
      }
    }
  }

  private final class Replay {
    private final Map<List<Object>, Row> rows = new HashMap<>();
    private long version;

    void apply(Change change) {
      if (change.version() <= version) {
        return; // A callback is given a batch again after a failure.
      }
      version = change.version();
      Row before = change.before();
      Row known = rows.remove(before == null ? change.key() : before.key());
      boolean unknownYet = known == null && change.duringLoad();
      if (change.kind() != ChangeKind.LOAD && !unknownYet && !Objects.equals(known, before)) {
        failures.accept(
            change.subscription()
                + " got "
                + change
                + " for a row that it did not have in that state");
      }
      if (change.after() != null) {
        rows.put(change.key(), change.after());
      }
    }
  }
}
