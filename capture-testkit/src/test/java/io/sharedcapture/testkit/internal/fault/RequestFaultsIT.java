package io.sharedcapture.testkit.internal.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mysql.cj.jdbc.JdbcStatement;
import io.sharedcapture.testkit.internal.Await;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class RequestFaultsIT extends ProxyFixture {
  @Test
  void aHeldCommitTakesEffectOnlyOnceReleased() throws Exception {
    try (Connection connection = withOpenInsert()) {
      Fault fault = proxy.hold(COMMIT_OF_INSERT);
      Future<Boolean> commit = inBackground(() -> run(connection, "/* traced */ commit"));
      fault.awaitFired();
      assertThat(committedIds()).isEmpty();

      fault.release();

      assertThat(commit.get()).isTrue();
      assertThat(committedIds()).containsExactly("1");
    }
  }

  @Test
  void aHeldCommitCanSucceedAfterTheClientGaveUp() throws SQLException {
    Fault fault = proxy.hold(COMMIT_OF_INSERT);
    try (Connection connection = withOpenInsert()) {
      connection.setNetworkTimeout(Runnable::run, 200);
      assertThatThrownBy(connection::commit).isInstanceOf(SQLException.class);
    }
    assertThat(serverHas(fault.awaitFired())).isTrue();
    assertThat(committedIds()).isEmpty();

    fault.release();

    assertThat(fault.awaitServerReply()).isTrue();
    assertThat(committedIds()).containsExactly("1");
    Await.until("the connection ends", () -> proxy.openConnections() == 0);
  }

  @Test
  void aCutClientsTransactionStaysOpenUntilDroppedAndThenRollsBack() throws SQLException {
    Fault fault = proxy.cutClient(COMMIT_OF_INSERT);
    try (Connection connection = withOpenInsert()) {
      assertThatThrownBy(connection::commit).isInstanceOf(SQLException.class);
    }
    Peer peer = fault.awaitFired();
    String lock = "SELECT * FROM " + database + ".t FOR UPDATE NOWAIT";
    assertThatThrownBy(() -> server.query(lock)).hasMessageContaining("NOWAIT");

    fault.drop();

    Await.until("the server ends the session", () -> !serverHas(peer));
    assertThat(committedIds()).isEmpty();
  }

  @Test
  void aCutClientsCommitCanStillBeDelivered() throws SQLException {
    Fault fault = proxy.cutClient(COMMIT_OF_INSERT);
    try (Connection connection = withOpenInsert()) {
      assertThatThrownBy(connection::commit).isInstanceOf(SQLException.class);
    }

    fault.release();

    assertThat(fault.awaitServerReply()).isTrue();
    assertThat(committedIds()).containsExactly("1");
    Await.until("the connection ends", () -> proxy.openConnections() == 0);
  }

  @Test
  void aLostReplyFailsTheClientAlthoughTheServerCommitted() throws SQLException {
    Fault fault = proxy.loseReply(COMMIT_OF_INSERT);
    try (Connection connection = connect("&allowMultiQueries=true")) {
      assertThatThrownBy(() -> run(connection, "BEGIN; INSERT INTO t VALUES (1, ''); COMMIT"))
          .hasMessageContaining("Communications link failure");
    }
    assertThat(fault.fired()).isTrue();
    assertThat(committedIds()).containsExactly("1");
  }

  @Test
  void aHeldReplyKeepsTheClientWaitingAfterTheCommit() throws Exception {
    try (Connection connection = withOpenInsert()) {
      Fault fault = proxy.holdReply(Request.commit());
      Future<Boolean> commit = inBackground(() -> run(connection, "COMMIT"));
      fault.awaitFired();
      assertThat(committedIds()).containsExactly("1");
      assertThat(commit).isNotDone();

      fault.release();

      assertThat(commit.get()).isTrue();
    }
  }

  @Test
  void statementsOfEndedTransactionsAndOtherConnectionsDoNotMarkACommit() throws SQLException {
    Fault fault = proxy.loseReply(COMMIT_OF_INSERT);
    try (Connection other = withOpenInsert();
        Connection connection = connect("")) {
      run(connection, "INSERT INTO t VALUES (2, 'autocommit')");
      connection.setAutoCommit(false);
      connection.commit();
      run(connection, "INSERT INTO t VALUES (3, 'rolled back')");
      connection.rollback();
      connection.commit();
      assertThat(fault.fired()).isFalse();

      run(other, "SELECT * FROM t");
      assertThatThrownBy(other::commit).isInstanceOf(SQLException.class);
      assertThat(fault.fired()).isTrue();
    }
  }

  @Test
  void aServerPreparedStatementMatchesByItsTextAndParameter() throws SQLException {
    try (Connection connection = connect("&useServerPrepStmts=true");
        PreparedStatement insert = connection.prepareStatement("INSERT INTO t VALUES (?, ?)")) {
      Fault fault =
          proxy.loseReply(Request.commitAfter(Request.containing("(?, ?)").carrying("second")));
      connection.setAutoCommit(false);
      insert.setInt(1, 1);
      insert.setString(2, "first");
      insert.execute();
      connection.commit();
      insert.setInt(1, 2);
      insert.setString(2, "second");
      insert.execute();

      assertThatThrownBy(connection::commit).isInstanceOf(SQLException.class);
      assertThat(fault.fired()).isTrue();
    }
    assertThat(committedIds()).containsExactly("1", "2");
  }

  @Test
  void queryAttributesAreNoPartOfTheText() throws SQLException {
    Fault fault = proxy.loseReply(Request.matching("^DO no_such_column$"));
    try (Connection connection = connect("");
        Statement statement = connection.createStatement()) {
      JdbcStatement attributes = statement.unwrap(JdbcStatement.class);
      attributes.setAttribute("text", "x".repeat(300));
      attributes.setAttribute("number", 7L);
      attributes.setAttribute("nothing", null);

      assertThatThrownBy(() -> statement.execute("DO no_such_column"))
          .hasMessageContaining("Communications link failure");
    }
    assertThat(fault.awaitServerReply()).isFalse();
  }

  @Test
  void aRuleEndedEarlyNeverFiresAndSaysSo() throws SQLException {
    Fault fault = proxy.cutClient(COMMIT_OF_INSERT);
    fault.drop();
    try (Connection connection = withOpenInsert()) {
      connection.commit();
    }
    assertThatThrownBy(() -> fault.awaitFired(Duration.ZERO))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("the COMMIT after a statement containing 'insert into t'");
  }

  @Test
  void packetsOfSeveralFramesPassUnchanged() throws SQLException {
    String large = "0123456789".repeat(1_700_000);
    try (Connection connection = connect("");
        Statement statement = connection.createStatement();
        ResultSet echo = statement.executeQuery("SELECT '" + large + "' AS echo")) {
      assertThat(echo.next() && large.equals(echo.getString(1))).isTrue();
    }
  }
}
