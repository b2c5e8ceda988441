package io.sharedcapture.store.internal.writing;

import io.sharedcapture.error.Problem;
import io.sharedcapture.store.internal.frame.SchemaSeal;
import io.sharedcapture.store.internal.state.Census;
import io.sharedcapture.store.internal.state.Chain;
import io.sharedcapture.store.internal.state.LogState;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.storage.Storage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What the owner asks of the store about parking, beside {@link Ownership#regroup}. */
public record ParkingAccess(Storage store) {

  public Census census() {
    return store.snapshot(
        tables ->
            new Census(
                tables.root().read(),
                tables.subscriptions().all().stream()
                    .filter(row -> row.phase() != Registration.Phase.DROPPED)
                    .toList(),
                tables.cursors().all(),
                tables.streams().all(),
                tables.parking().forks(),
                tables.parking().parked()));
  }

  public boolean anyIsParked() {
    return !store.use(tables -> tables.parking().parked()).isEmpty();
  }

  /**
   * Returns what a reader needs in order to write parked streams, the one that was sealed longest
   * ago first.
   */
  public List<LogState.Stream> stateOf(Collection<Long> streams) {
    return store.snapshot(
        tables -> {
          Map<Long, List<Registration>> rows =
              tables.subscriptions().onStreams(streams).stream()
                  .filter(row -> row.isLive() || row.isEnding())
                  .collect(Collectors.groupingBy(row -> row.range().stream()));
          List<Chain> chains =
              tables.streams().find(rows.keySet()).values().stream()
                  .sorted(Comparator.comparingLong(Chain::headSchema))
                  .toList();
          Iterator<SchemaSeal> seals =
              HeadSeals.of(tables, tables.root().read(), chains).iterator();
          List<LogState.Stream> state = new ArrayList<>();
          for (Chain chain : chains) {
            state.add(
                new LogState.Stream(
                    chain.stream(),
                    seals.next(),
                    Objects.requireNonNull(rows.get(chain.stream()))));
          }
          return state;
        });
  }

  /** Records what the owner knows of the binlog that parked streams need. */
  public void note(Collection<Long> streams, long keptSeconds, @Nullable Problem problem) {
    store.write(tables -> tables.parking().note(streams, keptSeconds, problem));
  }
}
