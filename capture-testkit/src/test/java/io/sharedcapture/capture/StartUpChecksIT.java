package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.await;
import static io.sharedcapture.capture.Rig.refusal;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class StartUpChecksIT {
  private static final String SECRET = "s3cr&t @%pw";

  @Test
  void eachUnfitSettingIsNamedWithTheStatementThatMendsIt(ServerPair servers) {
    try (MySqlServer unfit =
            MySqlServer.start(
                "--binlog-format=MIXED",
                "--binlog-row-image=MINIMAL",
                "--binlog-order-commits=OFF",
                "--binlog-expire-logs-seconds=600");
        Rig rig = new Rig(unfit, servers.state())) {
      Problem problem = refusal(rig::start);
      assertThat(problem.reason()).isEqualTo(Reason.SOURCE_UNFIT);
      assertThat(problem.detail())
          .contains("binlog_format=MIXED", "binlog_row_image=MINIMAL", "binlog_order_commits=OFF");
      assertThat(rig.storeRows("capture_root")).isZero();

      mend(unfit, problem);
      List<Problem> warnings = rig.start().capture.readerStatus().warnings();

      assertThat(warnings)
          .singleElement()
          .satisfies(warning -> assertThat(warning.detail()).contains("600 s"));
      mend(unfit, warnings.get(0));
      assertThat(rig.builder().check().warnings()).isEmpty();

      unfit.execute(
          "CREATE TABLE mysql.rds_configuration (name VARCHAR(99), value VARCHAR(99))",
          "INSERT INTO mysql.rds_configuration VALUES ('binlog retention hours', NULL)");
      assertThat(rig.builder().check().warnings().get(0).remedy())
          .contains("rds_set_configuration");
    }
  }

  @Test
  void aSourceWithoutABinlogIsRefused(ServerPair servers) {
    try (MySqlServer unlogged = MySqlServer.start("--skip-log-bin");
        Rig rig = new Rig(unlogged, servers.state())) {
      assertThat(rig.builder().check().refusals())
          .singleElement()
          .satisfies(problem -> assertThat(problem.detail()).contains("log_bin=OFF"));
    }
  }

  @Test
  void theGrantsThatRefusalsNameAreAllThatCaptureNeeds(ServerPair servers) {
    try (Rig rig = new Rig(servers).tables("orders")) {
      String user = rig.db + "_user";
      rig.sql(
          "INSERT INTO orders VALUES (1, '')",
          "CREATE USER " + user + " IDENTIFIED BY '" + SECRET + "'");
      rig.state.execute(
          "CREATE USER " + user + " IDENTIFIED BY '" + SECRET + "'",
          "GRANT CREATE, SELECT, INSERT, UPDATE, DELETE ON " + rig.storeDb + "_own.* TO " + user);
      Recorder sink = new Recorder();
      try (CaptureStore store =
          CaptureStore.open(rig.state.url(rig.storeDb + "_own"), user, SECRET, "least")) {
        CaptureBuilder builder =
            rig.builder()
                .source(rig.source.url(), user, SECRET)
                .store(store)
                .controlTable(rig.db + "_control.markers");
        mend(rig.source, refusal(builder::start));
        try (SharedCapture capture = builder.start()) {
          mend(rig.source, refusal(() -> capture.subscribe(rig.request("orders"))));
          try (LogConsumer consumer =
              CapturedLogSource.of(store, capture.subscribe(rig.request("orders"))).consume(sink)) {
            await(consumer, "orders", ConsumerStatus.State.STREAMING);
            rig.sql("ALTER TABLE orders ADD note CHAR(3) COLLATE latin1_bin", "DELETE FROM orders");
            capture.unsubscribe("orders");
            consumer.awaitEnd(Rig.PATIENCE);
          }
        }
        assertThat(store.verify().isSound()).isTrue();
      }

      assertThat(sink.lines())
          .containsExactly(
              "LoadBegan orders",
              "LOAD orders 1",
              "LoadEnded orders",
              "Altered orders",
              "DELETE orders 1");
      assertThat(
              rig.source.query("SHOW GRANTS FOR " + user).stream()
                  .map(row -> row.get(0).replaceFirst(" TO .*", "")))
          .containsExactlyInAnyOrder(
              "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.*",
              "GRANT SELECT ON `" + rig.db + "`.`orders`");
    }
  }

  @Test
  void aStoreOnTheSourcesServerIsRefusedWithTheSettingThatAllowsIt(ServerPair servers) {
    try (Rig rig = new Rig(servers.source(), servers.source())) {
      Problem problem = refusal(rig::start);

      assertThat(problem.reason()).isEqualTo(Reason.SAME_SERVER);
      assertThat(problem.remedy()).contains("allowSameServer()", "twice");
    }
  }

  @Test
  void aStoreOfANewerFormatIsRefused(ServerPair servers) {
    try (Rig rig = new Rig(servers)) {
      rig.storeSql("INSERT INTO capture_format VALUES (99)");

      assertThat(refusal(() -> CaptureStore.open(rig.state.url(rig.storeDb), "shop")).reason())
          .isEqualTo(Reason.STORE_FORMAT_NEWER);
    }
  }

  @Test
  void theSourcesOwnServerIdIsRefused(ServerPair servers) {
    try (Rig first = new Rig(servers)) {
      long own = Long.parseLong(first.source.value("SELECT @@server_id"));
      assertThat(refusal(() -> first.start(builder -> builder.serverId(own))).reason())
          .isEqualTo(Reason.SERVER_ID_CLASH);
    }
  }

  @Test
  void noFailureShowsThePassword(ServerPair servers) {
    String server = "127.0.0.1:" + servers.source().port();
    try (Rig rig = new Rig(servers)) {
      for (String url :
          List.of(
              "jdbc:mysql://" + server + "/shop?user=root&password=hunter2",
              "jdbc:mysql://" + server + "/shop?user=root&password=hunter2%",
              "jdbc:mysql://" + server + "/shop&password=hunter2",
              "jdbc:mysql://" + server + "/shop?user=app;password=hunter2",
              "jdbc:mysql://" + server + "/shop;user=root;password=hunter2",
              "jdbc:mysql://root:hunter2@" + server + "/shop",
              "jdbc:mysql://root:x@hunter2@" + server + "/shop",
              "jdbc:mysql://root:hunter2/x@" + server + "/shop",
              "jdbc:mysql://root:hunter2?x@" + server + "/shop",
              "jdbc:postgresql://" + server + "/shop?password=hunter2")) {
        assertThatThrownBy(() -> rig.builder().source(url).start())
            .as(url)
            .satisfies(e -> assertThat(trace(e)).doesNotContain("hunter2"));
        assertThatThrownBy(() -> CaptureStore.open(url, "shop"))
            .as(url)
            .satisfies(e -> assertThat(trace(e)).doesNotContain("hunter2"));
      }
    }
  }

  /** Runs the statements that a problem gives as its remedy. */
  private static void mend(MySqlServer server, Problem problem) {
    String[] statements =
        Pattern.compile("[Rr]un: ([^;]+);")
            .matcher(problem.remedy())
            .results()
            .map(found -> found.group(1))
            .toArray(String[]::new);
    assertThat(statements).as(problem.toString()).isNotEmpty();
    server.execute(statements);
  }

  private static String trace(Throwable e) {
    StringWriter text = new StringWriter();
    e.printStackTrace(new PrintWriter(text));
    return text.toString();
  }
}
