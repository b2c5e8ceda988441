package io.sharedcapture.examples;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.testkit.internal.fault.ChildJvm;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class OrderRecordsIT {
  @Test
  void rowsArriveAsRecordsAndThoseWrittenAfterAKillArriveAtTheNextStart(ServerPair servers) {
    MySqlServer server = servers.source();
    Shop.create(servers);
    server.execute("ALTER TABLE shop.orders ADD paid_at TIMESTAMP NULL");
    try (ChildJvm killed = ChildJvm.start(OrderRecords.class, server.url())) {
      assertThat(killed.awaitLine("LOAD"))
          .isEqualTo("LOAD Order[id=1, customer=7, amount=9.50, paidAt=Optional.empty]");
      killed.kill();
    }
    server.execute("INSERT INTO shop.orders VALUES (2, NULL, 1, FROM_UNIXTIME(60))");

    try (ChildJvm next = ChildJvm.start(OrderRecords.class, server.url())) {
      assertThat(next.awaitLine("INSERT"))
          .isEqualTo(
              "INSERT Order[id=2, customer=null, amount=1.00, paidAt=Optional[1970-01-01T00:01:00Z]]");
    }
  }
}
