package io.sharedcapture.benchmarks.soak;

import io.sharedcapture.testkit.server.MySqlServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Mixed transactions over a bounded set of keys, so that the tables do not grow. */
final class Writer implements Runnable {
  private static final int KEYS = 2000;
  private static final long PAUSE_NANOS = 10_000_000;

  private final MySqlServer source;
  private final Random random;
  private final AtomicLong committed = new AtomicLong();
  private volatile boolean stopped;

  Writer(MySqlServer source, long seed) {
    this.source = source;
    this.random = new Random(seed);
  }

  long committed() {
    return committed.get();
  }

  void stop() {
    stopped = true;
  }

  @Override
  public void run() {
    while (!stopped) {
      try (Connection connection = source.connect("soak");
          Statement statement = connection.createStatement()) {
        while (!stopped) {
          for (String sql : transaction()) {
            statement.execute(sql);
          }
          committed.incrementAndGet();
          LockSupport.parkNanos(PAUSE_NANOS);
        }
      } catch (SQLException | RuntimeException sourceWasKilled) {
        LockSupport.parkNanos(10 * PAUSE_NANOS);
      }
    }
  }

  private List<String> transaction() {
    List<String> statements = new ArrayList<>();
    statements.add("SET binlog_transaction_compression = " + (random.nextInt(10) == 0));
    statements.add("BEGIN");
    for (int left = 1 + random.nextInt(4); left > 0; left--) {
      statements.add(change());
    }
    statements.add(random.nextInt(20) == 0 ? "ROLLBACK" : "COMMIT");
    return statements;
  }

  private String change() {
    String table = Roles.TABLES.get(random.nextInt(Roles.TABLES.size()));
    int key = random.nextInt(KEYS);
    int other = random.nextInt(KEYS);
    int kind = random.nextInt(500);
    if (kind == 0) { // Large enough to be staged.
      return "UPDATE %s SET n = n + 1".formatted(table);
    } else if (kind < 200) {
      return "INSERT INTO %s VALUES (%d, NULL, 0, 'new %d') ON DUPLICATE KEY UPDATE n = n + 1"
          .formatted(table, key, other);
    } else if (kind < 300) {
      return "UPDATE %s SET n = n + %d, note = REPEAT('é', %d) WHERE id BETWEEN %d AND %d"
          .formatted(table, other, other % 200, key, key + 5);
    } else if (kind < 360) {
      return "UPDATE IGNORE %s SET id = %d WHERE id = %d".formatted(table, other, key);
    } else if (kind < 420) {
      return "UPDATE IGNORE %s SET code = %d WHERE id = %d".formatted(table, other, key);
    }
    return "DELETE FROM %s WHERE id = %d".formatted(table, key);
  }
}
