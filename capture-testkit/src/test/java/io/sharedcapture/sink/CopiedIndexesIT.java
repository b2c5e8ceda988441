package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Statements whose text does not tell what becomes of the indexes. */
@ExtendWith(TestServers.class)
class CopiedIndexesIT {
  private Mirror mirror;

  @BeforeEach
  void open(ServerPair servers) {
    mirror = new Mirror(servers);
  }

  @AfterEach
  void close() {
    mirror.close();
  }

  @Test
  void theCopyHasTheIndexesThatTheServerMadeOfEachStatement() {
    mirror.source(withForeignKeys());
    mirror.follow(mirror.sink().followingSchema(), "t");
    for (String statement : migrations()) {
      mirror.source(statement);
      assertSameIndexes();
    }
  }

  @Test
  void aReaderThatIsBehindPassesNoIndexOnThatWouldStopTheCopy() {
    mirror.source(withForeignKeys());
    mirror.follow(mirror.sink().followingSchema(), "t");
    mirror.whileNothingReads(() -> mirror.source(migrations().toArray(String[]::new)));

    assertSameIndexes();
  }

  private static String[] withForeignKeys() {
    return new String[] {
      "CREATE TABLE parent (id INT PRIMARY KEY, code VARCHAR(20) UNIQUE)",
      """
      CREATE TABLE t (id INT PRIMARY KEY, p INT, n INT, code VARCHAR(20), note VARCHAR(20),
        FULLTEXT (note), FOREIGN KEY (p) REFERENCES parent (id),
        CONSTRAINT first FOREIGN KEY (code) REFERENCES parent (code))""",
      "INSERT INTO parent VALUES (1, 'a')",
      "INSERT INTO t VALUES (1, 1, 1, 'a', 'x')"
    };
  }

  private static List<String> migrations() {
    return List.of(
        "ALTER TABLE t ADD UNIQUE (p, n)",
        "ALTER TABLE t ADD UNIQUE (note)",
        "ALTER TABLE t ADD INDEX keep (p, id)",
        "ALTER TABLE t DROP INDEX p, DROP INDEX note_2",
        "INSERT INTO t VALUES (2, 1, 1, 'a', 'x')",
        "ALTER TABLE t DROP FOREIGN KEY first",
        "ALTER TABLE t ADD CONSTRAINT second FOREIGN KEY (code) REFERENCES parent (code)",
        "CREATE INDEX by_code ON t (code)",
        "ALTER TABLE t DROP FOREIGN KEY second, DROP INDEX by_code",
        "ALTER TABLE t MODIFY code VARCHAR(1000)",
        "ALTER TABLE t ADD INDEX (n)",
        "ALTER TABLE t DROP note, RENAME INDEX n TO by_n");
  }

  private void assertSameIndexes() {
    mirror.assertEqual("t");
    assertThat(mirror.indexes(mirror.servers.state(), "t"))
        .isEqualTo(
            mirror.indexes(mirror.servers.source(), "t").stream()
                .filter(index -> !index.get(0).equals("note"))
                .toList());
    assertThat(mirror.store.subscription("t").orElseThrow().generation()).isOne();
  }
}
