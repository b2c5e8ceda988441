package io.sharedcapture.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class FirstStepsIT {
  @Test
  void aSubscriptionGetsExistingRowsThenChangesAndEndsAtItsStop(ServerPair servers) {
    String db = servers.source().createDatabase("shop");
    String orders = db + ".orders";
    servers
        .source()
        .execute(
            "CREATE TABLE " + orders + " (id INT PRIMARY KEY, item VARCHAR(9))",
            "INSERT INTO " + orders + " VALUES (1, 'tea')");
    List<Change> seen = new CopyOnWriteArrayList<>();
    try (var store = CaptureStore.open(servers.state().url(db), "shop");
        var capture = SharedCapture.builder().source(servers.source().url()).store(store).start();
        var consumer =
            CapturedLogSource.of(store, capture.subscribe("search", orders))
                .consume(batch -> seen.addAll(batch.changes()))) {
      while (seen.isEmpty()) {
        consumer.awaitCaughtUp(Duration.ofSeconds(20));
      }
      servers.source().execute("UPDATE " + orders + " SET id = 2", "DELETE FROM " + orders);
      capture.unsubscribe("search");
      servers.source().execute("INSERT INTO " + orders + " VALUES (3, 'late')");
      consumer.awaitEnd(Duration.ofSeconds(20));

      assertThat(seen)
          .extracting(Change::kind)
          .containsExactly(ChangeKind.LOAD, ChangeKind.UPDATE, ChangeKind.DELETE);
      assertThat(seen.get(1).keyChanged()).isTrue();
      assertThat(store.verify().damage()).isEmpty();
    }
  }
}
