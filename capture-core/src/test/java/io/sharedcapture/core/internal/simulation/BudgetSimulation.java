package io.sharedcapture.core.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.internal.parking.Overflow;
import io.sharedcapture.core.internal.parking.PastStarts;
import io.sharedcapture.core.internal.parking.Shares;
import io.sharedcapture.core.internal.reader.Boundary;
import io.sharedcapture.core.internal.reader.Deferred;
import io.sharedcapture.core.internal.reader.ReaderLimits;
import io.sharedcapture.core.internal.reader.SealedBatch;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.store.internal.check.Verifier;
import io.sharedcapture.store.internal.frame.FrameKind;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Registration.Operation;
import io.sharedcapture.store.internal.state.Registration.Phase;
import io.sharedcapture.store.internal.state.Regroup;
import io.sharedcapture.store.internal.state.StartOverException;
import io.sharedcapture.store.internal.threads.Signals;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One run in a budget that a few dozen transactions spend. Consumers leave and hang, subscriptions
 * start in the past, and the owner parks, forks, catches up and crashes. The log must stay within
 * its budget, those who read must get everything while the others are away, and those must then
 * too.
 */
final class BudgetSimulation {

  /** What the runs must reach, for their checks to mean anything. */
  enum Reached {
    PARKED,
    TWENTY_PARKED,
    FORKED,
    WAITED_FOR_A_CONSUMER,
    GIVEN_BACK,
    GIVEN_BACK_WITH_PREPARED_ROWS,
    PREPARE_READ_AGAIN,
    ALTERED_WHILE_PARKED,
    STARTED_IN_THE_PAST,
    START_REFUSED,
    STOPPED_WHILE_PARKED,
    RELOADED_WHILE_PARKED,
    CRASH_BEFORE_REGROUPING,
    CRASH_WHILE_CATCHING_UP,
    PASS_ABANDONED
  }

  private static final int ROUNDS_TO_SETTLE = 3000;

  private final Random random;
  private final Map<Reached, Integer> reached;
  private final SimulatedSource source;
  private final SimulatedLoaders loaders;
  private final MemoryStore store;
  private final List<SimulatedApplication> applications = new ArrayList<>();

  /** By subscription, the last GTID before its range, and the last one in it. */
  private final Map<Long, Long> starts = new HashMap<>();

  private final Map<Long, Long> stops = new HashMap<>();

  private final Set<Long> placed = new HashSet<>();
  private final List<Regroup> orders = new ArrayList<>();
  private final List<SimulatedPass> passes = new ArrayList<>();
  private final Map<Long, Set<String>> wanted = new HashMap<>();
  private Overflow overflow;
  private SimulatedTerm term;
  private boolean termIsOver;
  private boolean faults = true;
  private long seenVersion;
  private long clock;

  BudgetSimulation(long seed, Map<Reached, Integer> reached) {
    this.random = new Random(seed * 0x9E37_79B9_7F4A_7C15L);
    this.reached = reached;
    Branch.Counts others = new Branch.Counts();
    source = new SimulatedSource(random, others);
    source.lossless = true;
    loaders = new SimulatedLoaders(source, random, others);
    store =
        new MemoryStore(
            new ResumePoint(Bodies.SERVER.toString(), source.binlog.end(), 0, 0, "", false),
            new Random(seed),
            others);
    boolean crowd = seed % 4 == 0;
    store.budget = crowd ? 64 << 10 : 32 << 10;
    while (applications.size() < (crowd ? 24 : 3)) {
      applications.add(new SimulatedApplication(store, () -> clock));
    }
    applications.get(0).turn(SimulatedApplication.Mood.READING);
    applications.forEach(application -> subscribe(application, false));
    beginTerm(true);
  }

  void run(int steps) throws InterruptedException {
    for (int step = 0; step < steps; step++) {
      step();
      endTermIfOver();
    }
    flood();
    faults = false;
    while (source.hasPrepared()) {
      source.work();
    }
    settleAndCheck();
    applications.forEach(application -> application.turn(SimulatedApplication.Mood.READING));
    settleAndCheck();
    assertThat(store.rows.parking.parked).as("the streams that are left parked").isEmpty();
    assertThat(new Verifier(withWholePages()).verify(name -> Optional.empty()).damage()).isEmpty();
  }

  /**
   * The usual tables pad short pages with repeats, which a scan passes over and the verifier does
   * not.
   */
  private MemoryStorage withWholePages() {
    Random never =
        new Random() {
          private static final long serialVersionUID = 1;

          @Override
          public int nextInt(int bound) {
            return 0;
          }
        };
    return new MemoryStorage(
        store.rows,
        new MemoryTables(store.rows, false, never, new Branch.Counts()),
        new Signals(),
        () -> {});
  }

  private void step() throws InterruptedException {
    clock += Duration.ofMillis(random.nextInt(40)).toNanos();
    int choice = random.nextInt(400);
    SimulatedApplication application = applications.get(random.nextInt(applications.size()));
    if (choice < 90) {
      source.work();
    } else if (choice < 96) {
      call(application);
    } else if (choice < 120) {
      findPlaces();
    } else if (choice < 150) {
      loaders.step(term);
    } else if (choice < 210) {
      term.read(1 + random.nextInt(50));
    } else if (choice < 260) {
      commitNext();
    } else if (choice < 330) {
      catchUp();
    } else if (choice < 393) {
      consume();
    } else if (choice < 399) {
      application.turn(SimulatedApplication.Mood.values()[random.nextInt(3)]);
    } else {
      crash();
    }
  }

  /**
   * Writes more than the budget while the first consumer, which was up to date, gets a turn only
   * when the reader waits.
   */
  private void flood() throws InterruptedException {
    applications.get(0).turn(SimulatedApplication.Mood.READING);
    subscribe(applications.get(0), false);
    while (source.hasPrepared()) {
      source.work();
    }
    settleAndCheck();
    for (int left = 200; left > 0; left--) {
      source.work();
      term.read(100);
      commitAll();
      endTermIfOver();
    }
  }

  private void settleAndCheck() throws InterruptedException {
    List<SimulatedApplication> present =
        applications.stream()
            .filter(each -> each.mood() == SimulatedApplication.Mood.READING)
            .toList();
    for (int round = 0, quiet = 0; quiet < 3; round++) {
      assertThat(round)
          .as("rounds to settle, with %s parked", store.rows.parking.parked.keySet())
          .isLessThan(ROUNDS_TO_SETTLE);
      clock += Duration.ofMillis(100).toNanos();
      findPlaces();
      for (int turn = 0; turn < 10 && !termIsOver; turn++) {
        loaders.step(term);
      }
      term.outbox.storeAt(source.binlog.end());
      term.read(200);
      catchUp();
      commitAll();
      endTermIfOver();
      boolean busy = consume() || !store.resumePoint().place().equals(source.binlog.end());
      quiet =
          busy || present.stream().flatMap(this::rowsOf).anyMatch(BudgetSimulation::isUnderWay)
              ? 0
              : quiet + 1;
    }
    for (SimulatedApplication application : present) {
      rowsOf(application)
          .filter(Registration::hasStarted)
          .forEach(
              row ->
                  application.check(
                      row,
                      source.history,
                      starts.get(row.id()),
                      stops.getOrDefault(row.id(), Long.MAX_VALUE)));
    }
  }

  private static boolean isUnderWay(Registration row) {
    return row.isParked()
        || row.phase() == Phase.LOADING
        || row.operation().kind() != Operation.Kind.NONE;
  }

  private Stream<Registration> rowsOf(SimulatedApplication application) {
    return application.subscriptions.stream()
        .map(store.registry::get)
        .filter(row -> row.phase() != Phase.DROPPED);
  }

  private void call(SimulatedApplication application) {
    List<Registration> rows =
        rowsOf(application)
            .filter(
                row ->
                    row.isCapturing()
                        && row.isLive()
                        && row.operation().kind() == Operation.Kind.NONE)
            .toList();
    int index = random.nextInt(3);
    if (index >= rows.size()) {
      subscribe(application, random.nextBoolean());
      return;
    }
    Registration row = rows.get(index);
    int choice = random.nextInt(7);
    store.save(
        choice == 0
            ? row.closed(Phase.DROPPED)
            : row.intending(choice < 4 ? Operation.Kind.STOP : Operation.Kind.RELOAD));
  }

  private void subscribe(SimulatedApplication application, boolean inThePast) {
    long id = random.nextLong(1, Long.MAX_VALUE);
    SubscriptionRequest request =
        SubscriptionRequest.of(
            "s" + store.registry.size(), "shop." + SimulatedSource.TABLES.get(random.nextInt(3)));
    if (inThePast) {
      Fact.Entry entry =
          source.history.get(Math.max(0, source.history.size() - 1 - random.nextInt(50)));
      request = request.startingAfter(entry.end().file(), entry.end().offset());
      starts.put(id, entry.gtid());
    } else if (random.nextBoolean()) {
      request = request.changesOnly();
    }
    Registration row = Registration.pending(request, 1);
    store.save(
        new Registration(
            id, request, row.phase(), row.operation(), 1, row.range(), row.load(), null, null));
    application.subscriptions.add(id);
  }

  /**
   * A start in the present waits until no XA transaction is prepared, which would cost it a gap.
   */
  private void findPlaces() {
    long gtid = source.history.get(source.history.size() - 1).gtid();
    List<Boundary> boundaries = new ArrayList<>();
    for (Registration row : store.registry.values()) {
      Operation.Kind kind = row.operation().kind();
      boolean startsNow = kind == Operation.Kind.START && !row.startsInThePast();
      if (row.phase() == Phase.DROPPED) {
        term.assembler.dropped(row.id());
      } else if (kind != Operation.Kind.NONE
          && !(startsNow && source.hasPrepared())
          && placed.add(row.operation().id())) {
        boundaries.add(source.boundaryOf(row));
        if (startsNow || kind == Operation.Kind.STOP) {
          (startsNow ? starts : stops).put(row.id(), gtid);
        }
      }
    }
    seenVersion = store.rows.root.registryVersion;
    if (!boundaries.isEmpty()) {
      var unused = term.assembler.boundaries().post(boundaries, source.present());
      term.run(term.assembler.boundaries()::serve);
    }
  }

  private void answer(List<Deferred> requests) {
    List<Regroup> answers = requests.stream().flatMap(request -> request.order().stream()).toList();
    if (answers.isEmpty()) {
      answers =
          new PastStarts(
                  new SimulatedIndex(source),
                  (row, why) -> {
                    assertThat(why.reason()).as(why.detail()).isEqualTo(Reason.SCHEMA_CHANGED);
                    store.access.intents().refuse(row, why);
                    reach(Reached.START_REFUSED, true);
                  })
              .answer(requests);
    }
    regroup(answers);
  }

  private void regroup(List<Regroup> more) {
    if (orders.addAll(more)) {
      term.outbox.closeHere();
    }
  }

  /** Does what the owner's thread for parking does, and lets a pass read on. */
  private void catchUp() {
    if (orders.isEmpty() && !termIsOver) {
      regroup(overflow.review());
    }
    if (!orders.isEmpty() || termIsOver) {
      return;
    }
    Shares shares = overflow.shares();
    for (Shares.Party party : shares.ready()) {
      if (passes.size() < 2
          && passes.stream()
              .allMatch(pass -> Collections.disjoint(pass.streams, party.streams()))) {
        Set<String> xids = wanted.getOrDefault(party.streams().iterator().next(), Set.of());
        passes.add(new SimulatedPass(source, store, term, shares, party, xids, this::regroup));
        reach(
            Reached.PREPARE_READ_AGAIN, !passes.get(passes.size() - 1).route.prepares().isEmpty());
      }
    }
    for (SimulatedPass pass : List.copyOf(passes)) {
      if (pass.isSettled(store)) {
        passes.remove(pass);
        pass.streams.forEach(stream -> wanted.put(stream, pass.xids()));
      } else if (faults && random.nextInt(40) == 0) {
        pass.abandon();
        reach(Reached.PASS_ABANDONED, true);
      } else if (shares.credit(pass.streams) > 0) {
        pass.read(1 + random.nextInt(90), faults && random.nextBoolean());
      } else if (random.nextInt(5) == 0) {
        pass.abandon();
      }
    }
  }

  private boolean consume() {
    boolean more = false;
    for (SimulatedApplication application : applications) {
      for (int turn = 0; turn < 6 && application.step(); turn++) {
        more = true;
      }
    }
    return more;
  }

  private void commitAll() {
    boolean more = true;
    while (more) {
      more = commitNext();
    }
  }

  /** Commits the next batch, and returns whether there was one. */
  private boolean commitNext() {
    Optional<SealedBatch> batch;
    try {
      batch = termIsOver ? Optional.empty() : term.outbox.take(Duration.ZERO);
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
    Overflow.Verdict verdict;
    long began = clock;
    while ((verdict = overflow.judge(batch.commit(), store.rows.root.logBytes, this::regroup))
        == Overflow.Verdict.WAIT) {
      assertThat(Duration.ofNanos(clock - began))
          .as("the time for which a consumer holds up the others")
          .isLessThan(Duration.ofSeconds(5));
      reach(Reached.WAITED_FOR_A_CONSUMER, true);
      clock += Duration.ofMillis(200).toNanos();
      consume();
    }
    if (verdict == Overflow.Verdict.DROP) {
      termIsOver = true;
      return;
    }
    store.prune(random.nextInt(8), seenVersion);
    Set<Long> parked = Set.copyOf(store.rows.parking.parked.keySet());
    try {
      store.commit(batch.commit());
    } catch (StartOverException droppedMeanwhile) {
      crash();
      return;
    }
    assertThat(store.rows.root.logBytes).as("the log's size").isLessThan(store.budget);
    overflow.stored(batch.commit());
    term.outbox.stored(batch);
    reach(
        Reached.ALTERED_WHILE_PARKED,
        batch.commit().advance() != null
            && batch.commit().advance().drafts().stream()
                .anyMatch(
                    draft -> draft.kind() == FrameKind.SCHEMA && parked.contains(draft.stream())));
  }

  private void crash() {
    reach(Reached.CRASH_WHILE_CATCHING_UP, !passes.isEmpty());
    orders.clear();
    termIsOver = true;
    term.outbox.close();
  }

  private void endTermIfOver() {
    if (!orders.isEmpty()) {
      commitAll();
      if (faults && random.nextInt(10) == 0) {
        reach(Reached.CRASH_BEFORE_REGROUPING, true);
        crash();
      }
    }
    if (!orders.isEmpty()) {
      int forks = store.rows.parking.forks.size();
      boolean changed = store.ownership.regroup(orders);
      reach(Reached.FORKED, store.rows.parking.forks.size() > forks);
      reach(
          Reached.TWENTY_PARKED,
          store.registry.values().stream().filter(Registration::isParked).count() >= 20);
      orders.stream().filter(order -> changed).forEach(this::count);
      beginTerm(false);
    } else if (termIsOver) {
      beginTerm(true);
    }
  }

  private void count(Regroup order) {
    reach(Reached.PARKED, order instanceof Regroup.Park);
    reach(Reached.GIVEN_BACK, order instanceof Regroup.Join);
    reach(
        Reached.GIVEN_BACK_WITH_PREPARED_ROWS,
        order instanceof Regroup.Join join
            && join.prepared().stream().anyMatch(xa -> !xa.parts().isEmpty()));
    reach(Reached.STARTED_IN_THE_PAST, order instanceof Regroup.Start);
    reach(Reached.STOPPED_WHILE_PARKED, order instanceof Regroup.Stop);
    reach(Reached.RELOADED_WHILE_PARKED, order instanceof Regroup.Reload);
  }

  private void beginTerm(boolean newProcess) {
    if (newProcess) {
      overflow = new Overflow(store.access.parking(), store.budget, true, () -> clock);
    }
    overflow.beginTerm();
    ReaderLimits limits =
        new ReaderLimits(
            random.nextInt(4) == 0 ? 4 + random.nextInt(12) : 1000,
            200 + random.nextInt(800),
            Long.MAX_VALUE);
    orders.clear();
    passes.clear();
    placed.clear();
    loaders.endTerm();
    termIsOver = false;
    term = new SimulatedTerm(store, source.binlog, limits, this::commitNext);
    term.assembler.boundaries().deferTo(this::answer);
    term.read(0);
  }

  private void reach(Reached branch, boolean isReached) {
    reached.merge(branch, isReached ? 1 : 0, Integer::sum);
  }
}
