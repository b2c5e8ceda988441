package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.error.Reason;
import io.sharedcapture.sink.Copies.Make;
import io.sharedcapture.testkit.server.PostgresServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestPostgres;
import io.sharedcapture.testkit.server.TestServers;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Batches whose statements are written while the target still runs earlier ones. */
@ExtendWith({TestServers.class, TestPostgres.class})
class LargeBatchesIT {
  private static final String[] TABLES = {"a", "b", "c"};

  private final Mirror mirror;
  private final PostgresServer postgres;

  LargeBatchesIT(ServerPair servers, PostgresServer postgres) {
    mirror = new Mirror(servers);
    this.postgres = postgres;
  }

  @AfterEach
  void close() {
    mirror.close();
  }

  @ParameterizedTest
  @EnumSource
  void aRowThatIsMissingInTheLastStatementStopsItsTableAlone(Make make) {
    Copies copies = loaded(make);
    copies.run("DELETE FROM c WHERE id = 2999");
    changeAllInOneTransaction();

    assertThat(mirror.problem("c").reason()).isEqualTo(Reason.TARGET_DRIFT);
    copies.assertEqual("a", "b");
    assertThat(copies.read("SELECT COUNT(*), SUM(n) FROM $.c")).containsExactly("2999 0");
  }

  @ParameterizedTest
  @EnumSource
  void aStatementThatFailsWhileALaterTableIsBeingWrittenStopsItsOwnTable(Make make) {
    Copies copies = loaded(make);
    copies.run("ALTER TABLE a ADD CONSTRAINT small CHECK (n < 2999)");
    changeAllInOneTransaction();

    assertThat(mirror.problem("a").reason()).isEqualTo(Reason.TARGET_UNFIT);
    copies.assertEqual("b", "c");
    assertThat(copies.read("SELECT COUNT(*), SUM(n) FROM $.a")).containsExactly("3000 0");
  }

  private Copies loaded(Make make) {
    Copies copies = new Copies(make, mirror, postgres);
    for (String table : TABLES) {
      mirror.source(
          "CREATE TABLE " + table + " (id INT PRIMARY KEY, n INT)",
          "SET cte_max_recursion_depth = 3000",
          "INSERT INTO %s WITH RECURSIVE s (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM s WHERE id < 3000) SELECT id, 0 FROM s"
              .formatted(table));
    }
    mirror.follow(copies.sink(), TABLES);
    return copies;
  }

  private void changeAllInOneTransaction() {
    mirror.source(
        "START TRANSACTION",
        "UPDATE a SET n = id",
        "DELETE FROM b WHERE id % 3 = 0",
        "UPDATE b SET n = id",
        "UPDATE c SET n = id",
        "COMMIT");
  }
}
