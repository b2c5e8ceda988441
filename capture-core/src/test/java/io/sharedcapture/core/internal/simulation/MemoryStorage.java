package io.sharedcapture.core.internal.simulation;

import io.sharedcapture.store.internal.storage.Eraser;
import io.sharedcapture.store.internal.storage.Lease;
import io.sharedcapture.store.internal.storage.Storage;
import io.sharedcapture.store.internal.storage.Tables;
import io.sharedcapture.store.internal.threads.Signals;
import io.sharedcapture.values.internal.RandomIds;
import io.sharedcapture.values.internal.sql.Sql;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/** One process's way to the rows in memory. */
final class MemoryStorage implements Storage {
  private final MemoryRows rows;
  private final Tables tables;
  private final Runnable network;
  private final Signals signals;
  private final Set<String> locks = new HashSet<>();

  /** {@code network} runs before and after each piece of work, and may lose it or its reply. */
  MemoryStorage(MemoryRows rows, Tables tables, Signals signals, Runnable network) {
    this.signals = signals;
    this.rows = rows;
    this.tables = tables;
    this.network = network;
  }

  /** Frees this process's locks, as the server does when it dies or freezes. */
  void lapse() {
    rows.cursors.heldLocks.removeAll(locks);
  }

  @Override
  public <T> T use(Function<Tables, T> work) {
    network.run();
    T result = work.apply(tables);
    network.run();
    return result;
  }

  @Override
  public <T> T transaction(Function<Tables, T> work) {
    return use(
        same -> {
          Runnable rollback = rows.savepoint();
          try {
            return work.apply(tables);
          } catch (RuntimeException e) {
            rollback.run();
            throw e;
          }
        });
  }

  @Override
  public <T> T snapshot(Function<Tables, T> work) {
    return use(work);
  }

  @Override
  public <T> T stepOfLongJob(Function<Tables, T> work) {
    return use(work);
  }

  @Override
  public Optional<Lease> ownerLease(Duration length, Duration wait) {
    return Optional.of(consumerLease(length));
  }

  @Override
  public Lease consumerLease(Duration length) {
    Lock lock = new Lock(Long.toHexString(RandomIds.next()));
    locks.add(lock.name());
    rows.cursors.heldLocks.add(lock.name());
    return lock;
  }

  @Override
  public String name() {
    return "simulated";
  }

  @Override
  public String database() {
    return "memory";
  }

  @Override
  public Signals signals() {
    return signals;
  }

  @Override
  public long nanoTime() {
    return TimeUnit.MILLISECONDS.toNanos(rows.now);
  }

  @Override
  public void migrate() {}

  @Override
  public void recreateLostTables() {}

  @Override
  public Eraser eraser() {
    throw new AssertionError("No capture is removed.");
  }

  @Override
  public <T> T askServer(Sql.Work<T> work) {
    throw new AssertionError("There is no server.");
  }

  @Override
  public void close() {
    lapse();
  }

  private final class Lock implements Lease {
    private final String name;

    Lock(String name) {
      this.name = name;
    }

    @Override
    public String name() {
      return name;
    }

    @Override
    public boolean isHeld() {
      return rows.cursors.heldLocks.contains(name);
    }

    @Override
    public void check() {}

    @Override
    public void close() {
      rows.cursors.heldLocks.remove(name);
    }

    @Override
    public <T> T use(Function<Tables, T> work) {
      return MemoryStorage.this.use(work);
    }

    @Override
    public <T> T snapshot(Function<Tables, T> work) {
      return use(work);
    }

    @Override
    public <T> T transaction(Function<Tables, T> work) {
      return MemoryStorage.this.transaction(work);
    }
  }
}
