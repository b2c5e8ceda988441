package io.sharedcapture.examples;

import static io.sharedcapture.examples.Shop.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Needs percona-toolkit. */
@Tag("external")
@ExtendWith(TestServers.class)
class OnlineSchemaChangeIT {
  @Test
  void theGuidesMirrorFollowsARealPtOnlineSchemaChangeUnderLoad(
      ServerPair servers, @TempDir Path folder) throws Exception {
    MySqlServer source = servers.source();
    String target = servers.state().createDatabase("copy");
    try (CaptureStore store = CaptureStore.open(Shop.create(servers), "shop");
        SharedCapture capture = SharedCapture.builder().source(source.url()).store(store).start()) {
      source.execute(
          "SET cte_max_recursion_depth = 20000",
          "INSERT INTO shop.orders WITH RECURSIVE n (i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < 20000) SELECT i, i % 9, i / 100 FROM n");
      List<Subscription> orders = List.of(capture.subscribe("orders", "shop.orders"));
      int writes = 0;
      try (LogConsumer mirror = Guide.mirror(store, orders, servers.state().dataSource(target));
          Program tool =
              Program.start(
                  folder,
                  "pt-online-schema-change",
                  "--execute",
                  "--no-version-check",
                  "--recursion-method=none",
                  "--chunk-size=500",
                  "--sleep=0.03",
                  "--alter",
                  "ADD state CHAR(4) DEFAULT 'open' AFTER id, MODIFY amount DECIMAL(12, 4)",
                  "h=127.0.0.1,P=" + source.port() + ",u=root,D=shop,t=orders")) {
        while (tool.process().isAlive()) {
          write(source, ++writes);
        }
        tool.awaitExit(0);
        write(source, ++writes);
        Await.until(
            "the reload has ended",
            () -> {
              Subscription now = store.subscription("orders").orElseThrow();
              return now.generation() == 2 && now.state() == Subscription.State.STREAMING;
            });
        capture.awaitCaughtUp(PATIENCE);
        mirror.awaitCaughtUp(PATIENCE);

        assertThat(mirror.status().get(0).state()).isEqualTo(ConsumerStatus.State.STREAMING);
      }

      assertThat(writes).isGreaterThan(5);
      List<List<String>> copy =
          servers.state().query("SELECT * FROM " + target + ".orders ORDER BY id");
      assertThat(copy.get(0)).hasSize(4).contains("open");
      assertThat(copy).isEqualTo(source.query("SELECT * FROM shop.orders ORDER BY id"));
    }
  }

  private static void write(MySqlServer source, int round) {
    for (String statement :
        List.of(
            "INSERT INTO shop.orders (id, customer, amount) VALUES ("
                + (20_000 + round)
                + ", 1, 1)",
            "UPDATE shop.orders SET amount = amount + 1 WHERE id = " + (round * 31 % 20_000),
            "DELETE FROM shop.orders WHERE id = " + (2 + round * 17 % 20_000))) {
      try {
        source.execute(statement);
      } catch (RuntimeException e) {
        assertThat(e)
            .as("the tool's triggers can deadlock with its copying")
            .hasStackTraceContaining("Deadlock");
      }
    }
  }
}
