package io.sharedcapture.flink.internal.source;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.ConsumerStatus.State;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches a reader's subscriptions, on the fetcher's thread. It notes those that are over, asks for
 * the reloads that are due, and fails the job for one that cannot go on.
 */
final class Stops {
  /** Longer than a dead consumer's claim lasts, and than a pattern takes to end a dropped table. */
  static final Duration GRACE = Duration.ofSeconds(15);

  private static final Logger LOG = LoggerFactory.getLogger(Stops.class);
  private static final Duration RELOAD_WAIT = Duration.ofSeconds(10);

  private record Watched(Subscription subscription, String origin) {
    boolean ofPattern() {
      return !origin.equals(subscription.name());
    }
  }

  private record Stuck(CaptureException why, long since) {}

  private final CaptureStore store;
  private final boolean keepsRows;
  private final Map<String, Watched> watched = new HashMap<>();
  private final Map<String, State> states = new HashMap<>();
  private final Map<String, Stuck> stuck = new HashMap<>();
  private final Queue<ConsumerStatus> news = new ConcurrentLinkedQueue<>();
  private final Queue<Reason> thrownNext = new ConcurrentLinkedQueue<>();
  private final Set<String> reloadsDue = ConcurrentHashMap.newKeySet();

  Stops(CaptureStore store, boolean keepsRows) {
    this.store = store;
    this.keepsRows = keepsRows;
  }

  static CaptureException taken(String name) {
    return new CaptureException(
        Reason.OWNED_ELSEWHERE,
        "Subscription " + name + " is being read by another job or consumer, or twice by this job.",
        "Give each its own subscription, or stop the other.");
  }

  void watch(Subscription subscription, String origin) {
    watched.put(subscription.name(), new Watched(subscription, origin));
  }

  /** Takes what the reader's listener is told. */
  void note(ConsumerStatus status) {
    news.add(status);
    if (status.state() == State.STOPPED) {
      thrownNext.add(status.problem().orElseThrow().reason());
    }
  }

  /** Returns whether a poll has thrown only to tell of a stop, which {@link #review} judges. */
  boolean explains(CaptureException thrown) {
    return thrownNext.peek() == thrown.reason() && thrownNext.poll() != null;
  }

  /**
   * Says whether to reload a subscription once any present load has ended. Any thread may call
   * this.
   */
  void reloadDue(String name, boolean due) {
    if (due) {
      reloadsDue.add(name);
    } else {
      reloadsDue.remove(name);
    }
  }

  /**
   * Acts on the news, and adds the names of those that have been drained, or dropped from a
   * pattern.
   */
  List<String> review(List<String> over) {
    for (ConsumerStatus status; (status = news.peek()) != null; news.remove()) {
      Watched one = watched.get(status.subscription());
      if (one != null && isOver(one, status)) {
        over.add(status.subscription());
      }
    }
    for (String name : List.copyOf(reloadsDue)) {
      if (states.get(name) == State.STREAMING) {
        reload(name);
        reloadsDue.remove(name);
      }
    }
    for (Stuck each : stuck.values()) {
      if (System.nanoTime() - each.since() > GRACE.toNanos()) {
        throw each.why();
      }
    }
    return over;
  }

  private boolean isOver(Watched one, ConsumerStatus status) {
    String name = status.subscription();
    Problem problem = status.problem().orElse(null);
    states.put(name, status.state());
    stuck.remove(name);
    if (status.state() == State.STANDBY) {
      stuck.put(name, new Stuck(taken(name), System.nanoTime()));

    } else if (problem == null) {
      return status.state() == State.ENDED;
    } else if (problem.reason() == Reason.CURSOR_PRUNED) {
      // The reader would go on at any later reload, but one that was read before was not meant as
      // that.
      if (status.state() != State.RELOADING
          || !Starts.isUnread(CapturedLogSource.of(store, one.subscription()))) {
        throw Refusals.tooOld(name);
      }
    } else if (one.ofPattern() && problem.reason() == Reason.UNKNOWN_SUBSCRIPTION) {
      return true;
    } else if (status.state() == State.ENDED && one.ofPattern() && goesOn(one.origin())) {
      return true; // The table was dropped before its load had ended.
    } else if (status.state() == State.STOPPED || status.state() == State.ENDED) {
      stopped(name, problem);
    }
    return false;
  }

  private boolean goesOn(String pattern) {
    return store
        .subscription(pattern)
        .map(Subscription::state)
        .filter(
            state -> state != Subscription.State.ENDED && state != Subscription.State.STOP_PENDING)
        .isPresent();
  }

  private void stopped(String name, Problem problem) {
    CaptureException why =
        new CaptureException(
            problem.reason(),
            "Subscription " + name + " stopped: " + problem.detail(),
            problem.remedy());
    if (problem.reason() == Reason.TABLE_NOT_FOUND) {
      // The table may be back in a moment, or its pattern may end the subscription.
      stuck.put(name, new Stuck(why, System.nanoTime()));
    } else if (problem.reason() == Reason.GAP && keepsRows) {
      LOG.warn("Subscription {} is loaded again: {}", name, problem.detail());
      try {
        reload(name);
      } catch (CaptureException refused) {
        why.addSuppressed(refused);
        stuck.put(name, new Stuck(why, System.nanoTime()));
      }
    } else {
      throw why;
    }
  }

  private void reload(String name) {
    try {
      store.reload(name, RELOAD_WAIT);
    } catch (CaptureException e) {
      if (e.reason() != Reason.TIMEOUT && e.reason() != Reason.BUDGET_SPENT) {
        throw e; // After those two, the request stands.
      }
    }
  }
}
