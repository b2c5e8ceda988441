package io.sharedcapture.sink;

import io.sharedcapture.testkit.server.ServerPair;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random graphs of foreign keys under random writes, with the source as the judge. */
@ExtendWith(UnloggedCascades.class)
class RandomCascadesIT {
  private static final int TABLES = 5;
  private static final int IDS = 12;
  private static final List<String> ACTIONS = List.of("CASCADE", "CASCADE", "CASCADE", "SET NULL");

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("sharedcapture.cascades.seeds", 2));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theCopiesStayEqual(long seed, ServerPair servers) throws SQLException {
    Random random = new Random(seed);
    String[] tables = IntStream.range(0, TABLES).mapToObj(i -> "t" + i).toArray(String[]::new);
    try (Mirror mirror = new Mirror(servers);
        Connection connection = servers.source().connect(mirror.db);
        Statement source = connection.createStatement()) {
      for (String table : tables) {
        source.execute("CREATE TABLE " + table + " (id INT PRIMARY KEY, a INT UNIQUE, b INT)");
      }
      for (String table : tables) {
        source.execute(
            "ALTER TABLE %s ADD FOREIGN KEY (a) %s".formatted(table, references(random, table)));
        source.execute(
            "ALTER TABLE %s ADD FOREIGN KEY (b) %s".formatted(table, references(random, "")));
      }
      mirror.follow(mirror.sink(), tables);
      connection.setAutoCommit(false);
      for (int round = 0; round < 4; round++) {
        for (int i = 0; i < 250; i++) {
          tryToWrite(source, random);
        }
        connection.commit();
        mirror.assertEqual(tables);
      }
    }
  }

  /** No column may refer to itself. */
  private static String references(Random random, String onlyToItsId) {
    String parent = "t" + random.nextInt(TABLES);
    String column = random.nextInt(6) == 0 && !parent.equals(onlyToItsId) ? "a" : "id";
    return "REFERENCES %s (%s) ON DELETE %s ON UPDATE %s"
        .formatted(parent, column, ACTIONS.get(random.nextInt(4)), ACTIONS.get(random.nextInt(4)));
  }

  private static void tryToWrite(Statement source, Random random) throws SQLException {
    Supplier<String> value = () -> random.nextInt(3) == 0 ? "NULL" : "" + random.nextInt(IDS);
    String table = "t" + random.nextInt(TABLES);
    int id = random.nextInt(IDS);
    try {
      source.execute(
          switch (random.nextInt(16)) {
            case 0 -> "DELETE FROM %s WHERE id BETWEEN %d AND %d".formatted(table, id, id + 1);
            case 1 ->
                "UPDATE IGNORE %s SET id = id - 1 WHERE id BETWEEN %d AND %d ORDER BY id"
                    .formatted(table, id + 1, id + 3);
            case 2, 3, 4 -> "UPDATE %s SET a = %s WHERE id = %d".formatted(table, value.get(), id);
            case 5, 6, 7 -> "UPDATE %s SET b = %s WHERE id = %d".formatted(table, value.get(), id);
            default ->
                "INSERT INTO %s VALUES (%d, %s, %s)".formatted(table, id, value.get(), value.get());
          });
    } catch (SQLIntegrityConstraintViolationException refused) {
      // Most random writes break a constraint.
    }
  }
}
