package io.sharedcapture.testkit.statement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.core.internal.statement.Effect;
import io.sharedcapture.core.internal.statement.JdbcSourceCatalog;
import io.sharedcapture.core.internal.statement.Statement;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import io.sharedcapture.values.internal.sql.JdbcUrl;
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
import org.junit.jupiter.params.provider.ValueSource;

/** Only {@code t} is sealed. Each look-up comes after all the statements that are given at once. */
@ExtendWith(TestServers.class)
class LoggedWritesIT {
  private static final String TRIGGER =
      "CREATE TRIGGER g AFTER INSERT ON sums FOR EACH ROW DELETE FROM t";

  private final MySqlServer server;
  private final LoggedSession session;

  LoggedWritesIT(ServerPair servers) throws SQLException {
    server = servers.source();
    session = new LoggedSession(server);
    session.execute(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT)",
        "CREATE TABLE sums (n INT)",
        "SET binlog_format = 'STATEMENT'");
    session.seal("t");
  }

  @AfterEach
  void dropTheDatabase() throws SQLException {
    session.close();
  }

  @Test
  void aWriteReachesItsTargetsAndTheirCascades() throws Exception {
    cascadeFromAThroughB();

    assertThat(written("REPLACE INTO sums SELECT SUM(n) FROM t")).containsExactly("sums");
    assertThat(written("INSERT INTO a VALUES (1)")).containsExactly("a");
    assertThat(written("DELETE FROM a")).containsExactlyInAnyOrder("a", "b", "t");
  }

  @Test
  void aLoadWritesItsTable(@TempDir Path folder) throws Exception {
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
  void triggersViewsFunctionsAndMissingTablesReachTheWholeDatabase() throws Exception {
    session.execute(
        "CREATE TABLE audited (n INT)",
        "CREATE TRIGGER g AFTER INSERT ON audited FOR EACH ROW DELETE FROM t",
        "CREATE VIEW v AS SELECT * FROM t",
        "CREATE FUNCTION f() RETURNS INT DETERMINISTIC BEGIN DELETE FROM t; RETURN 1; END");

    assertThat(gapOnT("INSERT INTO audited VALUES (1)")).endsWith("audited has a trigger.");
    assertThat(gapOnT("DELETE FROM v")).endsWith("v is a view.");
    assertThat(gapOnT("INSERT INTO sums VALUES (f())")).endsWith("stored function.");
    assertThat(gapOnT("DELETE FROM sums", "DROP TABLE sums")).contains("sums is gone");
    assertThat(session.effects("DO f()")).singleElement().isInstanceOf(Effect.GapOnAll.class);
  }

  @Test
  void aWriteInAnotherDatabaseNeedsNoLookUpUnlessItOpensATableOfThisOne() throws Exception {
    try (LoggedSession other = new LoggedSession(server)) {
      String beat = "INSERT INTO " + other.name("beat").quoted() + " VALUES (1)";
      other.execute("CREATE TABLE beat (n INT)");
      session.lookUpIn(catalogOfAnotherServer());
      assertThat(written(beat)).isEmpty();

      session.lookUpIn(session.catalogAt(server.url(), () -> false));
      assertThat(written("XA START 'x'", beat, "XA END 'x'", "XA PREPARE 'x'", "XA COMMIT 'x'"))
          .containsExactly("beat");

      other.execute(
          "CREATE PROCEDURE p() DELETE FROM " + session.name("t").quoted(),
          "CREATE TRIGGER g AFTER INSERT ON beat FOR EACH ROW CALL p()");
      assertThat(gapOnT(beat)).endsWith("has a trigger.");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "DROP TRIGGER g",
        "FLUSH BINARY LOGS; DROP TRIGGER g; FLUSH BINARY LOGS",
        "DROP TABLE sums; CREATE TABLE sums (n INT)",
        "CREATE TABLE plain (n INT); RENAME TABLE sums TO old, plain TO sums",
        "ALTER TABLE sums RENAME old; CREATE TABLE sums (n INT)"
      })
  void aTriggerThatIsGoneBeforeTheLookUpIsAGapAtTheWrite(String later) throws Exception {
    session.execute(TRIGGER);

    assertThat(gapOnT(("INSERT INTO sums VALUES (1); " + later).split("; ", -1)))
        .endsWith("before it was looked up.");
    assertThat(written("INSERT INTO sums VALUES (2)")).containsExactly("sums");
  }

  @Test
  void aViewThatATableHasReplacedIsAGapAtTheWrite() throws Exception {
    session.execute("CREATE VIEW v AS SELECT * FROM t");

    assertThat(gapOnT("DELETE FROM v", "DROP VIEW v", "CREATE TABLE v (n INT)"))
        .contains("v may have been replaced");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER TABLE t DROP FOREIGN KEY to_b",
        "ALTER TABLE b DROP CONSTRAINT to_a",
        "SET foreign_key_checks = 0; DROP TABLE b; CREATE TABLE b (id INT PRIMARY KEY)"
      })
  void aCascadeThatIsGoneBeforeTheLookUpStillReachesItsChild(String later) throws Exception {
    cascadeFromAThroughB();

    assertThat(written(("DELETE FROM a; " + later).split("; ", -1))).contains("t");
    assertThat(written("DELETE FROM a")).doesNotContain("t");
  }

  @Test
  void aRemovalCountsForEveryWriteBeforeItAndForNoneAfter() throws Exception {
    session.execute(TRIGGER);
    String insert = "INSERT INTO sums VALUES (1)";

    assertThat(session.effects(insert, insert, "DROP TRIGGER g", insert))
        .map(effect -> ((Effect.Writes) effect).tables().get(0).table())
        .containsExactly("t", "t", "sums");
  }

  @Test
  void theLookAheadGoesOnAfterACompressedTransaction() throws Exception {
    session.execute(TRIGGER.replace("ON sums", "ON t").replace("FROM t", "FROM sums"));
    String[] statements = {
      "DELETE FROM sums",
      "SET binlog_format = 'ROW', binlog_transaction_compression = ON",
      "INSERT INTO sums SELECT 1 FROM information_schema.collations",
      "SET binlog_format = 'STATEMENT', binlog_transaction_compression = OFF"
    };

    assertThat(written(statements)).containsExactly("sums");
    assertThat(written("DELETE FROM sums")).containsExactly("sums");
  }

  @Test
  void aBinlogThatCannotBeListedIsAGap() throws Exception {
    session.execute("CREATE TABLE big (b LONGBLOB)");
    server.execute("SET GLOBAL max_allowed_packet = 16384");
    try {
      assertThat(
              gapOnT(
                  "DELETE FROM sums",
                  "SET binlog_format = 'ROW'",
                  "INSERT INTO big VALUES (REPEAT('a', 100000))"))
          .contains("may have been replaced");
    } finally {
      server.execute("SET GLOBAL max_allowed_packet = DEFAULT");
    }
  }

  @Test
  void anAccountIsTrustedOnTriggersAndParentsOnlyWhereItCanSeeThem() throws Exception {
    String user = session.database;
    String role = user + "_role";
    session.execute(
        "CREATE USER " + user,
        "CREATE ROLE " + role,
        "CREATE TABLE hidden (id INT PRIMARY KEY)",
        "ALTER TABLE t ADD FOREIGN KEY (n) REFERENCES hidden (id) ON DELETE CASCADE",
        "ALTER TABLE sums ADD UNIQUE (n)",
        "CREATE TABLE kept (n INT, FOREIGN KEY (n) REFERENCES sums (n))",
        "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + user,
        "GRANT SELECT ON t TO " + user,
        "GRANT SELECT ON sums TO " + user);
    session.lookUpIn(
        session.catalogAt(server.url().replace("user=root", "user=" + user), () -> false));
    try {
      assertThat(session.effects("INSERT INTO sums VALUES (1)"))
          .singleElement()
          .isInstanceOfSatisfying(
              Effect.GapOnAll.class, gap -> assertThat(gap.cause()).contains("without TRIGGER"));

      session.execute(
          "GRANT TRIGGER ON sums TO " + role,
          "GRANT TRIGGER ON t TO " + role,
          "GRANT " + role + " TO " + user,
          "SET DEFAULT ROLE ALL TO " + user);
      assertThat(written("INSERT INTO sums VALUES (2)")).containsExactly("sums");
      assertThat(written("DELETE FROM sums")).containsExactly("sums", "t");

      session.execute("GRANT SELECT ON hidden TO " + user);
      assertThat(written("DELETE FROM sums")).containsExactly("sums");
    } finally {
      session.execute("DROP USER " + user + ", " + role);
    }
  }

  @Test
  void aLookUpThatReachesAnotherServerThrows() {
    session.lookUpIn(catalogOfAnotherServer());

    assertThatThrownBy(() -> session.effects("DELETE FROM sums"))
        .isInstanceOf(CaptureException.class)
        .hasMessageContaining("another server");
  }

  @Test
  void aLookAheadEndsWithTheReader() throws Exception {
    session.lookUpIn(session.catalogAt(server.url(), () -> true));

    assertThatThrownBy(() -> session.effects("DELETE FROM sums"))
        .isInstanceOf(CaptureException.class)
        .hasMessageContaining("stopped while it looked ahead");
  }

  private JdbcSourceCatalog catalogOfAnotherServer() {
    return new JdbcSourceCatalog(new Source(JdbcUrl.parse(server.url())), "other", () -> false);
  }

  private void cascadeFromAThroughB() throws SQLException {
    session.execute(
        "CREATE TABLE a (id INT PRIMARY KEY)",
        "CREATE TABLE b (id INT PRIMARY KEY, CONSTRAINT to_a FOREIGN KEY (id) REFERENCES a (id) ON DELETE CASCADE)",
        "ALTER TABLE t ADD CONSTRAINT to_b FOREIGN KEY (n) REFERENCES b (id) ON DELETE SET NULL");
    session.seal("t"); // The key has brought an index.
  }

  private Effect.Writes write(String... sql) throws Exception {
    List<Effect> effects = session.effects(sql);
    assertThat(effects).singleElement().isInstanceOf(Effect.Writes.class);
    return (Effect.Writes) effects.get(0);
  }

  private List<String> written(String... sql) throws Exception {
    return write(sql).tables().stream().map(TableName::table).toList();
  }

  private String gapOnT(String... sql) throws Exception {
    Effect.Writes write = write(sql);
    assertThat(write.tables()).containsExactly(session.name("t"));
    return write.cause();
  }
}
