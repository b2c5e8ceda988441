package io.sharedcapture.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.server.MySqlServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/**
 * Has a server hold each commit after its binlog has it and before queries see it, and checks a
 * rig's table {@code orders} under that. The server is the rig's source, or a replica that has
 * caught up with it.
 */
final class DelayedCommits implements AutoCloseable {
  private static final int UPDATES = 4;

  private final Rig rig;
  private final MySqlServer server;
  private final List<CompletableFuture<Void>> writers = new ArrayList<>();

  DelayedCommits(Rig rig, MySqlServer server) {
    this.rig = rig;
    this.server = server;
    // Under sync_binlog=1 the binlog would not be sent before the delay is over.
    server.execute(
        "SET GLOBAL sync_binlog = 0", "SET GLOBAL binlog_group_commit_sync_delay = 500000");
  }

  /** Each row is updated once, so no later change mends one that was loaded too early. */
  void checkThatALoadEndsEqual() {
    untilLogged(
        () -> {
          for (int i = 0; i < UPDATES; i++) {
            String value = "new " + i;
            rig.sql("UPDATE orders SET v = '" + value + "' WHERE id % " + UPDATES + " = " + i);
            Rig.await("the update is committed", () -> rows().containsValue(value));
          }
        });
    Recorder sink = new Recorder();
    LogConsumer consumer = rig.consume(sink, rig.capture.subscribe(rig.request("orders")));
    Rig.await("the load ends", () -> sink.lines().contains("LoadEnded orders"));
    writers.forEach(CompletableFuture::join);
    rig.settle(consumer);

    Map<String, String> copy = new TreeMap<>();
    sink.changes()
        .forEach(
            change -> copy.put(change.row().get("id").toString(), change.row().getString("v")));
    assertThat(copy).isNotEmpty().isEqualTo(rows());
  }

  /** What a subscription does not get must be there for whoever then reads the table. */
  void checkThatAStartWaitsForWhatItLeavesOut() {
    log("INSERT INTO orders VALUES (-1, 'left out')");
    rig.capture.subscribe(SubscriptionRequest.of("later", rig.db + ".orders").changesOnly());
    assertThat(rows()).containsValue("left out");
  }

  /** Runs a statement on a thread of its own, and returns once it is in the binlog. */
  void log(String statement) {
    untilLogged(() -> rig.sql(statement));
  }

  @Override
  public void close() {
    server.execute("SET GLOBAL binlog_group_commit_sync_delay = 0", "SET GLOBAL sync_binlog = 1");
    writers.forEach(CompletableFuture::join);
  }

  private void untilLogged(Runnable writer) {
    Object before = server.query("SHOW BINARY LOGS");
    writers.add(CompletableFuture.runAsync(writer, task -> new Thread(task).start()));
    Rig.await("a commit is logged", () -> !server.query("SHOW BINARY LOGS").equals(before));
  }

  private Map<String, String> rows() {
    Map<String, String> rows = new TreeMap<>();
    server
        .query("SELECT id, v FROM " + rig.db + ".orders")
        .forEach(row -> rows.put(row.get(0), row.get(1)));
    return rows;
  }
}
