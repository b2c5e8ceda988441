package io.sharedcapture.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.compare.Comparison;
import io.sharedcapture.compare.TableComparer;
import io.sharedcapture.compare.TablePair;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Random edits of JSON values, which the source logs as differences. */
@ExtendWith(TestServers.class)
class PartialJsonIT {
  private static final int COLUMNS = 9;
  private static final String DOCUMENT =
      """
      JSON_OBJECT('a', JSON_ARRAY(1, -2, 70000, -70000, 'x', JSON_OBJECT('b', 1.50), JSON_ARRAY(5, 6)),
        'b', JSON_OBJECT('a', JSON_ARRAY(), '', NULL, 'é', DATE '2020-01-02'), 'a b', 1e300,
        'pad', REPEAT('p', IF(id = 3, 70000, 2000)))""";
  private static final List<String> STEPS =
      List.of(
          ".a",
          ".a",
          ".a",
          ".b",
          ".b",
          ".zz",
          ".é",
          ".\"\"",
          ".\"a b\"",
          ".\"😀[.\"",
          ".\"q\\\"\\\\\\n\\u0001$1\"",
          "[0]",
          "[0]",
          "[1]",
          "[5]",
          "[6]",
          "[99]",
          "[last]",
          "[last-1]",
          "[last-99]");
  private static final List<String> VALUES =
      List.of(
          "-7",
          "100000",
          "CAST(3000000000 AS UNSIGNED)",
          "-9223372036854775808",
          "2.50",
          "1e-7",
          "TRUE",
          "NULL",
          "'ü😀'",
          "REPEAT('v', 200)",
          "TIME '-01:02:03'",
          "x'00ff'",
          "JSON_ARRAY(1, JSON_ARRAY(id, 'y'))",
          "JSON_OBJECT('a', id, 'b', JSON_OBJECT())");

  private final Random random = new Random(Long.getLong("sharedcapture.json.seed", 1));

  @Test
  void everyEditArrivesAsTheWholeValueThatTheSourceHas(ServerPair servers) throws SQLException {
    try (Mirror mirror = new Mirror(servers);
        Connection connection = servers.source().connect(mirror.db)) {
      mirror.source(
          "CREATE TABLE t (id INT PRIMARY KEY, "
              + each("j%1$d JSON, n%1$d INT")
              + ", KEY ((CAST(j0->'$.tags' AS UNSIGNED ARRAY))))",
          "INSERT INTO t (id) VALUES (1), (2), (3), (4)");
      mirror.follow(mirror.sink(), "t");
      Sql sql = new Sql(connection);
      sql.execute("SET binlog_row_value_options = PARTIAL_JSON");
      List<String> start =
          servers.source().query("SHOW BINARY LOGS").stream()
              .reduce((older, newer) -> newer)
              .orElseThrow();

      for (int round = 0; round < Integer.getInteger("sharedcapture.json.rounds", 3); round++) {
        sql.execute(
            "UPDATE t SET "
                + each("j%d = DOCUMENT").replace("DOCUMENT", DOCUMENT)
                + " WHERE id < 4");
        for (int i = 0; i < 30; i++) {
          sql.execute("UPDATE t SET n3 = " + i + ", " + edit() + ", " + edit() + ", " + edit());
        }
        mirror.assertEqual("t");
      }

      TableName table = new TableName(mirror.db, "t");
      assertThat(
              TableComparer.between(servers.source().url(), servers.state().url())
                  .compare(TablePair.of(table, table))
                  .verdict())
          .isEqualTo(Comparison.Verdict.EQUAL);
      assertThat(
              servers
                  .source()
                  .query(
                      "SHOW BINLOG EVENTS IN '%s' FROM %s LIMIT 200"
                          .formatted(start.get(0), start.get(1))))
          .anyMatch(event -> event.contains("Update_rows_partial"));
    }
  }

  private String edit() {
    String column = "j" + random.nextInt(COLUMNS);
    String value = column;
    for (int i = random.nextInt(4); i >= 0; i--) {
      String function = any(List.of("JSON_SET", "JSON_SET", "JSON_REPLACE", "JSON_REMOVE"));
      String path = "$" + any(STEPS.subList(0, 11));
      for (int depth = random.nextInt(3); depth > 0; depth--) {
        path += any(STEPS);
      }
      value =
          "%s(%s, '%s'%s)"
              .formatted(
                  function,
                  value,
                  path.replace("\\", "\\\\"),
                  function.equals("JSON_REMOVE") ? "" : ", " + any(VALUES));
    }
    return column + " = " + value;
  }

  private String any(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private static String each(String format) {
    return IntStream.range(0, COLUMNS)
        .mapToObj(format::formatted)
        .collect(Collectors.joining(", "));
  }
}
