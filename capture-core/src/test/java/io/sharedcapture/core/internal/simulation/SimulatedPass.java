package io.sharedcapture.core.internal.simulation;

import io.sharedcapture.core.internal.binlog.Binlog;
import io.sharedcapture.core.internal.binlog.DumpReader;
import io.sharedcapture.core.internal.parking.Routes;
import io.sharedcapture.core.internal.parking.Shares;
import io.sharedcapture.core.internal.reader.CatchUp;
import io.sharedcapture.core.internal.reader.MainReader;
import io.sharedcapture.core.internal.reader.Route;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.ParkedStream;
import io.sharedcapture.store.internal.state.Regroup;
import io.sharedcapture.store.internal.state.Root;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/**
 * The real route and catch-up, given a few events at a time. It never blocks: one that gets ahead
 * of the main reader is ended there, as a real one can be while it waits.
 */
final class SimulatedPass implements CatchUp.Host {

  final Set<Long> streams;
  final Route route;

  private final SimulatedTerm term;
  private final Binlog binlog;
  private final Consumer<List<Regroup>> regroup;
  private final CatchUp catchUp;
  private final DumpReader reader;
  private final List<byte[]> opening;
  private ResumePoint lastSent;
  private Set<String> xids = Set.of();
  private boolean over;
  private int sent;

  SimulatedPass(
      SimulatedSource source,
      MemoryStore store,
      SimulatedTerm term,
      Shares shares,
      Shares.Party party,
      Set<String> wanted,
      Consumer<List<Regroup>> regroup) {
    Root root = store.access.root().orElseThrow();
    SimulatedIndex index = new SimulatedIndex(source);
    this.streams = party.streams();
    this.term = term;
    this.binlog = source.binlog;
    this.regroup = regroup;
    this.route =
        new Routes(index, index.overview())
            .from(party.place(), root.point(), wanted, shares.stopsOn(streams));
    this.catchUp =
        new CatchUp(
            new MainReader(term.assembler, term.outbox),
            root,
            store.access.parking().stateOf(streams),
            route,
            Bodies.SERVER.toString(),
            term.contextForAnother(),
            this);
    this.reader = new DumpReader(route.dump(), catchUp);
    this.opening = new ArrayList<>(Binlog.opening(route.dump().place(), true));
    this.sent = binlog.eventsBefore(route.dump().place());
    this.lastSent = party.place().point();
  }

  void read(int most, boolean mayOvertake) {
    int limit = mayOvertake ? binlog.events().size() : term.sent();
    int end = Math.max(sent, Math.min(limit, sent + most));
    List<byte[]> events = new ArrayList<>(opening);
    events.addAll(binlog.events().subList(sent, end));
    opening.clear();
    sent = end;
    if (!over && !events.isEmpty()) {
      term.run(
          () -> {
            try {
              SimulatedTerm.readAll(reader, events);

            } catch (CatchUp.HaltException halt) {
              xids = halt.xids();
              over = true;
              catchUp.abandon();
            } catch (CancellationException whileWaiting) {
              over = true;
              catchUp.abandon();
            }
          });
    }
  }

  void abandon() {
    if (!over) {
      over = true;
      term.run(catchUp::abandon);
    }
  }

  Set<String> xids() {
    return xids;
  }

  /** Returns whether it has ended, and all that it read is stored. */
  boolean isSettled(MemoryStore store) {
    ParkedStream stored = store.rows.parking.parked.get(streams.iterator().next());
    return over && (stored == null || stored.place().point().equals(lastSent));
  }

  @Override
  public void sending(ResumePoint point, long bytes) {
    lastSent = point;
  }

  @Override
  public long room() {
    return Long.MAX_VALUE;
  }

  @Override
  public void await(Future<?> work) {
    if (!work.isDone() && sent > term.sent()) {
      throw new CancellationException();
    }
  }

  @Override
  public void arrived(Regroup.Join join) {
    regroup.accept(List.of(join));
  }
}
