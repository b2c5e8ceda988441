package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A source that logs a commit, and then waits for a replica that never answers. */
@ExtendWith(TestServers.class)
class SemiSyncIT {
  @ParameterizedTest(name = "a change arrives only when the source has committed it, GTIDs {0}")
  @ValueSource(strings = {"ON", "OFF"})
  void aChangeArrivesOnlyWhenTheSourceHasCommittedIt(String gtids, ServerPair servers) {
    try (MySqlServer source = MySqlServer.start("--gtid-mode=" + gtids);
        Rig rig = new Rig(source, servers.state()).tables("orders").start()) {
      Recorder sink = new Recorder();
      LogConsumer consumer = rig.consume(sink, rig.changesOf("orders"));
      // All of it is turned on under a reader that is running.
      source.execute("INSTALL PLUGIN rpl_semi_sync_source SONAME 'semisync_source.so'");
      long looks = looksForPlugins(source);
      await("the reader has looked", () -> looksForPlugins(source) > looks + 1);
      source.execute(
          "SET GLOBAL rpl_semi_sync_source_timeout = 3600000",
          "SET GLOBAL rpl_semi_sync_source_enabled = ON");

      CompletableFuture<Void> commit =
          CompletableFuture.runAsync(() -> rig.sql("INSERT INTO orders VALUES (1, 'paid')"));

      await(
          "the reader says why it waits",
          () -> rig.store.status().readerProblem().isPresent() || !sink.lines().isEmpty());
      assertThat(sink.lines()).isEmpty();
      assertThat(commit).isNotDone();
      assertThat(rig.capture.readerStatus().problem().orElseThrow().detail())
          .contains("semi-synchronous");

      source.execute("SET GLOBAL rpl_semi_sync_source_enabled = OFF");
      commit.join();
      rig.sql("INSERT INTO orders VALUES (2, 'paid')");
      rig.settle(consumer);
      assertThat(sink.lines()).containsExactly("INSERT orders 1", "INSERT orders 2");
      assertThat(rig.capture.readerStatus().problem()).isEmpty();
      assertThat(rig.store.status().readerProblem()).isEmpty();
    }
  }

  private static long looksForPlugins(MySqlServer source) {
    return Long.parseLong(
        source.value(
            """
            SELECT IFNULL(SUM(count_star), 0) FROM performance_schema.events_statements_summary_by_digest
            WHERE digest_text LIKE '%plugin_name%'"""));
  }
}
