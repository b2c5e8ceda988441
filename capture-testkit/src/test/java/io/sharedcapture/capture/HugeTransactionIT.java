package io.sharedcapture.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.Change;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.internal.fault.ChildJvm;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.zip.CRC32;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TestServers.class)
class HugeTransactionIT {
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  /** Reads and consumes in one JVM, and prints the rows' count, bytes and summed checksums. */
  public static final class Child {
    private static long rows;
    private static long bytes;
    private static long checksums;

    private Child() {}

    public static void main(String[] arguments) {
      try (CaptureStore store = CaptureStore.open(arguments[1], "huge");
          SharedCapture capture =
              SharedCapture.builder().source(arguments[0]).store(store).start();
          LogConsumer consumer =
              CapturedLogSource.of(
                      store,
                      capture.subscribe(
                          SubscriptionRequest.of("blobs", arguments[2]).changesOnly()))
                  .consume(batch -> batch.changes().forEach(Child::add))) {
        System.out.println("ready");
        consumer.awaitEnd(PATIENCE);
        System.out.println(
            "got "
                + rows
                + " "
                + bytes
                + " "
                + checksums
                + " "
                + capture.readerStatus().lastError());
      }
    }

    private static void add(Change change) {
      byte[] body = change.row().getBytes("body");
      CRC32 checksum = new CRC32();
      checksum.update(body);
      rows++;
      bytes += body.length;
      checksums += checksum.getValue();
    }
  }

  @ParameterizedTest(
      name = "a 1 GiB transaction passes reader and consumer in a 256 MB heap, compression {0}")
  @ValueSource(strings = {"OFF", "ON"})
  void aGibibyteTransactionPassesInASmallHeap(
      String compression, ServerPair servers, @TempDir Path folder) {
    try (MySqlServer source =
            MySqlServer.start("--innodb-redo-log-capacity=2G", "--innodb-doublewrite=OFF");
        Rig rig = new Rig(source, servers.state())) {
      // A virtual column is in the binlog and not in the table, which spares the source the
      // writing.
      rig.sql(
          "CREATE TABLE blobs (id INT PRIMARY KEY, seed VARBINARY(4096), body MEDIUMBLOB AS (REPEAT(seed, 16)) VIRTUAL)");
      try (ChildJvm child =
              ChildJvm.start(
                  folder.resolve("child.log"),
                  List.of("-Xmx256m", "-XX:+ExitOnOutOfMemoryError"),
                  Child.class,
                  source.url(),
                  rig.state.url(rig.storeDb),
                  rig.db + ".blobs");
          CaptureStore store = CaptureStore.open(rig.state.url(rig.storeDb), "huge")) {
        child.awaitLine("ready");
        rig.sql(
            "SET binlog_transaction_compression = "
                + compression
                + ", cte_max_recursion_depth = 20000",
            """
            INSERT INTO blobs (id, seed) WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 16384)
            SELECT i, CONCAT(RANDOM_BYTES(1024), RANDOM_BYTES(1024), RANDOM_BYTES(1024), RANDOM_BYTES(1024)) FROM n""");
        store.unsubscribe("blobs", PATIENCE);

        String checksums = source.value("SELECT SUM(CRC32(body)) FROM " + rig.db + ".blobs");
        assertThat(child.awaitLine("got", PATIENCE))
            .isEqualTo("got 16384 " + (1L << 30) + " " + checksums + " Optional.empty");
      }
    }
  }
}
