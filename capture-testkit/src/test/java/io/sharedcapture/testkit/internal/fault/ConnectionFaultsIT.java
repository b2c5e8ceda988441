package io.sharedcapture.testkit.internal.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.server.ServerPair;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class ConnectionFaultsIT extends ProxyFixture {
  @Test
  void silenceStallsOpenAndNewConnectionsUntilReleased() throws Exception {
    try (Connection connection = connect("")) {
      Fault fault = proxy.silence();
      Future<Boolean> insert = inBackground(() -> run(connection, "INSERT INTO t VALUES (1, '')"));
      fault.awaitFired();
      assertThatThrownBy(() -> connect("&socketTimeout=200&connectTimeout=200"))
          .hasRootCauseInstanceOf(SocketTimeoutException.class);
      assertThat(committedIds()).isEmpty();

      fault.release();

      assertThat(insert.get()).isTrue();
      assertThat(committedIds()).containsExactly("1");
    }
  }

  @Test
  void aSilencedConnectionHidesItsCloseWhileOthersWork() throws SQLException {
    try (Connection bystander = connect("");
        Connection victim = withOpenInsert()) {
      Fault fault = proxy.silence(peer -> peer.lastStatement().startsWith("INSERT"));
      victim.abort(Runnable::run);
      Peer peer = fault.awaitFired();

      assertThat(bystander.isValid(10)).isTrue();
      assertThat(serverHas(peer)).isTrue();
      fault.release();
      Await.until("the server learns of the close", () -> !serverHas(peer));
    }
  }

  @Test
  void aSilencedConnectionDoesNotLearnThatTheServerEndedIt() throws Exception {
    try (Connection connection = connect("")) {
      Fault fault = proxy.silence(peer -> true);
      Future<Boolean> statement = inBackground(() -> run(connection, "DO 1"));
      Peer peer = fault.awaitFired();
      server.execute("KILL " + peer.connectionId());
      Await.until("the server ends the session", () -> !serverHas(peer));
      assertThat(statement).isNotDone();

      fault.drop();

      assertThatThrownBy(statement::get).hasCauseInstanceOf(SQLException.class);
    }
  }

  @Test
  void connectionsAreCountedCutAndSentToAnotherServer(ServerPair pair) throws SQLException {
    String url = proxy.url();
    try (Connection before = DriverManager.getConnection(url)) {
      proxy.pointAt(pair.state());
      try (Connection after = DriverManager.getConnection(url + "&sslMode=PREFERRED")) {
        assertThat(uuid(before)).isEqualTo(server.value("SELECT @@server_uuid"));
        assertThat(uuid(after)).isEqualTo(pair.state().value("SELECT @@server_uuid"));
        assertThat(proxy.openConnections()).isEqualTo(2);

        assertThat(proxy.cutAll()).isEqualTo(2);

        assertThat(before.isValid(10)).isFalse();
      }
    }
    assertThat(proxy.openConnections()).isZero();
    assertThat(proxy.totalConnections()).isEqualTo(2);
    assertThat(proxy.totalDumps()).isZero();
  }

  @Test
  void closingTheProxyDropsWhatItHolds() throws SQLException {
    try (Connection connection = withOpenInsert()) {
      Fault fault = proxy.hold(COMMIT_OF_INSERT);
      Future<Boolean> commit = inBackground(() -> run(connection, "COMMIT"));
      Peer peer = fault.awaitFired();

      proxy.close();

      assertThatThrownBy(commit::get).hasCauseInstanceOf(SQLException.class);
      Await.until("the server ends the session", () -> !serverHas(peer));
      assertThat(committedIds()).isEmpty();
    }
  }

  private static String uuid(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery("SELECT @@server_uuid")) {
      assertThat(result.next()).isTrue();
      return result.getString(1);
    }
  }
}
