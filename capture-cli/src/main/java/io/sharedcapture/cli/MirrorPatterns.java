package io.sharedcapture.cli;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Subscribes a mirror's patterns, each under its own text, and reports the tables that are refused.
 */
final class MirrorPatterns {
  /** Long enough for most tables to start together. The others join later. */
  private static final Duration START_WAIT = Duration.ofSeconds(2);

  private static final Duration LOOK_EVERY = Duration.ofSeconds(2);

  private final CaptureStore store;
  private final MirrorReport report;
  private final List<SubscriptionRequest> unsaved;
  private final Set<String> saved = new LinkedHashSet<>();
  private long nextLook = System.nanoTime();

  MirrorPatterns(CaptureStore store, MirrorReport report, List<SubscriptionRequest> requests) {
    this.store = store;
    this.report = report;
    this.unsaved = new ArrayList<>(requests);
  }

  /** Returns those that have been saved since the last call. */
  List<Subscription> newlySaved() {
    List<Subscription> found = new ArrayList<>();
    if (System.nanoTime() - nextLook >= 0) {
      for (SubscriptionRequest request : List.copyOf(unsaved)) {
        reporting(request.name(), () -> save(request).ifPresent(found::add));
      }
      List.copyOf(saved).forEach(name -> reporting(name, () -> look(name)));
      nextLook = System.nanoTime() + LOOK_EVERY.toNanos();
    }
    return found;
  }

  private Optional<Subscription> save(SubscriptionRequest request) {
    try {
      store.subscribe(
          List.of(live(request.name()).map(old -> withOptionsOf(old, request)).orElse(request)),
          START_WAIT);
    } catch (CaptureException e) {
      if (e.reason() != Reason.TIMEOUT && e.reason() != Reason.BUDGET_SPENT) {
        throw e;
      }
    }
    Optional<Subscription> pattern = live(request.name());
    if (pattern.isPresent()) {
      unsaved.remove(request);
      saved.add(request.name());
    }
    return pattern;
  }

  /** As for a single table, options that shaped the start do not count once it is subscribed. */
  private static SubscriptionRequest withOptionsOf(Subscription old, SubscriptionRequest asked) {
    SubscriptionRequest request =
        SubscriptionRequest.of(asked.name(), asked.pattern().orElseThrow());
    request = old.request().existingRows() ? request : request.changesOnly();
    return old.request().acceptsUnloggedCascades() ? request.acceptingUnloggedCascades() : request;
  }

  private void look(String name) {
    Optional<Subscription> pattern = live(name);
    if (pattern.isEmpty()) {
      saved.remove(name); // The consumer reports the end of each table.
      return;
    }
    pattern.get().problem().ifPresent(problem -> report.note(name + ": " + Wording.of(problem)));
    List<Subscription> tables = store.subscriptions(name);
    if (tables.isEmpty() && pattern.get().state() == Subscription.State.STREAMING) {
      report.note("No table matches " + name + " yet. Those that come are copied.");
    }
    tables.stream()
        .filter(table -> table.state() == Subscription.State.REFUSED)
        .forEach(table -> report.stopped(table.name(), table.problem().orElseThrow()));
  }

  private Optional<Subscription> live(String name) {
    return store
        .subscription(name)
        .filter(
            found ->
                found.request().pattern().isPresent() && found.state() != Subscription.State.ENDED);
  }

  private void reporting(String name, Runnable work) {
    try {
      work.run();
    } catch (CaptureException e) {
      // The reader says so itself when the store cannot be reached.
      if (ExitCode.of(e.reason()) != ExitCode.UNAVAILABLE) {
        report.stopped(name, e.problem());
      }
    }
  }
}
