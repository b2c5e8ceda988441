package io.sharedcapture.core.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.internal.binlog.Present;
import io.sharedcapture.core.internal.reader.Boundaries;
import io.sharedcapture.core.internal.reader.Boundary;
import io.sharedcapture.core.internal.reader.ReaderLimits;
import io.sharedcapture.core.internal.reader.SealedBatch;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Registration.Operation;
import io.sharedcapture.store.internal.state.Registration.Phase;
import io.sharedcapture.store.internal.state.StartOverException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/**
 * One run: source, callers, boundaries, loaders, reader, committer, pruner and consumers take
 * random turns.
 */
final class Simulation {
  private static final int MOST_LIVE = 6;
  private static final int ROUNDS_TO_SETTLE = 1000;
  private static final List<List<String>> CHOICES =
      List.of(List.of(), List.of(), List.of("c1"), List.of("c2", "c1"));

  /** Boundaries with their place, which is after an entry of the history. */
  private record Found(
      List<Registration> intents, List<Boundary> boundaries, Present present, int entry) {}

  /** What the reader is to say of boundaries, by the model. */
  private record Verdict(Found of, CompletableFuture<Boolean> given, boolean expected) {}

  private final Random random;
  private final Branch.Counts reached;
  private final SimulatedSource source;
  private final SimulatedLoaders loaders;
  private final MemoryStore store;
  private final Model model;
  private final Audit audit;
  private final Set<Long> placed = new HashSet<>();
  private final List<Verdict> verdicts = new ArrayList<>();
  private final Deliveries deliveries;
  private final SimulatedConsumers consumers;
  private Found found;
  private final SimulatedSavepoints savepoints;
  private long seenVersion;
  private SimulatedTerm term;
  private boolean termIsOver;
  private boolean faults = true;

  Simulation(long seed, Branch.Counts reached) {
    this.random = new Random(seed * 0x9E37_79B9_7F4A_7C15L);
    this.reached = reached;

    Random reading = new Random(random.nextLong());
    source = new SimulatedSource(random, reached);
    loaders = new SimulatedLoaders(source, random, reached);
    store =
        new MemoryStore(
            new ResumePoint(Bodies.SERVER.toString(), source.binlog.end(), 0, 0, "", false),
            reading,
            reached);
    model = new Model(source.history, store, reached);
    audit = new Audit(store, model, reading, reached);
    deliveries = new Deliveries(store, audit, reached);
    consumers = new SimulatedConsumers(store, deliveries, reading, reached);
    savepoints = new SimulatedSavepoints(store, new Random(seed), reached);
    beginTerm();
  }

  void run(int steps) throws InterruptedException, ExecutionException {
    for (int step = 0; step < steps; step++) {
      step();
      if (termIsOver) {
        beginTerm();
      }
    }
    faults = false;
    // A consumer that finds its rows stale asks for a load.
    do {
      settle();
    } while (!isSettled());
    consumers.checkTheEnd(model);
  }

  private void step() throws InterruptedException, ExecutionException {
    int choice = random.nextInt(200);
    if (choice < 40) {
      source.work();
    } else if (choice < 46) {
      call();
    } else if (choice < 62) {
      findPlaces();
    } else if (choice < 105) {
      for (int left = random.nextInt(4); left >= 0 && !termIsOver; left--) {
        loaders.step(term);
      }
    } else if (choice < 130) {
      term.read(1 + random.nextInt(70));
    } else if (choice < 150) {
      commitNext();
    } else if (choice < 198) {
      for (int left = random.nextInt(6); left >= 0; left--) {
        audit.step();
        consumers.step();
        consumers.step();
      }
      if (random.nextInt(4) == 0) {
        store.prune(random.nextInt(8), seenVersion);
        savepoints.step();
      }
    } else if (choice < 199) {
      termIsOver = true;
      reached.add(Branch.CRASH);
    } else {
      term.outbox.close();
      commitAll();
      termIsOver = true;
      reached.add(Branch.CLEAN_CLOSE);
    }
  }

  /**
   * Without faults and new work, every intent is answered, every load ends and all is delivered.
   */
  private void settle() throws InterruptedException, ExecutionException {
    for (int round = 0; round == 0 || !isSettled(); round++) {
      assertThat(round).as("rounds to settle").isLessThan(ROUNDS_TO_SETTLE);
      findPlaces();
      for (int turn = 0; turn < 20 && !termIsOver; turn++) {
        loaders.step(term);
      }
      term.outbox.storeAt(source.binlog.end());
      term.read(source.binlog.events().size());
      commitAll();
      if (termIsOver) {
        beginTerm();
      }
    }
    assertThat(store.looseStaging()).as("pieces left in staging").isEmpty();
    // The second pass takes up subscriptions that met a gap in the first and have been reloaded.
    for (int heads = 0; heads < 2; ) {
      heads += audit.step() ? 1 : 0;
    }
    audit.checkThatNoLoadIsLeft();
    consumers.settle();
  }

  private boolean isSettled() {
    return store.resumePoint().place().equals(source.binlog.end())
        && store.registry.values().stream()
            .noneMatch(
                row ->
                    row.operation().kind() != Operation.Kind.NONE || row.phase() == Phase.LOADING);
  }

  private void beginTerm() {
    ReaderLimits limits =
        new ReaderLimits(
            random.nextBoolean() ? 1 + random.nextInt(12) : 1000,
            random.nextInt(3) == 0 ? 60 + random.nextInt(400) : 1 << 20,
            Long.MAX_VALUE);
    term = new SimulatedTerm(store, source.binlog, limits, this::makeRoom);
    termIsOver = false;
    found = null;
    placed.clear();
    verdicts.clear();
    model.endTerm();
    loaders.endTerm();
  }

  /** Subscribes, or changes a subscription as the public calls do. */
  private void call() {
    List<Registration> live =
        store.registry.values().stream().filter(Registration::isLive).toList();
    int index = random.nextInt(MOST_LIVE);
    if (index >= live.size()) {
      TableName table =
          new TableName(
              "shop", SimulatedSource.TABLES.get(random.nextInt(SimulatedSource.TABLES.size())));
      SubscriptionRequest request =
          new SubscriptionRequest(
              "s" + store.registry.size(),
              table,
              CHOICES.get(random.nextInt(CHOICES.size())),
              random.nextBoolean(),
              false);
      Registration row = Registration.pending(request, 1);
      long id = random.nextLong(1, Long.MAX_VALUE); // Ids decide ties, so the seed must fix them.
      store.save(
          new Registration(
              id, request, row.phase(), row.operation(), 1, row.range(), row.load(), null, null));
      return;
    }
    Registration row = live.get(index);
    int choice = random.nextInt(10);
    Registration changed = row;
    if (choice == 0) {
      changed = row.closed(Phase.DROPPED);
      model.accounts.remove(row.id());
      reached.add(Branch.SUBSCRIPTION_DROPPED);
    } else if (choice < 4) {
      changed = row.hasStarted() ? row.intending(Operation.Kind.STOP) : row.closed(Phase.CANCELLED);
    } else if (row.operation().kind() == Operation.Kind.NONE
        && (choice < 6 || !row.isCapturing())) {
      changed = row.intending(Operation.Kind.RELOAD);
      deliveries.reloadAsked(row);
    }
    if (!changed.operation().equals(row.operation())) {
      model.withdraw(row);
    }
    store.save(changed);
  }

  /** Half a round of the boundary finder: taking a place, or handing it over however late. */
  private void findPlaces() {
    for (Verdict verdict : List.copyOf(verdicts)) {
      if (verdict.given().isDone()) {
        assertThat(verdict.given().join())
            .as("whether definitions hold")
            .isEqualTo(verdict.expected());
        verdicts.remove(verdict);
        if (!verdict.expected()) {
          verdict.of().intents().forEach(intent -> placed.remove(intent.operation().id()));
        }
      }
    }
    if (found != null) {
      handOver(found);
      found = null;
      return;
    }
    List<Registration> intents = new ArrayList<>();
    for (Registration row : store.registry.values()) {
      if (row.phase() == Phase.DROPPED) {
        term.assembler.dropped(row.id());
      } else if (row.operation().kind() != Operation.Kind.NONE
          && placed.add(row.operation().id())) {
        intents.add(row);
      }
    }
    seenVersion = store.rows.root.registryVersion;
    if (!intents.isEmpty()) {
      List<Boundary> boundaries = intents.stream().map(source::boundaryOf).toList();
      found = new Found(intents, boundaries, source.present(), source.history.size() - 1);
    }
  }

  private void handOver(Found place) {
    int reader = (int) source.history.stream().filter(entry -> !term.isWithin(entry.end())).count();
    if (reader > 0 && term.isRotatingTo(source.history.get(reader).end())) {
      reader--;
    }
    boolean holds = model.place(place.intents(), place.entry(), reader);
    Boundaries boundaries = term.assembler.boundaries();
    verdicts.add(new Verdict(place, boundaries.post(place.boundaries(), place.present()), holds));
    term.run(boundaries::serve);
  }

  private void makeRoom() {
    reached.add(Branch.READER_WAITS_FOR_THE_COMMITTER);
    assertThat(commitNext()).as("a reader that waits has left a batch to take").isTrue();
  }

  private void commitAll() {
    boolean more = true;
    while (more && !termIsOver) {
      more = commitNext();
    }
  }

  /** Commits the next batch, and returns whether one was due. */
  private boolean commitNext() {
    Optional<SealedBatch> batch;
    try {
      batch = term.outbox.take(Duration.ZERO);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
    batch.ifPresent(this::commit);
    if (termIsOver) {
      term.outbox.close();
    }
    return batch.isPresent();
  }

  private void commit(SealedBatch batch) {
    boolean unknown = faults && random.nextInt(50) == 0;
    termIsOver = unknown;
    if (unknown && random.nextBoolean()) {
      reached.add(Branch.UNKNOWN_COMMIT_LOST);
      return;
    }
    try {
      store.commit(batch.commit());
    } catch (StartOverException e) {
      assertThat(batch.commit().advance().drafts())
          .as(
              "a commit that is turned down answers an intent that was withdrawn, or a row that is gone")
          .anyMatch(draft -> model.answersWithdrawn(draft) || store.hasSweptRowOf(draft));
      reached.add(Branch.WITHDRAWN_AFTER_THE_READER_LOOKED);
      termIsOver = true;
      return;
    }
    reached.addIf(unknown, Branch.UNKNOWN_COMMIT_STORED);
    term.outbox.stored(batch);
    model.follow(batch.commit().advance() == null ? List.of() : batch.commit().advance().drafts());
    if (batch.commit().advance() != null && !batch.commit().advance().drafts().isEmpty()) {
      for (Draft draft : batch.commit().advance().drafts()) {
        if (draft.content() instanceof Draft.Chunk chunk) {
          loaders.stored(chunk);
        }
      }
    }
  }
}
