package io.sharedcapture.testkit.statement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.core.internal.statement.Effect;
import io.sharedcapture.core.internal.statement.JdbcSourceCatalog;
import io.sharedcapture.core.internal.statement.Statement;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.schema.ColumnDefault;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(TestServers.class)
class LoggedStatementsIT {
  private final MySqlServer server;
  private final LoggedSession session;

  LoggedStatementsIT(ServerPair servers) throws SQLException {
    server = servers.source();
    session = new LoggedSession(server);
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

  @Test
  void aLoggedWriteReachesItsTargetsAndTheirCascades() throws Exception {
    session.execute(
        "CREATE TABLE a (id INT PRIMARY KEY)",
        "CREATE TABLE b (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES a (id) ON DELETE CASCADE)",
        "ALTER TABLE t ADD FOREIGN KEY (n) REFERENCES b (id) ON DELETE SET NULL",
        "SET binlog_format = 'STATEMENT'");

    assertThat(written("REPLACE INTO sums SELECT SUM(n) FROM t")).containsExactly("sums");
    assertThat(written("INSERT INTO a VALUES (1)")).containsExactly("a");
    assertThat(written("DELETE FROM a")).containsExactlyInAnyOrder("a", "b", "t");
  }

  @Test
  void aLoggedLoadWritesItsTable(@TempDir Path folder) throws Exception {
    Path file = Files.writeString(folder.resolve("rows"), "1\t2\n");
    server.execute("SET GLOBAL local_infile = ON");
    try (Connection loader =
            DriverManager.getConnection(
                server.url(session.database) + "&allowLoadLocalInfile=true");
        var statement = loader.createStatement()) {
      statement.execute("SET binlog_format = 'STATEMENT'");
      String load = "LOAD DATA LOCAL INFILE '" + file + "' INTO TABLE t (id, @n) SET n = ABS(@n)";

      assertThat(session.analyzeWork(() -> statement.execute(load)))
          .contains(
              new Statement.Effects(
                  List.of(
                      new Effect.Writes(
                          List.of(session.name("t")),
                          "A write was logged as a statement, without its rows.")),
                  false));
    } finally {
      server.execute("SET GLOBAL local_infile = DEFAULT");
    }
  }

  @Test
  void triggersViewsFunctionsAndMissingTablesAreGapsOnAll() throws Exception {
    session.execute(
        "CREATE TABLE audited (n INT)",
        "CREATE TRIGGER g AFTER INSERT ON audited FOR EACH ROW DELETE FROM t",
        "CREATE VIEW v AS SELECT * FROM t",
        "CREATE FUNCTION f() RETURNS INT DETERMINISTIC BEGIN DELETE FROM t; RETURN 1; END",
        "SET binlog_format = 'STATEMENT'");

    assertThat(gapOnAll("INSERT INTO audited VALUES (1)")).endsWith("audited has a trigger.");
    assertThat(gapOnAll("DELETE FROM v")).endsWith("v is a view.");
    assertThat(gapOnAll("DO f()")).endsWith("stored function.");
    assertThat(gapOnAll("INSERT INTO sums VALUES (f())")).endsWith("stored function.");
    assertThat(gapOnAll("DELETE FROM sums", "DROP TABLE sums")).contains("sums is gone");
  }

  @Test
  void aTriggerThatIsDroppedBeforeTheLookUpIsStillAGapOnAll() throws Exception {
    session.execute(
        "CREATE TRIGGER g AFTER INSERT ON sums FOR EACH ROW DELETE FROM t",
        "SET binlog_format = 'STATEMENT'");

    assertThat(session.effects("INSERT INTO sums VALUES (1)", "DROP TRIGGER g"))
        .hasExactlyElementsOfTypes(Effect.Writes.class, Effect.GapOnAll.class);
    assertThat(session.effects("DROP TRIGGER IF EXISTS never_there")).isEmpty();
  }

  @Test
  void anAccountIsTrustedOnTriggersOnlyWhereItCanSeeThem() throws Exception {
    String user = session.database;
    String role = user + "_role";
    session.execute(
        "CREATE USER " + user,
        "CREATE ROLE " + role,
        "CREATE TABLE hidden (id INT PRIMARY KEY)",
        "ALTER TABLE t ADD FOREIGN KEY (n) REFERENCES hidden (id) ON DELETE CASCADE",
        "GRANT SELECT ON t TO " + user,
        "GRANT SELECT ON sums TO " + user,
        "SET binlog_format = 'STATEMENT'");
    String url = server.url().replace("user=root", "user=" + user);
    session.lookUpIn(new JdbcSourceCatalog(() -> DriverManager.getConnection(url)));
    try {
      assertThat(gapOnAll("INSERT INTO sums VALUES (1)")).contains("without TRIGGER");

      session.execute(
          "GRANT TRIGGER ON sums TO " + role,
          "GRANT TRIGGER ON t TO " + role,
          "GRANT " + role + " TO " + user,
          "SET DEFAULT ROLE ALL TO " + user);
      assertThat(written("INSERT INTO sums VALUES (1)")).containsExactly("sums");
      assertThat(written("DELETE FROM sums")).containsExactly("sums", "t");

      session.execute("GRANT SELECT ON hidden TO " + user);
      assertThat(written("DELETE FROM sums")).containsExactly("sums");
    } finally {
      session.execute("DROP USER " + user + ", " + role);
    }
  }

  @Test
  void aLookUpThatCannotConnectThrows() throws Exception {
    session.execute("SET binlog_format = 'STATEMENT'");
    session.lookUpIn(
        new JdbcSourceCatalog(
            () -> {
              throw new SQLException("refused");
            }));

    assertThatThrownBy(() -> session.effects("DELETE FROM sums"))
        .isInstanceOf(CaptureException.class);
  }

  private List<String> written(String sql) throws Exception {
    List<Effect> effects = session.effects(sql);
    assertThat(effects).singleElement().isInstanceOf(Effect.Writes.class);
    return ((Effect.Writes) effects.get(0)).tables().stream().map(TableName::table).toList();
  }

  private String gapOnAll(String... sql) throws Exception {
    List<Effect> effects = session.effects(sql);
    assertThat(effects).singleElement().isInstanceOf(Effect.GapOnAll.class);
    return ((Effect.GapOnAll) effects.get(0)).cause();
  }
}
