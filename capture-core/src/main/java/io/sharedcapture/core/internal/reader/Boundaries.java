package io.sharedcapture.core.internal.reader;

import io.sharedcapture.core.internal.load.ActiveLoads;
import io.sharedcapture.core.internal.load.Attempt;
import io.sharedcapture.core.internal.load.Chunk;
import io.sharedcapture.core.internal.marker.Marker;
import io.sharedcapture.store.internal.frame.Barrier;
import io.sharedcapture.store.internal.frame.Draft;
import io.sharedcapture.store.internal.state.Registration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Acts on markers where their transaction commits. A start or stop counts only if its intent is
 * pending, and only the first time; the store checks the intent again when it commits the barrier.
 */
record Boundaries(
    Streams streams,
    Parents parents,
    ActiveLoads loads,
    Function<Collection<Long>, List<Registration>> registry) {

  void apply(List<Marker> markers, Origin origin, Outcome out) {
    Map<Long, Registration> intents = intentsOf(markers);
    for (Marker marker : markers) {
      if (marker instanceof Marker.Start start) {
        pending(intents, start.subscription(), start.operation())
            .ifPresent(
                intent -> {
                  streams.start(intent, start.schema(), start.estimatedRows(), out);
                  parents.adopt(start.lineage());
                });
      } else if (marker instanceof Marker.Stop stop) {
        Subscriber subscriber = streams.subscriber(stop.subscription());
        if (subscriber != null
            && pending(intents, stop.subscription(), stop.operation()).isPresent()) {
          streams.stop(subscriber, stop, out);
        }
      } else if (marker instanceof Marker.Low low) {
        loads.attempt(low.attempt()).ifPresent(this::open);
      } else if (marker instanceof Marker.High high) {
        loads.attempt(high.attempt()).ifPresent(attempt -> close(attempt, origin, out));
      } else {
        out.urgent = true;
      }
    }
  }

  private Map<Long, Registration> intentsOf(List<Marker> markers) {
    List<Long> ids = new ArrayList<>();
    for (Marker marker : markers) {
      if (marker instanceof Marker.Start start) {
        ids.add(start.subscription());
      } else if (marker instanceof Marker.Stop stop) {
        ids.add(stop.subscription());
      }
    }
    Map<Long, Registration> intents = new HashMap<>();
    if (!ids.isEmpty()) {
      registry.apply(ids).forEach(row -> intents.put(row.id(), row));
    }
    return intents;
  }

  private Optional<Registration> pending(
      Map<Long, Registration> intents, long subscription, long operation) {
    Subscriber known = streams.subscriber(subscription);
    return Optional.ofNullable(intents.get(subscription))
        .filter(
            intent -> intent.awaits(operation) && (known == null || known.operation != operation));
  }

  private void open(Attempt attempt) {
    Subscriber subscriber = streams.subscriber(attempt.load().subscription());
    if (subscriber != null && loads.isCurrent(attempt.load())) {
      subscriber.stream.windows.removeIf(window -> window.subscription() == subscriber.id);
      subscriber.stream.windows.add(new LoadWindow(attempt));
    }
  }

  /** A chunk counts only if this run saw its LOW, and nothing but known changes came between. */
  private void close(Attempt attempt, Origin origin, Outcome out) {
    Subscriber subscriber = streams.subscriber(attempt.load().subscription());
    Optional<LoadWindow> window =
        subscriber == null
            ? Optional.empty()
            : subscriber.stream.windows.stream()
                .filter(each -> each.attempt().equals(attempt))
                .findFirst();
    Chunk chunk = attempt.chunk();
    if (subscriber != null && window.isPresent()) {
      subscriber.stream.windows.remove(window.get());
      if (chunk != null && loads.isCurrent(attempt.load())) {
        advance(subscriber, chunk);
        attempt.finish(); // The next chunk is read while this one is compressed.
        out.add(window.get().close(subscriber.stream, chunk, origin, out));
        if (chunk.last()) {
          Barrier loaded = new Barrier(Barrier.Kind.LOADED, 0, subscriber.generation, 0, false);
          out.add(Draft.boundary(subscriber.stream.id, out.nextPosition(), subscriber.id, loaded));
        }
      }
    }
    attempt.finish();
  }

  private void advance(Subscriber subscriber, Chunk chunk) {
    if (chunk.last()) {
      loads.remove(subscriber.id);
    } else {
      loads.put(subscriber.id, subscriber.stream.schema(), chunk.resumeToken());
    }
  }
}
