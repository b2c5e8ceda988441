package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.await;
import static io.sharedcapture.capture.Rig.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.ReaderStatus.Health;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class MigrationIT {
  @Test
  void aToolReadsAndOperatesAStoreOfFormat1AndLeavesItsFormatAlone(ServerPair servers)
      throws IOException {
    MySqlServer state = servers.state();
    String database = StoredFormatIT.restore(state, 1);
    List<?> tables = state.query("SHOW TABLES FROM " + database);

    try (CaptureStore store = CaptureStore.openExisting(state.url(database), "shop")) {
      assertThat(store.status().subscriptions()).hasSize(7);
      assertThat(store.skippedChanges()).hasSize(1);
      store.resume("typed");
      store.drop("chosen");

      assertThat(store.status().subscriptions()).hasSize(6);
      assertThat(store.verify().damage()).isEmpty();
    }
    assertThat(state.query("SHOW TABLES FROM " + database)).isEqualTo(tables);
  }

  @Test
  void manyProcessesMigrateAtOnceWithoutWaitingForATransactionOfFormat1(ServerPair servers)
      throws IOException, SQLException {
    MySqlServer state = servers.state();
    String database = StoredFormatIT.restore(state, 1);
    try (Connection older = state.connect(database);
        Statement statement = older.createStatement()) {
      statement.execute("START TRANSACTION");
      for (List<String> table : state.query("SHOW TABLES FROM " + database)) {
        statement.execute("SELECT * FROM " + table.get(0) + " FOR UPDATE");
      }

      Runnable open = () -> CaptureStore.open(state.url(database), "shop").close();
      Stream.generate(() -> CompletableFuture.runAsync(open, work -> new Thread(work).start()))
          .limit(4)
          .toList()
          .forEach(CompletableFuture::join);
    }

    assertThat(state.value("SELECT MAX(version) FROM " + database + ".capture_migration"))
        .isEqualTo("2");
    assertThat(state.value("SELECT MAX(version) FROM " + database + ".capture_format"))
        .as("what format 1 checks when it opens a store")
        .isEqualTo("1");
  }

  @Test
  void runningProcessesGoOnBesideALaterFormatUntilItAsksForMoreThanTheyKnow(ServerPair servers) {
    try (Rig rig = new Rig(servers).tables("a").start()) {
      Recorder sink = new Recorder();
      LogConsumer consumer = rig.consume(sink, rig.changesOf("a"));
      rig.storeSql("INSERT INTO capture_migration VALUES (99)");
      rig.start().sql("INSERT INTO a VALUES (1, '')");
      rig.settle(consumer);

      rig.storeSql("INSERT INTO capture_format VALUES (99)");
      long frames = rig.storeRows("capture_frame");
      rig.sql("INSERT INTO a VALUES (2, '')");

      await("the reader refuses", () -> rig.capture.readerStatus().health() == Health.REFUSED);
      assertThat(rig.capture.readerStatus().problem().map(Problem::reason))
          .contains(Reason.STORE_FORMAT_NEWER);
      await(
          "the consumer says why it waits",
          () ->
              consumer.status().get(0).problem().map(Problem::reason).orElse(null)
                  == Reason.STORE_FORMAT_NEWER);
      assertThat(refusal(rig.store::status).reason()).isEqualTo(Reason.STORE_FORMAT_NEWER);
      assertThat(refusal(() -> rig.store.drop("a")).reason()).isEqualTo(Reason.STORE_FORMAT_NEWER);
      assertThat(rig.storeRows("capture_frame")).isLessThanOrEqualTo(frames);
      assertThat(sink.lines()).containsExactly("INSERT a 1");
    }
  }
}
