package io.sharedcapture.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.flink.internal.table.CascadeSteps;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A server that does not log what its foreign keys do, and rows that are kept in RocksDB. */
@Tag("external")
@ExtendWith(TestServers.class)
class CascadesIT {
  @RegisterExtension static final MiniClusterExtension CLUSTER = Cluster.extension();

  private static final String SUMS =
      "SELECT item_kind, baker, SUM(amount) FROM $.items GROUP BY item_kind, baker";

  @Test
  void sumsFollowDirectCascadesAtOnceAndOthersByAReload(ServerPair servers) {
    try (MySqlServer source = MySqlServer.start("--loose-innodb-native-foreign-keys=ON");
        Bakery bakery = new Bakery(source, servers.state())) {
      bakery.tables("numbers");
      bakery.fill("numbers", 1, 20_000);
      bakery.sql(
          "CREATE TABLE shops (id INT PRIMARY KEY)",
          "CREATE TABLE bakers (name VARCHAR(9) PRIMARY KEY)",
          "CREATE TABLE orders (id INT PRIMARY KEY, shop INT, FOREIGN KEY (shop) REFERENCES shops (id) ON DELETE CASCADE)",
          """
          CREATE TABLE items (id INT PRIMARY KEY, item_kind VARCHAR(9), amount INT, ordered INT, baker VARCHAR(9),
            FOREIGN KEY (ordered) REFERENCES orders (id) ON DELETE CASCADE ON UPDATE CASCADE,
            FOREIGN KEY (baker) REFERENCES bakers (name) ON DELETE SET NULL ON UPDATE CASCADE)""",
          "INSERT INTO shops VALUES (0), (1)",
          "INSERT INTO bakers VALUES ('ann'), ('bob'), ('rene')",
          "INSERT INTO orders SELECT id, id % 2 FROM numbers WHERE id <= 20",
          "INSERT INTO items SELECT id, kind, amount, IF(id > 1000, 1, id % 20 + 1), IF(id <= 1000, ELT(id % 4, 'ann', 'ANN', 'bob'), NULL) FROM numbers");
      Configuration configuration = Bakery.flink();
      configuration.setString("state.backend.type", "rocksdb");
      StreamTableEnvironment tables = Bakery.sqlOn(configuration);
      tables.executeSql(
          bakery.declare("items", "id INT, item_kind STRING, amount INT, baker STRING", ""));
      var job = bakery.run(tables, SUMS.replace("$.", ""));
      String sums = SUMS.replace("BY item_kind, baker", "BY item_kind, baker, HEX(baker)");

      for (String step :
          List.of(
              "DO 0",
              "DELETE FROM orders WHERE id IN (2, 3)",
              "UPDATE items SET ordered = 5 WHERE ordered = 4",
              "UPDATE orders SET id = 50 WHERE id = 5",
              "DELETE FROM orders WHERE id IN (1, 4, 50)",
              "UPDATE bakers SET name = 'cy' WHERE name = 'bob'",
              "DELETE FROM bakers WHERE name IN ('ann', 'cy')")) {
        bakery.sql(step);
        job.awaitRows(bakery.lines(sums));
      }
      assertThat(bakery.store.subscription("items").orElseThrow().generation()).isOne();

      for (String step :
          List.of(
              "UPDATE items SET baker = 'René' WHERE id < 100",
              "DELETE FROM bakers",
              "DELETE FROM shops WHERE id = 0")) {
        bakery.sql(step);
        job.awaitRows(bakery.lines(sums));
      }
    }
  }

  @Test
  void theCollationsThatAreTakenAsKnownTellPlainAsciiApartButForItsCase(ServerPair servers) {
    String characters =
        "WITH RECURSIVE n (i) AS (SELECT 32 UNION ALL SELECT i + 1 FROM n WHERE i < 126)"
            + " SELECT COUNT(DISTINCT CONVERT(CONCAT('a', CHAR(i USING ascii), 'a') USING %s) COLLATE %s) FROM n";
    List<String> known =
        servers.source().query("SELECT collation_name FROM information_schema.collations").stream()
            .map(row -> row.get(0))
            .filter(CascadeSteps::knows)
            .toList();

    assertThat(known)
        .contains("utf8mb4_0900_ai_ci", "utf8mb4_bin")
        .allSatisfy(
            name ->
                assertThat(
                        servers.source().value(characters.formatted(name.split("_", -1)[0], name)))
                    .isEqualTo(name.endsWith("_ci") ? "69" : "95"));
  }

  @Test
  void aCascadeThatSetsNullInAColumnThatWasNotNullableWhenItsRowsCame(ServerPair servers) {
    try (MySqlServer source = MySqlServer.start("--loose-innodb-native-foreign-keys=ON");
        Bakery bakery = new Bakery(source, servers.state())) {
      bakery.sql(
          "CREATE TABLE shops (id INT PRIMARY KEY)",
          "CREATE TABLE orders (id INT PRIMARY KEY, shop INT NOT NULL)",
          "INSERT INTO shops VALUES (1)",
          "INSERT INTO orders VALUES (7, 1)");
      StreamTableEnvironment tables = Bakery.sqlOn(Bakery.flink());
      tables.executeSql(bakery.declare("orders", "id INT, shop INT", ""));
      var job = bakery.run(tables, "SELECT * FROM orders");
      job.awaitRows(List.of("[7, 1]"));
      bakery.sql(
          "ALTER TABLE orders MODIFY shop INT NULL",
          "ALTER TABLE orders ADD FOREIGN KEY (shop) REFERENCES shops (id) ON DELETE SET NULL",
          "INSERT INTO orders VALUES (8, NULL)");
      job.awaitRows(List.of("[7, 1]", "[8, null]"));
      bakery.sql("DELETE FROM shops");

      job.awaitRows(List.of("[7, null]", "[8, null]"));
    }
  }
}
