package io.sharedcapture.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(TestServers.class)
class PatternCommandsIT {
  private Workshop work;

  @BeforeEach
  void createTables(ServerPair servers) {
    work = new Workshop(servers);
    work.source("CREATE TABLE t (id INT PRIMARY KEY) SELECT 1 AS id", "CREATE TABLE tmp_t LIKE t");
  }

  @Test
  void aMirrorOfAPatternTakesOverNamedTablesAndPrintsTheSameLinesForEach() {
    try (Invocation named = work.run("mirror --table $.t")) {
      named.prints(".t streaming");
    }
    work.source("CREATE TABLE keyless (v INT)", "INSERT INTO t VALUES (2)");
    try (Invocation mirror = work.run("mirror --table $.* --exclude $.tmp_* --follow-schema")) {
      mirror.prints(work.shop + ".t streaming").prints(work.shop + ".keyless stopped: ");
      work.source("CREATE TABLE late (id INT PRIMARY KEY) SELECT 1 AS id");
      mirror.prints(work.shop + ".late streaming");
      assertThat(mirror.out()).hasLineCount(3);
      assertThat(work.run("compare --table $.* --exclude $.tmp_*,$.keyless").exits(0).out())
          .contains(".late equal: 1 row", ".t equal: 2 rows")
          .hasLineCount(2);

      assertThat(work.run("status").exits(0).out()).contains("[TABLE_UNSUPPORTED]");
      // After DDL in its database a refused table is tried again, and is pending meanwhile.
      Pattern summary = Pattern.compile("\\.\\* .* 2 streaming, 1 refused +running");
      Await.until(
          "the status sums it up", () -> summary.matcher(work.run("status").exits(0).out()).find());
      assertThat(work.run("status $.l*").exits(0).out())
          .contains(".late ")
          .doesNotContain("keyless");
      assertThat(work.run("status --json").exits(0).out())
          .contains("\"exclusions\":[\"" + work.shop + ".tmp_*\"]");
      work.run("status --check").exits(1).prints(".keyless: ");
      work.run("status --check $.t").exits(0);
      work.run("status --check $.typo").exits(2);

      work.run("reload $.*").exits(0);
      mirror.prints(".late streaming", 2);
      work.source("DROP TABLE late, keyless");
      mirror.prints(".late ended: ");
      Await.until(
          "all is well", () -> work.run("status --json").exits(0).out().contains("\"alarms\":[]"));
    }
  }

  @Test
  void aPatternIsSubscribedReadAndRemovedByItsName() {
    try (Invocation reader = work.run("mirror --table $.none_*").prints("No table matches")) {
      work.run("subscribe all $.* --exclude *.tmp_t").exits(0).prints("but *.tmp_t: 1 ");
      try (Invocation tail = work.run("tail all --consume").prints("LOAD_ENDED")) {
        work.run("unsubscribe all").exits(0).prints("all ended");
        tail.exits(0);
      }
      work.run("drop all").exits(0).prints("all dropped");
      work.run("compare --table $.none_*").exits(3).prints("No table matches");
      work.run("subscribe one $.t --exclude $.u").exits(2);
      assertThat(reader.out()).isEmpty();
    }
  }
}
