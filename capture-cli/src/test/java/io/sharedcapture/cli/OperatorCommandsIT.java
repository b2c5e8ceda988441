package io.sharedcapture.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.sharedcapture.change.Change;
import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The commands beside a reader that an application embeds. */
@ExtendWith(TestServers.class)
class OperatorCommandsIT {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private Workshop work;
  private CaptureStore store;
  private SharedCapture capture;

  @BeforeEach
  void startReader(ServerPair servers) {
    work = new Workshop(servers);
    work.environment.remove("SHARED_CAPTURE_TARGET");
    work.source("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(9), hidden INT)");
    store = CaptureStore.open(servers.state().url(work.store), "default");
    capture = reader().start();
  }

  @AfterEach
  void close() {
    capture.close();
    store.close();
  }

  @Test
  void tailMovesNoCursorUnlessItIsToldToConsume() throws IOException {
    work.run("subscribe s $.t --changes-only --columns v").exits(0);
    write("INSERT INTO t VALUES (1, 'a', 0)", "UPDATE t SET id = 2", "DELETE FROM t");

    List<JsonNode> lines = tail("");
    assertThat(lines.stream().map(line -> line.get("kind").asText()))
        .containsExactly("STARTED", "INSERT", "UPDATE", "DELETE");
    assertThat(lines.get(2).get("before")).hasToString("{\"id\":1,\"v\":\"a\"}");
    assertThat(status().at("/subscriptions/0/lagChanges").asInt()).isEqualTo(3);
    assertThat(tail(" --after " + lines.get(0).get("cursor").asText())).hasSize(3);

    assertThat(tail(" --from-now")).isEmpty();
    assertThat(tail(" --consume")).hasSize(4);
    assertThat(tail(" --consume")).isEmpty();
    assertThat(status().at("/subscriptions/0/lagChanges").asInt()).isZero();
  }

  @Test
  void aRewindRepeatsChangesAndASkipLeavesOneOutOnRecord() throws IOException {
    work.run("subscribe s $.t --changes-only").exits(0);
    write("INSERT INTO t (id) VALUES (1)", "INSERT INTO t (id) VALUES (2)");
    long first = tail("").get(1).get("version").asLong();
    work.run("skip s " + first + " --note poison").exits(0);

    assertThat(tail(" --consume").stream().map(line -> line.at("/key/id").asInt()))
        .containsExactly(0, 2);
    assertThat(status().at("/skipped/0/note").asText()).isEqualTo("poison");
    work.run("rewind s").exits(2);
    work.run("rewind s --since 1h").exits(0);
    assertThat(tail(" --consume")).hasSize(2);
  }

  @Test
  void tailPrintsEveryKindOfValueExactly() throws IOException {
    work.source(
        """
        CREATE TABLE k (id BIGINT UNSIGNED PRIMARY KEY, d DECIMAL(30,20), f FLOAT, b VARBINARY(3),
          t VARCHAR(9), r VARCHAR(3) CHARSET cp1250, z DATE, s TIMESTAMP(3), m TIME, e ENUM(''),
          x SET('a', 'b'), j JSON, n JSON, g POINT)""",
        "SET sql_mode = '', time_zone = '+02:00'",
        """
        INSERT INTO k VALUES (~0, 0.00000000000000000001, 1.0000001, x'00FF', '茶\\n', x'81', 0,
          '2020-01-01 02:00:00.5', '-838:59:59', 'invalid', 'b,a', 'null', NULL, POINT(0, 0))""");
    work.run("subscribe s $.k").exits(0);

    try (Invocation tail = work.run("tail s").prints("LOAD_ENDED")) {
      assertThat(tail.out())
          .contains(
              """
              "after":{"id":18446744073709551615,"d":"0.00000000000000000001","f":1.0000001,\
              "b":"AP8=","t":"茶\\n","r":{"charset":"cp1250","bytes":"gQ=="},"z":"0000-00-00",\
              "s":"2020-01-01 00:00:00.500","m":"-838:59:59","e":0,"x":["a","b"],"j":"null",\
              "n":null,"g":{"srid":0,"wkb":"AQEAAAAAAAAAAAAAAAAAAAAAAAAA"}}""");
      work.run("unsubscribe s").exits(0).prints("s ended");
      tail.exits(0);
    }
  }

  @Test
  void tailLeavesARunningConsumerAloneAndTurnsToThePresentOnceTheStartIsPruned() {
    capture.close();
    capture = reader().replayWindow(Duration.ZERO).start();
    work.run("subscribe s $.t --changes-only").exits(0);
    CapturedLogSource source = CapturedLogSource.named(store, "s");
    List<Change> seen = new CopyOnWriteArrayList<>();
    try (LogConsumer consumer = source.consume(batch -> seen.addAll(batch.changes()))) {
      write("INSERT INTO t (id) VALUES (1)");
      consumer.awaitCaughtUp(PATIENCE);
      work.run("tail s --consume").exits(3).prints("has a running consumer");
      Await.until(
          "pruning",
          () -> {
            write("UPDATE t SET hidden = IFNULL(hidden, 0) + 1");
            try (Invocation tail = work.run("tail s --no-follow")) {
              return tail.prints("\n").err().contains("[CURSOR_PRUNED]");
            }
          });
    }

    try (Invocation tail = work.run("tail s").prints("Printing from now on")) {
      write("INSERT INTO t (id) VALUES (2)");
      assertThat(tail.prints("INSERT").out()).hasLineCount(1).contains("{\"id\":2}");
    }
    try (LogConsumer consumer = source.consume(batch -> seen.addAll(batch.changes()))) {

      consumer.awaitCaughtUp(PATIENCE);
      assertThat(seen.get(seen.size() - 1).key()).containsExactly(2);
      assertThat(store.subscriptions()).extracting(Subscription::name).containsExactly("s");
    }
  }

  @Test
  void refusalsAndTimeoutsHaveTheirOwnStatuses() throws IOException {
    work.run("subscribe s $.absent").exits(3).prints("[TABLE_NOT_FOUND]");
    work.run("resume nobody").exits(3).prints("[UNKNOWN_SUBSCRIPTION]");
    work.run("verify --capture other").exits(2).prints("No capture named other");
    capture.close();
    work.run("subscribe s $.t --timeout 100ms").exits(4).prints("The request stands");
    assertThat(status().at("/subscriptions/0/state").asText()).isEqualTo("PENDING");

    work.run("drop s").exits(0).prints("s dropped");

    assertThat(status().get("subscriptions")).isEmpty();
  }

  @Test
  void theCheckFailsForLagForAProblemAndForWantOfAReader() throws IOException {
    work.run("subscribe s $.t --changes-only").exits(0);
    assertThat(work.run("status --check").exits(0).out()).isEqualToIgnoringNewLines("ok");
    work.run("status --check --max-lag 0s").exits(1).prints("s: lag ").prints("no consumer");
    work.run("status --max-lag 1ms").exits(1);
    work.run("status --check --max-lag soon").exits(2);

    work.run("subscribe absent $.absent").exits(3);
    work.run("status --check").exits(1).prints("absent: ").prints("[TABLE_NOT_FOUND]");
    work.run("drop absent").exits(0);
    work.run("status --check --json").exits(0).prints("\"alarms\":[]");

    capture.close();
    JsonNode report = new ObjectMapper().readTree(work.run("status --check --json").exits(1).out());
    assertThat(report.get("alarms")).hasToString("[\"reader: not running\"]");
    assertThat(status().get("alarms")).isEqualTo(report.get("alarms"));
  }

  @Test
  void aMistypedDatabaseGetsNoStore() {
    work.run("status --state " + work.servers.state().url("mistyped")).exits(2);
    work.run("status --state " + work.servers.source().url(work.shop)).exits(2);

    assertThat(work.servers.state().query("SHOW DATABASES LIKE 'mistyped'")).isEmpty();
    assertThat(work.servers.source().query("SHOW TABLES FROM " + work.shop)).hasSize(1);
  }

  @Test
  void verifyNamesADamagedFrameAndAcceptingTheGapReloads() {
    work.run("subscribe s $.t --changes-only").exits(0);
    write("INSERT INTO t (id) VALUES (1)");
    capture.close();
    work.servers
        .state()
        .execute("DELETE FROM " + work.store + ".capture_frame ORDER BY number DESC LIMIT 1");

    work.run("verify").exits(1).prints("damaged");
    work.run("accept-gap").exits(0).prints("s will be reloaded");
    work.run("verify").exits(0);
  }

  private CaptureBuilder reader() {
    return SharedCapture.builder().source(work.servers.source().url()).store(store);
  }

  private void write(String... sql) {
    work.source(sql);
    capture.awaitCaughtUp(PATIENCE);
  }

  private JsonNode status() throws IOException {
    return new ObjectMapper().readTree(work.run("status --json").exits(0).out());
  }

  private List<JsonNode> tail(String options) throws IOException {
    List<JsonNode> lines = new ArrayList<>();
    for (String line : work.run("tail s --no-follow" + options).exits(0).out().lines().toList()) {
      lines.add(new ObjectMapper().readTree(line));
    }
    return lines;
  }
}
