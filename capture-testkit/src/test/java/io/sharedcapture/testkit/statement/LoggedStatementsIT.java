package io.sharedcapture.testkit.statement;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.core.internal.statement.Effect;
import io.sharedcapture.core.internal.statement.Statement;
import io.sharedcapture.schema.ColumnDefault;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(TestServers.class)
class LoggedStatementsIT {
  private final LoggedSession session;

  LoggedStatementsIT(ServerPair servers) throws SQLException {
    session = new LoggedSession(servers.source());
    session.execute("CREATE TABLE t (id INT PRIMARY KEY, n INT)", "CREATE TABLE sums (n INT)");
    session.seal("t");
  }

  @AfterEach
  void dropTheDatabase() throws SQLException {
    session.close();
  }

  /** In the last three, the name's second byte is a backslash or a backtick. */
  @ParameterizedTest
  @CsvSource({"latin1, é€", "koi8r, щи", "utf8mb3, 订单 明细", "sjis, 表チ", "gbk, 乗乣", "big5, 功亡"})
  void namesAndStringsAreReadInTheClientsCharacterSet(String charset, String name)
      throws Exception {
    session.execute("CREATE TABLE `" + name + "` (id INT PRIMARY KEY)");
    session.seal(name);
    session.execute(
        "SET @alter = 'ALTER TABLE `%1$s` ADD `%1$s` CHAR(9) DEFAULT ''%1$s'' FIRST'"
            .formatted(name),
        "SET @drop = 'DROP TABLE `%s`'".formatted(name),
        "SET NAMES " + charset,
        "PREPARE s FROM @alter");

    Effect.Altered altered = (Effect.Altered) session.effects("EXECUTE s").get(0);

    assertThat(altered.after()).isEqualTo(session.seal(name));
    assertThat(altered.after().column(name).defaultValue()).isEqualTo(ColumnDefault.literal(name));
    assertThat(session.effects("PREPARE s FROM @drop", "EXECUTE s"))
        .containsExactly(new Effect.Dropped(session.name(name)));
  }

  @Test
  void savepointsAreEqualExactlyWhenTheServerSaysSo() throws Exception {
    List<Statement> logged =
        session.analyze(
            "BEGIN",
            "INSERT INTO t VALUES (1, 1)",
            "SAVEPOINT `éß`",
            "SAVEPOINT Es",
            "SAVEPOINT `ø`",
            "SAVEPOINT o",
            "COMMIT");

    assertThat(logged)
        .containsExactly(
            new Statement.Begin(),
            new Statement.Savepoint("ES"),
            new Statement.Savepoint("ES"),
            new Statement.Savepoint("Ø"),
            new Statement.Savepoint("O"));
  }

  @Test
  void anXaIdHasOneForm() throws Exception {
    String id = "'a''', X'ff', 7";
    String xid = Statement.xid(7, new byte[] {'a', '\''}, new byte[] {-1});

    assertThat(
            session.analyze(
                "XA START " + id,
                "INSERT INTO t VALUES (1, 1)",
                "XA END " + id,
                "XA PREPARE " + id,
                "XA COMMIT " + id))
        .containsExactly(
            new Statement.XaStart(xid), new Statement.XaEnd(), new Statement.XaCommit(xid));
  }

  @Test
  void createSelectOpensATransaction() throws Exception {
    assertThat(session.analyze("CREATE TABLE copy AS SELECT * FROM t"))
        .endsWith(new Statement.Effects(List.of(), true));
  }

  @Test
  void statementsThatLeaveATableAloneHaveNoEffect() throws Exception {
    String user = session.database + "@localhost";
    List<Statement> logged =
        session.analyze(
            "CREATE USER " + user + " IDENTIFIED BY RANDOM PASSWORD",
            "ALTER USER " + user + " IDENTIFIED BY RANDOM PASSWORD RETAIN CURRENT PASSWORD",
            "SET PASSWORD FOR " + user + " = 'x'",
            "SET DEFAULT ROLE NONE TO " + user,
            "GRANT SELECT ON t TO " + user,
            "DROP USER " + user,
            "FLUSH TABLE t",
            "ANALYZE TABLE t",
            "OPTIMIZE TABLE t",
            "CREATE VIEW v AS SELECT * FROM t",
            "CREATE TABLE IF NOT EXISTS t LIKE sums",
            "ALTER TABLE sums ADD t INT",
            "CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW DELETE FROM sums",
            "DROP TRIGGER g");

    assertThat(logged).hasSize(14).containsOnly(new Statement.Effects(List.of(), false));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "TRUNCATE t",
        "ALTER TABLE t DROP n",
        "ALTER TABLE t ADD w INT",
        "ALTER TABLE t ADD z INT, RENAME u",
        "ALTER TABLE t RENAME u",
        "ALTER TABLE t DISABLE KEYS, RENAME u",
        "CREATE INDEX i ON t (n)"
      })
  void ddlOnATemporaryTableIsNotTakenForDdlOnTheTableThatItHides(String sql) throws Exception {
    session.execute("SET binlog_format = 'STATEMENT'", "CREATE TEMPORARY TABLE t (id INT, n INT)");

    assertThat(session.effects(sql)).singleElement().isInstanceOf(Effect.Replaced.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"CREATE INDEX i ON t (id)", "ALTER TABLE t ADD w INT", "ALTER TABLE t RENAME u"})
  void ddlInARoutineThatHasATemporaryTableIsFollowed(String sql) throws Exception {
    session.execute(
        "CREATE PROCEDURE migrate() BEGIN CREATE TEMPORARY TABLE notes (id INT); " + sql + "; END");

    assertThat(session.effects("CALL migrate()"))
        .singleElement()
        .isNotInstanceOf(Effect.Replaced.class);
  }
}
