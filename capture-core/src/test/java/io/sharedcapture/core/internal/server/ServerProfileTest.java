package io.sharedcapture.core.internal.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.values.internal.sql.Sql;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class ServerProfileTest {
  @Test
  void aServersRefusalOfNamedLocksIsAFindingAndNoOutage() throws SQLException {
    String said = "Percona-XtraDB-Cluster prohibits use of GET_LOCK";
    Connection strict =
        (Connection)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Connection.class},
                (proxy, method, arguments) -> {
                  if (method.getName().equals("isClosed")) {
                    return false;
                  }
                  throw new SQLException(said, "HY000", 1105);
                });

    assertThat(ServerProfile.refusalOfLocks(new Sql(strict))).contains(said);
  }
}
