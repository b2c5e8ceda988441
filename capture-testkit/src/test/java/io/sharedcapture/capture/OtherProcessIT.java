package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.PATIENCE;
import static io.sharedcapture.capture.Rig.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.CaptureBuilder;
import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** What a process can do that runs no reader. */
@ExtendWith(TestServers.class)
class OtherProcessIT {
  private Rig rig;

  @BeforeEach
  void open(ServerPair servers) {
    rig = new Rig(servers).tables("a", "other").start();
    rig.changesOf("a");
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aMistypedDatabaseOrCaptureIsRefusedAndNothingIsCreated() {
    String empty = rig.state.createDatabase("empty");
    String missing = empty + "_not";

    assertThat(refusalToOpen(missing, "shop")).contains(missing, "holds no store");
    assertThat(refusalToOpen(empty, "shop")).contains(empty, "holds no store");
    assertThat(refusalToOpen(rig.storeDb, "shpo")).contains("No capture named shpo");

    assertThat(rig.state.query("SHOW DATABASES LIKE '" + missing + "'")).isEmpty();
    assertThat(rig.state.query("SHOW TABLES FROM " + empty)).isEmpty();
  }

  @Test
  void aCaptureThatIsDamagedStillOpensSoThatItCanBeMended() {
    rig.capture.close();
    for (String damage : new String[] {"DELETE FROM capture_root", "DROP TABLE capture_root"}) {
      rig.storeSql(damage);
      try (CaptureStore store = CaptureStore.openExisting(rig.state.url(rig.storeDb), "shop")) {
        assertThat(store.subscriptions()).extracting(Subscription::name).containsExactly("a");
      }
    }
  }

  @Test
  void anAccountThatCannotWriteCanWaitForTheReaderToPassThePresent() {
    String user = rig.db + "_ro";
    rig.sql(
        "CREATE USER " + user + " IDENTIFIED BY 'secret'",
        "GRANT REPLICATION CLIENT ON *.* TO " + user);
    try (CaptureStore store = CaptureStore.openExisting(rig.state.url(rig.storeDb), "shop")) {
      CaptureBuilder other = rig.builder().source(rig.source.url(), user, "secret").store(store);
      rig.fill("a", 1, 5000);
      rig.sql("INSERT INTO other VALUES (1, '')");

      other.awaitCaughtUp(PATIENCE);

      assertThat(rig.status("a").lagChanges()).isEqualTo(5000);
    }
  }

  @Test
  void anAccountThatMayNotSeeTheBinlogsEndIsToldWhatItLacks() {
    String user = rig.db + "_none";
    rig.sql("CREATE USER " + user + " IDENTIFIED BY 'secret'");

    Problem problem =
        refusal(
            () -> rig.builder().source(rig.source.url(), user, "secret").awaitCaughtUp(PATIENCE));

    assertThat(problem.reason()).isEqualTo(Reason.SOURCE_UNFIT);
    assertThat(problem.detail()).contains("REPLICATION CLIENT");
  }

  @Test
  void aWaitThatRunsOutSaysThatNoReaderIsLive() {
    rig.capture.close();
    rig.sql("INSERT INTO a VALUES (1, '')");

    assertThat(
            new Problem[] {
              refusal(() -> rig.builder().awaitCaughtUp(Duration.ofMillis(100))),
              refusal(() -> rig.store.unsubscribe("a", Duration.ofMillis(100)))
            })
        .allMatch(problem -> problem.reason() == Reason.TIMEOUT)
        .allMatch(problem -> problem.detail().contains("No process runs the reader"));
  }

  private String refusalToOpen(String database, String capture) {
    Problem problem =
        refusal(() -> CaptureStore.openExisting(rig.state.url(database), capture).close());
    assertThat(problem.reason()).isEqualTo(Reason.UNKNOWN_CAPTURE);
    return problem.detail();
  }
}
