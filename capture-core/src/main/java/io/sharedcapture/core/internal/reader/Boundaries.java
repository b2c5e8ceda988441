package io.sharedcapture.core.internal.reader;

import io.sharedcapture.core.internal.binlog.Present;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.ResumePoint;
import io.sharedcapture.store.internal.state.Registration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sets boundaries where the reader stands. One counts only if its intent is pending; the store
 * checks the intent again when it commits the barrier.
 */
public final class Boundaries {
  private final Agenda agenda;
  private final Streams streams;
  private final Parents parents;
  private final Function<Collection<Long>, List<Registration>> registry;
  private final Supplier<ResumePoint> readSoFar;
  private @Nullable BinlogPlace lastDdl;
  private volatile Consumer<List<Deferred>> others = requests -> {};

  Boundaries(
      Agenda agenda,
      Streams streams,
      Parents parents,
      Function<Collection<Long>, List<Registration>> registry,
      Supplier<ResumePoint> readSoFar) {
    this.readSoFar = readSoFar;
    this.agenda = agenda;
    this.streams = streams;
    this.parents = parents;
    this.registry = registry;
  }

  /**
   * Has boundaries set at the place for which their definitions hold, or after it if the reader has
   * gone on meanwhile. It never blocks, and {@link #serve} must follow.
   *
   * @return false once it is clear that the reader has passed DDL since that place, so that the
   *     definitions must be read again
   */
  public CompletableFuture<Boolean> post(List<Boundary> boundaries, Present present) {
    return agenda.post(
        present.place(),
        out -> {
          boolean hold = lastDdl == null || present.place().hasReached(lastDdl);
          if (hold) {
            out.beginAt(present.micros());
            set(boundaries, out);
          }
          return hold;
        });
  }

  /** Sets those that are due, on the calling thread, if the reader is between transactions. */
  public void serve() {
    agenda.serve();
  }

  /**
   * Names who answers for subscriptions that are parked or start in the past. The reader stands
   * still while it is told.
   */
  public void deferTo(Consumer<List<Deferred>> parking) {
    others = parking;
  }

  void passedDdl(BinlogPlace end) {
    lastDdl = end;
  }

  private void set(List<Boundary> boundaries, Outcome out) {
    Map<Long, Registration> intents = new HashMap<>();
    registry
        .apply(boundaries.stream().map(Boundary::subscription).toList())
        .forEach(row -> intents.put(row.id(), row));
    List<Deferred> deferred = new ArrayList<>();
    for (Boundary boundary : boundaries) {
      Registration intent = intents.get(boundary.subscription());
      if (intent == null || !intent.awaits(boundary.operation())) {
        continue;
      }
      if (intent.isParked() || intent.startsInThePast()) {
        deferred.add(new Deferred(intent, boundary, readSoFar.get(), out.micros));
      } else {
        answer(intent, boundary, out);
      }
    }
    parents.endTransaction(out);
    if (!deferred.isEmpty()) {
      // They may end the term, so the others are handed to the outbox first.
      var unused =
          agenda.post(
              null,
              same -> {
                others.accept(deferred);
                return true;
              });
    }
  }

  private void answer(Registration intent, Boundary boundary, Outcome out) {
    Subscriber subscriber = streams.subscriber(intent.id());
    if (boundary instanceof Boundary.Start start) {
      streams.start(intent, start.schema(), start.estimatedRows(), out);
      parents.adopt(
          Objects.requireNonNull(streams.subscriber(intent.id())).stream, start.lineage(), out);
    } else if (boundary instanceof Boundary.Stop stop && subscriber != null) {
      streams.stop(subscriber, stop, out);
    }
  }
}
