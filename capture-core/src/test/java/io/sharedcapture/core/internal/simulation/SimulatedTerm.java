package io.sharedcapture.core.internal.simulation;

import io.sharedcapture.core.internal.binlog.Binlog;
import io.sharedcapture.core.internal.binlog.DumpReader;
import io.sharedcapture.core.internal.binlog.DumpStart;
import io.sharedcapture.core.internal.binlog.EventType;
import io.sharedcapture.core.internal.binlog.Present;
import io.sharedcapture.core.internal.load.ActiveLoads;
import io.sharedcapture.core.internal.reader.Assembler;
import io.sharedcapture.core.internal.reader.Outbox;
import io.sharedcapture.core.internal.reader.ReaderContext;
import io.sharedcapture.core.internal.reader.ReaderLimits;
import io.sharedcapture.core.internal.statement.Proof;
import io.sharedcapture.core.internal.statement.Removal;
import io.sharedcapture.core.internal.statement.SourceCatalog;
import io.sharedcapture.core.internal.statement.SourceCatalog.Cascade;
import io.sharedcapture.core.internal.statement.SourceCatalog.Relation;
import io.sharedcapture.core.internal.statement.syntax.Collations;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.state.LogState;
import io.sharedcapture.values.internal.catalog.Lineage;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;

/**
 * The real dump reader, assembler and outbox, from one resume point on. Events are read on a thread
 * of their own, since the outbox can block it, but never while the simulation does anything else.
 */
final class SimulatedTerm {
  final ActiveLoads loads = new ActiveLoads();
  final Outbox outbox;
  final Assembler assembler;

  final ReaderLimits limits;
  private final Binlog binlog;
  private final DumpReader reader;
  private final List<byte[]> opening = new ArrayList<>();
  private final Runnable makeRoom;
  private int sent;

  /**
   * Claims the log.
   *
   * @param makeRoom is run whenever the reader waits for the committer; it may close the outbox
   */
  SimulatedTerm(MemoryStore store, Binlog binlog, ReaderLimits limits, Runnable makeRoom) {
    this.makeRoom = makeRoom;
    LogState state = store.claim();
    DumpStart.AtPlace start = new DumpStart.AtPlace(state.resumePoint());
    ReaderContext context =
        new ReaderContext(
            limits,
            name -> name,
            true,
            loads,
            ids -> ids.stream().map(store.registry::get).toList(),
            new PlainCatalog(),
            () -> {});
    this.binlog = binlog;
    this.limits = limits;
    this.outbox =
        new Outbox(limits, state.resumePoint(), Bodies.SERVER.toString(), start, any -> true);
    this.assembler = new Assembler(state, context, outbox);
    this.reader = new DumpReader(start, assembler);
    this.sent = binlog.eventsBefore(start.place());
    opening.addAll(Binlog.opening(start.place(), true));
  }

  /** Returns whether no event after a place has been read. */
  boolean isWithin(BinlogPlace place) {
    return sent <= binlog.eventsBefore(place);
  }

  /** Returns whether a place is the start of a file, and the reader is still on its way there. */
  boolean isRotatingTo(BinlogPlace place) {
    int before = binlog.eventsBefore(place);
    return sent < before && binlog.events().get(before - 1)[4] == EventType.PREVIOUS_GTIDS;
  }

  /** Returns how many of the binlog's events it has been sent. */
  int sent() {
    return sent;
  }

  /** Returns a context for a reader of parked streams. */
  ReaderContext contextForAnother() {
    return new ReaderContext(
        limits,
        name -> name,
        true,
        new ActiveLoads(),
        ids -> List.of(),
        new PlainCatalog(),
        () -> {});
  }

  /** Reads up to a number of events. */
  void read(int most) {
    int end = Math.min(binlog.events().size(), sent + most);
    List<byte[]> events = new ArrayList<>(opening);
    events.addAll(binlog.events().subList(sent, end));
    opening.clear();
    sent = end;
    if (!events.isEmpty()) {
      run(() -> readAll(reader, events));
    }
  }

  /** Runs work that may add to the outbox. */
  void run(Runnable work) {
    FutureTask<Void> reading = new FutureTask<>(work, null);
    Thread thread = new Thread(reading, "simulated-binlog");
    thread.setDaemon(true);
    thread.start();
    while (!isDone(reading)) {
      synchronized (outbox) {
        if (thread.getState() == Thread.State.WAITING && waitsInOutbox(thread)) {
          makeRoom.run();
        }
      }
    }
  }

  static void readAll(DumpReader reader, List<byte[]> events) {
    try {
      reader.read(Binlog.wire(events));
    } catch (EOFException allRead) {
      // The reader keeps its place for the next events.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (CaptureException e) {
      if (e.reason() != Reason.CLOSED) {
        throw e;
      }
    }
  }

  private static boolean waitsInOutbox(Thread thread) {
    return Arrays.stream(thread.getStackTrace())
        .anyMatch(call -> call.getMethodName().equals("awaitRoom"));
  }

  private static boolean isDone(FutureTask<Void> reading) {
    try {
      reading.get(200, TimeUnit.MICROSECONDS);
      return true;
    } catch (TimeoutException stillReading) {
      return false;
    } catch (InterruptedException | ExecutionException e) {
      throw new AssertionError(e);
    }
  }

  /** Tables without triggers or foreign keys. */
  private static final class PlainCatalog implements SourceCatalog {
    @Override
    public Map<TableName, Relation> relations(Collection<TableName> names) {
      return names.stream().collect(Collectors.toMap(name -> name, name -> Relation.TABLE));
    }

    @Override
    public Lineage.Table keysOf(TableName table, BinlogPlace place) {
      return Lineage.Table.withoutKeys(table);
    }

    @Override
    public List<Cascade> cascades() {
      return List.of();
    }

    @Override
    public Set<Removal> removalsFrom(BinlogPlace place) {
      return Set.of();
    }

    @Override
    public Optional<Present> definition(TableName table) {
      return Optional.empty();
    }

    @Override
    public boolean changesAfter(TableName table, BinlogPlace place) {
      return true;
    }

    /** The reader is always behind, so that it must know each definition from the binlog. */
    @Override
    public Proof definitionAt(TableName table, BinlogPlace place) {
      return new Proof.NotBefore(new BinlogPlace(place.file(), place.offset() + 1));
    }

    @Override
    public boolean mayHaveRow(TableName table, String condition) {
      return true;
    }

    @Override
    public String systemTimeZone() {
      return "UTC";
    }

    @Override
    public boolean optimizesByCopy(TableName table) {
      return false;
    }

    @Override
    public Collations collations() {
      return new Collations(List.of(new Collations.Collation(255, "utf8mb4_0900_ai_ci", true)));
    }

    @Override
    public String savepointKey(String name) {
      throw new AssertionError("An ASCII name needs no look-up.");
    }
  }
}
