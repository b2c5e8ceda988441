package io.sharedcapture.core.internal.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.Checkpoint;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.Retries;
import io.sharedcapture.source.SchemaPolicy;
import io.sharedcapture.source.Sink;
import io.sharedcapture.source.internal.CallbackDelivery;
import io.sharedcapture.source.internal.Feeder;
import io.sharedcapture.source.internal.ReadSettings;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.internal.Doors;
import io.sharedcapture.store.internal.registry.ConsumerCommands;
import io.sharedcapture.store.internal.scan.LogScan;
import io.sharedcapture.store.internal.scan.StaleScanException;
import io.sharedcapture.store.internal.state.CursorRow;
import io.sharedcapture.store.internal.state.Registration;
import io.sharedcapture.store.internal.threads.Signals;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/** Two processes of the real consumer, which die and freeze, a sink that fails, and an operator. */
final class SimulatedConsumers {
  private static final int PROCESSES = 2;
  private static final Set<Reason> OF_A_BROKEN_LOG =
      Set.of(Reason.CURSOR_PRUNED, Reason.CURSOR_MISMATCH, Reason.STORE_DAMAGED, Reason.INTERNAL);
  private static final int ROUNDS_TO_SETTLE = 5000;

  private final MemoryStore store;
  private final Deliveries deliveries;
  private final Random random;
  private final Branch.Counts reached;
  private final ConsumerCommands commands;
  private final List<Running> processes = new ArrayList<>();

  /** For each subscription, a change that the sink cannot write until the operator acts. */
  private final Map<String, Long> poison = new HashMap<>();

  private final Map<String, Cursor> checkpoints = new HashMap<>();
  private final Map<String, ConsumerStatus> statuses = new TreeMap<>();
  private final Map<String, Copy> copies = new HashMap<>();
  private final Set<String> withSkips = new HashSet<>();
  private final boolean hostKeepsCursors;
  private final SchemaPolicy policy;
  private boolean faults = true;
  private long clock;

  private record Running(MemoryStorage storage, Feeder feeder, Set<Long> added) {}

  SimulatedConsumers(
      MemoryStore store, Deliveries deliveries, Random random, Branch.Counts reached) {
    this.store = store;
    this.deliveries = deliveries;
    this.random = random;
    this.reached = reached;
    this.commands = new ConsumerCommands(store.storage);
    this.hostKeepsCursors = random.nextBoolean();
    this.policy = SchemaPolicy.values()[random.nextInt(SchemaPolicy.values().length)];
    while (processes.size() < PROCESSES) {
      processes.add(start());
    }
  }

  void step() {
    int index = random.nextInt(PROCESSES);
    Running process = processes.get(index);
    int choice = random.nextInt(100);
    if (choice == 0) {
      process.storage().lapse();
      processes.set(index, start());
      reached.add(Branch.CONSUMER_KILLED);
    } else if (choice == 1) {
      process.storage().lapse();
      reached.add(Branch.CONSUMER_FROZEN);
    } else if (choice < 8) {
      operate();
    } else {
      run(process);
    }
    deliveries.check();
  }

  /** With the sink mended and every stop resumed, the consumers get to the end. */
  void settle() {
    faults = false;
    poison.clear();
    for (int round = 0, quiet = 0; quiet < 10; round++) {
      assertThat(round)
          .as(() -> "rounds for the consumers to settle, at " + statuses)
          .isLessThan(ROUNDS_TO_SETTLE);
      boolean busy = processes.stream().map(this::run).toList().contains(true);
      for (Registration row : started()) {
        Problem problem = cursor(row).problem();
        if (problem != null
            && (problem.reason() == Reason.SINK_FAILED
                || problem.reason() == Reason.SCHEMA_CHANGED)) {
          commands.resume(row.name());
          busy = true;
        } else if (problem != null && problem.remedy().contains("Resume")) {
          busy |= resumesPastALoss(row);
        }
      }
      quiet = busy ? 0 : quiet + 1;
    }
  }

  /** Fails unless all was delivered or is on record, and each loaded copy has its source's rows. */
  void checkTheEnd(Model model) {
    deliveries.checkThatNothingIsLeft();
    for (Registration row : started()) {
      if (row.request().existingRows() && row.isCapturing() && !withSkips.contains(row.name())) {
        assertThat(comparable(copy(row.name()).rows()))
            .as("the copy of %s under %s", row.name(), policy)
            .isEqualTo(comparable(model.rowsNow(model.accounts.get(row.id()))));
      }
    }
  }

  /** A sink that reads by name is not loaded again for a column that it does not know. */
  private List<Map<String, Integer>> comparable(Map<Integer, Map<String, Integer>> rows) {
    List<Map<String, Integer>> all =
        rows.values().stream().<Map<String, Integer>>map(TreeMap::new).toList();
    if (policy == SchemaPolicy.ADDITIVE) {
      all.forEach(row -> row.keySet().retainAll(Set.of("id", "c1", "c2")));
    }
    return all;
  }

  private Copy copy(String subscription) {
    return copies.computeIfAbsent(subscription, name -> new Copy());
  }

  private boolean resumesPastALoss(Registration row) {
    try {
      commands.resume(row.name());
      return true;
    } catch (CaptureException atAnotherKindOfGap) {
      return false;
    }
  }

  private boolean run(Running process) {
    clock += Duration.ofMillis(faults ? random.nextInt(120) : 200).toNanos();
    store.registry.values().stream()
        .filter(row -> process.added().add(row.id()))
        .forEach(row -> process.feeder().add(row.toSubscription()));
    try {
      boolean more = process.feeder().step();
      if (random.nextInt(3) == 0) {
        process.feeder().keepBooks();
      }
      return more;
    } catch (RuntimeException e) {
      if (!(e instanceof CaptureException
          || e instanceof StaleScanException
          || e.getCause() instanceof IOException)) {
        throw e;
      }
      process.feeder().recover(e);
      return true;
    }
  }

  private void operate() {
    List<Registration> rows = started();
    if (rows.isEmpty()) {
      return;
    }
    Registration row = rows.get(random.nextInt(rows.size()));
    Long stuckAt = poison.get(row.name());
    try {
      switch (random.nextInt(4)) {
        case 0 -> {
          commands.rewind(row.name(), Instant.ofEpochMilli(store.rows.now - random.nextInt(6)));
          reached.add(Branch.REWIND_ORDERED);
        }
        case 1 -> {
          if (stuckAt != null) {
            commands.skip(row.name(), stuckAt, "It cannot be written.");
            deliveries.skipped(row, stuckAt);
            poison.remove(row.name());
            withSkips.add(row.name());
          }
        }
        default -> commands.resume(row.name());
      }
    } catch (CaptureException refused) {
      assertThat(refused.reason()).isIn(Reason.CURSOR_PRUNED, Reason.INVALID_ARGUMENT, Reason.GAP);
    }
  }

  private List<Registration> started() {
    return store.registry.values().stream()
        .filter(row -> row.hasStarted() && row.phase() != Registration.Phase.DROPPED)
        .toList();
  }

  private CursorRow cursor(Registration row) {
    return store.rows.cursors.all().get(row.id());
  }

  private Running start() {
    MemoryStorage storage =
        store.connect(
            random.nextBoolean() ? store.storage.signals() : new Signals(),
            () -> {
              if (happens(150)) {
                reached.add(Branch.CONSUMER_LOSES_THE_STORE);
                throw new CaptureException(
                    Reason.STORE_UNAVAILABLE, "The store failed.", "Try again.");
              }
            });
    Checkpoint checkpoint = hostKeepsCursors ? new HostCheckpoint() : null;
    ReadSettings settings =
        new ReadSettings(
            new LogScan.Limits(1 + random.nextInt(30), 20 + random.nextInt(600)),
            new Retries(random.nextInt(3), Duration.ofMillis(1), Duration.ofMillis(1)),
            checkpoint,
            this::see,
            Duration.ofDays(1),
            null,
            null);
    return new Running(
        storage,
        new Feeder(
            new Doors(storage).reading(),
            settings,
            new CallbackDelivery(new FailingSink(), checkpoint),
            () -> clock),
        new HashSet<>());
  }

  /** What a listener throws is only logged, so what is wrong is kept for the next check. */
  private void see(ConsumerStatus status) {
    statuses.put(status.subscription(), status);
    for (Registration row : started()) {
      if (row.name().equals(status.subscription())) {
        status
            .problem()
            .filter(problem -> OF_A_BROKEN_LOG.contains(problem.reason()))
            .ifPresent(deliveries::unexpected);
        if (status.state() == ConsumerStatus.State.STOPPED) {
          deliveries.stopped(row);
        }
      }
    }
  }

  private boolean happens(int oneIn) {
    return faults && random.nextInt(oneIn) == 0;
  }

  private final class FailingSink implements Sink {
    @Override
    public void write(Batch batch) throws IOException {
      for (Change change : batch.changes()) {
        if (happens(40)) {
          poison.putIfAbsent(change.subscription(), change.version());
        }
        if (happens(60) || poison.getOrDefault(change.subscription(), 0L) == change.version()) {
          throw new IOException("The target failed.");
        }
      }
      batch.changes().forEach(deliveries::given);
      batch.changes().forEach(change -> copy(change.subscription()).take(change));
    }

    @Override
    public void onEvent(TableEvent event) {
      copy(event.subscription()).take(event);
      reached.addIf(
          event instanceof TableEvent.Stale stale && stale.loadFollows(),
          Branch.STALE_COPY_LOADED_AGAIN);
    }

    @Override
    public SchemaPolicy schemaPolicy() {
      return policy;
    }
  }

  private final class HostCheckpoint implements Checkpoint {
    @Override
    public Optional<Cursor> load(String subscription) {
      return Optional.ofNullable(checkpoints.get(subscription));
    }

    @Override
    public void save(String subscription, Cursor cursor) throws IOException {
      if (happens(40)) {
        throw new IOException("The checkpoint failed.");
      }
      checkpoints.put(subscription, cursor);
    }
  }
}
