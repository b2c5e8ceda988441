package io.sharedcapture.store.internal.registry;

import static java.util.stream.Collectors.joining;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Registration.Operation;
import io.sharedcapture.store.internal.state.Registration.Phase;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.store.internal.storage.Tables;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Saves what callers ask of subscriptions. The owner finds them places, and its reader answers. */
public record Intents(Storage store) {
  private static final int REFUSALS_NAMED = 5;

  /** Rows as a transaction left them, and the registry version that they are as of. */
  record Saved(List<Registration> rows, long version) {}

  public List<Subscription> subscribe(Collection<SubscriptionRequest> requests, Duration timeout) {
    Map<String, SubscriptionRequest> byName = new LinkedHashMap<>();
    for (SubscriptionRequest request : requests) {
      checkSame(byName.computeIfAbsent(request.name(), name -> request), request);
    }
    Answer answer = new Answer(store, timeout);
    answer.awaitFirstStart();
    Saved saved = commit(tables -> saveStarts(tables, byName));
    List<Registration> rows = answer.await(saved, Operation.Kind.START);
    List<Registration> failed =
        rows.stream().filter(row -> !row.isLive() && !row.hasStarted()).toList();
    if (!failed.isEmpty()) {
      drop(
          failed.stream()
              .filter(row -> row.request().start().isPresent())
              .map(Registration::id)
              .toList());
      throw refusal(failed);
    }
    return rows.stream().map(Registration::toSubscription).toList();
  }

  public Subscription unsubscribe(String name, Duration timeout) {
    Saved saved =
        change(
            name,
            row -> {
              if (!row.isLive()) {
                return row;
              }
              return row.hasStarted()
                  ? row.intending(Operation.Kind.STOP)
                  : row.closed(Phase.CANCELLED);
            });
    return new Answer(store, timeout).await(saved, Operation.Kind.STOP).get(0).toSubscription();
  }

  public Subscription cancel(String name) {
    Saved saved =
        change(
            name,
            row -> {
              if (row.hasStarted()) {
                throw conflict(
                    "Subscription " + name + " has already started.", "Unsubscribe it instead.");
              }
              return row.isLive() ? row.closed(Phase.CANCELLED) : row;
            });
    return saved.rows().get(0).toSubscription();
  }

  public Subscription reload(String name, Duration timeout) {
    Saved saved =
        change(
            name,
            row -> {
              Operation.Kind pending = row.operation().kind();
              if (!row.isLive()
                  || pending == Operation.Kind.START
                  || pending == Operation.Kind.STOP) {
                throw conflict(
                    "Subscription "
                        + name
                        + " is "
                        + row.toSubscription().state()
                        + ", and cannot be reloaded.",
                    "Subscribe to its table, and wait for that call to return.");
              }
              return row.intending(Operation.Kind.RELOAD);
            });
    Registration row = new Answer(store, timeout).await(saved, Operation.Kind.RELOAD).get(0);
    if (row.generation() == saved.rows().get(0).generation()) {
      throw refusal(List.of(row));
    }
    return row.toSubscription();
  }

  /** Asks for a reload of these subscriptions, unless one has had it or has a request pending. */
  public void reloadOnce(Collection<Registration> seen) {
    Map<Long, Integer> generations = new HashMap<>();
    seen.forEach(row -> generations.put(row.id(), row.generation()));
    changeAll(
        generations.keySet(),
        row ->
            row.isLive()
                    && row.operation().kind() == Operation.Kind.NONE
                    && Objects.equals(generations.get(row.id()), row.generation())
                ? row.intending(Operation.Kind.RELOAD)
                : row);
  }

  /** Turns down a pending start or reload, unless another intent has replaced it. */
  public void refuse(Registration pending, Problem why) {
    changeAll(
        List.of(pending.id()),
        row -> row.awaits(pending.operation().id()) ? row.refused(why) : row);
  }

  /** Notes why pending requests are not answered yet. */
  public void holdRequests(Collection<Long> ids, Problem why) {
    changeAll(ids, row -> row.requestHeldBy(why));
  }

  public void holdLoad(long subscription, Problem why) {
    changeAll(List.of(subscription), row -> row.loadHeldBy(why));
  }

  /** Drops every subscription of a name, if there is any. */
  public void drop(String name) {
    List<Registration> named = store.use(tables -> tables.subscriptions().named(List.of(name)));
    drop(named.stream().map(Registration::id).toList());
  }

  public void drop(Collection<Long> ids) {
    changeAll(ids, row -> row.closed(Phase.DROPPED));
  }

  public Optional<Registration> find(String name) {
    return Optional.ofNullable(
        store.use(tables -> tables.subscriptions().newest(List.of(name))).get(name));
  }

  public List<Registration> all() {
    return store.use(tables -> tables.subscriptions().all()).stream()
        .filter(row -> row.phase() != Phase.DROPPED)
        .toList();
  }

  public static CaptureException unknown(String name) {
    return new CaptureException(
        Reason.UNKNOWN_SUBSCRIPTION,
        "There is no subscription named " + name + ".",
        "Check the name, its letter case and the capture's name, or subscribe first.");
  }

  static Registration newest(Tables tables, String name) {
    Registration row = tables.subscriptions().newest(List.of(name)).get(name);
    if (row == null) {
      throw unknown(name);
    }
    return row;
  }

  static CaptureException conflict(String detail, String remedy) {
    return new CaptureException(Reason.SUBSCRIPTION_CONFLICT, detail, remedy);
  }

  private static Saved saveStarts(Tables tables, Map<String, SubscriptionRequest> requests) {
    Root root = tables.root().lock();
    Map<String, Registration> existing = tables.subscriptions().newest(requests.keySet());
    List<Registration> rows = new ArrayList<>();
    List<Registration> changed = new ArrayList<>();
    for (SubscriptionRequest request : requests.values()) {
      Registration old = existing.get(request.name());
      if (old != null && old.isLive()) {
        if (old.operation().kind() == Operation.Kind.STOP) {
          throw conflict(
              "Subscription " + old.name() + " is being unsubscribed.", "Wait until it has ended.");
        }
        checkSame(old.request(), request);
        rows.add(old);
        continue;
      }
      if (old != null && !old.hasStarted()) {
        changed.add(old.closed(Phase.DROPPED));
      }
      int generation = old == null ? 1 : old.generation() + (old.hasStarted() ? 1 : 0);
      rows.add(Registration.pending(request, generation));
      changed.add(rows.get(rows.size() - 1));
    }
    return new Saved(rows, save(tables, root, changed));
  }

  private Saved change(String name, UnaryOperator<Registration> transition) {
    return commit(
        tables -> {
          Root root = tables.root().lockIfPresent().orElseThrow(() -> unknown(name));
          Registration old = newest(tables, name);
          Registration row = transition.apply(old);
          return new Saved(
              List.of(row), save(tables, root, row.equals(old) ? List.of() : List.of(row)));
        });
  }

  private void changeAll(Collection<Long> ids, UnaryOperator<Registration> transition) {
    if (ids.isEmpty()) {
      return;
    }
    commit(
        tables -> {
          Root root = tables.root().lock();
          List<Registration> changed = new ArrayList<>();
          for (Registration old : tables.subscriptions().find(ids)) {
            Optional.of(transition.apply(old))
                .filter(row -> !row.equals(old))
                .ifPresent(changed::add);
          }
          return new Saved(changed, save(tables, root, changed));
        });
  }

  private Saved commit(Function<Tables, Saved> work) {
    Saved saved = store.transaction(work);
    store.signals().registryChanged();
    return saved;
  }

  private static long save(Tables tables, Root root, List<Registration> changed) {
    if (changed.isEmpty()) {
      return root.registryVersion();
    }
    long version = tables.root().nextRegistryVersion(root);
    tables.subscriptions().save(changed, version);
    return version;
  }

  static void checkSame(SubscriptionRequest saved, SubscriptionRequest asked) {
    if (!saved.table().equals(asked.table())
        || !haveSameColumns(saved, asked)
        || saved.existingRows() != asked.existingRows()
        || (asked.start().isPresent() && !asked.start().equals(saved.start()))
        || saved.acceptsUnloggedCascades() != asked.acceptsUnloggedCascades()) {
      throw taken(saved);
    }
  }

  static CaptureException taken(SubscriptionRequest saved) {
    return conflict(
        "The name " + saved.name() + " is taken by a different request: " + saved + ".",
        "Choose another name, or unsubscribe that one first.");
  }

  static boolean haveSameColumns(SubscriptionRequest one, SubscriptionRequest other) {
    return columns(one).equals(columns(other));
  }

  private static Set<String> columns(SubscriptionRequest request) {
    Set<String> columns = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    columns.addAll(request.columns());
    return columns;
  }

  /** Returns whether a subscription was refused for the place that it was to start after. */
  static boolean isRefusedItsStart(Registration row) {
    Problem problem = row.problem();
    return row.phase() == Phase.REFUSED
        && row.request().start().isPresent()
        && problem != null
        && Set.of(
                Reason.BINLOG_LOST,
                Reason.INVALID_ARGUMENT,
                Reason.SOURCE_CHANGED,
                Reason.SCHEMA_CHANGED,
                Reason.SOURCE_UNAVAILABLE)
            .contains(problem.reason());
  }

  static CaptureException refusal(List<Registration> rows) {
    String details =
        rows.stream()
            .limit(REFUSALS_NAMED)
            .map(row -> "Subscription " + row.name() + ": " + problemOf(row).detail())
            .collect(joining(" "));
    String more =
        rows.size() > REFUSALS_NAMED
            ? " " + (rows.size() - REFUSALS_NAMED) + " more were refused."
            : "";
    Problem first = problemOf(rows.get(0));
    return new CaptureException(first.reason(), details + more, first.remedy());
  }

  private static Problem problemOf(Registration row) {
    return row.problem() != null
        ? row.problem()
        : new Problem(
            Reason.CANCELLED, "The request was withdrawn.", "Make it again if it is still wanted.");
  }
}
