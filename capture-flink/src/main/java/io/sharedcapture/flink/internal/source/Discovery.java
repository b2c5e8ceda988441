package io.sharedcapture.flink.internal.source;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.flink.internal.source.EnumeratorState.Known;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the subscriptions that a job has yet to read. It runs on the enumerator's worker thread.
 */
final class Discovery implements AutoCloseable {
  private static final Set<Reason> MISTAKES =
      Set.of(
          Reason.INVALID_ARGUMENT,
          Reason.UNKNOWN_CAPTURE,
          Reason.UNKNOWN_SUBSCRIPTION,
          Reason.SUBSCRIPTION_CONFLICT,
          Reason.STORE_UNFIT,
          Reason.TABLE_NOT_FOUND,
          Reason.TABLE_UNSUPPORTED);

  /**
   * What one look found.
   *
   * @param gone the tables that a pattern no longer has
   * @param complete whether every subscription has ended, so that no split can follow
   */
  record Found(List<SubscriptionSplit> splits, Set<Known> met, Set<Known> gone, boolean complete) {}

  private final SourceSettings settings;
  private final Set<Known> known;
  private final boolean restored;

  /** The names that have no split yet, or are of patterns. */
  private final Set<String> open;

  private final Map<String, Long> refusedSince = new HashMap<>();

  private volatile @Nullable CaptureStore store;
  private volatile boolean closed;
  private boolean looked;

  Discovery(SourceSettings settings, Set<Known> known) {
    this.settings = settings;
    this.known = new HashSet<>(known);
    this.restored = !known.isEmpty();
    this.open = new LinkedHashSet<>(settings.names());
  }

  /** Looks once. After a failure nothing counts as found. */
  Found look() {
    try {
      if (!looked) {
        forgetUnlisted();
      }
      Found found = new Look(store()).run();
      looked = true;
      return found;
    } catch (CaptureException e) {
      throw !looked && MISTAKES.contains(e.reason()) ? Refusals.of(e) : e;
    }
  }

  @Override
  public void close() {
    closed = true;
    CaptureStore opened = store;
    if (opened != null) {
      opened.close();
    }
  }

  private CaptureStore store() {
    CaptureStore opened = store == null ? settings.store().open() : store;
    store = opened;
    if (closed) {
      opened.close();
    }
    return opened;
  }

  /** A migration may give a new table its key a moment later, so a refusal gets some time. */
  private void watchRefusal(String pattern, Subscription table) {
    if (!settings.keepsRows() || table.state() != Subscription.State.REFUSED) {
      refusedSince.remove(table.name());
      return;
    }
    long since = refusedSince.computeIfAbsent(table.name(), name -> System.nanoTime());
    if (System.nanoTime() - since > Stops.GRACE.toNanos()) {
      throw Refusals.of(
          Reason.TABLE_UNSUPPORTED,
          "The job would lack the rows of "
              + table.request().table()
              + ", which "
              + pattern
              + " matches. "
              + table.problem().map(Problem::detail).orElse(""),
          "Mend that table, or subscribe to the pattern without it, and restore the job.");
    }
  }

  private void forgetUnlisted() {
    for (Known each : List.copyOf(known)) {
      if (!settings.names().contains(each.origin()) && known.remove(each) && settings.keepsRows()) {
        throw new CaptureException(
            Reason.INVALID_ARGUMENT,
            "The job's state has the rows of subscription "
                + each.origin()
                + ", which it no longer reads.",
            "Name that subscription again, or start the job without state.");
      }
    }
  }

  private final class Look {
    private final CaptureStore store;
    private final Starts starts;
    private final List<SubscriptionSplit> splits = new ArrayList<>();
    private final Set<Known> met = new HashSet<>();
    private final Set<Known> gone = new HashSet<>();
    private final Set<Long> ids = new HashSet<>();
    private final Map<String, Long> roots = new HashMap<>();

    Look(CaptureStore store) {
      this.store = store;
      this.starts = new Starts(store, settings);
      for (Known each : known) {
        ids.add(each.id());
        if (each.origin().equals(each.name())) {
          roots.put(each.name(), each.id());
        }
      }
    }

    Found run() {
      if (!looked && !restored) {
        starts.subscribe();
      }
      Set<String> done = new HashSet<>();
      for (String name : open) {
        if (lookUp(name)) {
          done.add(name);
        }
      }
      boolean complete =
          done.size() == open.size() && settings.names().stream().allMatch(this::hasEnded);
      starts.holdLaterOnes();
      open.removeAll(done);
      known.addAll(met);
      known.removeAll(gone);
      return new Found(splits, met, gone, complete);
    }

    /** Returns whether no further split can come of a name. */
    private boolean lookUp(String name) {
      Long earlier = roots.get(name);
      Optional<Subscription> present =
          store.subscription(name).filter(each -> earlier == null || each.id() == earlier);
      if (present.isEmpty()) {
        // The reader of a table's split finds out whether it had drained that.
        if (earlier != null
            && known.stream()
                .noneMatch(each -> each.origin().equals(name) && each.id() != earlier)) {
          return true;
        }
        throw new CaptureException(
            Reason.UNKNOWN_SUBSCRIPTION,
            earlier == null
                ? "There is no subscription named " + name + "."
                : "Subscription " + name + ", which the job has been reading, was dropped.",
            earlier == null
                ? "Check the name, its letter case and the capture's name, or subscribe first."
                : "Subscribe again, and start the job without state.");
      }
      Subscription subscription = present.get();
      if (subscription.request().pattern().isPresent()) {
        return listTables(subscription, earlier != null);
      } else if (subscription.state() == Subscription.State.REFUSED
          || subscription.state() == Subscription.State.CANCELLED) {
        throw new CaptureException(
            Reason.SUBSCRIPTION_CONFLICT,
            "Subscription "
                + name
                + " never started. "
                + subscription.problem().map(Problem::detail).orElse("It was cancelled."),
            "Subscribe again.");
      }
      return earlier != null || meet(name, subscription, false);
    }

    private boolean listTables(Subscription pattern, boolean later) {
      String origin = pattern.name();
      met.add(new Known(origin, origin, pattern.id()));
      Set<Long> listed = new HashSet<>(Set.of(pattern.id()));
      for (Subscription table : store.subscriptions(origin)) {
        listed.add(table.id());
        meet(origin, table, later);
        watchRefusal(origin, table);
      }
      known.stream()
          .filter(each -> each.origin().equals(origin) && !listed.contains(each.id()))
          .forEach(gone::add);
      return pattern.state() == Subscription.State.ENDED;
    }

    /** Returns false for a subscription that has yet to start. */
    private boolean meet(String origin, Subscription subscription, boolean later) {
      if (subscription.start().isPresent() && ids.add(subscription.id())) {
        met.add(new Known(origin, subscription.name(), subscription.id()));
        starts
            .of(subscription, !origin.equals(subscription.name()), later)
            .ifPresent(
                cursor ->
                    splits.add(
                        new SubscriptionSplit(
                            origin, subscription.id(), subscription.name(), cursor)));
      }
      return subscription.start().isPresent();
    }

    private boolean hasEnded(String name) {
      return store
          .subscription(name)
          .filter(each -> each.id() == roots.getOrDefault(name, each.id()))
          .map(each -> each.state() == Subscription.State.ENDED)
          .orElse(true);
    }
  }
}
