package io.sharedcapture.core.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.Retries;
import io.sharedcapture.source.SchemaPolicy;
import io.sharedcapture.source.Sink;
import io.sharedcapture.source.internal.CallbackDelivery;
import io.sharedcapture.source.internal.Feeder;
import io.sharedcapture.source.internal.ReadSettings;
import io.sharedcapture.store.internal.Doors;
import io.sharedcapture.store.internal.scan.LogScan;
import io.sharedcapture.store.internal.scan.StaleScanException;
import io.sharedcapture.store.internal.state.Registration;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * One real consumer, which leaves for long stretches and hangs, and all that its sink was ever
 * given.
 */
final class SimulatedApplication {

  enum Mood {
    READING,
    HANGING,
    GONE
  }

  private record Written(long gtid, Fact.Write write) {}

  final List<Long> subscriptions = new ArrayList<>();

  private final MemoryStore store;
  private final LongSupplier clock;

  /** By subscription and version, since a callback sink can be given the same again. */
  private final Map<String, NavigableMap<Long, Object>> given = new HashMap<>();

  private final Set<Long> added = new HashSet<>();
  private Mood mood = Mood.GONE;
  private MemoryStorage storage;
  private Feeder feeder;

  SimulatedApplication(MemoryStore store, LongSupplier clock) {
    this.store = store;
    this.clock = clock;
  }

  Mood mood() {
    return mood;
  }

  void turn(Mood next) {
    if (next == Mood.GONE && mood != Mood.GONE) {
      storage.lapse();
    } else if (next != Mood.GONE && mood == Mood.GONE) {
      storage = store.connect(store.storage.signals(), () -> {});
      ReadSettings settings =
          new ReadSettings(
              new LogScan.Limits(40, 1000),
              new Retries(0, Duration.ofMillis(1), Duration.ofMillis(1)),
              null,
              status -> {},
              Duration.ofDays(1),
              null,
              null);
      feeder =
          new Feeder(
              new Doors(storage).reading(),
              settings,
              new CallbackDelivery(new Keeping(), null),
              clock);
      added.clear();
    }
    mood = next;
  }

  /** Takes a step if it reads, and returns whether there may be more. */
  boolean step() {
    if (mood != Mood.READING) {
      return false;
    }
    subscriptions.stream()
        .filter(added::add)
        .forEach(id -> feeder.add(store.registry.get(id).toSubscription()));
    try {
      boolean more = feeder.step();
      feeder.keepBooks();
      return more;
    } catch (StaleScanException e) {
      feeder.recover(e);
      return true;
    }
  }

  /**
   * Fails unless a subscription's sink has had just the changes of a range of GTIDs, in order, and
   * its loads.
   */
  void check(Registration row, List<Fact.Entry> history, long after, long upTo) {
    String table = row.request().table().table();
    List<Written> owed = new ArrayList<>();
    for (Fact.Entry entry : history) {
      entry.facts().stream()
          .flatMap(
              fact -> fact instanceof Fact.XaCommit xa ? xa.writes().stream() : Stream.of(fact))
          .filter(
              fact ->
                  entry.gtid() > after
                      && entry.gtid() <= upTo
                      && fact instanceof Fact.Write write
                      && write.table().equals(table))
          .forEach(write -> owed.add(new Written(entry.gtid(), (Fact.Write) write)));
    }
    Collection<Object> had = given.getOrDefault(row.name(), new TreeMap<>()).values();
    assertThat(
            had.stream()
                .filter(
                    each ->
                        each instanceof Written written
                            && written.write().kind() != ChangeKind.LOAD)
                .toList())
        .as("the changes of %s", row.name())
        .isEqualTo(owed);
    if (row.isLive() && (row.request().existingRows() || row.generation() > 1)) {
      Map<Integer, Map<String, Integer>> rows = new TreeMap<>();
      for (Object each : had) {
        if (each instanceof Written written) {
          written.write().applyTo(rows);
        } else if (each instanceof TableEvent.LoadBegan || each instanceof TableEvent.Truncated) {
          rows.clear();
        }
      }
      assertThat(rows)
          .as("the rows of %s", row.name())
          .isEqualTo(history.get(history.size() - 1).tables().get(table));
    }
  }

  private final class Keeping implements Sink {
    @Override
    public void write(Batch batch) {
      for (Change change : batch.changes()) {
        String id = change.transaction().id();
        Fact.Write write =
            new Fact.Write(
                change.table().table(),
                change.kind(),
                Audit.values(change.before()),
                Audit.values(change.after()));
        keep(
            change.subscription(),
            change.version(),
            new Written(Long.parseLong(id.substring(id.lastIndexOf(':') + 1)), write));
      }
    }

    @Override
    public void onEvent(TableEvent event) {
      keep(event.subscription(), event.version(), event);
    }

    @Override
    public SchemaPolicy schemaPolicy() {
      return SchemaPolicy.FOLLOW;
    }

    private void keep(String subscription, long version, Object what) {
      NavigableMap<Long, Object> own = given.computeIfAbsent(subscription, name -> new TreeMap<>());
      if (own.isEmpty() || version > own.lastKey()) {
        own.put(version, what);
      }
      assertThat(own.get(version))
          .as("what has version %d of %s", version, subscription)
          .isEqualTo(what);
    }
  }
}
