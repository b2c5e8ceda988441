package io.sharedcapture.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.BinlogEvent;
import io.sharedcapture.testkit.internal.fault.ChildJvm;
import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.internal.fault.FaultProxy;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(TestServers.class)
class MirrorIT {
  private Workshop work;

  @BeforeEach
  void createTable(ServerPair servers) {
    work = new Workshop(servers);
    work.source(
        "CREATE TABLE t (id INT PRIMARY KEY, v INT)", "INSERT INTO t VALUES (1, 1), (2, 2)");
  }

  @Test
  void refusedTablesStopWhileTheOthersAreCopiedComparedAndVerified() {
    work.source("CREATE TABLE keyless (v INT)");
    try (Invocation mirror = work.run("mirror --table $.t --table $.keyless --table $.absent")) {
      mirror.prints(".t streaming").prints(".keyless stopped: ").prints(".absent stopped: ");
      work.source("INSERT INTO t VALUES (3, 3)");

      assertThat(work.run("compare --table $.t").exits(0).out()).endsWith(".t equal: 3 rows\n");
      assertThat(work.run("verify").exits(0).out()).contains("sound", "1 target cursor");
      assertThat(work.run("status").exits(0).out())
          .containsPattern("reader +running")
          .containsPattern("\\.t +streaming +running")
          .contains("[TABLE_NOT_FOUND]");
      assertThat(mirror.out()).hasLineCount(3).doesNotContain("\r");
    }
  }

  @Test
  void aRefusedTableIsTakenUpOnceItIsMendedEvenAfterTheOthersHaveEnded() {
    work.source("CREATE TABLE keyless (v INT)", "INSERT INTO keyless VALUES (1)");
    try (Invocation mirror = work.run("mirror --table $.t,$.keyless $.late")) {
      mirror.prints(".t streaming").prints(".keyless stopped: ").prints(".late stopped: ");

      work.source("ALTER TABLE keyless ADD PRIMARY KEY (v)");
      mirror.prints(".keyless streaming");
      work.source("INSERT INTO keyless VALUES (2)");
      work.awaitCopy("keyless", 2);
      work.run("unsubscribe $.t").exits(0);
      work.run("unsubscribe $.keyless").exits(0);
      mirror.prints(" ended: ", 2);
      work.source("CREATE TABLE late (id INT PRIMARY KEY) SELECT 1 AS id");
      mirror.prints(".late streaming");

      work.awaitCopy("late", 1);
      assertThat(mirror.all()).hasLineCount(7);
    }
  }

  @Test
  void withoutALoadARefusedTableIsNotTakenUpLaterSinceItWouldMissChanges() {
    String changesOnly = "mirror --table $.late --changes-only --initialized-target";
    try (Invocation unloaded = work.run(changesOnly).prints(".late stopped: ");
        Invocation loaded =
            work.run("mirror --table $.late $.later --capture other --target " + secondTarget())) {
      // Two rounds of the other mirror's retries show that this one has had its turn.
      loaded.prints(" stopped: ", 2);
      work.source("CREATE TABLE late LIKE t");
      loaded.prints(".late streaming");
      work.source("CREATE TABLE later LIKE t");
      loaded.prints(".later streaming");

      assertThat(unloaded.out()).hasLineCount(1);
      assertThat(work.run("status").exits(0).out()).containsPattern("\\.late +refused");
    }
  }

  private String secondTarget() {
    return work.servers.state().url(work.copies + "_2");
  }

  @Test
  void driftIsNamedByCompareStopsTheTableAndIsMendedByAReload() {
    try (Invocation mirror = work.run("mirror --table $.t").prints(".t streaming")) {
      work.target("DELETE FROM t WHERE id = 1", "UPDATE t SET v = 9");
      assertThat(work.run("compare --table $.t").exits(1).out())
          .contains("different: 2 keys in 2 rows", "missing {\"id\":1}", "changed {\"id\":2}");

      work.source("UPDATE t SET v = 5 WHERE id = 1");
      mirror.prints("[TARGET_DRIFT]");
      work.run("reload $.t").exits(0);
      mirror.prints(".t streaming", 2);

      work.run("compare --table $.t --table $.absent").exits(3).prints(".t equal");
    }
  }

  @Test
  void withoutARunningMirrorADifferenceCountsOnlyIfTheCopyIsSaidToBeAtRest() {
    try (Invocation mirror = work.run("mirror --table $.t")) {
      mirror.prints(".t streaming");
    }
    work.source("UPDATE t SET v = 7 WHERE id = 1");

    work.run("compare --table $.t --timeout 100ms").exits(5).prints("last seen changed {\"id\":1}");
    work.run("compare --table $.t --at-rest").exits(1).prints("different: 1 key");
  }

  @Test
  void aChangeThatTheReaderHasYetToSeeIsNoDifference() {
    try (FaultProxy proxy = FaultProxy.to(work.servers.source());
        Invocation mirror = work.run("mirror --table $.t --source " + proxy.url())) {
      mirror.prints(".t streaming");
      try (Fault behind = proxy.holdBefore(BinlogEvent.containing(work.shop))) {
        work.source("UPDATE t SET v = 7 WHERE id = 1");
        behind.awaitFired();

        work.run("compare --table $.t --timeout 1s").exits(5);
      }
      work.run("compare --table $.t").exits(0);
    }
  }

  @Test
  void aGapThatIsClosedByReloadingIsNotReportedAsAStop() {
    try (Invocation mirror =
        work.run("mirror --table $.t --follow-schema").prints(".t streaming")) {
      work.source("SET binlog_row_image = MINIMAL", "DELETE FROM t WHERE id = 1");
      work.awaitCopy("t", 1);

      assertThat(mirror.prints(".t streaming", 2).out())
          .hasLineCount(3)
          .containsPattern("\\.t reloading: .*binlog_row_image.*\\[GAP]");
    }
  }

  @Test
  void aSchemaChangeHoldsItsTableUntilItIsResumed() {
    try (Invocation mirror = work.run("mirror --table $.t").prints(".t streaming")) {
      work.source("ALTER TABLE t DROP v", "INSERT INTO t VALUES (3)");
      mirror.prints("[SCHEMA_CHANGED]");
      Await.until(
          mirror::all,
          () -> work.run("status").exits(0).out().matches("(?s).*streaming +stopped.*"));
      work.target("ALTER TABLE t DROP v");

      work.run("resume $.t").exits(0).prints("will be tried again");

      work.awaitCopy("t", 3);
    }
  }

  @Test
  void aTargetWithRowsIsRefusedUntilItIsDeclaredInitialized() {
    work.servers.state().execute("CREATE DATABASE " + work.copies);
    work.target("CREATE TABLE t (id INT PRIMARY KEY, v INT)", "INSERT INTO t VALUES (7, 7)");
    try (Invocation mirror = work.run("mirror --table $.t")) {
      mirror.prints(".t stopped: ").prints("--initialized-target");
    }
    try (Invocation mirror = work.run("mirror --table $.t --initialized-target")) {
      mirror.prints(".t streaming");
      work.run("compare --table $.t").exits(0);
    }
  }

  @Test
  void oneServerServesForAllOnlyIfThatIsAllowedAndNeverAsItsOwnCopy() {
    work.environment.put("SHARED_CAPTURE_STATE", work.servers.source().url(work.store));
    work.run("check").exits(1).prints("--allow-same-server");
    work.run("mirror --table $.t").exits(3).prints("[SAME_SERVER]");
    work.run("check --allow-same-server").exits(0);
    try (Invocation mirror = work.run("mirror --table $.t --allow-same-server")) {
      mirror.prints(".t streaming");
    }
    work.environment.put("SHARED_CAPTURE_TARGET", work.servers.source().url(work.shop));
    work.run("mirror --table $.t --allow-same-server").exits(2).prints("onto itself");
  }

  @Test
  void aTerminalIsShownTheLoadsProgress() {
    work.source("INSERT INTO t VALUES (3, 3), (4, 4), (5, 5)");
    String[] slowly = work.arguments("mirror --table $.t --load-rate 1");
    try (Invocation mirror = new Invocation(work.environment, true, slowly)) {
      mirror.prints("loading " + work.shop + ".t: ").prints(".t streaming");

      assertThat(mirror.out()).endsWith("\r\033[K" + work.shop + ".t streaming\n");
    }
  }

  @Test
  void passwordsComeFromAFileOrTheEnvironmentAndAreNeverShown(@TempDir Path folder)
      throws IOException {
    String password = "hunter2 &+%#?=é password=x";
    String account = "'" + work.shop + "'@'%'";
    for (MySqlServer server : List.of(work.servers.source(), work.servers.state())) {
      server.execute(
          "CREATE USER " + account + " IDENTIFIED BY '" + password + "'",
          "GRANT ALL ON *.* TO " + account);
    }
    work.environment.replaceAll((name, url) -> url.replace("root", work.shop));
    work.environment.put("SHARED_CAPTURE_STATE_PASSWORD", password);
    work.environment.put("SHARED_CAPTURE_TARGET_PASSWORD", "hunter2-wrong");
    Path file = Files.writeString(folder.resolve("password"), password + "\n");
    String command = "mirror --table $.t --source-password-file " + file;

    assertThat(work.run(command).exits(3).all())
        .contains("Access denied")
        .doesNotContain("hunter2");
    try (Invocation mirror = work.run(command + " --target-password-file " + file)) {
      assertThat(mirror.prints(".t streaming").all()).doesNotContain("hunter2");
    }
  }

  @Test
  void aSignalEndsTheProcessCleanlyAndItsOutputIsQuiet() {
    String[] arguments =
        Stream.concat(
                Stream.of(work.arguments("mirror --table $.t --table $.absent")),
                work.environment.entrySet().stream()
                    .map(
                        it ->
                            it.getKey().replace("SHARED_CAPTURE_", "--").toLowerCase(Locale.ROOT)
                                + "="
                                + it.getValue()))
            .toArray(String[]::new);
    try (ChildJvm mirror = ChildJvm.start(Main.class, arguments)) {
      mirror.awaitLine(work.shop + ".t streaming");
      ProcessHandle.of(mirror.pid()).orElseThrow().destroy();

      assertThat(mirror.awaitExit()).isZero();
      assertThat(mirror.output()).hasLineCount(3).contains("The same command resumes.");
    }
    work.run("status").exits(0).prints("not running");
  }
}
