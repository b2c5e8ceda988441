package io.sharedcapture.benchmarks.speed;

import io.sharedcapture.testkit.server.MySqlServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Transactions shaped like those of sysbench's {@code oltp_write_only}: two updates, and a delete
 * and an insert of one row, each in a random table.
 */
final class WriteOnly {
  static final int TABLES = 10;
  private static final int ROWS = 10_000;

  private final Random random;

  WriteOnly(long seed) {
    random = new Random(seed);
  }

  static void create(MySqlServer server, String database) {
    WriteOnly rows = new WriteOnly(0);
    for (int number = 0; number < TABLES; number++) {
      String table = database + "." + Orders.table(number);
      server.execute(
          "CREATE TABLE "
              + table
              + " (id INT PRIMARY KEY, k INT NOT NULL, c CHAR(120) NOT NULL, pad CHAR(60) NOT NULL, KEY (k))",
          IntStream.range(0, ROWS)
              .mapToObj(rows::values)
              .collect(Collectors.joining(",", "INSERT INTO " + table + " VALUES ", "")));
    }
  }

  /** Commits transactions, one each interval or as fast as they go, and returns the seconds. */
  double run(String url, int transactions, Duration interval) {
    try (Connection connection = DriverManager.getConnection(url + "&allowMultiQueries=true");
        Statement statement = connection.createStatement()) {
      long began = System.nanoTime();
      for (int done = 0; done < transactions; done++) {
        LockSupport.parkNanos(began + done * interval.toNanos() - System.nanoTime());
        statement.execute(transaction());
      }
      return Figures.secondsSince(began);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private String transaction() {
    String table = table();
    int id = random.nextInt(ROWS);
    return "BEGIN; UPDATE "
        + table()
        + " SET k = k + 1 WHERE id = "
        + random.nextInt(ROWS)
        + "; UPDATE "
        + table()
        + " SET c = "
        + digits(10)
        + " WHERE id = "
        + random.nextInt(ROWS)
        + "; DELETE FROM "
        + table
        + " WHERE id = "
        + id
        + "; INSERT INTO "
        + table
        + " VALUES "
        + values(id)
        + "; COMMIT";
  }

  private String table() {
    return Orders.table(random.nextInt(TABLES));
  }

  private String values(int id) {
    return "(" + id + "," + random.nextInt(ROWS) + "," + digits(10) + "," + digits(5) + ")";
  }

  private String digits(int groups) {
    return random
        .longs(groups, 10_000_000_000L, 100_000_000_000L)
        .mapToObj(Long::toString)
        .collect(Collectors.joining("-", "'", "'"));
  }
}
