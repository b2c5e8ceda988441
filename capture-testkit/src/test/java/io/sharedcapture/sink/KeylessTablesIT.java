package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.sharedcapture.change.Change;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class KeylessTablesIT {
  private final Mirror mirror;

  KeylessTablesIT(ServerPair servers) {
    mirror = new Mirror(servers);
    mirror.source(
        "CREATE TABLE log (what VARCHAR(9), n INT UNIQUE)", "INSERT INTO log VALUES ('old', 1)");
  }

  @AfterEach
  void close() {
    mirror.close();
  }

  @Test
  void equalRowsAllArriveThroughAMigrationAndARestart() {
    Subscription whole = mirror.capture.subscribe(mirror.request("log").changesOnly());
    Subscription part =
        mirror.capture.subscribe(
            SubscriptionRequest.of("part", mirror.db + ".log").withColumns("what").changesOnly());
    mirror.source(
        "INSERT INTO log VALUES ('same', NULL), ('same', NULL)",
        "ALTER TABLE log ADD COLUMN at INT FIRST, ADD INDEX (what)");
    mirror.whileNothingReads(
        () ->
            mirror.source(
                "UPDATE log SET what = 'new' WHERE n = 1",
                "DELETE FROM log WHERE what = 'same' LIMIT 1"));

    List<Change> changes = new CopyOnWriteArrayList<>();
    try (LogConsumer consumer =
        CapturedLogSource.of(mirror.store, whole, part)
            .consume(batch -> changes.addAll(batch.changes()))) {
      mirror.capture.awaitCaughtUp(Mirror.PATIENCE);
      consumer.awaitCaughtUp(Mirror.PATIENCE);
    }

    for (String name : List.of("log", "part")) {
      assertThat(changes)
          .filteredOn(change -> change.subscription().equals(name))
          .extracting(change -> change.kind() + " " + change.row().getString("what"))
          .containsExactly("INSERT same", "INSERT same", "UPDATE new", "DELETE same");
    }
    assertThat(changes)
        .allMatch(
            change -> change.key().isEmpty() && !change.keyChanged() && !change.schema().hasKey());
    assertThat(mirror.store.verify().damage()).isEmpty();
  }

  @Test
  void loadsAndTheTableSinkRefuseItUntilItHasAKey() {
    assertThatExceptionOfType(CaptureException.class)
        .isThrownBy(() -> mirror.subscribe("log"))
        .withMessageContaining("changesOnly()");
    mirror.capture.subscribe(mirror.request("log").changesOnly());
    assertThatExceptionOfType(CaptureException.class)
        .isThrownBy(() -> mirror.capture.reload("log"))
        .withMessageContaining("no primary key");
    mirror.start(mirror.sink().initializedTarget());
    assertThat(mirror.problem("log").remedy()).contains("table sink cannot copy");

    mirror.source("ALTER TABLE log ADD PRIMARY KEY (n)");
    mirror.capture.reload("log");

    mirror.await(() -> mirror.status("log").state() == ConsumerStatus.State.STREAMING);
    mirror.assertEqual("log");
  }

  @Test
  void aCopyWhoseSourceLosesItsKeyForAWhileIsLoadedAgain() {
    mirror.source(
        "CREATE TABLE t (a INT PRIMARY KEY, b INT NOT NULL)", "INSERT INTO t VALUES (1, 1)");
    mirror.follow(mirror.sink().followingSchema(), "t");

    mirror.source(
        "ALTER TABLE t DROP PRIMARY KEY",
        "INSERT INTO t VALUES (1, 2)",
        "ALTER TABLE t ADD PRIMARY KEY (a, b)");

    mirror.await(() -> mirror.read("SELECT * FROM $.t").size() == 2);
    mirror.assertEqual("t");
  }
}
