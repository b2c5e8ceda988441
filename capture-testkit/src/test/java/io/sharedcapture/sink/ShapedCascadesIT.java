package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.sink.Copies.Make;
import io.sharedcapture.testkit.server.PostgresServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestPostgres;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Cascades that the binlog lacks, on copies in PostgreSQL and on those that are merged or filtered.
 */
@ExtendWith({UnloggedCascades.class, TestPostgres.class})
class ShapedCascadesIT {
  private static final String[] CHAIN = {
    "CREATE TABLE shop (code VARCHAR(9) COLLATE utf8mb4_general_ci PRIMARY KEY)",
    "CREATE TABLE sale (day DATE PRIMARY KEY, shop VARCHAR(9) COLLATE utf8mb4_general_ci, FOREIGN KEY (shop) REFERENCES shop (code) ON DELETE CASCADE ON UPDATE CASCADE)",
    "CREATE TABLE line (id INT PRIMARY KEY, day DATE, FOREIGN KEY (day) REFERENCES sale (day) ON DELETE SET NULL)",
    "INSERT INTO shop VALUES ('a'), ('b'), ('e')",
    "INSERT INTO sale VALUES ('2020-01-01', 'A '), ('2020-01-02', 'B'), ('2020-01-03', 'e')",
    "INSERT INTO line SELECT DAY(day), day FROM sale"
  };

  private final Mirror mirror;
  private final PostgresServer postgres;

  ShapedCascadesIT(ServerPair servers, PostgresServer postgres) {
    mirror = new Mirror(servers);
    this.postgres = postgres;
  }

  @AfterEach
  void close() {
    mirror.close();
  }

  @Test
  void postgresMatchesAsciiUnderTheSourcesCollationAndLoadsWhereItCannotTell() {
    Copies copies = new Copies(mirror, postgres);
    mirror.source(CHAIN);
    mirror.follow(copies.sink(), "sale", "line");

    mirror.source(
        "DELETE FROM shop WHERE code = 'a'", "UPDATE shop SET code = 'it''s' WHERE code = 'b'");
    copies.assertEqual("sale", "line");
    assertThat(mirror.loadsOf("sale") + mirror.loadsOf("line")).isEqualTo(2);

    mirror.source(
        "UPDATE sale SET shop = 'É' WHERE shop = 'e'", "DELETE FROM shop WHERE code = 'e'");
    mirror.await(
        () -> copies.read("SELECT 1 FROM sale, line WHERE line.day IS NOT NULL").size() == 1);
    copies.assertEqual("sale", "line");
  }

  @ParameterizedTest
  @EnumSource
  void aCascadeStaysWithinItsTenant(Make make) {
    Copies copies = new Copies(make, mirror, postgres);
    String other = mirror.db + "_other";
    mirror.source(CHAIN);
    mirror.source(
        Stream.concat(Stream.of("CREATE DATABASE " + other, "USE " + other), Stream.of(CHAIN))
            .toArray(String[]::new));
    Stream.of("sale", "line")
        .forEach(table -> mirror.capture.subscribe("other " + table, other + "." + table));
    mirror.follow(copies.sink().merging("tenant"), "sale", "line");

    mirror.source("DELETE FROM shop WHERE code <> 'b'");
    mirror.settle();

    assertThat(copies.read("SELECT tenant, COUNT(day) FROM $.line GROUP BY tenant ORDER BY tenant"))
        .containsExactly(mirror.db + " 1", other + " 3");
    assertThat(copies.read("SELECT COUNT(*) FROM $.sale")).containsExactly("4");
    assertThat(mirror.loadsOf("line")).isOne();
  }

  @Test
  void aCascadeThroughRowsThatAPredicateLeavesOutStillReachesTheEndOfTheChain() {
    Copies copies = new Copies(Make.MYSQL, mirror, postgres);
    mirror.source(CHAIN);
    mirror.follow(
        copies.sink().where("*.sale", row -> row.getString("shop").equals("B")), "sale", "line");

    mirror.source("DELETE FROM shop WHERE code = 'a'");

    mirror.await(() -> copies.read("SELECT id FROM $.line WHERE day IS NULL").equals(List.of("1")));
    copies.assertEqual("line");
  }
}
