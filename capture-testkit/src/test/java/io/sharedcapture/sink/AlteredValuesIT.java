package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sharedcapture.change.RawText;
import io.sharedcapture.change.Row;
import io.sharedcapture.compare.Comparison;
import io.sharedcapture.compare.TableComparer;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Values and names that a server or the driver would change if they were written plainly. */
@ExtendWith(TestServers.class)
class AlteredValuesIT {
  private Mirror mirror;

  @BeforeEach
  void start(ServerPair servers) {
    mirror = new Mirror(servers);
  }

  @AfterEach
  void close() {
    mirror.close();
  }

  @Test
  void aRealWithMoreDigitsThanItsColumnDeclaresKeepsThemAlsoAsAKey() {
    String copy = "INSERT INTO %s SELECT id + %s, f, d, u, '[1]' FROM plain";
    mirror.source(
        "CREATE TABLE plain (id INT, f FLOAT, d DOUBLE, u DOUBLE UNSIGNED)",
        """
        INSERT INTO plain VALUES (1, 3.14159, 3.1416, 0.001), (2, 3.14, 1e20, 1), (3, -1e9, -0e0, 2),
          (4, 3.14158, NULL, 1e300), (5, 1.5, 2.5, 3.5)""",
        """
        CREATE TABLE t (id INT PRIMARY KEY, f FLOAT(7,2), d DOUBLE(12,2), u DOUBLE(5,1) UNSIGNED,
          j JSON)""",
        "CREATE TABLE keyed LIKE t",
        "ALTER TABLE keyed DROP PRIMARY KEY, ADD PRIMARY KEY (f, id)",
        copy.formatted("t", 0),
        copy.formatted("keyed", 0));
    mirror.follow(mirror.sink(), "t", "keyed");
    mirror.assertEqual("t", "keyed");

    for (String table : new String[] {"t", "keyed"}) {
      mirror.source(copy.formatted(table, 10));
      mirror.settle();
      mirror.source("UPDATE " + table + " SET j = '[2]'", "DELETE FROM " + table + " WHERE id = 4");
    }
    mirror.assertEqual("t", "keyed");

    mirror.capture.reload("keyed");
    mirror.assertEqual("keyed");
    assertThat(mirror.read("SELECT CAST(d AS DOUBLE) FROM $.t WHERE id = 11"))
        .containsExactly("3.1416");
    assertThat(compare("keyed").verdict()).isEqualTo(Comparison.Verdict.EQUAL);
  }

  @Test
  void membersThatShareTheirTextKeepTheirNumbersThroughBulkUpdates() {
    String[] create = {
      "SET sql_mode = ''",
      "CREATE TABLE t (id INT PRIMARY KEY, s SET('', 'b'), e ENUM('a', 'A', '1'))"
    };
    mirror.source(create);
    mirror.target(create);
    mirror.source("INSERT INTO t VALUES (1, 2, 3), (2, 0, 3), (3, 0, 3), (4, 2, 1)");
    mirror.follow(mirror.sink(), "t");

    mirror.source("SET sql_mode = ''", "UPDATE t SET s = id % 4, e = id - 1");

    mirror.assertEqual("t");
  }

  @Test
  void aColumnThatIsAddedWithALabelThatIsNoTextIsNeverCutShort() {
    mirror.source("CREATE TABLE t (id INT PRIMARY KEY) CHARSET utf8mb4");
    mirror.follow(mirror.sink().followingSchema(), "t");

    mirror.source("ALTER TABLE t ADD e ENUM('tea', x'636166E9')", "INSERT INTO t VALUES (1, 2)");
    mirror.assertEqual("t");
    assertThat(mirror.read("SELECT HEX(e) FROM $.t")).containsExactly("636166E9");
  }

  @Test
  void labelsThatAreNoTextInTheirCharacterSetKeepTheirBytes() {
    mirror.source(
        "CREATE TABLE t (id INT PRIMARY KEY, e ENUM('thé', 'café'), s SET('ü', 'x')) CHARSET latin1",
        "INSERT INTO t VALUES (1, 'café', 'ü')");
    mirror.follow(mirror.sink().followingSchema(), "t");

    mirror.source(
        "ALTER TABLE t CONVERT TO CHARACTER SET utf8mb4",
        "ALTER TABLE t ADD b ENUM('a', x'FF') CHARSET binary DEFAULT x'FF'",
        "INSERT INTO t VALUES (2, 1, 1, 1)");
    mirror.settle();
    mirror.source("INSERT INTO t VALUES (3, 1, 3, 2)", "UPDATE t SET s = 3");

    mirror.assertEqual("t");
    assertThat(mirror.read("SELECT HEX(e), HEX(s), HEX(b) FROM $.t"))
        .containsExactly("636166E9 FC2C78 FF", "7468E9 FC2C78 61", "7468E9 FC2C78 FF");
    assertThat(compare("t").verdict()).isEqualTo(Comparison.Verdict.EQUAL);
  }

  @Test
  void aLabelThatIsNoTextIsRawInARowAndDiffersFromItsBeginning() {
    String create =
        "CREATE TABLE t (id INT, e ENUM('tea', %s), s SET(%s, 'x'), PRIMARY KEY (id, s))";
    mirror.source(create.formatted("x'636166E9'", "x'FC'"), "INSERT INTO t VALUES (1, 2, 3)");
    mirror.target(create.formatted("'caf'", "x'FC'"), "INSERT INTO t VALUES (1, 2, 3)");

    Row key = compare("t").differences().get(0).key();
    assertThat(key.get("s")).isEqualTo(new RawText("utf8mb4", new byte[] {(byte) 0xFC, ',', 'x'}));
    assertThat(key.getInt("s")).isEqualTo(3);
    assertThatThrownBy(() -> key.getSet("s")).hasMessageContaining("not text");
    assertThatThrownBy(() -> key.getString("s")).hasMessageContaining("no Unicode character");
  }

  @Test
  void namesThatMeanSomethingToTheDriverAreLoadedWrittenAndCompared() {
    String table = "{call t}?'%s";
    String quoted = "`" + table + "`";
    mirror.source(
        """
        CREATE TABLE %s (`{d '?'}` INT, `a\\` VARCHAR(9), `{caller}` INT, `"?%%d:ids` JSON,
          `/* ``{fn x} -- #` ENUM('{oj ?}', '''', '🙂') DEFAULT '🙂', `$1{` FLOAT(5,2) DEFAULT 1.5,
          `{escape '}` TEXT, PRIMARY KEY (`{d '?'}`, `a\\`), UNIQUE KEY `{ts ?}` (`{caller}`))"""
            .formatted(quoted),
        "INSERT INTO " + quoted + " VALUES (1, '{d ?}', 1, JSON_ARRAY(1.5), 1, 1, '{fn now()}')");
    mirror.capture.subscribe(SubscriptionRequest.of("odd", new TableName(mirror.db, table)));
    mirror.start(mirror.sink().followingSchema());
    mirror.settle();
    mirror.source(
        "INSERT INTO " + quoted + " VALUES (2, '?', 2, NULL, 2, 2, ''), (3, '', 3, '1', 3, 3, '')",
        "ALTER TABLE " + quoted + " ADD `{ts}?` INT",
        "UPDATE " + quoted + " SET `{caller}` = -`{caller}`",
        "DELETE FROM " + quoted + " LIMIT 1");
    mirror.settle();
    mirror.capture.reload("odd");
    mirror.settle();

    assertThat(mirror.status("odd").problem()).isEmpty();
    assertThat(compare(quoted).verdict()).isEqualTo(Comparison.Verdict.EQUAL);
    mirror.target("UPDATE " + quoted + " SET `{caller}` = 9 LIMIT 1");
    assertThat(compare(quoted).differences()).hasSize(1);
  }

  private Comparison compare(String table) {
    return TableComparer.between(mirror.servers.source().url(), mirror.servers.state().url())
        .withChunkRows(2)
        .withCatchUp(timeout -> {})
        .compare(mirror.db + "." + table, mirror.db + "." + table);
  }
}
