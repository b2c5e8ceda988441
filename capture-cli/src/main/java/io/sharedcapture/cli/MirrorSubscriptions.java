package io.sharedcapture.cli;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.Subscription.State;
import io.sharedcapture.store.SubscriptionRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gets each of a mirror's tables a subscription, named as the table is, however long it takes. */
final class MirrorSubscriptions {
  /** Long enough for most tables to start together. One that is locked joins later. */
  private static final Duration START_WAIT = Duration.ofSeconds(2);

  private static final Duration ASK_EVERY = Duration.ofSeconds(5);

  private final CaptureStore store;
  private final MirrorReport report;
  private final List<SubscriptionRequest> waiting;
  private long nextAsk = System.nanoTime();

  MirrorSubscriptions(CaptureStore store, MirrorReport report, List<SubscriptionRequest> requests) {
    this.store = store;
    this.report = report;
    this.waiting = new ArrayList<>(requests);
  }

  /** Returns those that have started since the last call, and reports why the others have not. */
  List<Subscription> newlyStarted() {
    if (waiting.isEmpty()) {
      return List.of();
    }
    try {
      if (System.nanoTime() - nextAsk >= 0) {
        askForMissing();
        nextAsk = System.nanoTime() + ASK_EVERY.toNanos();
      }
      return takeStarted();
    } catch (CaptureException e) {
      // The reader says so itself when the store cannot be reached.
      if (ExitCode.of(e.reason()) != ExitCode.UNAVAILABLE) {
        waiting.forEach(request -> report.stopped(request.name(), e.problem()));
      }
      return List.of();
    }
  }

  private void askForMissing() {
    Map<String, Subscription> known = newest();
    List<SubscriptionRequest> missing =
        waiting.stream().filter(request -> isMissing(known.get(request.name()))).toList();
    try {
      if (!missing.isEmpty()) {
        store.subscribe(missing, START_WAIT);
      }
    } catch (CaptureException e) {
      if (ExitCode.of(e.reason()) != ExitCode.UNAVAILABLE) {
        // The outcome of a request that was saved is in the store, for each table apart.
        Map<String, Subscription> now = newest();
        missing.stream()
            .map(SubscriptionRequest::name)
            .filter(name -> Objects.equals(now.get(name), known.get(name)))
            .forEach(name -> report.stopped(name, e.problem()));
      }
    }
  }

  private List<Subscription> takeStarted() {
    Map<String, Subscription> known = newest();
    List<Subscription> started = new ArrayList<>();
    waiting.removeIf(request -> settle(request, known.get(request.name()), started));
    return started;
  }

  /** Returns whether there is no more to wait for. */
  private boolean settle(
      SubscriptionRequest request, @Nullable Subscription found, List<Subscription> started) {
    if (found == null || found.state() == State.ENDED || found.state() == State.PENDING) {
      return false;
    } else if (found.state() == State.CANCELLED) {
      report.ended(request.name());
      return true;
    } else if (found.state() == State.REFUSED) {
      report.stopped(request.name(), found.problem().orElseThrow());
    } else if (!found.table().equals(request.table()) || !found.request().columns().isEmpty()) {
      report.stopped(request.name(), taken(found));
    } else {
      started.add(found);
      return true;
    }
    // Without a load, a later start would miss all that is written to the table until then.
    return !request.existingRows();
  }

  private Map<String, Subscription> newest() {
    Map<String, Subscription> byName = new HashMap<>();
    for (Subscription each : store.subscriptions()) {
      byName.merge(each.name(), each, (a, b) -> a.generation() > b.generation() ? a : b);
    }
    return byName;
  }

  private static boolean isMissing(@Nullable Subscription found) {
    return found == null
        || switch (found.state()) {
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
