package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** When the table sink is loaded again, and when it repeats a statement instead. */
@ExtendWith(TestServers.class)
class StaleCopyIT {
  private Mirror mirror;

  @BeforeEach
  void open(ServerPair servers) {
    mirror = new Mirror(servers);
    mirror.source(
        "CREATE TABLE t (id INT PRIMARY KEY, n INT, v VARCHAR(9), s TIMESTAMP NULL, d DATETIME)",
        "INSERT INTO t VALUES (1, 5, 'a', '2020-01-02 03:04:05', '2021-06-07 08:09:10'), (2, 0, 'b', NULL, NULL)");
  }

  @AfterEach
  void close() {
    mirror.close();
  }

  @Test
  void whatChangesNoOldRowIsRepeatedWithoutALoadThoughTheConnectionDies() {
    mirror.source("CREATE TABLE p (id INT PRIMARY KEY)", "INSERT INTO p VALUES (0), (5)");
    mirror.follow(WatchedSink.dying(mirror.sink().followingSchema()), "t");
    for (String statements :
        List.of(
            "ALTER TABLE t ADD FOREIGN KEY (n) REFERENCES p (id) ON DELETE CASCADE",
            "ALTER TABLE t ADD loud VARCHAR(20) AS (CONCAT(UPPER(v), id)) AFTER id, ADD KEY (loud)",
            "INSERT INTO t (id, v) VALUES (3, 'c')",
            "SET time_zone = '+05:30'; ALTER TABLE t MODIFY s DATETIME, MODIFY d TIMESTAMP(3) NULL",
            "SET time_zone = '+00:00'; ALTER TABLE t MODIFY d DATETIME(3)",
            "SET sql_mode = ''; ALTER TABLE t ADD x INT, ALGORITHM = COPY")) {
      mirror.source(statements.split("; ", -1));
      mirror.assertEqual("t");
      assertThat(generation()).as(statements).isOne();
    }
    assertThat(mirror.read("SHOW CREATE TABLE $.t").get(0)).doesNotContain("GENERATED");
  }

  @Test
  void whatTheCopyCannotRepeatIsLoaded() {
    mirror.follow(mirror.sink().followingSchema(), "t");
    mirror.source("ALTER TABLE t ADD initial CHAR(1) AS (CONCAT(v, v))");
    mirror.assertEqual("t");
    assertThat(generation()).as("the copy refuses to cut a value short").isEqualTo(2);

    mirror.source(
        "SET sql_mode = 'ALLOW_INVALID_DATES'",
        "UPDATE t SET d = '2023-02-31'",
        "SET sql_mode = ''",
        "ALTER TABLE t FORCE, ALGORITHM = COPY");
    mirror.assertEqual("t");
    assertThat(generation()).as("an invalid date became zero").isEqualTo(3);
  }

  @Test
  void changesBetweenStaleRowsAndTheirLoadAreNoDrift() {
    mirror.follow(WatchedSink.dying(mirror.sink().followingSchema()), "t");
    mirror.whileNothingReads(
        () ->
            mirror.source(
                "CREATE TABLE t_new (id INT PRIMARY KEY, n INT UNIQUE, w TEXT)",
                "INSERT INTO t_new VALUES (2, 5, 'x'), (7, 7, 'y')",
                "RENAME TABLE t TO t_old, t_new TO t",
                "INSERT INTO t VALUES (1, 0, 'z')",
                "UPDATE t SET n = 8 WHERE id = 7",
                "ALTER TABLE t ADD seen DATETIME(6) DEFAULT CURRENT_TIMESTAMP(6)",
                "DELETE FROM t WHERE id = 2"));
    mirror.assertEqual("t");
    assertThat(generation()).isEqualTo(2);
    assertThat(mirror.store.skippedChanges()).isEmpty();
  }

  @Test
  void aCopyOfChangesOnlyStopsUntilItsReloadIsAskedFor() {
    mirror.source("TRUNCATE t");
    mirror.capture.subscribe(mirror.request("t").changesOnly());
    mirror.start(mirror.sink().followingSchema().initializedTarget());
    mirror.source(
        "INSERT INTO t (id) VALUES (1)",
        "ALTER TABLE t ADD seen DATETIME DEFAULT CURRENT_TIMESTAMP");

    assertThat(mirror.problem("t").remedy()).contains("Reload");
    assertThat(generation()).isOne();
    mirror.capture.reload("t");
    mirror.await(() -> mirror.status("t").state() == ConsumerStatus.State.STREAMING);
    mirror.assertEqual("t");
  }

  private long generation() {
    return mirror.store.subscription("t").orElseThrow().generation();
  }
}
