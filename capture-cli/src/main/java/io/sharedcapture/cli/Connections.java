package io.sharedcapture.cli;

import com.mysql.cj.jdbc.MysqlDataSource;
import com.mysql.cj.jdbc.NonRegisteringDriver;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;

/**
 * Unpooled connections to a server. The driver's connect timeout does not cover the greeting, so a
 * server that accepts and then says nothing would hold a command, or a pool, for good.
 */
final class Connections extends MysqlDataSource {
  private static final long serialVersionUID = 1;

  private final transient ServerUrl address;
  private final boolean hasOwnSocketTimeout;

  Connections(ServerUrl server) {
    String limit = server.property("connectTimeout").orElse("10000");
    hasOwnSocketTimeout = server.property("socketTimeout").isPresent();
    // A connection that reconnects by itself loses its transaction, and the sink counts rows found.
    ServerUrl plain =
        server
            .with("connectTimeout", limit)
            .with("autoReconnect", "false")
            .with("useAffectedRows", "false");
    address = hasOwnSocketTimeout ? plain : plain.with("socketTimeout", limit);
  }

  /** Leaves the timeout of statements to the library, which knows how long each may take. */
  @Override
  public Connection getConnection() throws SQLException {
    Connection connection = new NonRegisteringDriver().connect(address.text(), new Properties());
    if (!hasOwnSocketTimeout) {
      connection.setNetworkTimeout(Runnable::run, 0);
    }
    return connection;
  }
}
