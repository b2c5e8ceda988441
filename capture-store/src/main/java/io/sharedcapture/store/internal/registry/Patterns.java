package io.sharedcapture.store.internal.registry;

import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.PatternStatus;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.SubscriptionStatus;
import io.sharedcapture.store.TablePattern;
import io.sharedcapture.store.internal.state.PatternRow;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Registration.Operation;
import io.sharedcapture.store.internal.state.Registration.Phase;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.store.internal.storage.Tables;
import io.sharedcapture.values.internal.RandomIds;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Saves what callers ask of patterns. The owner lists the source, and subscribes their tables. */
public record Patterns(Storage store) {
  /** What leaves room for a slash and the longest name that a table can have. */
  private static final int MAX_NAME_LENGTH = SubscriptionRequest.MAX_NAME_LENGTH - 130;

  /** A call that only repeats an earlier one needs no reader, so it does not wait long for one. */
  private static final Duration REPEATED_WAIT = Duration.ofSeconds(5);

  private record Asked(PatternRow row, boolean repeated) {}

  /** Subscribes to tables and to patterns alike, and returns them in the order of the requests. */
  public List<Subscription> subscribe(Collection<SubscriptionRequest> requests, Duration timeout) {
    long began = System.nanoTime();
    Set<String> taken = new HashSet<>();
    all().forEach(row -> taken.add(row.name()));
    requests.stream()
        .filter(request -> request.pattern().isPresent())
        .forEach(request -> taken.add(request.name()));
    List<SubscriptionRequest> single =
        requests.stream().filter(request -> request.pattern().isEmpty()).toList();
    for (SubscriptionRequest request : single) {
      if (taken.contains(request.name())) {
        throw Intents.conflict(
            "The name " + request.name() + " is a pattern's.",
            "Choose another name, or drop that one first.");
      }
    }
    List<Asked> asked =
        ask(
            requests.stream().filter(request -> request.pattern().isPresent()).distinct().toList(),
            null,
            timeout);
    Map<String, Subscription> byName = new HashMap<>();
    if (!single.isEmpty() || asked.isEmpty()) {
      new Intents(store).subscribe(single, timeout).forEach(each -> byName.put(each.name(), each));
    }
    for (Asked each : asked) {
      Duration left = timeout.minusMillis(Duration.ofNanos(System.nanoTime() - began).toMillis());
      byName.put(
          each.row().name(),
          await(each, left.isNegative() ? Duration.ZERO : left).toSubscription());
    }
    return requests.stream()
        .map(SubscriptionRequest::name)
        .distinct()
        .map(name -> Objects.requireNonNull(byName.get(name)))
        .toList();
  }

  /** Saves a listener's pattern, which lasts as long as its lock is held. */
  public PatternRow listen(TablePattern tables, String lock, Duration timeout) {
    String name = "(listener " + Long.toHexString(RandomIds.next()) + ")";
    return ask(List.of(SubscriptionRequest.of(name, tables).changesOnly()), lock, timeout)
        .get(0)
        .row();
  }

  /**
   * Waits until the source has been listed for a new pattern, and each table is taken or refused.
   */
  public void awaitTables(PatternRow pattern, Duration timeout) {
    await(new Asked(pattern, false), timeout);
  }

  /** Puts a listener's pattern under a new lock, if it is still there. */
  public void renew(PatternRow pattern, String lock) {
    change(pattern, (edit, own) -> {}, row -> row.heldBy(lock));
  }

  public Subscription unsubscribe(PatternRow pattern, Duration timeout) {
    Intents.Saved saved =
        change(
            pattern,
            (edit, own) -> edit.withoutShared(own).forEach(edit::close),
            PatternRow::ended);
    new Answer(store, timeout).await(saved, Operation.Kind.STOP);
    return pattern.ended().toSubscription();
  }

  public Subscription reload(PatternRow pattern, Duration timeout) {
    if (!pattern.isLive()) {
      throw Intents.conflict(
          "Subscription " + pattern.name() + " has ended, and cannot be reloaded.",
          "Subscribe again.");
    }
    Intents.Saved saved =
        change(
            pattern,
            (edit, own) ->
                own.stream()
                    .filter(
                        row ->
                            row.isLive()
                                && row.hasStarted()
                                && row.operation().kind() != Operation.Kind.STOP)
                    .forEach(row -> edit.put(row.intending(Operation.Kind.RELOAD))),
            row -> row);
    new Answer(store, timeout).await(saved, Operation.Kind.RELOAD);
    return pattern.toSubscription();
  }

  /** Removes a pattern, if there is one with this id, and the subscriptions that only it has. */
  public void drop(long id) {
    commit(
        tables -> {
          Optional<Root> root = tables.root().lockIfPresent();
          Optional<PatternRow> pattern = tables.patterns().find(id);
          if (root.isPresent() && pattern.isPresent()) {
            PatternEdit edit = new PatternEdit(tables, pattern.get());
            edit.withoutShared(PatternEdit.subscriptionsOf(tables, id))
                .forEach(row -> edit.put(row.closed(Phase.DROPPED)));
            edit.save(root.get(), pattern.get());
            tables.patterns().delete(id);
          }
          return id;
        });
  }

  /**
   * Gives an order for a name: for a pattern, to each of its tables that has started. One table's
   * refusal does not keep the order from the others, and is thrown afterwards.
   */
  public void forEachTable(String name, Consumer<String> order) {
    Optional<PatternRow> pattern = named(name);
    List<String> names =
        pattern.isEmpty()
            ? List.of(name)
            : tablesOf(pattern.get()).stream()
                .filter(Registration::hasStarted)
                .map(Registration::name)
                .toList();
    CaptureException first = null;
    for (String each : names) {
      try {
        order.accept(each);
      } catch (CaptureException e) {
        if (e.reason() == Reason.STORE_UNAVAILABLE) {
          throw e;
        }
        first = first == null ? e : first;
      }
    }
    if (first != null) {
      throw first;
    }
  }

  /** Returns a name, unless it is a pattern's. */
  public String ofOneTable(String name) {
    if (named(name).isPresent()) {
      throw notOneTable(name);
    }
    return name;
  }

  public static CaptureException notOneTable(String name) {
    return new CaptureException(
        Reason.INVALID_ARGUMENT,
        "Subscription " + name + " is to a pattern, and this is for one table at a time.",
        "Name the subscription of one of its tables, as the status lists them.");
  }

  public List<PatternRow> all() {
    return store.use(tables -> tables.patterns().all());
  }

  public Optional<PatternRow> named(String name) {
    return store.use(tables -> tables.patterns().named(name));
  }

  public List<Registration> tablesOf(PatternRow pattern) {
    return store.snapshot(tables -> PatternEdit.subscriptionsOf(tables, pattern.id()));
  }

  /** Returns what keeps the source's changes from the log, if anything does. */
  public Optional<Problem> readerProblem() {
    return store.use(
        tables -> {
          Optional<Problem> shown = Optional.ofNullable(tables.root().read().readerProblem());
          return shown.isPresent() || tables.root().isOwned()
              ? shown
              : Optional.of(
                  new Problem(
                      Reason.SOURCE_UNAVAILABLE,
                      "No process runs the reader now.",
                      "Start the capture."));
        });
  }

  public PatternFeed feed(long pattern) {
    return new PatternFeed(store, pattern);
  }

  /** Returns the patterns of listeners whose processes have gone. */
  public List<Long> abandoned() {
    return store.use(tables -> tables.patterns().abandoned());
  }

  /** See {@link Matching}. */
  public Set<TableName> match(Matching.Found found) {
    return Matching.apply(store, found);
  }

  /** Shows why the source cannot be listed for a pattern, until it has been. */
  public void report(PatternRow pattern, Problem why) {
    if (!why.equals(pattern.problem())) {
      change(pattern, (edit, own) -> {}, row -> row.with(why));
    }
  }

  /** Sums up each pattern, given the status of every subscription. */
  static List<PatternStatus> status(Tables tables, List<SubscriptionStatus> all) {
    List<PatternStatus> patterns = new ArrayList<>();
    for (PatternRow pattern : tables.patterns().all()) {
      Set<Long> own = new HashSet<>();
      tables.patterns().matches(pattern.id()).forEach(match -> own.add(match.subscription()));
      patterns.add(
          new PatternStatus(
              pattern.toSubscription(),
              all.stream().filter(each -> own.contains(each.subscription().id())).toList()));
    }
    return patterns;
  }

  private List<Asked> ask(
      List<SubscriptionRequest> requests, @Nullable String lock, Duration timeout) {
    if (requests.isEmpty()) {
      return List.of();
    }
    new Answer(store, timeout).awaitFirstStart();
    store.migrate();
    return commit(
        tables -> {
          tables.root().nextRegistryVersion(tables.root().lock());
          return requests.stream().map(request -> ask(tables, request, lock)).toList();
        });
  }

  private static Asked ask(Tables tables, SubscriptionRequest request, @Nullable String lock) {
    PatternRow row = PatternRow.of(request, lock);
    if (request.name().length() > MAX_NAME_LENGTH && !row.prefix().isEmpty()) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "A pattern's name has over "
              + MAX_NAME_LENGTH
              + " characters, and its tables' names begin with it.",
          "Choose a shorter name.");
    }
    for (Registration namesake : tables.subscriptions().named(List.of(request.name()))) {
      if (namesake.isLive()) {
        throw Intents.taken(namesake.request());
      }
    }
    PatternRow old = tables.patterns().named(request.name()).orElse(null);
    if (old != null && old.isLive()) {
      Intents.checkSame(old.request(), request);
      if (!old.tables().text().equals(row.tables().text())) {
        throw Intents.taken(old.request());
      }
      row = old.askedAgain(request);
    } else if (old != null) {
      tables.patterns().delete(old.id());
    }
    tables.patterns().save(row);
    return new Asked(row, row.phase() == PatternRow.Phase.LISTED);
  }

  private PatternRow await(Asked asked, Duration timeout) {
    PatternRow pattern = asked.row();
    try {
      if (!asked.repeated()) {
        awaitListing(pattern, timeout);
      } else if (store.use(tables -> tables.root().isOwned())) {
        awaitListing(pattern, timeout.compareTo(REPEATED_WAIT) < 0 ? timeout : REPEATED_WAIT);
      }
    } catch (CaptureException e) {
      if (!asked.repeated()
          || (e.reason() != Reason.TIMEOUT && e.reason() != Reason.BUDGET_SPENT)) {
        throw e;
      }
    }
    if (!asked.repeated() && pattern.request().start().isPresent()) {
      requireStart(pattern);
    }
    return present(pattern);
  }

  /** A start that is refused for one table is refused for the pattern, so that nothing is kept. */
  private void requireStart(PatternRow pattern) {
    List<Registration> refused =
        tablesOf(pattern).stream().filter(Intents::isRefusedItsStart).toList();
    if (!refused.isEmpty()) {
      drop(pattern.id());
      throw Intents.refusal(refused);
    }
  }

  private void awaitListing(PatternRow pattern, Duration timeout) {
    ReaderWait wait = new ReaderWait(store, timeout);
    Answer answer = new Answer(store, timeout);
    if (!wait.until(Set.of(), () -> present(pattern).asked() == 0)) {
      Problem problem = present(pattern).problem();
      throw wait.timedOut(
          "the tables of " + pattern.name(),
          problem == null ? "It is busy, or is of a version without patterns." : problem.detail(),
          "The request stands: repeat the call to go on waiting.");
    }
    answer.await(
        store.snapshot(
            tables ->
                new Intents.Saved(
                    PatternEdit.subscriptionsOf(tables, pattern.id()),
                    tables.root().read().registryVersion())),
        Operation.Kind.START);
  }

  private PatternRow present(PatternRow pattern) {
    return store
        .use(tables -> tables.patterns().find(pattern.id()))
        .orElseThrow(() -> Intents.unknown(pattern.name()));
  }

  private Intents.Saved change(
      PatternRow pattern,
      BiConsumer<PatternEdit, List<Registration>> ofTables,
      UnaryOperator<PatternRow> ofPattern) {
    return commit(
        tables -> {
          Root root = tables.root().lock();
          Optional<PatternRow> now = tables.patterns().find(pattern.id());
          if (now.isEmpty()) {
            return new Intents.Saved(List.of(), root.registryVersion());
          }
          PatternEdit edit = new PatternEdit(tables, now.get());
          ofTables.accept(edit, PatternEdit.subscriptionsOf(tables, pattern.id()));
          return edit.save(root, ofPattern.apply(now.get()));
        });
  }

  private <T> T commit(Function<Tables, T> work) {
    T result = store.transaction(work);
    store.signals().registryChanged();
    return result;
  }
}
