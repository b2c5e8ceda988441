package io.sharedcapture.core.internal.statement;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.error.CaptureException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LoggedWritesTest {
  private final Shop shop = new Shop();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          insert low_priority ignore STOCK (id, n) values (1, abs(-2)) AS r (a, b)          | stock
          INSERT INTO quick (a) VALUES ('f(1)'), (@select), (CAST(1 AS DECIMAL(3)))         | quick
          REPLACE INTO sums SELECT 1, SUM(n) FROM stock GROUP BY id WITH ROLLUP             | sums
          INSERT INTO sums SELECT TRIM('a' FROM gone), s.select FROM audited s, opaque      | sums
          INSERT INTO sums SELECT * FROM stock ON DUPLICATE KEY UPDATE a = 1, gone = 2      | sums
          INSERT INTO sums SELECT * FROM JSON_TABLE('[]', '$' COLUMNS (a CHAR(1) PATH '$')) j | sums
          /* nightly */ UPDATE /*+ NO_ICP(stock) */ stock SET n = n--1                      | stock
          UPDATE stock, price SET cents = n                                                 | price
          UPDATE stock price JOIN price stock USING (id) SET price.n = 1                    | stock
          UPDATE stock JOIN price ON LEFT(n, 1) = 1 SET shop.price.cents = IF(n, 1, 2), n = 0 | price stock
          UPDATE (stock s USE INDEX FOR ORDER BY (a, b), price) SET s.n = 1                 | stock
          UPDATE stock JOIN (SELECT id FROM price) d (i) ON i = id SET n = 1 ORDER BY id, n | stock
          UPDATE sums JOIN stock USING (id) SET total = n                                   | sums
          WITH RECURSIVE gone (a) AS (SELECT 1 UNION SELECT a FROM gone) UPDATE gone, stock SET n = a | stock
          DELETE QUICK FROM stock AS s WHERE id IN (SELECT id FROM price) ORDER BY id, n    | stock
          DELETE p.* FROM stock s LEFT OUTER JOIN price p ON p.id = s.id                    | price
          DELETE FROM s, shop.price USING stock AS s STRAIGHT_JOIN price, sums              | stock price
          LOAD DATA LOCAL INFILE 'INTO TABLE price' IGNORE INTO TABLE `stock` FIELDS TERMINATED BY ',' IGNORE 1 LINES (id) | stock
          INSERT INTO supplier VALUES (1)                                                   | supplier
          INSERT INTO supplier VALUES (1) ON DUPLICATE KEY UPDATE id = 2                    | supplier stock
          REPLACE supplier VALUES (1)                                                       | supplier stock
          DELETE FROM supplier                                                              | supplier stock
          """)
  void aWriteNamesTheTablesThatItWritesAndNoOthers(String sql, String tables) {
    assertThat(shop.summary(sql)).isEqualTo("Writes " + tables);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO audited VALUES (1)",
        "INSERT INTO opaque VALUES (1)",
        "UPDATE report SET a = 1",
        "DELETE FROM gone",
        "INSERT INTO sums VALUES (restock(1))",
        "INSERT INTO sums VALUES (shop.abs (1))",
        "INSERT INTO sums TABLE report",
        "UPDATE sums JOIN stock ON `restock`() SET total = 1",
        "DELETE FROM sums WHERE EXISTS ((SELECT 1 FROM stock, (price, report)) UNION (SELECT 2))",
        "INSERT INTO sums SELECT (WITH report AS (SELECT 1) TABLE report) FROM report",
        "SELECT `shop`.`restock`(1)",
        "DO restock()",
        "CREATE TABLE copy (a INT, KEY k (a)) AS (SELECT 1) UNION (SELECT restock())",
        "CREATE TABLE copy SELECT * FROM report"
      })
  void aWriteThatCanReachAnyTableIsAGapOnAll(String sql) {
    assertThat(shop.summary(sql)).isEqualTo("GapOnAll");
  }

  @Test
  void aPlainCreateSelectHasNoEffect() {
    assertThat(shop.summary("CREATE TABLE copy (KEY k (n)) SELECT MAX(n) n FROM stock")).isEmpty();
  }

  @Test
  void ptTableChecksumWritesOnlyItsOwnTable() {
    String sql =
        """
        REPLACE INTO `percona`.`checksums` (db, tbl, chunk, this_cnt, this_crc)
        SELECT 'shop', 'stock', '1', COUNT(*) AS cnt, COALESCE(LOWER(CONV(BIT_XOR(CAST(CRC32(
          CONCAT_WS('#', `id`, convert(`n` using utf8mb4), UNIX_TIMESTAMP(`n`), CONCAT(ISNULL(`n`))))
          AS UNSIGNED)), 10, 16)), 0) AS crc
        FROM `shop`.`stock` FORCE INDEX(`PRIMARY`)
        WHERE ((`id` >= '1')) AND ((`id` <= '9')) /*checksum chunk*/""";

    assertThat(shop.summary(sql)).isEqualTo("Writes checksums");
  }

  @Test
  void theRdsHeartbeatNeedsNoLookUp() {
    shop.down = true;
    String sql =
        "INSERT INTO mysql.rds_heartbeat2(id, value) values (1,17) ON DUPLICATE KEY UPDATE value = 17";

    assertThat(shop.summary(sql)).isEqualTo("Writes rds_heartbeat2");
  }

  @Test
  void aFailedLookUpThrowsAndCanBeRetried() {
    shop.down = true;
    assertThatThrownBy(() -> shop.summary("DELETE FROM sums")).isInstanceOf(CaptureException.class);

    shop.down = false;
    assertThat(shop.summary("DELETE FROM sums")).isEqualTo("Writes sums");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          use `shop`; DROP TRIGGER IF EXISTS g                       | GapOnAll
          use "other"; drop view a, SHOP.Sums                        | GapOnAll
          use `shop`; DROP TABLE `a`,`totals` /* generated */        | GapOnAll
          DROP DATABASE shop                                         | GapOnAll
          use shop; RENAME TABLE a TO b, sums TO old                 | GapOnAll
          use shop; ALTER TABLE sums ADD a INT, RENAME AS old        | GapOnAll
          use shop; ALTER TABLE sums COMMENT 'a\\', RENAME old       | GapOnAll
          use shop; DROP VIEW é                                      | GapOnAll
          DROP VIEW nowhere                                          | GapOnAll
          use shop; ALTER TABLE price DROP FOREIGN KEY k             | Writes sums price
          use shop; ALTER TABLE currency DROP CONSTRAINT k           | Writes sums price
          use shop; DROP TABLE supplier                              | Writes sums stock
          use shop; ALTER TABLE a RENAME currency                    | Writes sums price
          use shop; DROP TRIGGER other.g                             | Writes sums
          use other; DROP TABLE sums                                 | Writes sums
          use shop; DROP TEMPORARY TABLE sums                        | Writes sums
          use shop; ALTER TABLE sums RENAME COLUMN a TO b, DROP c    | Writes sums
          use shop; ALTER TABLE price COMMENT 'DROP FOREIGN KEY k'   | Writes sums
          """)
  void laterDdlWidensAWriteOnlyIfItCanHideASideEffect(String listed, String effect) {
    shop.removals.addAll(Removal.in(listed.getBytes(UTF_8)));

    assertThat(shop.summary("REPLACE INTO sums SELECT * FROM totals")).isEqualTo(effect);
  }

  @Test
  void endlessNestingIsAGapAndNoStackOverflow() {
    assertThat(shop.summary("DELETE FROM sums WHERE " + "(".repeat(100_000))).isEqualTo("GapOnAll");
  }
}
