package io.sharedcapture.core.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.store.internal.Doors;
import io.sharedcapture.store.internal.reading.ReadAccess;
import io.sharedcapture.store.internal.state.Bookmark;
import io.sharedcapture.store.internal.state.Registration;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** A host that holds released cursors for a while, and expects to read from them until then. */
final class SimulatedSavepoints {
  private record Held(Bookmark place, long stream, long until) {}

  private final MemoryStore store;
  private final ReadAccess access;
  private final Random random;
  private final Branch.Counts reached;
  private final Map<String, Held> held = new TreeMap<>();

  SimulatedSavepoints(MemoryStore store, Random random, Branch.Counts reached) {
    this.store = store;
    this.access = new Doors(store.storage).reading();
    this.random = random;
    this.reached = reached;
  }

  /** Checks what pruning has left, and then perhaps makes a hold or ends one. */
  void step() {
    held.values().removeIf(hold -> hold.until() <= store.rows.now || isDropped(hold.place()));
    held.values().forEach(this::check);
    String name = "savepoint " + random.nextInt(6);
    List<Registration> rows =
        store.registry.values().stream().filter(Registration::isCapturing).toList();
    if (held.remove(name) != null) {
      access.endHold(name);
    } else if (!rows.isEmpty() && random.nextInt(3) == 0) {
      Registration row = rows.get(random.nextInt(rows.size()));
      Bookmark place = released(row.id());
      if (isKept(place, row.range().stream())) {
        int commits = 1 + random.nextInt(30);
        access.hold(name, List.of(place), Duration.ofMillis(commits));
        held.put(name, new Held(place, row.range().stream(), store.rows.now + commits));
      }
    }
  }

  private void check(Held hold) {
    assertThat(isKept(hold.place(), hold.stream()))
        .as("what follows a held cursor is kept")
        .isTrue();
    reached.addIf(
        released(hold.place().subscription()).isAfter(hold.place()),
        Branch.HELD_BEYOND_ITS_RELEASE);
  }

  private boolean isKept(Bookmark place, long stream) {
    return store.rows.chains.get(stream).floor().number() <= place.releasedFrame()
        && !store.storage.use(
            tables ->
                tables
                    .frames()
                    .lacksChunkAfter(stream, place.releasedFrame(), place.subscription()));
  }

  private boolean isDropped(Bookmark place) {
    return store.registry.get(place.subscription()).phase() == Registration.Phase.DROPPED;
  }

  private Bookmark released(long subscription) {
    return store.rows.cursors.all().get(subscription).released();
  }
}
