package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.sink.Copies.Make;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.testkit.server.PostgresServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestPostgres;
import io.sharedcapture.testkit.server.TestServers;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ExtendWith({TestServers.class, TestPostgres.class})
class PredicatesAndMasksIT {
  private final Mirror mirror;
  private final PostgresServer postgres;

  PredicatesAndMasksIT(ServerPair servers, PostgresServer postgres) {
    mirror = new Mirror(servers);
    this.postgres = postgres;
  }

  @AfterEach
  void close() {
    mirror.close();
  }

  @ParameterizedTest
  @EnumSource
  void rowsMoveInAndOutWithTheirMasksOn(Make make) {
    Copies copies = new Copies(make, mirror, postgres);
    mirror.source(
        "CREATE TABLE t (id INT PRIMARY KEY, region CHAR(2), email VARCHAR(20) UNIQUE, doc JSON)",
        "INSERT INTO t VALUES (1, 'EU', 'a@x', '[1]'), (2, 'US', 'b@x', NULL), (3, 'EU', NULL, NULL), (4, 'EU', 'c@x', NULL)");
    TableSink<?> masking =
        copies
            .sink()
            .masking("*.T", "EMAIL", email -> "*" + ((String) email).substring(1))
            .masking("*.*", "doc", doc -> "{}");
    mirror.follow(
        masking.where(mirror.db + ".t", row -> "EU".equals(row.getString("region"))), "t");
    assertThat(copies.read("SELECT * FROM $.t ORDER BY id"))
        .containsExactly("1 EU *@x {}", "3 EU null null", "4 EU *@x null");

    mirror.source(
        "UPDATE t SET region = IF(region = 'EU', 'US', 'EU') WHERE id < 3",
        "INSERT INTO t VALUES (5, 'US', 'e@x', NULL), (6, 'EU', 'f@y', NULL)",
        "UPDATE t SET id = 7, email = 'g@z' WHERE id = 3",
        "DELETE FROM t WHERE id IN (4, 5)");
    mirror.settle();
    assertThat(mirror.status("t").problem()).isEmpty();
    assertThat(copies.read("SELECT id, email FROM $.t ORDER BY id"))
        .containsExactly("2 *@x", "6 *@y", "7 *@z");

    mirror.start(masking.where("*.t", row -> row.getString("email").startsWith("a")));
    mirror.capture.reload("t");
    mirror.settle();
    assertThat(copies.read("SELECT id, email FROM $.t")).containsExactly("1 *@x");
  }

  @Test
  void aMaskedColumnThatIsRenamedWhileItsRowsGoStaleStopsItsTable() {
    mirror.source(
        "CREATE TABLE t (id INT PRIMARY KEY, email VARCHAR(9))",
        "INSERT INTO t VALUES (1, 'secret')");
    MySqlTableSink sink = mirror.sink().followingSchema().masking("*.*", "email", email -> "*");
    mirror.follow(sink, "t");
    mirror.source(
        "ALTER TABLE t RENAME COLUMN email TO mail, ADD seen TIMESTAMP DEFAULT CURRENT_TIMESTAMP");
    mirror.settle();

    assertThat(mirror.read("SELECT * FROM $.t")).containsExactly("1 *");
    assertThat(mirror.problem("t").detail()).contains("column email", "now called mail");

    mirror.start(sink.masking("*.t", "mail", mail -> "#"));
    mirror.store.resume("t");
    mirror.await(() -> mirror.read("SELECT * FROM $.t").get(0).startsWith("1 # "));
  }

  @Test
  void aTableThatIsReplacedByOneWithoutItsMaskedColumnStops() {
    mirror.source("CREATE TABLE t (id INT PRIMARY KEY, email VARCHAR(9))");
    mirror.follow(mirror.sink().followingSchema().masking("*.*", "email", email -> "*"), "t");
    mirror.source(
        "CREATE TABLE next (id INT PRIMARY KEY, mail VARCHAR(9))",
        "INSERT INTO next VALUES (1, 'secret')",
        "RENAME TABLE t TO old, next TO t");

    assertThat(mirror.problem("t").detail()).contains("column email", "[mail]");
    assertThat(mirror.read("SELECT * FROM $.t")).isEmpty();
  }

  @Test
  void oldRowsAreJudgedAndMaskedAgainWhenANamePassesToAnotherColumn() {
    mirror.source(
        "CREATE TABLE few (id INT PRIMARY KEY, region CHAR(2), next CHAR(2))",
        "CREATE TABLE hidden (id INT PRIMARY KEY, mail VARCHAR(9))",
        "INSERT INTO few VALUES (1, 'EU', 'US'), (2, 'US', 'EU')",
        "INSERT INTO hidden VALUES (1, 'secret')");
    mirror.follow(
        mirror
            .sink()
            .followingSchema()
            .where("*.few", row -> "EU".equals(row.getString("region")))
            .masking("*.*", "email", email -> "*"),
        "few",
        "hidden");
    mirror.source(
        "ALTER TABLE few DROP region, RENAME COLUMN next TO region",
        "ALTER TABLE hidden RENAME COLUMN mail TO email");
    mirror.settle();

    assertThat(mirror.read("SELECT few.*, email FROM $.few, $.hidden")).containsExactly("2 EU *");
  }

  @ParameterizedTest
  @EnumSource
  void aMaskThatWouldLeakOrCannotWorkStopsItsTable(Make make) {
    Copies copies = new Copies(make, mirror, postgres);
    String[] tables = {"typo", "keyed", "big", "failing", "renamed", "garbled"};
    for (String table : tables) {
      mirror.source(
          "CREATE TABLE " + table + " (id INT PRIMARY KEY, email VARCHAR(9), doc JSON)",
          "INSERT INTO " + table + " VALUES (1, 'secret', '1')");
    }
    mirror.follow(
        copies
            .sink()
            .followingSchema()
            .masking("*.typo", "emial", email -> "")
            .masking("*.keyed", "id", id -> 0)
            .masking("*.big", "email", email -> email + "" + email)
            .masking("*.failing", "email", email -> Integer.parseInt((String) email))
            .masking("*.garbled", "doc", doc -> "***")
            .masking("*.ren*", "email", email -> ""),
        tables);
    mirror.source(
        "ALTER TABLE renamed RENAME COLUMN email TO mail", "UPDATE renamed SET mail = 'secret2'");

    assertThat(mirror.problem("typo").detail()).contains("column emial", "lacks");
    assertThat(mirror.problem("keyed").detail()).contains("key column id");
    assertThat(mirror.problem("big").detail()).contains("Column email", "cannot hold");
    assertThat(mirror.problem("failing").toString())
        .contains("NumberFormatException")
        .doesNotContain("secret");
    assertThat(mirror.problem("garbled").detail()).contains("version");
    assertThat(mirror.problem("renamed").detail()).contains("now called mail");
    assertThat(copies.read("SELECT email FROM $.renamed")).containsExactly("");
  }

  @Test
  void aRuleForATableThatNobodyCapturesHoldsBackTheTablesItMayBeMeantFor() {
    mirror.source(
        "CREATE TABLE customers (id INT PRIMARY KEY, email VARCHAR(9))",
        "CREATE TABLE plain (id INT PRIMARY KEY)",
        "CREATE TABLE custmers (id INT PRIMARY KEY, email VARCHAR(9))",
        "INSERT INTO customers VALUES (1, 'a@x')");
    mirror.subscribe("customers", "plain");
    mirror.start(mirror.sink().masking(mirror.db + ".custmers", "email", email -> "*"));
    mirror.await(() -> mirror.status("customers").problem().isPresent());
    mirror.await(() -> mirror.status("plain").state() == ConsumerStatus.State.STREAMING);
    assertThat(mirror.status("customers").problem().orElseThrow().detail())
        .contains("mask of email", "custmers");
    assertThat(mirror.read("SHOW TABLES FROM $")).doesNotContain("customers");

    mirror.start(mirror.sink().where("*.plane", row -> false));
    mirror.source("INSERT INTO plain VALUES (1)");
    mirror.await(
        () ->
            mirror
                .status("plain")
                .problem()
                .filter(why -> why.detail().contains("*.plane"))
                .isPresent());
    assertThat(mirror.read("SELECT * FROM $.plain")).isEmpty();

    mirror.subscribe("custmers");
    mirror.start(mirror.sink().masking(mirror.db + ".custmers", "email", email -> "*"));
    mirror.await(
        () ->
            mirror.status("customers").problem().isEmpty()
                && mirror.status("plain").problem().isEmpty());
    mirror.assertEqual("customers", "plain");
  }

  @Test
  void aMaskedColumnThatSwapsItsNameWhileItsRowsGoStaleStopsItsTable() {
    mirror.source(
        "CREATE TABLE t (id INT PRIMARY KEY, email VARCHAR(9), nick VARCHAR(9))",
        "INSERT INTO t VALUES (1, 'a@x', 'al')");
    mirror.follow(mirror.sink().followingSchema().masking("*.t", "email", email -> "*"), "t");
    mirror.source(
        "ALTER TABLE t RENAME COLUMN email TO nick, RENAME COLUMN nick TO email, ADD made DATETIME DEFAULT NOW()");

    assertThat(mirror.problem("t").remedy()).contains("Mask the new name too");
    assertThat(mirror.read("SELECT email, nick FROM $.t")).containsExactly("* al");
  }

  @Test
  void rowsAreJudgedAgainWhenAPredicatesColumnIsDroppedAndAddedAgain() {
    mirror.source(
        "CREATE TABLE t (id INT PRIMARY KEY, region CHAR(2))",
        "INSERT INTO t VALUES (1, 'EU'), (2, 'US')");
    TableSink<?> sink =
        mirror.sink().followingSchema().where("*.t", row -> "EU".equals(row.getString("region")));
    mirror.follow(sink, "t");
    mirror.stop();
    mirror.source("ALTER TABLE t DROP region", "ALTER TABLE t ADD region CHAR(2) DEFAULT 'EU'");
    mirror.capture.awaitCaughtUp(Mirror.PATIENCE);
    mirror.start(sink);

    mirror.await(() -> mirror.read("SELECT id FROM $.t").size() == 2);
    mirror.assertEqual("t");
  }

  @ParameterizedTest
  @EnumSource
  void aNewMaskOnAUniqueColumnNamesTheIndexThatIsInItsWay(Make make) {
    Copies copies = new Copies(make, mirror, postgres);
    mirror.source(
        "CREATE TABLE t (id INT PRIMARY KEY, email VARCHAR(9) UNIQUE)",
        "INSERT INTO t VALUES (1, 'a@x'), (2, 'b@x')");
    mirror.follow(copies.sink(), "t");
    TableSink<?> masking = copies.sink().masking("*.t", "email", email -> "*");
    mirror.start(masking);
    mirror.capture.reload("t");
    assertThat(mirror.problem("t").detail()).contains("unique index on [email]");

    mirror.start(masking.followingSchema());
    mirror.store.resume("t");
    mirror.await(() -> copies.read("SELECT DISTINCT email FROM $.t").equals(List.of("*")));
  }
}
