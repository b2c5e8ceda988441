package io.sharedcapture.store.internal.storage;

import io.sharedcapture.error.Problem;
import io.sharedcapture.store.internal.frame.ParkedPlace;
import io.sharedcapture.store.internal.state.Forks;
import io.sharedcapture.store.internal.state.ParkedStream;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The places of parked streams, and the forks. A store of format 1 has neither. */
public interface ParkingTable {

  /** Returns, by stream, the parked ones whose records are intact. */
  Map<Long, ParkedStream> parked();

  void park(Collection<ParkedStream> streams);

  void move(Collection<Long> streams, ParkedPlace place);

  /** Records what the owner knows of the binlog that these streams need. */
  void note(Collection<Long> streams, long keptSeconds, @Nullable Problem problem);

  void unpark(Collection<Long> streams);

  Forks forks();

  void add(Forks.Fork fork);

  /** Removes all that is recorded of a stream. */
  void forget(long stream);

  /** Keeps processes that would overlook these tables from opening the store. */
  void shutOutOlderFormats();
}
