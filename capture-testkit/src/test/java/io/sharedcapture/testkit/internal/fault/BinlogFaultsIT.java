package io.sharedcapture.testkit.internal.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.internal.fault.DumpClient.Event;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class BinlogFaultsIT extends ProxyFixture {
  private static final int XID = 16;

  @Test
  void theStreamIsHeldBetweenTheChosenRowAndItsCommit() throws IOException {
    try (DumpClient dump = dump()) {
      Fault fault = proxy.holdBefore(BinlogEvent.xid().after(BinlogEvent.rowsContaining("marker")));
      insert(1, "earlier");
      insert(2, "marker");

      assertThat(fault.awaitFired().binlogDump()).isTrue();
      dump.skipTo("marker");
      assertThat(dump.hasData()).isFalse();

      fault.release();
      assertThat(dump.next().type()).isEqualTo(XID);
    }
  }

  @Test
  void oneEventIsRewrittenAndGetsTheRightChecksum() throws IOException {
    try (DumpClient dump = dump()) {
      proxy.rewrite(BinlogEvent.containing("amount"), event -> event[event.length - 1] = '9');
      insert(1, "amount 10");
      insert(2, "amount 10");

      Event event = dump.skipTo("amount");

      assertThat(event.text()).contains("amount 19");
      assertThat(event.hasRightChecksum()).isTrue();
      assertThat(dump.skipTo("amount").text()).contains("amount 10");
    }
  }

  @Test
  void dumpsAreCountedAndCanBeSilencedAlone() throws IOException {
    try (DumpClient dump = dump()) {
      assertThat(proxy.openConnections()).isEqualTo(1);
      Fault fault = proxy.silence(Peer::binlogDump);
      insert(1, "delayed");
      assertThat(fault.awaitFired().binlogDump()).isTrue();
      fault.release();
      assertThat(dump.skipTo("delayed").hasRightChecksum()).isTrue();
    }
    Await.until("the dump ends", () -> proxy.openConnections() == 0);
    assertThat(proxy.totalDumps()).isEqualTo(1);
  }

  private DumpClient dump() throws IOException {
    String status = server.isAtLeast(8, 2) ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS";
    List<String> end = server.query(status).get(0);
    return new DumpClient(proxy.port(), end.get(0), Integer.parseInt(end.get(1)));
  }

  private void insert(int id, String note) {
    server.execute("INSERT INTO %s.t VALUES (%d, '%s')".formatted(database, id, note));
  }
}
