package io.sharedcapture.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.LogListener;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.testkit.internal.fault.FaultProxy;
import io.sharedcapture.testkit.internal.fault.Request;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Listing captures, and removing one with all that it has written. */
@ExtendWith(TestServers.class)
class LeavingIT {
  private final Workshop work;
  private final MySqlServer state;

  LeavingIT(ServerPair servers) {
    work = new Workshop(servers);
    state = servers.state();
    for (String table : List.of("t", "u", "v")) {
      work.source(
          "CREATE TABLE " + table + " (id INT PRIMARY KEY)",
          "INSERT INTO " + table + " VALUES (1)");
    }
  }

  @Test
  void itAsksRefusesWhileAnythingIsLiveAndTakesOnlyWhatIsItsOwn() {
    work.run("captures").exits(0).prints("no captures");
    mirror("--capture kept", "v");
    long kept = storeRows();
    try (Invocation mirror = work.run("mirror --table $.t --table $.u")) {
      mirror.prints(" streaming", 2);
      work.run("captures")
          .exits(0)
          .prints("default: reader running, 2 subscriptions")
          .prints("kept: reader not running");
      work.run("remove --yes").exits(3).prints("live reader");
      work.run("subscribe spare $.t").exits(0);
    }
    try (Invocation consumer = work.run("tail spare --consume")) {
      consumer.prints("LOAD_BEGAN");
      work.run("remove --yes").exits(3).prints("live consumer");
    }
    try (CaptureStore store = CaptureStore.openExisting(state.url(work.store), "default")) {
      SharedCapture reader =
          SharedCapture.builder().source(work.servers.source().url()).store(store).start();
      try (reader;
          LogListener unused =
              CapturedLogSource.listen(store, work.shop + ".t", change -> {}, () -> {})) {
        reader.close();
        work.run("remove --yes").exits(3).prints("live consumer");
      }
    }
    work.run("remove").exits(3).prints("Nothing was removed");
    answer("no\n").exits(3);
    work.run("verify").exits(0);
    // As when it was dropped long ago.
    state.execute("DELETE FROM " + work.store + ".capture_subscription WHERE source_table = 'u'");

    assertThat(answer("Yes\n").exits(0).out().lines())
        .containsExactly("Capture default is removed.");

    assertThat(storeRows()).isEqualTo(kept);
    assertThat(inTarget("SELECT label FROM capture_ledger"))
        .singleElement()
        .asString()
        .contains("kept / ");
    assertThat(inTarget("SELECT table_name FROM capture_tables")).containsExactly(List.of("v"));
    assertThat(inTarget("SELECT id FROM t")).hasSize(1);
    work.run("verify --capture kept").exits(0).prints("1 target cursor");
    work.run("remove --yes").exits(2).prints("UNKNOWN_CAPTURE");
    mirror("--initialized-target", "t");
  }

  @Test
  void aNamesakeInAnotherStoreKeepsItsCursorsAndAReleasedVersionsRowsAreKnownByTheirs() {
    mirror("--state " + state.url(work.store + "2"), "v");
    mirror("--capture default", "t");
    work.target("UPDATE capture_ledger SET label = SUBSTRING_INDEX(label, ' #', 1)");
    work.environment.remove("SHARED_CAPTURE_SOURCE");

    work.run("remove --yes")
        .exits(0)
        .prints("left: The ledger's row 'default / " + work.shop + ".v'");

    assertThat(inTarget("SELECT label FROM capture_ledger"))
        .containsExactly(List.of("default / " + work.shop + ".v"));
    assertThat(state.query("SHOW TABLES FROM " + work.store)).isEmpty();
  }

  @Test
  void aNamesakeThatHasTakenACopyOverKeepsItsCursorWhenTheOldCaptureIsRemoved() {
    mirror("--capture default", "t");
    String newer = "--state " + state.url(work.store + "2");
    try (Invocation mirror = work.run("mirror " + newer + " --table $.t")) {
      mirror.prints("CURSOR_MISMATCH");
      work.run("reload $.t " + newer).exits(0);
      mirror.prints(" streaming");
    }
    work.environment.remove("SHARED_CAPTURE_SOURCE");

    work.run("remove --yes").exits(0);

    work.run("verify " + newer).exits(0).prints("1 target cursor");
    assertThat(inTarget("SELECT table_name FROM capture_tables")).containsExactly(List.of("t"));
  }

  @Test
  void
      aRemovalThatIsCutOffLeavesACaptureThatCannotStartAndIsFinishedByAnotherWithoutTheDropPrivilege() {
    mirror("--capture default", "t");
    state.execute(
        "CREATE USER " + work.shop,
        "GRANT CREATE, SELECT, INSERT, UPDATE, DELETE ON " + work.store + ".* TO " + work.shop);
    work.environment.remove("SHARED_CAPTURE_SOURCE");
    try (FaultProxy proxy = FaultProxy.to(state)) {
      String remove = "remove --yes --state " + proxy.url(work.store).replace("root", work.shop);
      proxy.loseReply(Request.containing("DELETE FROM capture_frame"));
      work.run(remove).exits(4);
      work.run("captures").exits(0).prints("default: ");
      work.run("mirror --table $.t --source " + work.servers.source().url())
          .exits(3)
          .prints("STORE_DAMAGED");

      work.run(remove).exits(0).prints("may not DROP");
    }
    assertThat(storeRows()).isZero();
  }

  @Test
  void theLastCaptureOnOneServerLeavesNothingThere() {
    try (MySqlServer own = MySqlServer.start("--gtid-mode=OFF")) {
      own.execute(
          "CREATE DATABASE " + work.shop, "CREATE TABLE " + work.shop + ".t (id INT PRIMARY KEY)");
      var before = own.query("SHOW DATABASES");
      work.environment.remove("SHARED_CAPTURE_STATE");
      work.environment.put("SHARED_CAPTURE_SOURCE", own.url());
      mirror("--capture default", "t");
      assertThat(own.query("SHOW TABLES FROM shared_capture"))
          .contains(List.of("markers"), List.of("capture_frame"));

      work.run("remove --yes").exits(0);

      assertThat(own.query("SHOW DATABASES")).isEqualTo(before);
    }
  }

  @Test
  void aReplicasCopyOfTheStoreCanBeLookedAtButNotChanged() {
    try (ServerPair own = new ServerPair(MySqlServer.start(), MySqlServer.start())) {
      MySqlServer replica = own.state();
      replica.replicate(own.source());
      own.source()
          .execute(
              "CREATE USER capture",
              "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO capture",
              "GRANT CREATE, SELECT, INSERT, UPDATE, DELETE ON shared_capture.* TO capture");
      SharedCapture.builder().source(own.source().url()).start().close();
      String all = own.source().value("SELECT @@gtid_executed");
      replica.value("SELECT WAIT_FOR_EXECUTED_GTID_SET('" + all + "', 60)");
      work.environment.remove("SHARED_CAPTURE_STATE");
      work.environment.remove("SHARED_CAPTURE_TARGET");
      work.environment.put(
          "SHARED_CAPTURE_SOURCE", replica.url().replace("user=root", "user=capture"));

      work.run("verify").exits(0);
      work.run("remove --yes").exits(3).prints("is a replica");
      assertThat(replica.value("SELECT @@gtid_executed")).isEqualTo(all);
    }
  }

  private void mirror(String options, String table) {
    try (Invocation mirror = work.run("mirror " + options + " --table $." + table)) {
      mirror.prints(" streaming");
    }
  }

  private Invocation answer(String input) {
    return new Invocation(input, work.environment, false, "remove");
  }

  private List<List<String>> inTarget(String query) {
    return state.query(query.replace("FROM ", "FROM " + work.copies + "."));
  }

  private long storeRows() {
    return state
        .query(
            "SELECT table_name FROM information_schema.columns WHERE column_name = 'capture' AND table_schema = '"
                + work.store
                + "'")
        .stream()
        .mapToLong(
            row ->
                Long.parseLong(
                    state.value("SELECT COUNT(*) FROM " + work.store + "." + row.get(0))))
        .sum();
  }
}
