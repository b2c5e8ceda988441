package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.internal.fault.FaultProxy;
import io.sharedcapture.testkit.internal.fault.Request;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(TestServers.class)
class BusyTargetIT {
  private static final Duration SOON = Duration.ofSeconds(9);

  @ParameterizedTest
  @CsvSource({
    "SELECT * FROM t, ALTER TABLE t ADD c INT",
    "LOCK TABLES t READ, UPDATE t SET n = 2",
    "SELECT * FROM t FOR UPDATE, UPDATE t SET n = 2"
  })
  void aCopyThatAnotherSessionHoldsWaitsAloneAndSaysSo(String hold, String change, ServerPair pair)
      throws SQLException {
    try (Mirror mirror = new Mirror(pair)) {
      mirror.source(
          "CREATE TABLE t (id INT PRIMARY KEY, n INT)",
          "CREATE TABLE u (id INT PRIMARY KEY)",
          "INSERT INTO t VALUES (1, 1)");
      mirror.follow(mirror.sink().followingSchema(), "t", "u");
      try (Connection other = pair.state().connect(mirror.db);
          Statement statement = other.createStatement()) {
        other.setAutoCommit(false);
        statement.execute(hold);
        mirror.source(change, "INSERT INTO u VALUES (1)");

        assertThat(Await.within(SOON, () -> mirror.read("SELECT * FROM $.u").equals(List.of("1"))))
            .as("the other table goes on")
            .isTrue();
        mirror.await(() -> mirror.status("t").state() == ConsumerStatus.State.RETRYING);
        assertThat(mirror.status("t").problem().orElseThrow().detail())
            .contains(mirror.db + ".t", "another session");
        assertThat(mirror.status("u").problem()).isEmpty();
      }
      mirror.await(() -> mirror.status("t").state() == ConsumerStatus.State.STREAMING);
      mirror.assertEqual("t", "u");
    }
  }

  @Test
  void aLongAlterGoesOnWithoutHoldingUpTheOtherTables(ServerPair pair) {
    try (Mirror mirror = new Mirror(pair);
        FaultProxy proxy = FaultProxy.to(pair.state())) {
      mirror.source("CREATE TABLE t (id INT KEY, n INT)", "CREATE TABLE u (id INT KEY)");
      mirror.follow(
          MySqlTableSink.into(mirror.pool(proxy.url(mirror.db))).followingSchema(), "t", "u");
      Fault slow = proxy.holdReply(Request.containing("ADD COLUMN"));
      mirror.source("ALTER TABLE t ADD c INT", "INSERT t VALUES (1, 2, 3)", "INSERT u VALUES (1)");
      slow.awaitFired();
      mirror.await(() -> mirror.status("t").problem().toString().contains("is being altered"));
      mirror.await(() -> mirror.read("SELECT * FROM $.u").equals(List.of("1")));

      slow.drop();
      mirror.await(() -> mirror.status("t").state() == ConsumerStatus.State.STREAMING);
      mirror.assertEqual("t", "u");
    }
  }
}
