package io.sharedcapture.core.internal.statement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StatementAnalyzerTest {
  private final Shop shop = new Shop();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          /* clean-up */ truncate STOCK                                | Truncated stock
          TRUNCATE TABLE `shop` . `stock`;                             | Truncated stock
          TRUNCATE other.stock                                         | ~~
          TRUNCATE 1e.stock                                            | ~~
          /*!50100 TRUNCATE*/ /*+ x */ /*!080000 stock */              | Truncated stock
          /* 99999 TRUNCATE stock */                                   | ~~
          DROP TABLE IF EXISTS a, `stock`, shop.price, stock           | Dropped stock, Dropped price
          DROP TEMPORARY TABLE stock                                   | ~~
          DROP /*!40005 TEMPORARY */ TABLE stock                       | ~~
          DROP SCHEMA IF EXISTS SHOP                                   | Dropped stock, Dropped price
          DROP DATABASE stock                                          | ~~
          RENAME TABLE stock TO old                                    | Dropped stock
          RENAME TABLE stock TO old, shadow TO stock                   | Replaced stock
          RENAME TABLE stock TO t, price TO stock, t TO price          | Replaced stock, Replaced price
          RENAME TABLE stock TO t, t TO Stock                          | ~~
          RENAME USER stock TO price                                   | ~~
          ALTER TABLE stock ADD x INT, RENAME AS old                   | Dropped stock
          ALTER TABLE other.shadow RENAME stock                        | Replaced stock
          ALTER TABLE shadow RENAME COLUMN a TO stock                  | ~~
          ALTER TABLE stock RENAME TO stock                            | ~~
          CREATE TABLE stock (id INT)                                  | Replaced stock
          CREATE TEMPORARY TABLE IF NOT EXISTS stock (id INT)          | Replaced stock
          CREATE TABLE IF NOT EXISTS stock LIKE price                  | ~~
          CREATE TABLE copy LIKE stock                                 | Shadow stock
          CREATE UNIQUE INDEX i USING BTREE ON stock (n) LOCK = NONE   | Altered stock
          CREATE INDEX i ON other (n)                                  | ~~
          CREATE SPATIAL REFERENCE SYSTEM 13001 NAME 'x'               | ~~
          DROP INDEX `PRIMARY` ON stock                                | Altered stock
          ALTER TABLE stock TRUNCATE PARTITION a                       | Stale stock
          ALTER TABLE stock ALGORITHM = INPLACE, DROP PARTITION a, b   | Stale stock
          ALTER TABLE stock EXCHANGE PARTITION a WITH TABLE price      | Stale price, Stale stock
          ALTER TABLE other EXCHANGE PARTITION a WITH TABLE price      | Stale price
          ALTER TABLE stock DISCARD TABLESPACE                         | Stale stock
          ALTER TABLE stock IMPORT PARTITION a TABLESPACE              | Stale stock
          ALTER TABLE stock ENGINE = BLACKHOLE                         | Replaced stock
          ALTER TABLE stock ENGINE 'innodb' COMMENT = 'DROP n'         | ~~
          ALTER TABLE stock FROBNICATE                                 | Replaced stock
          ALTER TABLE other FROBNICATE ((( stock '                     | ~~
          REPAIR TABLE other, stock                                    | Stale stock
          OPTIMIZE TABLE stock                                         | ~~
          ANALYZE TABLE stock UPDATE HISTOGRAM ON n                    | ~~
          CREATE DEFINER=`a`@`%` TRIGGER t AFTER INSERT ON stock FOR EACH ROW DELETE FROM price | ~~
          CREATE PROCEDURE p() TRUNCATE stock                          | ~~
          CREATE OR REPLACE VIEW v AS SELECT f(n) FROM stock           | ~~
          GRANT DROP ON stock TO u                                     | ~~
          SET PASSWORD FOR u = 'x'                                     | ~~
          SET DEFAULT ROLE ALL TO u                                    | ~~
          MERGE INTO stock USING price                                 | GapOnAll
          """)
  void aStatementHasItsEffect(String sql, String expected) {
    assertThat(shop.summary(sql)).isEqualTo(expected);
  }

  @Test
  void lineCommentsEndAtTheLinesEnd() {
    assertThat(shop.summary("# price\nDROP TABLE -- price,\n stock")).isEqualTo("Dropped stock");
  }

  @Test
  void theSqlModeDecidesWhereAStringEnds() {
    String sql = "ALTER TABLE other COMMENT 'a\\', RENAME TO stock -- '";

    assertThat(shop.summary(Events.query(sql, 0))).isEmpty();
    assertThat(shop.summary(Events.query(sql, Events.NO_BACKSLASH_ESCAPES)))
        .isEqualTo("Replaced stock");
  }

  @Test
  void aStatementThatFailedPartwayLeavesItsTableInDoubt() {
    QueryEvent event = Events.parse(Events.body("shop", "TRUNCATE stock", 0, 1317));

    assertThat(shop.summary(event)).isEqualTo("Replaced stock");
  }

  @Test
  void transactionControlIsNormalized() {
    assertThat(
            List.of(
                    "BEGIN",
                    "COMMIT",
                    "ROLLBACK",
                    "SAVEPOINT `a``b`",
                    "ROLLBACK TO `A``B`",
                    "XA START X'6A',X'',1",
                    "XA END X'6a',X'',1",
                    "XA COMMIT 'j'",
                    "XA ROLLBACK X'6a',X'01',4294967295")
                .stream()
                .map(sql -> shop.analyze(Events.query(sql))))
        .containsExactly(
            new Statement.Begin(),
            new Statement.Commit(),
            new Statement.Rollback(),
            new Statement.Savepoint("A`B"),
            new Statement.RollbackTo("A`B"),
            new Statement.XaStart("X'6a',X'',1"),
            new Statement.XaEnd(),
            new Statement.XaCommit("X'6a',X'',1"),
            new Statement.XaRollback(Statement.xid(-1, new byte[] {'j'}, new byte[] {1})));
  }

  @Test
  void anyJumbleOfTokensGetsAnAnswerThatQuotesNoValue() {
    List<String> heads =
        List.of("ALTER TABLE stock", "ALTER TABLE stock ADD c", "UPDATE", "DELETE", "CREATE", "XA");
    String[] words =
        """
        ADD DROP MODIFY n id stock , ( ) . = - ' " ` `` /* /*! */ 'secret' X'1' 0x 1.5 .e1 1e 99999999999
        DEFAULT INT ENUM CHAR BIT KEY PRIMARY INDEX ON SET FROM JOIN WITH AS SELECT TABLE START é \\"""
            .split("\\s+", -1);
    Random random = new Random(1);
    for (int i = 0; i < 30_000; i++) {
      StringBuilder sql = new StringBuilder(heads.get(random.nextInt(heads.size())));
      random.ints(random.nextInt(9), 0, words.length).forEach(w -> sql.append(" " + words[w]));
      Statement answer = shop.analyze(Events.query(sql.toString()));
      if (answer instanceof Statement.Effects effects) {
        assertThat(effects.effects().stream().filter(e -> !(e instanceof Effect.Altered)))
            .noneMatch(effect -> effect.toString().contains("'secret'"));
      }
    }
  }
}
