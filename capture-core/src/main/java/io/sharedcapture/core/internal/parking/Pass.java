package io.sharedcapture.core.internal.parking;

import io.sharedcapture.core.internal.binlog.DumpReader;
import io.sharedcapture.core.internal.debezium.Dump;
import io.sharedcapture.core.internal.debezium.PlainDump;
import io.sharedcapture.core.internal.load.ActiveLoads;
import io.sharedcapture.core.internal.reader.CatchUp;
import io.sharedcapture.core.internal.reader.MainReader;
import io.sharedcapture.core.internal.reader.ReaderContext;
import io.sharedcapture.core.internal.reader.Route;
import io.sharedcapture.core.internal.server.SourceFacts;
import io.sharedcapture.core.internal.statement.JdbcSourceCatalog;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.frame.ParkedPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.ParkedStream;
import io.sharedcapture.store.internal.state.Regroup;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.threads.Worker;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One run of a {@link CatchUp}, on a thread and a binlog connection of its own. */
final class Pass implements CatchUp.Host {

  private static final Duration POLL = Duration.ofMillis(10);

  private record Sent(ResumePoint point, long bytes) {}

  final Set<Long> streams;
  final int slot;
  private final long began = System.nanoTime();
  private final ResumePoint from;

  private final Parking.Setup setup;
  private final MainReader main;
  private final Consumer<List<Regroup>> regroup;
  private final Worker worker;

  /** What is on its way to the store. */
  private final ArrayDeque<Sent> unstored = new ArrayDeque<>();

  private long credit;
  private boolean hasMoved;
  private volatile long room = 1;
  private volatile @Nullable PlainDump dump;
  private volatile boolean over;
  private volatile @Nullable Throwable end;
  private volatile Set<String> xids;

  /** Takes the XA transactions that may be undecided at the party's place. */
  Pass(
      Parking.Setup setup,
      MainReader main,
      Consumer<List<Regroup>> regroup,
      Shares shares,
      Shares.Party party,
      Set<String> xids,
      int slot) {
    this.setup = setup;
    this.main = main;
    this.regroup = regroup;
    this.streams = party.streams();
    this.slot = slot;
    this.from = party.place().point();
    this.xids = xids;

    Root root = shares.census().root();
    Set<ResumePoint> stops = shares.stopsOn(streams);
    this.worker = new Worker("catch-up", true, () -> run(root, party.place(), stops));
  }

  void start() {
    worker.start();
  }

  void requestStop() {
    worker.requestStop();
    PlainDump open = dump;
    if (open != null) {
      open.close();
    }
  }

  void join() {
    worker.stop();
  }

  /** Takes in a census, from which some passes all reckon their room. */
  synchronized void see(Shares shares, int passes) {
    ParkedStream stored = shares.census().parked().get(streams.iterator().next());
    while (stored != null
        && unstored.stream().anyMatch(sent -> sent.point().equals(stored.place().point()))) {
      unstored.remove();
    }
    credit = (shares.credit(streams) + passes - 1) / passes;
  }

  /**
   * Returns whether its turn is over. Its first step may take any time, as a huge transaction or a
   * listing of the binlog can, since the next pass would only begin that step again.
   */
  synchronized boolean hasHadTurn(Duration turn, long now) {
    return hasMoved && now - began > turn.toNanos();
  }

  synchronized boolean lacksRoom() {
    return roomLeft() <= 0;
  }

  private synchronized long roomLeft() {
    return credit - unstored.stream().mapToLong(Sent::bytes).sum();
  }

  @Override
  public long room() {
    return room;
  }

  /**
   * Returns whether it has ended and the last census shows all that it read, so that another may
   * follow it.
   */
  synchronized boolean isSettled() {
    return over && unstored.isEmpty();
  }

  /** Returns what ended it, unless that was asked for or foreseen. */
  Optional<Throwable> failure() {
    return Optional.ofNullable(end);
  }

  /** Returns the XA transactions that the next pass must look for. */
  Set<String> xids() {
    return xids;
  }

  @Override
  public synchronized void sending(ResumePoint point, long bytes) {
    unstored.add(new Sent(point, bytes));
    hasMoved |= !point.equals(from);
  }

  @Override
  public void await(Future<?> work) {
    while (!isDone(work) || (lacksRoom() && worker.pause(POLL))) {
      stopIfAsked();
    }
    stopIfAsked();
    room = Math.max(1, roomLeft());
  }

  @Override
  public void arrived(Regroup.Join join) {
    regroup.accept(List.of(join));
  }

  private void run(Root root, ParkedPlace place, Set<ResumePoint> stops) {
    try {
      BinlogIndex index = setup.index(worker::isStopping);
      Route route = new Routes(index, index.overview()).from(place, root.point(), xids, stops);
      xids = Set.of();
      Throwable cause = read(root, route).orElse(null);
      if (cause instanceof CatchUp.HaltException halt) {
        xids =
            Stream.concat(halt.xids().stream(), route.unfindable().stream())
                .collect(Collectors.toSet());
      } else if (!worker.isStopping()) {
        end = cause;
      }
    } catch (SQLException | IOException | RuntimeException | Error e) {
      end = worker.isStopping() ? null : e;
    } finally {
      over = true;
    }
  }

  private Optional<Throwable> read(Root root, Route route) throws SQLException, IOException {
    SourceFacts facts = setup.facts();
    ReaderContext context =
        new ReaderContext(
            setup.limits(),
            facts::fold,
            facts.logsCascades(),
            new ActiveLoads(),
            ids -> List.of(),
            new JdbcSourceCatalog(setup.source(), facts.uuid(), worker::isStopping),
            () -> {});
    CatchUp catchUp =
        new CatchUp(
            main,
            root,
            setup.store().parking().stateOf(streams),
            route,
            facts.uuid(),
            context,
            this);
    // A new dump ends an older one with the same token, so each slot has its own.
    Dump asked =
        new Dump(setup.source().url(), facts.uuid(), route.dump(), root.token() + 1 + slot);
    try (PlainDump opened = new PlainDump(asked, setup.settings().serverId())) {
      dump = opened;
      stopIfAsked();
      return opened.read(new DumpReader(route.dump(), catchUp)::read);
    } finally {
      catchUp.abandon();
    }
  }

  private static boolean isDone(Future<?> work) {
    try {
      work.get(POLL.toNanos(), TimeUnit.NANOSECONDS);
      return true;
    } catch (TimeoutException notYet) {
      return false;
    } catch (InterruptedException | ExecutionException e) {
      throw new IllegalStateException(e);
    }
  }

  private void stopIfAsked() {
    if (worker.isStopping()) {
      throw new CaptureException(Reason.CLOSED, "The catch-up was ended.", "Nothing is needed.");
    }
  }
}
