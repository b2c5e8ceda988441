package io.sharedcapture.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.Programs;
import io.sharedcapture.testkit.internal.Workspace;
import io.sharedcapture.testkit.internal.fault.BinlogEvent;
import io.sharedcapture.testkit.internal.fault.Fault;
import io.sharedcapture.testkit.internal.fault.FaultProxy;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs the released version's jar and this version on one store. It needs the git history. */
@Tag("external")
@ExtendWith(TestServers.class)
class UpgradeIT {
  private static final String RELEASED_JAR =
      "../target/released/capture-cli/target/shared-capture.jar";

  private final Workspace workspace = Workspace.temporary("upgrade");
  private final Path releasedOutput = workspace.folder().resolve("output");
  private Workshop work;

  @BeforeAll
  static void buildTheReleasedVersion() {
    Programs.output(List.of("../.ci/build-released"));
  }

  @BeforeEach
  void createTables(ServerPair servers) {
    work = new Workshop(servers);
    work.source(
        "CREATE TABLE t (id INT PRIMARY KEY, v INT)",
        """
        INSERT INTO t WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 900)
        SELECT i, i FROM n""");
  }

  @AfterEach
  void endTheReleasedVersion() {
    workspace.close();
  }

  @Test
  void thisVersionFinishesALoadAndAnXaTransactionThatTheReleasedOneBegan() {
    Process released = startReleased("mirror --table $.t --load-rate 20");
    Await.until("the load is under way", () -> count(work.copies, "t") > 0);
    String xid = "'" + work.shop + "'";
    work.source(
        "XA START " + xid,
        "UPDATE t SET v = -1 WHERE id IN (1, 900)",
        "XA END " + xid,
        "XA PREPARE " + xid);
    try {
      Await.until("the transaction is stored", () -> count(work.store, "capture_prepared") == 1);
      Programs.kill(released);
      work.run("status").exits(0).prints("loading");
      work.run("verify").exits(0);
      assertThat(count(work.store, "capture_migration")).as("tools do not migrate").isEqualTo(-1);

      try (Invocation mirror = work.run("mirror --table $.t")) {
        mirror.prints(".t streaming");
      }
    } finally {
      work.source("XA COMMIT " + xid);
    }

    try (Invocation mirror = work.run("mirror --table $.t")) {
      mirror.prints(".t streaming");
      work.run("compare --table $.t").exits(0).prints("equal: 900 rows");
      work.run("verify").exits(0);
    }
  }

  /**
   * That version wrote a request into its control table, and answered it when it read that back.
   */
  @Test
  void thisVersionAnswersARequestThatTheReleasedOneHadWrittenAndNotReadBack() {
    try (FaultProxy proxy = FaultProxy.to(work.servers.source())) {
      Fault unread = proxy.holdBefore(BinlogEvent.rowsContaining(work.shop));
      Process released = startReleased("mirror --table $.t --source " + proxy.url());
      unread.awaitFired();
      Programs.kill(released);
    }
    work.run("status").exits(0).prints("pending");
    work.source("UPDATE t SET v = -v");

    try (Invocation mirror = work.run("mirror --table $.t")) {
      mirror.prints(".t streaming");
      work.run("compare --table $.t").exits(0).prints("equal: 900 rows");
      work.run("verify").exits(0);
    }
    assertThat(count(work.store, "capture_subscription")).isOne();
  }

  @Test
  void theTwoVersionsTakeOverFromEachOtherAndEachReadsWhatTheOtherWrote() {
    Process released = startReleased("mirror --table $.t");
    awaitReleased(".t streaming");

    try (Invocation mirror = work.run("mirror --table $.t").prints("stands by")) {
      assertThat(count(work.store, "capture_migration")).isEqualTo(1);
      insertAndAwait(901);
      work.run("status --check --max-lag 1m").exits(0);

      Programs.kill(released);
      insertAndAwait(902);
      work.run("reload $.t").exits(0);
      mirror.prints(".t streaming", 2);
      work.run("subscribe absent $.absent").exits(3);

      startReleased("mirror --table $.t");
      awaitReleased("stands by");
    }
    insertAndAwait(903);

    Await.until(
        "the lag is gone",
        () -> work.run("status --json").exits(0).out().matches("(?s)(?!.*\"lagMillis\":[1-9]).*"));
    work.run("compare --table $.t").exits(0).prints("equal: 903 rows");
    Programs.output(released("verify --state " + work.servers.state().url(work.store)));
    assertThat(Programs.output(released("status --state " + work.servers.state().url(work.store))))
        .contains("[TABLE_NOT_FOUND]");
  }

  private void insertAndAwait(int id) {
    work.source("INSERT INTO t VALUES (" + id + ", 0)");
    work.awaitCopy("t", id);
  }

  private List<String> released(String line) {
    String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
    List<String> command = new ArrayList<>(List.of(java, "-jar", RELEASED_JAR));
    command.addAll(List.of(work.arguments(line)));
    return command;
  }

  private Process startReleased(String line) {
    ProcessBuilder builder = new ProcessBuilder(released(line)).redirectErrorStream(true);
    builder.environment().putAll(work.environment);
    return workspace.start(
        builder.redirectOutput(ProcessBuilder.Redirect.appendTo(releasedOutput.toFile())));
  }

  private void awaitReleased(String text) {
    Await.until(
        () -> text + " in: " + Programs.tail(releasedOutput),
        () -> Programs.tail(releasedOutput).contains(text));
  }

  /** Returns a table's number of rows, or -1 if it does not exist. */
  private long count(String database, String table) {
    String exists =
        "SELECT 1 FROM information_schema.tables WHERE table_schema = '%s' AND table_name = '%s'";
    return work.servers.state().query(exists.formatted(database, table)).isEmpty()
        ? -1
        : Long.parseLong(
            work.servers.state().value("SELECT COUNT(*) FROM " + database + "." + table));
  }
}
