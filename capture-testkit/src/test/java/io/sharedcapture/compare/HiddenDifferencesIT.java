package io.sharedcapture.compare;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Differences that a SELECT of both tables does not show. */
@ExtendWith(TestServers.class)
class HiddenDifferencesIT {
  private ServerPair servers;
  private Twins twins;

  @BeforeEach
  void createDatabases(ServerPair servers) {
    this.servers = servers;
    twins = new Twins(servers);
  }

  @Test
  void anIndexOnAVirtualColumnThatWasComputedInAnotherTimeZoneDiffers() {
    twins.both(
        """
        CREATE TABLE t (id INT PRIMARY KEY, at TIMESTAMP, day DATE AS (DATE(at)), KEY (day),
          twice INT AS (2 * id), KEY (at, twice) INVISIBLE)""");
    String insert =
        "INSERT INTO t (id, at) VALUES (1, FROM_UNIXTIME(%s)), (2, FROM_UNIXTIME(%s)), (3, NULL)"
            .formatted(3600, 23 * 3600);
    twins.source("SET time_zone = '+08:00'", insert);
    twins.target("SET time_zone = '+00:00'", insert);

    assertThat(Twins.keys(twins.compare().differences())).containsExactly("CHANGED [2]");
  }

  @Test
  void aCharacterThatUnicodeLacksDiffersFromAQuestionMark() {
    twins.source(
        "CREATE TABLE t (id INT PRIMARY KEY, a VARCHAR(9) CHARSET cp1250, b TEXT CHARSET utf16)",
        "INSERT INTO t VALUES (1, x'81', ''), (2, 'é?', '?é')");
    twins.target(
        "CREATE TABLE t (id INT PRIMARY KEY, a VARCHAR(9), b TEXT) CHARSET utf8mb4",
        "INSERT INTO t VALUES (1, '?', ''), (2, 'é?', '?é')");

    assertThat(Twins.keys(twins.compare().differences())).containsExactly("CHANGED [1]");
  }

  @Test
  void labelsThatAreOneCharacterInUnicodeDifferByTheirBytes() {
    String create = "CREATE TABLE t (id INT PRIMARY KEY, e ENUM('a', x'%s') CHARSET cp932)";
    twins.source(create.formatted("8790"));
    twins.target(create.formatted("81E0"));
    twins.both("INSERT INTO t VALUES (1, 1), (2, 2)");

    assertThat(Twins.keys(twins.compare().differences())).containsExactly("CHANGED [2]");
  }

  @Test
  void digitsAndTypesThatAreNotPrintedDifferWhateverTheSessionsDefaults() {
    twins.both(
        "CREATE TABLE t (id VARCHAR(9) PRIMARY KEY, f FLOAT, j JSON)",
        Twins.numbers("t", "CONCAT(n, CHAR(92)), 3.14, JSON_ARRAY(1, 2, 3, 4, 5, 1.5)", 30));
    twins.source(
        "UPDATE t SET f = 3.14159 WHERE id LIKE '7_'",
        "UPDATE t SET j = NULL WHERE id LIKE '9_'",
        "UPDATE t SET j = '[1, 2, 3, 4, 5, 1.5]' WHERE id LIKE '9_'");
    twins.both("ALTER TABLE t MODIFY f FLOAT(7,2)");
    String odd =
        "&sessionVariables=sql_mode='NO_BACKSLASH_ESCAPES,ANSI,PAD_CHAR_TO_FULL_LENGTH',"
            + "sql_select_limit=1,group_concat_max_len=4,max_join_size=1,autocommit=0,"
            + "cte_max_recursion_depth=1,sql_quote_show_create=0";

    Comparison found =
        TableComparer.between(servers.source().url() + odd, servers.state().url() + odd)
            .withChunkRows(7)
            .withCatchUp(timeout -> {})
            .compare(twins.pair());

    assertThat(Twins.keys(found.differences()))
        .containsExactlyInAnyOrder("CHANGED [7\\]", "CHANGED [9\\]");
  }
}
