package io.sharedcapture.flink.internal.source;

import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.LogReader;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.values.internal.RandomIds;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/** Decides where a job begins with a subscription that its state does not have. */
final class Starts {
  private static final Duration READER_WAIT = Duration.ofMinutes(1);
  private static final Duration PAUSE = Duration.ofMillis(200);

  private final CaptureStore store;
  private final SourceSettings settings;
  private final List<Cursor> laterOnes = new ArrayList<>();

  Starts(CaptureStore store, SourceSettings settings) {
    this.store = store;
    this.settings = settings;
  }

  /** Returns whether nothing has been released since a subscription's start or its last reload. */
  static boolean isUnread(CapturedLogSource one) {
    return one.releasedCursor().position().compareTo(one.startCursor().position()) <= 0;
  }

  /** Subscribes to the table that the job names, unless it has a subscription with any options. */
  void subscribe() {
    String table = settings.table();
    if (table == null) {
      return;
    }
    SubscriptionRequest request = SubscriptionRequest.of(settings.names().get(0), table);
    boolean exists =
        store
            .subscription(request.name())
            .filter(each -> each.start().isPresent() && each.stop().isEmpty())
            .filter(each -> each.table().equals(request.table()))
            .isPresent();
    if (!exists) {
      store.subscribe(List.of(settings.keepsRows() ? request : request.changesOnly()), READER_WAIT);
    }
  }

  /**
   * Returns the cursor to begin at, or empty if there is nothing to read.
   *
   * @param later whether its pattern was being read before the job met it. An earlier run from the
   *     same savepoint may then have released what this one needs
   */
  Optional<Cursor> of(Subscription subscription, boolean ofPattern, boolean later) {
    CapturedLogSource one = CapturedLogSource.of(store, subscription);
    if (settings.keepsRows()) {
      if (subscription.request().existingRows() && isUnread(one)) {
        return Optional.of(one.startCursor());
      } else if (ofPattern && subscription.stop().isPresent()) {
        return Optional.empty();
      }
      awaitNoConsumer(subscription);
      return Optional.of(
          CapturedLogSource.of(store, store.reload(subscription.name(), READER_WAIT))
              .startCursor());
    }
    Cursor cursor = later && !isUnread(one) ? one.startCursor() : one.releasedCursor();
    if (later) {
      laterOnes.add(cursor);
    }
    return Optional.of(cursor);
  }

  /**
   * Keeps the starts of a pattern's later tables for the savepoints that were taken without them.
   */
  void holdLaterOnes() {
    if (!laterOnes.isEmpty() && !settings.retention().isZero()) {
      try (LogReader reader = CapturedLogSource.of(store).openReader()) {
        reader.hold(
            "Flink, later tables " + Long.toHexString(RandomIds.next()),
            laterOnes,
            settings.retention());
      }
    }
  }

  /** A reload would also reach the consumer that has the subscription now. */
  private void awaitNoConsumer(Subscription subscription) {
    long began = System.nanoTime();
    while (store.status().subscriptions().stream()
        .anyMatch(each -> each.subscription().id() == subscription.id() && each.hasConsumer())) {
      if (System.nanoTime() - began > Stops.GRACE.toNanos()
          || Thread.currentThread().isInterrupted()) {
        throw Stops.taken(subscription.name());
      }
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }
}
