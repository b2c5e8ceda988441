package io.sharedcapture.testkit.internal.fault;

import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.Timeout.ThreadMode;
import org.junit.jupiter.api.extension.ExtendWith;

/** A proxy in front of the shared source, and an empty table {@code t}. */
@ExtendWith(TestServers.class)
@Timeout(value = 90, threadMode = ThreadMode.SEPARATE_THREAD)
abstract class ProxyFixture {
  static final Request COMMIT_OF_INSERT = Request.commitAfter(Request.containing("insert into t"));

  MySqlServer server;
  FaultProxy proxy;
  String database;

  @BeforeEach
  void startProxy(ServerPair pair) {
    server = pair.source();
    database = server.createDatabase("proxy");
    server.execute("CREATE TABLE " + database + ".t (id INT PRIMARY KEY, note LONGTEXT)");
    proxy = FaultProxy.to(server);
  }

  @AfterEach
  void closeProxy() {
    proxy.close();
  }

  Connection connect(String properties) throws SQLException {
    return DriverManager.getConnection(proxy.url(database) + properties);
  }

  /** A connection that has inserted row 1 and not committed. */
  Connection withOpenInsert() throws SQLException {
    Connection connection = connect("");
    connection.setAutoCommit(false);
    run(connection, "INSERT INTO t VALUES (1, 'one')");
    return connection;
  }

  List<String> committedIds() {
    return server.query("SELECT id FROM " + database + ".t ORDER BY id").stream()
        .map(row -> row.get(0))
        .toList();
  }

  boolean serverHas(Peer peer) {
    String sql = "SELECT 1 FROM performance_schema.processlist WHERE id = " + peer.connectionId();
    return !server.query(sql).isEmpty();
  }

  static boolean run(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
      return true;
    }
  }

  static <T> Future<T> inBackground(Callable<T> call) {
    var task = new FutureTask<>(call);
    new Thread(task).start();
    return task;
  }
}
