package io.sharedcapture.examples.demo;

import static java.util.Objects.requireNonNull;

import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.server.MySqlServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** The source's tables, and a steady load of inserts, updates, key changes and deletes on them. */
final class Shop {
  private static final Duration BETWEEN_TRANSACTIONS = Duration.ofMillis(4);
  private static final int STATEMENTS_EACH = 4;
  private static final int LEAST_KEYS = 2000;

  private final MySqlServer server;
  private final String database;
  private final Map<String, Integer> keyRanges = new LinkedHashMap<>();
  private final Set<String> leftAlone = ConcurrentHashMap.newKeySet();
  private final AtomicLong transactions = new AtomicLong();
  private final Random random = new Random();
  private CompletableFuture<Void> writer = CompletableFuture.completedFuture(null);
  private volatile boolean stopping;

  Shop(MySqlServer server) {
    this.server = server;
    database = server.createDatabase("shop");
  }

  String name(String table) {
    return database + "." + table;
  }

  void create(String table, int rows) {
    keyRanges.put(table, Math.max(LEAST_KEYS, rows));
    server.execute(
        """
        CREATE TABLE %s (
          id BIGINT PRIMARY KEY, amount DECIMAL(12,2) NOT NULL, note VARCHAR(40),
          changed TIMESTAMP(6) NOT NULL DEFAULT NOW(6) ON UPDATE NOW(6))"""
            .formatted(name(table)),
        "SET cte_max_recursion_depth = " + (rows + 1),
        """
        INSERT INTO %1$s (id, amount, note)
        WITH RECURSIVE ids (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < %2$s)
        SELECT id, id / 100, CONCAT('row ', id) FROM ids WHERE id <= %2$s"""
            .formatted(name(table), rows));
  }

  void copy(String table, String copy) {
    server.execute(
        "CREATE TABLE " + name(copy) + " LIKE " + name(table),
        "INSERT INTO " + name(copy) + " SELECT * FROM " + name(table));
  }

  void startWriting() {
    writer = CompletableFuture.runAsync(this::write, work -> new Thread(work, "shop").start());
  }

  void stopWriting() {
    stopping = true;
    writer.join();
  }

  long transactions() {
    return transactions.get();
  }

  void awaitMore(int count) {
    long goal = transactions() + count;
    Await.until("the source has been written", () -> transactions() >= goal || writer.isDone());
    if (writer.isDone()) {
      writer.join(); // Throws what ended it.
    }
  }

  /** Runs an action while one table gets no writes. The others still do. */
  void whileLeavingAlone(String table, Runnable action) {
    leftAlone.add(table);
    awaitMore(2);
    action.run();
    leftAlone.remove(table);
  }

  private void write() {
    try (Connection connection = server.connect(database);
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      while (!stopping) {
        long next = System.nanoTime() + BETWEEN_TRANSACTIONS.toNanos();
        List<String> tables =
            keyRanges.keySet().stream().filter(table -> !leftAlone.contains(table)).toList();
        for (int i = 0; i < STATEMENTS_EACH; i++) {
          statement.executeUpdate(change(tables.get(random.nextInt(tables.size()))));
        }
        connection.commit();
        transactions.incrementAndGet();
        LockSupport.parkNanos(next - System.nanoTime());
      }
    } catch (SQLException e) {
      throw new IllegalStateException("The write load failed: " + e.getMessage(), e);
    }
  }

  private String change(String table) {
    int id = 1 + random.nextInt(requireNonNull(keyRanges.get(table)));
    return switch (random.nextInt(8)) {
      case 0 -> "DELETE FROM %s WHERE id = %s".formatted(table, id);
      case 1 -> "UPDATE IGNORE %s SET id = -id WHERE id = %s".formatted(table, id);
      default ->
          "INSERT INTO %s (id, amount) VALUES (%s, 9.99) ON DUPLICATE KEY UPDATE amount = amount + 1"
              .formatted(table, id);
    };
  }
}
