package io.sharedcapture.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.testkit.server.PostgresServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestPostgres;
import io.sharedcapture.testkit.server.TestServers;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith({TestServers.class, TestPostgres.class})
class PostgresCommandsIT {
  private final Workshop work;
  private final PostgresServer postgres;

  PostgresCommandsIT(ServerPair servers, PostgresServer postgres) {
    work = new Workshop(servers);
    this.postgres = postgres;
  }

  @Test
  void aMirrorMakesItsDatabaseAndSchemaAndCompareAndVerifyReadThem() {
    work.environment.put(
        "SHARED_CAPTURE_TARGET",
        "postgres://postgres:hunter2@127.0.0.1:%d/%s?currentSchema=report"
            .formatted(postgres.port(), work.copies));
    work.source(
        "SET sql_mode = ''",
        "CREATE TABLE t (id INT PRIMARY KEY, v INT)",
        "CREATE TABLE odd (id INT PRIMARY KEY, due DATE NOT NULL, xmin TEXT)",
        "INSERT INTO t VALUES (1, 1), (2, 2)",
        "INSERT INTO odd VALUES (1, 0, 'a\\0')");
    String substitutes = " --invalid-dates -infinity --bad-characters ? --rename xmin=x_min";

    try (Invocation mirror = work.run("mirror --table $.*")) {
      mirror.prints(".t streaming").prints(".odd stopped: ").prints("--rename");
    }
    try (Invocation mirror = work.run("mirror --table $.*" + substitutes)) {
      mirror.prints(".odd streaming");
      work.source("INSERT INTO t VALUES (3, 3)");
      assertThat(work.run("compare --table $.*" + substitutes).exits(0).out())
          .contains(".t equal: 3 rows", ".odd equal: 1 row");
      work.run("compare --table $.odd --rename xmin=x_min").exits(1).prints("changed {\"id\":1}");
      postgres.execute(work.copies, "UPDATE report.t SET id = 4 WHERE id = 1");
      assertThat(work.run("compare --table $.t").exits(1).out())
          .contains("missing {\"id\":1}", "extra {\"id\":4}");
      work.run("verify").exits(0).prints("2 target cursors");
      assertThat(mirror.all()).doesNotContain("hunter2");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void tenantsAreMergedAndComparedOneByOne(boolean inPostgres) {
    if (inPostgres) {
      work.environment.put("SHARED_CAPTURE_TARGET", postgres.url(work.copies));
    }
    createTenant("a");
    work.run("mirror --table $_t*.orders").exits(2).prints("--merge");

    try (Invocation mirror = work.run("mirror --table $_t*.orders --merge tenant")) {
      mirror.prints("_ta.orders streaming");
      createTenant("b");
      mirror.prints("_tb.orders streaming");
      work.source("SET sql_log_bin = 0", "DELETE FROM " + work.shop + "_tb.orders");

      assertThat(work.run("compare --table $_t*.orders --merge tenant").exits(1).out())
          .contains("_ta.orders equal: 1 row", "_tb.orders different", "extra {\"id\":1}");
      work.run("compare --table $_ta.orders").exits(3).prints("merged");
    }
  }

  @Test
  void aTargetThatCannotBeUsedIsNamedWithoutItsPassword() {
    work.source("CREATE TABLE t (id INT PRIMARY KEY)");
    String at = "jdbc:postgresql://127.0.0.1:" + postgres.port();

    assertThat(
            List.of(
                work.run("verify --target " + at + "?password=hunter2")
                    .exits(2)
                    .prints("a host and a database"),
                work.run("verify --target " + at + "/x?password=hunter2%").exits(2).prints("%25"),
                work.run("verify --target " + at + "/postgres?user=nobody&password=hunter2")
                    .exits(3)
                    .prints("nobody"),
                work.run("compare --table $.t --at-rest --target " + postgres.url("postgres"))
                    .exits(3)
                    .prints("no table public.t"),
                work.run("mirror --table $.t --invalid-dates null")
                    .exits(2)
                    .prints("for a target in PostgreSQL")))
        .noneMatch(command -> command.all().contains("hunter2"));
  }

  private void createTenant(String name) {
    String database = work.shop + "_t" + name;
    work.source(
        "CREATE DATABASE " + database,
        "CREATE TABLE " + database + ".orders (id INT PRIMARY KEY) SELECT 1 AS id");
  }
}
