package io.sharedcapture.core.internal.simulation;

import io.sharedcapture.error.Problem;
import io.sharedcapture.store.internal.frame.ParkedPlace;
import io.sharedcapture.store.internal.state.Forks;
import io.sharedcapture.store.internal.state.ParkedStream;
import io.sharedcapture.store.internal.storage.ParkingTable;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;

/** The places of parked streams, and the forks. */
final class MemoryParking implements ParkingTable {

  final Map<Long, ParkedStream> parked = new TreeMap<>();
  final Map<Long, Forks.Fork> forks = new TreeMap<>();

  @Override
  public Map<Long, ParkedStream> parked() {
    return new TreeMap<>(parked);
  }

  @Override
  public void park(Collection<ParkedStream> streams) {
    streams.forEach(stream -> parked.put(stream.stream(), stream));
  }

  @Override
  public void move(Collection<Long> streams, ParkedPlace place) {
    ParkedPlace stored = ParkedPlace.read(place.toBytes()).orElseThrow();
    streams.forEach(
        id -> parked.computeIfPresent(id, (same, old) -> new ParkedStream(id, stored, 0, null)));
  }

  @Override
  public void note(Collection<Long> streams, long keptSeconds, Problem problem) {
    throw new AssertionError("Nobody watches the binlog's age here.");
  }

  @Override
  public void unpark(Collection<Long> streams) {
    parked.keySet().removeAll(streams);
  }

  @Override
  public Forks forks() {
    return new Forks(forks.values());
  }

  @Override
  public void add(Forks.Fork fork) {
    forks.put(fork.stream(), fork);
  }

  @Override
  public void forget(long stream) {
    parked.remove(stream);
    forks.remove(stream);
  }

  @Override
  public void shutOutOlderFormats() {}
}
