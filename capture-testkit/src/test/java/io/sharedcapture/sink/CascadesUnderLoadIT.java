package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.source.Batch;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.testkit.server.ServerPair;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(UnloggedCascades.class)
class CascadesUnderLoadIT {

  @Test
  void loadsOfAChainAndATreeEndWhileCascadesKeepComing(ServerPair servers) throws Exception {
    String[] tables = {"invoice", "line", "reply"};
    try (Mirror mirror = new Mirror(servers, builder -> builder.loadChunk(200, 1 << 20))) {
      Invoices.create(mirror, 500);
      mirror.source(
          """
          CREATE TABLE reply (id INT PRIMARY KEY, customer INT, up INT,
            FOREIGN KEY (customer) REFERENCES customer (id) ON DELETE CASCADE,
            FOREIGN KEY (up) REFERENCES reply (id) ON DELETE CASCADE)""",
          "INSERT INTO reply SELECT 9000 + id, id, NULL FROM customer",
          "INSERT INTO reply SELECT 3000 + id, NULL, 9000 + id FROM customer",
          "INSERT INTO reply SELECT id, NULL, 3000 + id FROM customer");
      AtomicBoolean enough = new AtomicBoolean();
      CompletableFuture<Void> writer =
          CompletableFuture.runAsync(
              () -> deleteCustomers(mirror, enough), task -> new Thread(task).start());
      try {
        mirror.subscribe(tables);
        mirror.start(mirror.sink());
        mirror.await(
            () ->
                Stream.of(tables)
                    .allMatch(
                        table -> mirror.status(table).state() == ConsumerStatus.State.STREAMING));
        assertThat(writer).isNotDone();
      } finally {
        enough.set(true);
        writer.get();
      }

      mirror.assertEqual(tables);
      assertThat(mirror.loadsOf("invoice")).isOne();
      assertThat(mirror.loadsOf("reply")).isLessThanOrEqualTo(3);
    }
  }

  @Test
  void aRowThatACascadeMovesBehindTheLoadIsNotMissed(ServerPair servers) {
    try (Mirror mirror =
        new Mirror(servers, builder -> builder.loadChunk(2, 1 << 20).loadRate(10))) {
      mirror.source(
          "CREATE TABLE film (id INT PRIMARY KEY)",
          "CREATE TABLE plot (film INT PRIMARY KEY, FOREIGN KEY (film) REFERENCES film (id) ON UPDATE CASCADE)",
          "INSERT INTO film " + Invoices.numbers(14) + " SELECT i FROM n",
          "INSERT INTO plot SELECT id FROM film");
      mirror.subscribe("plot");
      AtomicBoolean moved = new AtomicBoolean();
      mirror.start(
          new WatchedSink(
              mirror.sink(),
              call -> {
                if (call instanceof Batch && !moved.getAndSet(true)) {
                  mirror.source("UPDATE film SET id = 0 WHERE id = 14");
                }
              }));

      mirror.await(moved::get);
      mirror.assertEqual("plot");
    }
  }

  /** Deletes a customer and adds it again, about as often as a chunk is read. */
  private static void deleteCustomers(Mirror mirror, AtomicBoolean enough) {
    Random random = new Random(1);
    try (Connection connection = mirror.servers.source().connect(mirror.db);
        Statement statement = connection.createStatement()) {
      while (!enough.get()) {
        statement.execute(
            "REPLACE INTO customer VALUES (" + (1 + random.nextInt(500)) + ", SLEEP(0.02))");
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
