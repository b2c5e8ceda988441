package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.error.Problem;
import io.sharedcapture.error.Reason;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class RefusalsIT {
  private static final String PLAIN = " (id INT PRIMARY KEY, n INT)";

  private Mirror mirror;

  @BeforeEach
  void open(ServerPair servers) {
    mirror = new Mirror(servers);
  }

  @AfterEach
  void close() {
    mirror.close();
  }

  @Test
  void aTargetThatCouldAlterOrLoseRowsIsRefusedWithWhatIsWrong() {
    record Case(String source, String target, String fault) {}
    String id = "(id INT PRIMARY KEY";
    List<Case> cases =
        List.of(
            new Case(id + ", n INT)", id + ")", "lacks column n"),
            new Case(id + ", n DECIMAL(8,3))", id + ", n DECIMAL(9,2))", "decimal(8,3)"),
            new Case(id + ", n INT)", id + ", n BIGINT UNSIGNED)", "needs to hold int"),
            new Case(id + ", v VARCHAR(5))", id + ", v CHAR(5))", "varchar(5)"),
            new Case(id + ", v TEXT)", id + ", v TEXT CHARSET latin1)", "text in utf8mb4"),
            new Case(id + ", e ENUM('a','b'))", id + ", e ENUM('b','a'))", "enum('a','b')"),
            new Case(id + ", n INT)", id + ", n INT NOT NULL)", "cannot hold NULL"),
            new Case(id + ", n INT)", id + ", n INT AS (id))", "not generated"),
            new Case(id + ")", id + ", own INT NOT NULL)", "own has no default"),
            new Case(id + ", n INT)", "(id INT, n INT, x SERIAL)", "key on [id]"),
            new Case("(k CHAR(2) COLLATE utf8mb4_bin KEY)", "(k CHAR(2) KEY)", "utf8mb4_bin"),
            new Case(id + ")", id + ") ENGINE = MyISAM", "not an InnoDB table"));
    for (int i = 0; i < cases.size(); i++) {
      mirror.source("CREATE TABLE t" + i + cases.get(i).source());
      mirror.target("CREATE TABLE t" + i + cases.get(i).target());
    }
    mirror.follow(
        mirror.sink().followingSchema(),
        IntStream.range(0, cases.size()).mapToObj(i -> "t" + i).toArray(String[]::new));

    for (int i = 0; i < cases.size(); i++) {
      assertUnfit("t" + i, cases.get(i).fault());
    }
  }

  @Test
  void aWiderTargetInAnotherOrderFits() {
    mirror.source(
        "CREATE TABLE t (id INT UNSIGNED KEY, v VARCHAR(3) CHARSET latin1, d DECIMAL(4,1), e ENUM('a'))",
        "INSERT INTO t VALUES (4294967295, 'é', 1.5, 'a')");
    mirror.target(
        "CREATE TABLE t (own SERIAL KEY, E ENUM('a', 'b'), d DECIMAL(9,2), v TEXT, id BIGINT UNIQUE)");
    mirror.follow(mirror.sink(), "t");
    mirror.source("INSERT INTO t VALUES (1, 'ü', 0, NULL)", "UPDATE t SET d = d + 1");
    mirror.settle();

    assertThat(mirror.read("SELECT id, v, d, e FROM $.t ORDER BY own"))
        .containsExactly("4294967295 é 2.50 a", "1 ü 1.00 null");
  }

  @Test
  void rowsOfUnknownOriginAreLeftAloneUntilTheyAreHandedOver() {
    mirror.source("CREATE TABLE t" + PLAIN, "INSERT INTO t VALUES (1, 1)");
    mirror.target("CREATE TABLE t" + PLAIN, "INSERT INTO t VALUES (1, 0), (2, 0)");
    mirror.follow(mirror.sink(), "t");
    assertUnfit("t", "did not write");
    assertThat(mirror.read("SELECT * FROM $.t")).containsExactly("1 0", "2 0");

    mirror.start(mirror.sink().initializedTarget());
    mirror.assertEqual("t");
  }

  @Test
  void aChangesOnlySubscriptionNeedsItsBaselineDeclared() {
    mirror.source("CREATE TABLE t" + PLAIN, "INSERT INTO t VALUES (1, 0)");
    mirror.target("CREATE TABLE t" + PLAIN, "INSERT INTO t VALUES (1, 0)");
    mirror.capture.subscribe(mirror.request("t").changesOnly());
    mirror.source("UPDATE t SET n = 1");
    mirror.start(mirror.sink());
    assertUnfit("t", "changes only");

    mirror.start(mirror.sink().initializedTarget());
    mirror.assertEqual("t");
  }

  @Test
  void ofTwoSourcesMappedToOneNameOnlyTheFirstFeedsIt() {
    mirror.source("CREATE TABLE a" + PLAIN, "CREATE TABLE b" + PLAIN);
    MySqlTableSink sink =
        mirror.sink().initializedTarget().mapping(name -> new TableName(mirror.db, "merged"));
    mirror.follow(sink, "a");
    mirror.follow(sink, "b");
    mirror.source("INSERT INTO a VALUES (1, 1)", "INSERT INTO b VALUES (2, 2)");

    assertUnfit("b", "already fed by subscription a of capture shop");
    assertThat(mirror.read("SELECT * FROM $.merged")).containsExactly("1 1");
  }

  @Test
  void theSourceTableItselfIsRefused() {
    mirror.source("CREATE TABLE t" + PLAIN);
    mirror.follow(
        MySqlTableSink.into(mirror.pool(mirror.servers.source().url(mirror.db)))
            .initializedTarget(),
        "t");

    assertUnfit("t", "the source table itself");
  }

  @Test
  void aTargetThatWasNarrowedOrSwappedIsNoticedAfterARestart() {
    mirror.source("CREATE TABLE t (id INT KEY, d DECIMAL(5,2))", "CREATE TABLE u" + PLAIN);
    mirror.follow(mirror.sink(), "t", "u");
    mirror.stop();
    mirror.target("ALTER TABLE t MODIFY d DECIMAL(5,0)", "CREATE TABLE other" + PLAIN);
    mirror.source("INSERT INTO t VALUES (1, 1.25)", "INSERT INTO u VALUES (1, 1)");
    mirror.start(
        mirror
            .sink()
            .mapping(name -> name.table().equals("u") ? new TableName(mirror.db, "other") : name));

    assertUnfit("t", "decimal(5,2)");
    assertUnfit("u", "was not filled by this subscription");
  }

  @Test
  void aUniqueKeyThatOnlyTheTargetHasNeverCostsALoadedRow() {
    mirror.source("CREATE TABLE t" + PLAIN, "INSERT INTO t VALUES (1, 5), (2, 5)");
    mirror.target("CREATE TABLE t (id INT KEY, n INT UNIQUE)", "INSERT INTO t VALUES (3, 3)");
    mirror.follow(mirror.sink().initializedTarget(), "t");

    assertUnfit("t", "duplicate in a unique key");
  }

  @Test
  void aConnectionWithoutADatabaseIsReportedAndRetried() {
    mirror.source("CREATE TABLE t" + PLAIN);
    mirror.subscribe("t");
    MySqlTableSink sink = MySqlTableSink.into(mirror.pool(mirror.servers.state().url()));
    try (var consumer = CapturedLogSource.named(mirror.store, "t").consume(sink)) {
      mirror.await(() -> consumer.status().get(0).state() == ConsumerStatus.State.RETRYING);

      assertThat(consumer.status().get(0).problem().orElseThrow().detail()).contains("1046");
    }
  }

  private void assertUnfit(String subscription, String fault) {
    Problem problem = mirror.problem(subscription);
    assertThat(problem.detail()).contains(fault);
    assertThat(problem.reason()).isEqualTo(Reason.TARGET_UNFIT);
  }
}
