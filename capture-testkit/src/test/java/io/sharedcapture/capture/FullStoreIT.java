package io.sharedcapture.capture;

import static io.sharedcapture.capture.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.store.Subscription;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class FullStoreIT {
  @Test
  void aStoreWhoseTablespaceIsFullIsPrunedAndGoesOn(ServerPair servers) {
    try (MySqlServer state =
            MySqlServer.start(
                "--innodb-file-per-table=OFF",
                "--innodb-autoextend-increment=1",
                "--innodb-data-file-path=ibdata1:12M:autoextend:max:40M");
        Rig rig = new Rig(servers.source(), state)) {
      rig.tables("orders").start();
      Subscription orders = rig.changesOf("orders");
      rig.capture.close();
      // InnoDB needs a free megabyte to reclaim deleted rows. The tablespace takes some 320,000
      // rows,
      // so the ninth of these transactions is refused with that much left, however they are
      // batched.
      for (int i = 0; i < 11; i++) {
        rig.fill("orders", 37_500 * i, 37_500);
      }
      AtomicLong rows = new AtomicLong();
      rig.consume(batch -> rows.addAndGet(batch.changes().size()), orders);

      rig.start();

      await("every change arrives", () -> rows.get() == 11 * 37_500);
      assertThat(rig.capture.readerStatus().lastError().orElseThrow().detail()).contains("full");
      rig.assertSound();
    }
  }
}
