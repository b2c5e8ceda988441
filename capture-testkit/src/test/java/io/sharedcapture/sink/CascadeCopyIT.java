package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.testkit.server.ServerPair;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The table sink repeats the cascades that the binlog lacks. */
@ExtendWith(UnloggedCascades.class)
class CascadeCopyIT {
  private final Mirror mirror;

  CascadeCopyIT(ServerPair servers) {
    mirror = new Mirror(servers, builder -> builder.commitLimit(50));
  }

  @AfterEach
  void close() {
    mirror.close();
  }

  @Test
  void aChainStaysEqualWithoutItsParentAndThroughLostConnections() {
    Invoices.create(mirror, 9);
    mirror.source(
        "CREATE TABLE note (id INT PRIMARY KEY, customer INT, FOREIGN KEY (customer) REFERENCES customer (id) ON DELETE SET NULL ON UPDATE SET NULL)",
        "INSERT INTO note SELECT id, id FROM customer");
    mirror.follow(mirror.sink(), "invoice", "line", "note");
    mirror.start(WatchedSink.dying(mirror.sink()));

    mirror.source(
        "DELETE FROM customer WHERE id IN (1, 2)",
        "UPDATE customer SET id = id - 2 WHERE id IN (3, 4, 5) ORDER BY id",
        "REPLACE INTO customer VALUES (6, 'anew')",
        "INSERT INTO invoice VALUES (60, 6)",
        "SET foreign_key_checks = 0",
        "DELETE FROM customer WHERE id = 7");

    mirror.assertEqualWithoutReload("invoice", "line", "note");
    assertThat(mirror.read("SELECT * FROM $.invoice ORDER BY id"))
        .containsExactly("30 1", "40 2", "50 3", "60 6", "70 7", "80 8", "90 9");
    assertThat(mirror.store.verify().damage()).isEmpty();
  }

  @Test
  void readersOfTheCopyNeverSeePartOfATransaction() {
    Invoices.create(mirror, 3);
    mirror.follow(mirror.sink(), Invoices.CHAIN);
    String counts =
        "SELECT (SELECT COUNT(*) FROM $.customer), (SELECT COUNT(*) FROM $.invoice), (SELECT COUNT(*) FROM $.line)";
    List<String> seen = new CopyOnWriteArrayList<>();
    mirror.start(new WatchedSink(mirror.sink(), call -> seen.addAll(mirror.read(counts))));

    mirror.source(
        "BEGIN",
        "DELETE FROM customer WHERE id = 1",
        "INSERT INTO line VALUES (7, 20)",
        "DELETE FROM customer WHERE id = 2",
        "COMMIT");

    mirror.assertEqualWithoutReload(Invoices.CHAIN);
    assertThat(seen).hasSize(4).containsOnly("3 3 6");
  }

  @Test
  void treesLoseWholeBranchesHoweverWide() {
    mirror.source(
        "CREATE TABLE site (id INT PRIMARY KEY)",
        """
        CREATE TABLE page (id INT PRIMARY KEY, site INT, up INT, next INT,
          FOREIGN KEY (site) REFERENCES site (id) ON DELETE CASCADE,
          FOREIGN KEY (up) REFERENCES page (id) ON DELETE CASCADE ON UPDATE CASCADE,
          FOREIGN KEY (next) REFERENCES page (id) ON DELETE SET NULL)""",
        "INSERT INTO site VALUES (1), (2)",
        "INSERT INTO page VALUES (1, NULL, NULL, NULL), (2, NULL, 1, NULL), (3, NULL, 2, NULL), (4, NULL, NULL, 3), (5, 1, 5, NULL), (6, 2, 5, NULL)",
        "SET cte_max_recursion_depth = 100000",
        "INSERT INTO page " + Invoices.numbers(2300) + " SELECT 100 + i, NULL, 3, NULL FROM n",
        "INSERT INTO page SELECT id + 5000, NULL, id, NULL FROM page WHERE id > 100");
    mirror.follow(mirror.sink(), "page");

    mirror.source(
        "DELETE FROM page WHERE id = 1",
        "DELETE FROM site WHERE id = 1",
        "UPDATE page SET id = 9 WHERE id = 4");

    mirror.assertEqualWithoutReload("page");
    assertThat(mirror.read("SELECT * FROM $.page")).containsExactly("9 null null null");
  }

  @Test
  void compositeKeysPassOnOnlyWhatChangedAndMatchUnderTheirCollation() {
    mirror.source(
        "CREATE TABLE shelf (room VARCHAR(9) CHARSET latin1, day DATE, PRIMARY KEY (room, day))",
        """
        CREATE TABLE box (day DATE, room VARCHAR(20) CHARSET latin1, id BINARY(2), PRIMARY KEY (room, day, id),
          seen TIMESTAMP NOT NULL DEFAULT '2020-01-01 00:00:00' ON UPDATE CURRENT_TIMESTAMP,
          FOREIGN KEY (room, day) REFERENCES shelf (room, day) ON DELETE CASCADE ON UPDATE CASCADE)""",
        """
        CREATE TABLE item (id INT PRIMARY KEY, r VARCHAR(9) CHARSET latin1, d DATE, box BINARY(2),
          FOREIGN KEY (r, d, box) REFERENCES box (room, day, id) ON DELETE SET NULL ON UPDATE CASCADE)""",
        "INSERT INTO shelf VALUES ('café', '2024-01-01'), ('o''hare', '2024-01-01'), ('hall', '2024-01-01')",
        "INSERT INTO box (room, day, id) VALUES ('CAFE', '2024-01-01', 'a'), ('O''Hare ', '2024-01-01', 'b'), ('HALL', '2024-01-01', 'c'), ('hall', '2024-01-01', 'd')",
        "INSERT INTO item SELECT ASCII(id), LOWER(room), day, id FROM box");
    mirror.follow(mirror.sink(), "box", "item");
    mirror.stop();
    mirror.target(
        "ALTER TABLE box MODIFY seen TIMESTAMP NOT NULL DEFAULT '2020-01-01 00:00:00' ON UPDATE CURRENT_TIMESTAMP");
    mirror.start(mirror.sink());

    mirror.source(
        "UPDATE shelf SET day = '2025-02-02' WHERE room = 'café'",
        "UPDATE shelf SET room = 'HALL' WHERE room = 'hall'",
        "DELETE FROM shelf WHERE room = 'o''hare'");

    mirror.assertEqualWithoutReload("box", "item");
    assertThat(mirror.read("SELECT r, d FROM $.item ORDER BY id"))
        .containsExactly("cafe 2025-02-02", "null null", "hall 2024-01-01", "HALL 2024-01-01");
  }

  @Test
  void onlyWhatCommitsCascadesAlsoInLargeAndPreparedTransactions() {
    Invoices.create(mirror, 300);

    mirror.follow(mirror.sink(), Invoices.CHAIN);

    mirror.source(
        "XA START 'kept'",
        "DELETE FROM customer WHERE id = 1",
        "XA END 'kept'",
        "XA PREPARE 'kept'");
    mirror.source(
        "XA START 'undone'",
        "DELETE FROM customer WHERE id = 100",
        "XA END 'undone'",
        "XA PREPARE 'undone'");
    mirror.assertEqual(Invoices.CHAIN);
    mirror.whileNothingReads(() -> mirror.source("XA COMMIT 'kept'", "XA ROLLBACK 'undone'"));
    mirror.source(
        "BEGIN",
        "DELETE FROM customer WHERE id BETWEEN 2 AND 80",
        "SAVEPOINT s",
        "CREATE TEMPORARY TABLE unlogged (id INT)",
        "DELETE FROM customer WHERE id BETWEEN 101 AND 200",
        "ROLLBACK TO s",
        "DELETE FROM customer WHERE id = 300",
        "COMMIT");

    mirror.assertEqualWithoutReload(Invoices.CHAIN);
    assertThat(mirror.read("SELECT COUNT(*) FROM $.line")).containsExactly("438");
  }

  @Test
  void aTransactionThatWasPreparedBeforeTheSubscriptionIsNotMissed() {
    Invoices.create(mirror, 2);
    mirror.source(
        "XA START 'early'",
        "DELETE FROM customer WHERE id = 1",
        "XA END 'early'",
        "XA PREPARE 'early'");
    mirror.follow(mirror.sink().followingSchema(), "invoice");

    mirror.whileNothingReads(() -> mirror.source("XA COMMIT 'early'"));

    mirror.assertEqual("invoice");
    assertThat(mirror.read("SELECT id FROM $.invoice")).containsExactly("20");
  }

  @Test
  void keysAndParentsAreFollowedThroughABacklogOfMigrations() {
    Invoices.create(mirror, 9);
    mirror.source(
        "CREATE TABLE tag (id INT PRIMARY KEY, invoice INT)",
        "INSERT INTO tag SELECT id, id FROM invoice");
    mirror.follow(mirror.sink().followingSchema(), "invoice", "line", "tag");

    mirror.whileNothingReads(
        () ->
            mirror.source(
                "ALTER TABLE customer ADD COLUMN rank_ INT FIRST",
                "DELETE FROM customer WHERE id = 1",
                "RENAME TABLE customer TO client",
                "ALTER TABLE client CHANGE id number INT NOT NULL",
                "ALTER TABLE client MODIFY number INT NOT NULL AFTER name",
                "UPDATE client SET number = 22 WHERE number = 2",
                "DELETE FROM tag WHERE id = 10",
                "ALTER TABLE tag ADD CONSTRAINT tagged FOREIGN KEY (INVOICE) REFERENCES invoice (ID) ON DELETE SET NULL",
                "DELETE FROM client WHERE number = 3",
                "ALTER TABLE invoice RENAME COLUMN customer TO client",
                "DELETE FROM client WHERE number = 4",
                "ALTER TABLE tag DROP FOREIGN KEY tagged",
                "DELETE FROM client WHERE number = 5",
                "ALTER TABLE invoice DROP FOREIGN KEY billed",
                "DELETE FROM client WHERE number = 6"));
    mirror.settle();
    mirror.whileNothingReads(
        () ->
            mirror.source(
                "DELETE FROM client WHERE number = 7", "DELETE FROM invoice WHERE id = 80"));

    mirror.assertEqualWithoutReload("invoice", "line", "tag");
    assertThat(mirror.read("SELECT * FROM $.invoice ORDER BY id"))
        .containsExactly("20 22", "60 6", "70 7", "90 9");
  }

  @Test
  void keysThatTheServerMayHaveStoppedRunningAreInDoubtUntilTheirTableIsRebuilt() {
    Invoices.create(mirror, 4);
    mirror.follow(mirror.sink().followingSchema(), "invoice", "line");
    mirror.source(
        "ALTER TABLE customer CHANGE id number INT NOT NULL AFTER name",
        "DELETE FROM customer WHERE number = 1");
    mirror.assertEqual("invoice", "line");

    // Neither that load nor a restart, which both ask the source for the keys, ends the doubt.
    mirror.whileNothingReads(() -> mirror.source("DELETE FROM customer WHERE number = 2"));
    mirror.assertEqual("invoice", "line");
    assertThat(mirror.loadsOf("invoice")).isEqualTo(3);

    mirror.source("ALTER TABLE invoice FORCE", "DELETE FROM customer WHERE number = 3");
    mirror.assertEqual("invoice", "line");
    assertThat(mirror.read("SELECT id FROM $.invoice WHERE id > 20")).containsExactly("40");
    assertThat(mirror.loadsOf("invoice")).isEqualTo(3);
  }

  @Test
  void aParentThatIsSwappedForACopyIsStillWatched() {
    Invoices.create(mirror, 3);
    mirror.follow(mirror.sink().followingSchema(), "invoice", "line");

    mirror.source(
        "CREATE TABLE _new (name VARCHAR(40), id INT PRIMARY KEY)",
        "INSERT INTO _new SELECT name, id FROM customer",
        "SET foreign_key_checks = 0",
        "DROP TABLE customer",
        "RENAME TABLE _new TO customer",
        "SET foreign_key_checks = 1",
        "DELETE FROM customer WHERE id = 2");

    mirror.assertEqualWithoutReload("invoice", "line");
    assertThat(mirror.read("SELECT id FROM $.invoice ORDER BY id")).containsExactly("10", "30");
  }

  @Test
  void aParentThatCannotBeKnownAnyMoreCostsAReloadAndNoRow() {
    mirror.source(
        "CREATE TABLE author (id INT PRIMARY KEY)",
        "CREATE TABLE book (id INT PRIMARY KEY, author INT)",
        "INSERT INTO author VALUES (1), (2), (3)",
        "INSERT INTO book SELECT id, id FROM author");
    mirror.follow(mirror.sink().followingSchema(), "book");

    mirror.whileNothingReads(
        () ->
            mirror.source(
                "ALTER TABLE book ADD FOREIGN KEY (author) REFERENCES author (id) ON DELETE CASCADE",
                "DELETE FROM author WHERE id = 1",
                "ALTER TABLE author ADD COLUMN born INT FIRST"));
    mirror.assertEqual("book");
    mirror.source("DELETE FROM author WHERE id = 2");

    mirror.assertEqual("book");
    assertThat(mirror.loadsOf("book")).isEqualTo(2);
  }

  @Test
  void whatTheSinkCannotFollowIsLoadedAgainBesideItsChanges() {
    Invoices.create(mirror, 3);
    mirror.source(
        "ALTER TABLE line ADD COLUMN code INT UNIQUE",
        "UPDATE line SET code = id",
        """
        CREATE TABLE note (id INT PRIMARY KEY, customer INT, orphan BOOL AS (customer IS NULL),
          FOREIGN KEY (customer) REFERENCES customer (id) ON DELETE SET NULL)""",
        "CREATE TABLE visit (id INT PRIMARY KEY, customer INT, FOREIGN KEY (customer) REFERENCES customer (id) ON DELETE CASCADE)",
        "INSERT INTO note (id, customer) SELECT id, id FROM customer",
        "INSERT INTO visit SELECT id, id FROM customer");
    mirror.capture.subscribe(mirror.request("visit").withColumns("id"));
    mirror.follow(mirror.sink(), "line", "note");

    mirror.source(
        "BEGIN",
        "DELETE FROM customer WHERE id = 1",
        "INSERT INTO line VALUES (100, 20, 1), (7, 20, 101)",
        "COMMIT");

    mirror.settle();
    mirror.assertSameRows("line");
    mirror.assertSameRows("note");
    assertThat(mirror.read("SELECT id FROM $.visit ORDER BY id")).containsExactly("2", "3");
    assertThat(Stream.of("line", "note", "visit").map(mirror::loadsOf)).containsOnly(2);
  }

  @Test
  void aChildThatIsDroppedAndMadeAnewIsWatchedByItsNewKeys() {
    Invoices.create(mirror, 3);
    mirror.follow(mirror.sink().followingSchema(), "line");
    mirror.source("DROP TABLE line");
    mirror.whileNothingReads(
        () ->
            mirror.source(
                "CREATE TABLE IF NOT EXISTS line (id INT PRIMARY KEY, invoice INT, customer INT,"
                    + " FOREIGN KEY (customer) REFERENCES customer (id) ON DELETE SET NULL)",
                "INSERT INTO line VALUES (1, 10, 1), (2, 20, 2)"));
    mirror.await(() -> mirror.read("SELECT * FROM $.line").size() == 2);
    mirror.settle();
    int loads = mirror.loadsOf("line");

    mirror.source("DELETE FROM customer WHERE id = 1");

    mirror.assertEqual("line");
    assertThat(mirror.read("SELECT * FROM $.line ORDER BY id"))
        .containsExactly("1 10 null", "2 20 2");
    assertThat(mirror.loadsOf("line")).isEqualTo(loads);
  }

  @Test
  void textThatInnoDbPadsCostsAReload() {
    mirror.source(
        "CREATE TABLE code (id CHAR(5) PRIMARY KEY)",
        "CREATE TABLE coded (id INT PRIMARY KEY, code VARCHAR(5), FOREIGN KEY (code) REFERENCES code (id) ON DELETE CASCADE)",
        "INSERT INTO code VALUES ('ab')",
        "INSERT INTO coded VALUES (1, 'ab   ')");
    mirror.follow(mirror.sink(), "coded");

    mirror.source("DELETE FROM code");

    mirror.assertEqual("coded");
  }

  @Test
  void aParentWrittenWithoutItsColumnsCostsAReload() {
    Invoices.create(mirror, 2);
    mirror.follow(mirror.sink(), "invoice");

    mirror.source("SET binlog_row_image = MINIMAL", "UPDATE customer SET id = 5 WHERE id = 1");

    mirror.assertEqual("invoice");
    assertThat(mirror.loadsOf("invoice")).isEqualTo(2);
  }
}
