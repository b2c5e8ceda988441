package io.sharedcapture.testkit.matrix;

import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** A thread that inserts, updates, moves and deletes random rows until it is closed. */
final class Churn implements AutoCloseable {
  private static final Duration PACE = Duration.ofMillis(20);

  private final Random random = new Random(1);
  private final CompletableFuture<Void> ended;
  private volatile boolean closed;

  Churn(Workload workload, String... tables) {
    ended =
        CompletableFuture.runAsync(
            () -> {
              while (!closed) {
                workload.commit(
                    transaction -> change(transaction, tables[random.nextInt(tables.length)]));
                LockSupport.parkNanos(PACE.toNanos());
              }
            },
            task -> new Thread(task, "matrix-churn").start());
  }

  /** Waits for the last commit, and throws if any has failed. */
  @Override
  public void close() {
    closed = true;
    ended.join();
  }

  private void change(Workload.Transaction transaction, String table) {
    List<Integer> ids = transaction.ids(table);
    int id = ids.get(random.nextInt(ids.size()));
    switch (random.nextInt(4)) {
      case 0 -> transaction.move(table, id);
      case 1 -> {
        transaction.delete(table, id);
        transaction.insert(table, 1, "'churned'");
      }
      default -> transaction.update(table, id);
    }
  }
}
