package io.sharedcapture.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.ChildJvm;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows of nearly the largest size, through a reader, a consumer and the table sink in one JVM. */
@ExtendWith(TestServers.class)
class LargeRowIT {
  private static final int ROW_BYTES = 15 << 20;

  private Workshop work;
  @TempDir private Path folder;

  @BeforeEach
  void createTables(ServerPair servers) {
    work = new Workshop(servers);
    work.source(
        "CREATE TABLE big (id INT PRIMARY KEY, n INT, body LONGBLOB)",
        "CREATE TABLE small (id INT PRIMARY KEY)");
  }

  @Test
  void theyAreLoadedInsertedAndUpdatedIn256Megabytes() throws SQLException {
    insertLargeRow(1);
    try (ChildJvm mirror = mirror("256m")) {
      awaitOutput(mirror, ".big streaming");
      insertLargeRow(2);
      work.source(
          "UPDATE big SET n = 1",
          "UPDATE big SET n = 2 WHERE id = 1",
          "INSERT INTO small VALUES (1)");

      String sums = "SELECT id, n, CRC32(body) FROM %s.big ORDER BY id";
      var expected = work.servers.source().query(sums.formatted(work.shop));
      Await.until(
          mirror::output,
          () -> work.servers.state().query(sums.formatted(work.copies)).equals(expected));
      work.awaitCopy("small", 1);
    }
  }

  @ParameterizedTest(
      name = "in 64 megabytes a {0} row stops its table alone, and the heap is named")
  @ValueSource(strings = {"loaded", "streamed", "stored"})
  void inASmallHeapTheyStopTheirTableAlone(String kind) throws SQLException {
    if (kind.equals("loaded")) {
      insertLargeRow(1);
    } else if (kind.equals("stored")) {
      storeAnUpdateThatNobodyHasRead();
    }
    try (ChildJvm mirror = mirror("64m")) {
      awaitOutput(mirror, ".small streaming");
      if (kind.equals("streamed")) {
        awaitOutput(mirror, ".big streaming");
        insertLargeRow(1);
      }

      awaitOutput(mirror, "heap of 64 MiB");

      work.source("INSERT INTO small VALUES (1)");
      work.awaitCopy("small", 1);
      assertThat(mirror.output()).doesNotContain("RECONNECTING");
    }
  }

  private void storeAnUpdateThatNobodyHasRead() throws SQLException {
    try (CaptureStore store = CaptureStore.open(work.servers.state().url(work.store), "default");
        SharedCapture capture =
            SharedCapture.builder().source(work.servers.source().url()).store(store).start()) {
      capture.subscribe(work.shop + ".big", work.shop + ".big");
      insertLargeRow(1);
      work.source("UPDATE big SET n = 1");
      capture.awaitCaughtUp(Await.PATIENCE);
    }
  }

  private static void awaitOutput(ChildJvm child, String text) {
    Await.until(child::output, () -> child.output().contains(text));
  }

  private ChildJvm mirror(String heap) {
    return ChildJvm.start(
        folder.resolve("mirror.log"),
        List.of("-XX:-UseSerialGC", "-XX:+UseG1GC", "-Xmx" + heap),
        Main.class,
        work.arguments(
            "mirror --table $.big,$.small --source %s --state %s --target %s"
                .formatted(
                    work.environment.get("SHARED_CAPTURE_SOURCE"),
                    work.environment.get("SHARED_CAPTURE_STATE"),
                    work.environment.get("SHARED_CAPTURE_TARGET"))));
  }

  private void insertLargeRow(int id) throws SQLException {
    byte[] noise = new byte[ROW_BYTES];
    new Random(id).nextBytes(noise);
    try (Connection connection = work.servers.source().connect(work.shop);
        PreparedStatement insert =
            connection.prepareStatement("INSERT INTO big VALUES (?, 0, ?)")) {
      insert.setInt(1, id);
      insert.setBytes(2, noise);
      insert.executeUpdate();
    }
  }
}
