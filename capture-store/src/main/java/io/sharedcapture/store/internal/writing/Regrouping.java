package io.sharedcapture.store.internal.writing;

import io.sharedcapture.error.Problem;
import io.sharedcapture.store.internal.frame.Barrier;
import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.store.internal.frame.ParkedPlace;
import io.sharedcapture.store.internal.frame.Prepared;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.frame.SchemaSeal;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.Forks;
import io.sharedcapture.store.internal.state.LogCommit;
import io.sharedcapture.store.internal.state.ParkedStream;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.state.Regroup;
import io.sharedcapture.store.internal.state.Root;
import io.sharedcapture.store.internal.storage.Tables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Carries out {@link Regroup} orders in one transaction, a kind at a time.
 *
 * <p>A subscription is marked as parked exactly while its stream has a place of its own. All that
 * the source committed up to that place, or else up to the resume point, is in the stream.
 */
final class Regrouping {

  private final Tables tables;
  private final Root root;
  private final ResumePoint here;
  private final Map<Long, Registration> rows = new HashMap<>();
  private final Map<Long, List<Long>> idsByStream = new HashMap<>();
  private final Map<Long, ParkedStream> parked;
  private final Map<String, Prepared> prepared = new HashMap<>();

  private final Map<Long, Registration> changed = new HashMap<>();
  private final Map<Long, ParkedStream> newlyParked = new HashMap<>();
  private final Set<Long> unparked = new HashSet<>();
  private final Map<String, Prepared> changedPrepared = new HashMap<>();
  private final List<Long> discarded = new ArrayList<>();
  private final List<Draft> drafts = new ArrayList<>();
  private long position;

  private Regrouping(Tables tables) {
    this.tables = tables;
    this.root = tables.root().lock();
    this.here = root.point();
    this.parked = tables.parking().parked();
    this.position = root.headPosition();
    tables.staging().prepared().forEach(xa -> prepared.put(xa.xid(), xa));
    for (Registration row : tables.subscriptions().all()) {
      rows.put(row.id(), row);
      idsByStream.computeIfAbsent(row.range().stream(), stream -> new ArrayList<>(1)).add(row.id());
    }
  }

  /** Returns whether anything has changed. */
  static boolean apply(Tables tables, List<Regroup> orders) {
    return List.of(
            each(tables, orders, Regroup.Join.class, Regrouping::join),
            each(tables, orders, Regroup.Park.class, Regrouping::park),
            each(tables, orders, Regroup.Start.class, Regrouping::start),
            each(tables, orders, Regroup.Reload.class, Regrouping::reload),
            each(tables, orders, Regroup.Stop.class, Regrouping::stop),
            each(tables, orders, Regroup.End.class, Regrouping::end),
            step(tables, Regrouping::tidy))
        .contains(true);
  }

  /** Ends every parked stream with a gap. */
  static void giveUp(Tables tables, Problem gap) {
    step(
        tables,
        regrouping ->
            regrouping.rows.values().stream()
                .filter(row -> row.isParked() && row.isCapturing())
                .map(row -> row.range().stream())
                .distinct()
                .forEach(
                    stream ->
                        regrouping.drafts.add(Draft.gap(stream, ++regrouping.position, gap))));
    step(tables, Regrouping::tidy);
  }

  private static <T extends Regroup> boolean each(
      Tables tables, List<Regroup> orders, Class<T> kind, BiConsumer<Regrouping, T> action) {
    List<T> own = orders.stream().filter(kind::isInstance).map(kind::cast).distinct().toList();
    return !own.isEmpty()
        && step(tables, regrouping -> own.forEach(order -> action.accept(regrouping, order)));
  }

  private static boolean step(Tables tables, Consumer<Regrouping> work) {
    Regrouping regrouping = new Regrouping(tables);
    work.accept(regrouping);
    return regrouping.write();
  }

  private void join(Regroup.Join join) {
    List<Long> streams = join.streams().stream().filter(this::isCaptured).toList();
    if (!here.equals(join.main())
        || !areStaged(join.prepared())
        || !streams.stream()
            .map(parked::get)
            .allMatch(each -> each != null && each.place().point().equals(join.at()))) {
      return;
    }
    for (Prepared theirs : join.prepared()) {
      Prepared ours = prepared.get(theirs.xid());
      if (ours != null) {
        ours.parts().stream()
            .filter(part -> join.streams().contains(part.stream()))
            .forEach(part -> discarded.add(part.piece().id()));
        put(ours.adopting(theirs, join.streams()));
      }
    }
    streams.forEach(this::unpark);
  }

  /** A catch-up that was ended while it waited for the main reader has given up its rows. */
  private boolean areStaged(List<Prepared> transactions) {
    Set<Long> staged = Set.copyOf(tables.staging().stagedPieces());
    return transactions.stream()
        .flatMap(xa -> xa.parts().stream())
        .allMatch(part -> staged.contains(part.piece().id()));
  }

  private void park(Regroup.Park park) {
    long stream = park.stream();
    Map<Boolean, List<Registration>> byStaying =
        on(stream).stream()
            .collect(Collectors.partitioningBy(row -> park.staying().contains(row.id())));
    List<Registration> staying = Objects.requireNonNull(byStaying.get(true));
    List<Registration> leaving = Objects.requireNonNull(byStaying.get(false));
    if (leaving.stream().anyMatch(Registration::isCapturing)) {
      fork(stream, leaving);
    }
    if (!parked.containsKey(stream) && staying.stream().anyMatch(Registration::isCapturing)) {
      long time = Math.min(root.now(), root.headPosition() / 1000);
      put(new ParkedStream(stream, new ParkedPlace(here, time, null), 0, null));
      on(stream).forEach(row -> put(row.parkedAs(Registration.Parked.OPEN)));
    }
  }

  private void fork(long stream, List<Registration> leaving) {
    Chain parent = tables.streams().find(stream).orElseThrow();
    long fork = ++position;
    long firstFrame = root.headFrame() + drafts.size() + 1;
    tables
        .streams()
        .save(
            List.of(
                new Chain(
                    fork,
                    parent.head(),
                    firstFrame,
                    parent.changes(),
                    parent.head(),
                    firstFrame,
                    0)));
    tables.parking().add(new Forks.Fork(fork, stream, parent.head().number()));
    drafts.add(Draft.schema(fork, position, sealOf(parent)));
    leaving.forEach(row -> put(row.movedTo(fork)));
    ParkedStream place = parked.get(stream);
    if (place != null) {
      put(new ParkedStream(fork, place.place(), place.keptSeconds(), null));
    } else {
      List.copyOf(prepared.values()).forEach(xa -> put(xa.moving(stream, fork)));
    }
  }

  private void start(Regroup.Start start) {
    pending(start.intent())
        .ifPresent(
            row -> {
              position = Math.max(position, start.micros());
              long stream = position + 1;
              put(new ParkedStream(stream, start.place(), 0, null));
              begin(
                  row.parkedAs(Registration.Parked.STARTING),
                  stream,
                  start.seal(),
                  start.estimatedRows());
            });
  }

  /**
   * The load waits until the main reader has the stream, and has all changes from here on beside
   * it.
   */
  private void reload(Regroup.Reload reload) {
    pending(reload.intent())
        .filter(row -> row.isParked() && isCaptured(row.range().stream()))
        .ifPresent(
            row -> {
              Chain chain = tables.streams().find(row.range().stream()).orElseThrow();
              begin(row, chain.stream(), sealOf(chain), reload.estimatedRows());
            });
  }

  private void begin(Registration row, long stream, SchemaSeal seal, long estimatedRows) {
    put(row);
    drafts.add(Draft.schema(stream, ++position, seal));
    drafts.add(Draft.boundary(stream, ++position, row.id(), row.startBarrier(estimatedRows)));
  }

  private void stop(Regroup.Stop stop) {
    pending(stop.intent())
        .filter(row -> row.isParked() && here.equals(stop.main()))
        .ifPresent(row -> put(row.endingAt(here, stop.tableGone())));
  }

  private void end(Regroup.End end) {
    Registration row = rows.get(end.subscription());
    if (row != null) {
      writeStop(row);
    }
  }

  private void tidy() {
    Set<Long> streams = new TreeSet<>(parked.keySet());
    rows.values().stream()
        .filter(Registration::isParked)
        .forEach(row -> streams.add(row.range().stream()));
    streams.stream().filter(stream -> !isCaptured(stream)).forEach(this::unpark);
  }

  private void unpark(long stream) {
    unparked.add(stream);
    for (Registration row : on(stream)) {
      if (row.isEnding()) {
        writeStop(row);
      } else {
        put(row.parkedAs(null));
      }
    }
  }

  private void writeStop(Registration row) {
    Registration.Parked ending = row.parked();
    if (ending != null && ending.stopAt() != null) {
      Barrier stop = new Barrier(Barrier.Kind.STOP, 0, row.generation(), 0, ending.tableGone());
      drafts.add(Draft.boundary(row.range().stream(), ++position, row.id(), stop));
    }
  }

  private Optional<Registration> pending(Registration intent) {
    Registration row = rows.get(intent.id());
    return Optional.ofNullable(row)
        .filter(same -> same.awaits(intent.operation().id()) && !changed.containsKey(intent.id()));
  }

  /** Returns a stream's subscriptions that have no stop boundary yet. */
  private List<Registration> on(long stream) {
    return idsByStream.getOrDefault(stream, List.of()).stream()
        .map(id -> Objects.requireNonNull(rows.get(id)))
        .filter(row -> row.range().stream() == stream && (row.isLive() || row.isEnding()))
        .toList();
  }

  private boolean isCaptured(long stream) {
    return on(stream).stream().anyMatch(Registration::isCapturing);
  }

  private SchemaSeal sealOf(Chain chain) {
    return HeadSeals.of(tables, root, List.of(chain)).get(0).restated();
  }

  private void put(Registration row) {
    if (!row.equals(rows.put(row.id(), row))
        || row.operation().kind() != Registration.Operation.Kind.NONE) {
      changed.put(row.id(), row);
    }
  }

  private void put(ParkedStream stream) {
    parked.put(stream.stream(), stream);
    newlyParked.put(stream.stream(), stream);
  }

  private void put(Prepared xa) {
    if (!xa.equals(prepared.put(xa.xid(), xa))) {
      changedPrepared.put(xa.xid(), xa);
    }
  }

  private boolean write() {
    if (changed.isEmpty() && drafts.isEmpty() && unparked.isEmpty()) {
      return false;
    }
    tables.subscriptions().save(changed.values(), tables.root().nextRegistryVersion(root));
    tables.parking().park(newlyParked.values());
    tables.parking().unpark(unparked);
    Publication.write(
        tables,
        tables.root().lock(),
        new LogCommit.Advance(
            here,
            position,
            drafts,
            discarded,
            List.of(),
            List.copyOf(changedPrepared.values()),
            prepared.size(),
            Map.of()));
    return true;
  }
}
