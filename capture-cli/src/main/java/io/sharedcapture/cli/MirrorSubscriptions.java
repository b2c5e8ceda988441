package io.sharedcapture.cli;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Gives each of a mirror's tables a subscription, named as the table is. */
record MirrorSubscriptions(CaptureStore store, MirrorReport report, Console console) {
  /** Long enough for most tables to start together. One that is locked joins later. */
  private static final Duration START_WAIT = Duration.ofSeconds(2);

  private static final Duration POLL = Duration.ofMillis(100);

  /** What became of the requests is then in the store, where the consumer finds it. */
  private static final Set<Reason> ANSWERS =
      Set.of(
          Reason.TIMEOUT,
          Reason.TABLE_NOT_FOUND,
          Reason.TABLE_UNSUPPORTED,
          Reason.UNLOGGED_CASCADE,
          Reason.INVALID_ARGUMENT,
          Reason.SOURCE_UNFIT,
          Reason.CANCELLED);

  /** Returns the subscriptions, with those that are refused or still pending. */
  List<Subscription> ensure(List<SubscriptionRequest> requests) {
    // A standby can get here before the reader has made the store's first record.
    while (store.status().resumePoint().isEmpty()) {
      if (console.awaitStop(POLL)) {
        return List.of();
      }
    }
    Map<String, Subscription> known = newest();
    List<SubscriptionRequest> missing = new ArrayList<>();
    List<String> names = new ArrayList<>();
    for (SubscriptionRequest request : requests) {
      Subscription old = known.get(request.name());
      if (old == null || isOver(old)) {
        missing.add(request);
      } else if (!old.table().equals(request.table()) || !old.request().columns().isEmpty()) {
        report.stopped(request.name(), taken(old));
        continue;
      }
      names.add(request.name());
    }
    subscribe(missing);
    return names.stream().map(newest()::get).filter(Objects::nonNull).toList();
  }

  private void subscribe(List<SubscriptionRequest> requests) {
    try {
      store.subscribe(requests, START_WAIT);
    } catch (CaptureException e) {
      if (!ANSWERS.contains(e.reason())) {
        throw e;
      }
    }
  }

  private Map<String, Subscription> newest() {
    Map<String, Subscription> byName = new HashMap<>();
    for (Subscription each : store.subscriptions()) {
      byName.merge(each.name(), each, (a, b) -> a.generation() > b.generation() ? a : b);
    }
    return byName;
  }

  private static boolean isOver(Subscription subscription) {
    return switch (subscription.state()) {
      case ENDED, REFUSED, CANCELLED -> true;
      default -> false;
    };
  }

  private static Problem taken(Subscription other) {
    return new Problem(
        Reason.SUBSCRIPTION_CONFLICT,
        "A subscription of that name exists, to another table or to chosen columns of "
            + other.table()
            + ".",
        "Unsubscribe it, or give the mirror a --capture of its own.");
  }
}
