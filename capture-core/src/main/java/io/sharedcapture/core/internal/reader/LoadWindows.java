package io.sharedcapture.core.internal.reader;

import io.sharedcapture.core.internal.binlog.EventEnd;
import io.sharedcapture.core.internal.binlog.Present;
import io.sharedcapture.core.internal.load.ActiveLoads;
import io.sharedcapture.core.internal.load.Attempt;
import io.sharedcapture.core.internal.load.Chunk;
import io.sharedcapture.core.internal.load.Windows;
import io.sharedcapture.store.internal.frame.Barrier;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.store.internal.frame.ResumePoint;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Opens and closes the loaders' windows, and moves each load on by the chunks that count. */
record LoadWindows(Agenda agenda, Streams streams, ActiveLoads loads, Outlet outbox)
    implements Windows {

  @Override
  public CompletableFuture<ResumePoint> open(Attempt attempt) {
    return at(
        null,
        out -> {
          Subscriber subscriber = streams.subscriber(attempt.load().subscription());
          if (subscriber != null && loads.isCurrent(attempt.load())) {
            subscriber.stream.windows.add(new LoadWindow(attempt));
          }
          return outbox.readSoFar();
        });
  }

  /** A chunk counts only if its window is still there: nothing but known changes came between. */
  @Override
  public CompletableFuture<Boolean> close(Attempt attempt, Present afterReading) {
    return at(
        afterReading.place(),
        out -> {
          Optional<LoadWindow> window =
              remove(attempt).filter(open -> loads.isCurrent(attempt.load())).filter(this::holdsUp);
          window.ifPresent(open -> log(open, afterReading, out));
          return window.isPresent();
        });
  }

  @Override
  public void discard(Attempt attempt) {
    var unused = at(null, out -> remove(attempt));
  }

  private <T> CompletableFuture<T> at(@Nullable BinlogPlace place, Function<Outcome, T> work) {
    CompletableFuture<T> result = agenda.post(place, work);
    agenda.serve();
    return result;
  }

  private Optional<LoadWindow> remove(Attempt attempt) {
    Subscriber subscriber = streams.subscriber(attempt.load().subscription());
    if (subscriber == null) {
      return Optional.empty();
    }
    List<LoadWindow> windows = subscriber.stream.windows;
    Optional<LoadWindow> window =
        windows.stream().filter(each -> each.attempt().equals(attempt)).findFirst();
    window.ifPresent(windows::remove);
    return window;
  }

  /** The reader stands still meanwhile, or another cascade could come after the second reading. */
  private boolean holdsUp(LoadWindow window) {
    Chunk chunk = Objects.requireNonNull(window.attempt().chunk());
    Stream stream = Objects.requireNonNull(streams.subscriber(window.subscription())).stream;
    return !window.needsSecondReading(chunk)
        || window
            .attempt()
            .readAgain(outbox.readSoFar())
            .filter(again -> window.confirm(stream, chunk, again))
            .isPresent();
  }

  private void log(LoadWindow window, Present afterReading, Outcome out) {
    Subscriber subscriber = Objects.requireNonNull(streams.subscriber(window.subscription()));
    Chunk chunk = Objects.requireNonNull(window.attempt().chunk());
    EventEnd here = agenda.at();
    out.beginAt(afterReading.micros());
    Origin origin = new Origin(here.file(), here.offset(), afterReading.micros(), false);
    out.chunks.add(window.close(subscriber.stream, chunk, origin, out));
    // A second reading has seen later changes, so an empty chunk ends the load after those.
    if (chunk.last() && !window.needsSecondReading(chunk)) {
      loads.remove(subscriber.id);
      Barrier loaded = new Barrier(Barrier.Kind.LOADED, 0, subscriber.generation, 0, false);
      out.add(Draft.boundary(subscriber.stream.id, out.nextPosition(), subscriber.id, loaded));
    } else {
      loads.put(subscriber.id, subscriber.stream.schema(), chunk.resumeToken());
    }
  }
}
