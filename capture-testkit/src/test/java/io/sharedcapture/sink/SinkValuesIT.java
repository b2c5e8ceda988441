package io.sharedcapture.sink;

import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import io.sharedcapture.values.RandomColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random values of every type, as columns and as keys. {@code -Dsink.seeds=50} runs more. */
@ExtendWith(TestServers.class)
class SinkValuesIT {
  private static final String LENIENT =
      "SET sql_mode = 'ALLOW_INVALID_DATES', time_zone = '+00:00'";
  private static final List<String> DRIVER_SETTINGS =
      List.of("", "&useServerPrepStmts=true&sessionVariables=sql_mode=NO_BACKSLASH_ESCAPES");

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("sink.seeds", 2));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyValueArrivesExactlyAndEveryKeyFindsItsRow(int seed, ServerPair servers) {
    Random random = new Random(seed * 7919L);
    int kinds = RandomColumn.kinds(servers.source().isAtLeast(9, 0));
    List<String> tables = new ArrayList<>();
    List<String> before = new ArrayList<>(List.of(LENIENT));
    List<String> inserts = new ArrayList<>(List.of(LENIENT, "BEGIN"));
    for (int i = 0; i < kinds; i++) {
      boolean keyed = i < RandomColumn.KEY_KINDS;
      RandomColumn first = RandomColumn.of(i, random);
      RandomColumn second = RandomColumn.of(random.nextInt(kinds), random);
      String table = "t" + i;
      tables.add(table);
      before.add(
          "CREATE TABLE %s (id INT, n INT, a %s, b %s NULL, PRIMARY KEY (%s))"
              .formatted(
                  table,
                  first.type(),
                  second.type(),
                  !keyed ? "id" : random.nextBoolean() ? "a" : "a, id"));
      before.add(insert(table, 0, first, second));
      inserts.add(insert(table, 20, first, second));
    }
    inserts.add("COMMIT");
    String[] names = tables.toArray(String[]::new);
    try (Mirror mirror = new Mirror(servers)) {
      mirror.source(before.toArray(String[]::new));
      String url = servers.state().url(mirror.db) + DRIVER_SETTINGS.get(seed % 2);
      mirror.follow(MySqlTableSink.into(mirror.pool(url)), names);
      mirror.source(inserts.toArray(String[]::new));
      mirror.settle();
      for (String change :
          List.of(
              "UPDATE %s SET n = 1",
              "UPDATE %s SET n = 2 ORDER BY id DESC LIMIT 1",
              "DELETE FROM %s WHERE id MOD 3 = 0")) {
        mirror.source(tables.stream().map(change::formatted).toArray(String[]::new));
        mirror.settle();
      }
      mirror.assertEqual(names);

      tables.forEach(mirror.capture::reload);
      mirror.assertEqual(names);
    }
  }

  private static String insert(String table, int from, RandomColumn first, RandomColumn second) {
    return IntStream.range(from, from + 20)
        .mapToObj(
            id -> "(" + id + ", 0, " + first.value().get() + ", " + second.value().get() + ")")
        .collect(Collectors.joining(", ", "INSERT IGNORE INTO " + table + " VALUES ", ""));
  }
}
