package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What the checks say of sources that are set up in ways that bear on capture. */
@ExtendWith(TestServers.class)
class UnusualSourcesIT {

  @Test
  void aBinlogFilterIsRefusedUnlessAllowedAndItsNamesFoldAsTheServersDo(ServerPair servers) {
    try (MySqlServer filtered =
            MySqlServer.start("--lower-case-table-names=1", "--binlog-do-db=Mixed");
        Rig rig = new Rig(filtered, servers.state())) {
      CaptureBuilder builder = rig.builder().controlTable("Mixed.markers");
      Problem problem = refusal(builder::start);
      assertThat(problem.reason()).isEqualTo(Reason.SOURCE_UNFIT);
      assertThat(problem.detail()).contains("binlog-do-db=Mixed", "TRUNCATE");
      assertThat(problem.remedy()).contains("allowBinlogFilter()");
      assertThat(filtered.query("SHOW DATABASES LIKE 'mixed'")).isEmpty();

      rig.start(unused -> builder.allowBinlogFilter());
      filtered.execute("CREATE DATABASE Mixed", "CREATE TABLE Mixed.orders (id INT PRIMARY KEY)");
      Recorder sink = new Recorder();
      LogConsumer consumer =
          rig.consume(
              sink,
              rig.capture.subscribe(
                  SubscriptionRequest.of("orders", "Mixed.orders").changesOnly()));
      filtered.execute("INSERT INTO Mixed.orders VALUES (1)");
      rig.settle(consumer);

      assertThat(sink.lines()).containsExactly("INSERT orders 1");
      assertThat(rig.capture.readerStatus().warnings().toString()).contains("binlog-do-db=Mixed");
    }
  }

  @Test
  void aManagedServiceGetsRemediesThatWorkThere(ServerPair servers) {
    try (MySqlServer managed =
            MySqlServer.start("--binlog-row-image=MINIMAL", "--binlog-ignore-db=scratch");
        Rig rig = new Rig(managed, servers.state())) {
      managed.execute("CREATE TABLE mysql.rds_configuration (name VARCHAR(99), value VARCHAR(99))");

      assertThat(rig.builder().check().refusals().toString())
          .contains("binlog_row_image", "parameter group", "binlog-ignore-db=scratch")
          .doesNotContain("SET PERSIST");
    }
  }

  @Test
  void aSourceThatRefusesNewConnectionsIsReadOnWithAWarning(ServerPair servers) {
    try (Rig rig = new Rig(servers)) {
      rig.source.execute("CREATE USER " + rig.db, "GRANT ALL ON *.* TO " + rig.db);
      rig.start(builder -> builder.source(rig.source.url(), rig.db, ""));

      rig.source.execute("ALTER USER " + rig.db + " ACCOUNT LOCK");

      Rig.await(
          "the doubt shows",
          () -> rig.capture.readerStatus().toString().contains("cannot tell whether"));
    }
  }
}
