package io.sharedcapture.core.internal.parking;

import io.sharedcapture.core.internal.CaptureSettings;
import io.sharedcapture.core.internal.reader.Deferred;
import io.sharedcapture.core.internal.reader.MainReader;
import io.sharedcapture.core.internal.reader.ReaderLimits;
import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.core.internal.server.SourceFacts;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.state.Census;
import io.sharedcapture.store.internal.state.ParkedStream;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Regroup;
import io.sharedcapture.store.internal.threads.Worker;
import io.sharedcapture.store.internal.writing.WriteAccess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One term's two threads for parking. One watches consumers, parked streams and the binlog that
 * they need. The other finds the places of requests to start in the past, which can take long.
 */
public final class Parking implements AutoCloseable {

  /**
   * What the threads work with.
   *
   * @param explain puts a failure of reading into words
   */
  public record Setup(
      WriteAccess store,
      CaptureSettings settings,
      Source source,
      SourceFacts facts,
      ReaderLimits limits,
      Function<Throwable, Problem> explain) {

    BinlogIndex index(BooleanSupplier cancelled) {
      return new JdbcBinlogIndex(source, facts.uuid(), cancelled);
    }
  }

  private static final Duration BINLOG_CHECK = Duration.ofSeconds(3);
  private static final int NAMED = 3;

  /**
   * Requests come in lots of this many at most. One call's are answered together, to start
   * together.
   */
  private static final int FULL_LOT = 250;

  private final Setup setup;
  private final Overflow overflow;
  private final Consumer<List<Regroup>> regroup;
  private final Consumer<Throwable> failed;
  private final Passes passes;
  private final Worker watcher = new Worker("parking", true, () -> guarded(this::watch));
  private final Worker starter = new Worker("starts", true, () -> guarded(this::answerStarts));

  /** An empty lot only wakes the thread. */
  private final BlockingQueue<List<Deferred>> starts = new LinkedBlockingQueue<>();

  private long binlogCheckDue = System.nanoTime();
  private volatile Optional<Problem> warning = Optional.empty();

  /**
   * Creates the threads.
   *
   * @param regroup ends the term, for orders that are to be carried out before the next
   * @param failed is told of a failure that must end the term
   */
  public Parking(
      Setup setup,
      Overflow overflow,
      MainReader main,
      Consumer<List<Regroup>> regroup,
      Consumer<Throwable> failed) {
    this.setup = setup;
    this.overflow = overflow;
    this.regroup = regroup;
    this.failed = failed;
    this.passes = new Passes(setup, main, regroup);
    main.assembler().boundaries().deferTo(this::take);
    overflow.beginTerm();
  }

  public void start() {
    watcher.start();
    starter.start();
  }

  public Overflow overflow() {
    return overflow;
  }

  /** Names the parked subscriptions that need a person soon. */
  public Optional<Problem> warning() {
    return warning;
  }

  @Override
  public void close() {
    watcher.requestStop();
    starter.requestStop();
    starts.add(List.of());
    watcher.stop();
    starter.stop();
  }

  private void take(List<Deferred> requests) {
    List<Regroup> orders = requests.stream().flatMap(request -> request.order().stream()).toList();
    if (orders.isEmpty()) {
      starts.add(requests);
    } else {
      regroup.accept(orders);
    }
  }

  private void answerStarts() {
    List<Deferred> requests = new ArrayList<>();
    try {
      for (List<Deferred> lot = starts.take(); !starter.isStopping(); ) {
        requests.addAll(lot);
        lot = starts.poll(lot.size() < FULL_LOT ? 20 : 2000, TimeUnit.MILLISECONDS);
        if (lot == null) {
          List<Regroup> orders =
              new PastStarts(setup.index(starter::isStopping), setup.store().intents()::refuse)
                  .answer(requests);
          if (!orders.isEmpty()) {
            regroup.accept(orders);
          }
          requests.clear();
          lot = starts.take();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void watch() {
    try (passes) {
      Optional<Boolean> anyParked = Optional.empty();
      for (Duration rest = Duration.ZERO; watcher.pause(rest); ) {
        long began = System.nanoTime();
        rest = Duration.ofSeconds(1);
        try {
          // Nothing is parked or given back within a term.
          anyParked = anyParked.or(() -> Optional.of(setup.store().parking().anyIsParked()));
          if (anyParked.get()
              || (setup.settings().parks()
                  && setup.store().logBytes() > setup.settings().logBudget() / 4)) {
            look();
          }
        } catch (CaptureException e) {
          if (e.reason() != Reason.STORE_UNAVAILABLE) {
            throw e;
          }
          continue; // The reader's own connection tells if the store is gone.
        }
        if (anyParked.get()) {
          rest = Duration.ofMillis(passes.anyLacksRoom() ? 20 : passes.isEmpty() ? 250 : 100);
        }
        // A census takes a while among thousands of subscriptions.
        rest = rest.plusNanos((System.nanoTime() - began) * (passes.isEmpty() ? 10 : 1));
      }
    }
  }

  private void look() {
    List<Regroup> orders = overflow.review();
    if (!orders.isEmpty()) {
      regroup.accept(orders);
      watcher.requestStop();
      return;
    }
    Shares shares = overflow.shares();
    passes.look(shares);
    if (!shares.census().parked().isEmpty() && System.nanoTime() - binlogCheckDue >= 0) {
      binlogCheckDue = System.nanoTime() + BINLOG_CHECK.toNanos();
      checkBinlog(shares.census());
    }
    warning = warningOf(shares.census());
  }

  /**
   * The gap for a purge is written only when the consumer returns. So a binlog that is put back
   * loses nothing.
   */
  private void checkBinlog(Census census) {
    record Note(long keptSeconds, @Nullable Problem problem) {}
    BinlogIndex index = setup.index(watcher::isStopping);
    Routes routes;
    try {
      routes = new Routes(index, index.overview());
    } catch (CaptureException e) {
      return; // The binlog connection reports a source that is gone.
    }
    Map<Note, List<Long>> due = new HashMap<>();
    for (ParkedStream parked : census.parked().values()) {
      Problem other = Routes.LOST.equals(parked.problem()) ? null : parked.problem();
      Note note =
          new Note(
              routes.now().keptSeconds(),
              passes.reads(parked.stream()) || routes.hasAllAfter(parked.place().point())
                  ? other
                  : Routes.LOST);
      if (!note.equals(new Note(parked.keptSeconds(), parked.problem()))) {
        due.computeIfAbsent(note, same -> new ArrayList<>()).add(parked.stream());
      }
    }
    due.forEach(
        (note, streams) ->
            setup.store().parking().note(streams, note.keptSeconds(), note.problem()));
  }

  private static Optional<Problem> warningOf(Census census) {
    Map<String, Problem> byName = new TreeMap<>();
    for (Registration row : census.subscriptions()) {
      ParkedStream parked = row.isParked() ? census.parked().get(row.range().stream()) : null;
      if (parked != null) {
        parked.warning(census.root().now()).ifPresent(problem -> byName.put(row.name(), problem));
      }
    }
    return byName.entrySet().stream()
        .findFirst()
        .map(
            first -> {
              List<String> others = byName.keySet().stream().skip(1).limit(NAMED).toList();
              String more =
                  others.isEmpty()
                      ? ""
                      : " The status has a warning for "
                          + (byName.size() - 1)
                          + " more, such as "
                          + String.join(", ", others)
                          + ".";
              Problem problem = first.getValue();
              return new Problem(
                  problem.reason(),
                  "Subscription " + first.getKey() + " is parked. " + problem.detail() + more,
                  problem.remedy());
            });
  }

  private void guarded(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException | Error e) {
      failed.accept(e);
    }
  }
}
