package io.sharedcapture.benchmarks.speed;

import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.server.MySqlServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The benchmarks' data: tables of six columns, about 120 bytes a row. Values are random, and the
 * text is random words out of a thousand, so no row repeats another.
 */
final class Orders {
  static final String DATABASE = "bench";
  private static final List<String> STATES =
      List.of("new", "paid", "packed", "shipped", "returned");
  private static final int STATEMENT_BYTES = 256 << 10;
  private static final int NOTE_LENGTH = 80;
  private static final LocalDateTime FIRST_DAY = LocalDateTime.of(2024, 1, 1, 0, 0, 1);

  private final Random random;
  private final List<String> words;

  Orders(long seed) {
    Random letters = new Random(0);
    random = new Random(seed);
    words =
        IntStream.range(0, 1000)
            .mapToObj(
                word ->
                    letters
                        .ints(3 + letters.nextInt(6), 'a', 'z' + 1)
                        .mapToObj(Character::toString)
                        .collect(Collectors.joining()))
            .toList();
  }

  static String table(long number) {
    return "t" + number;
  }

  static String definition(int number) {
    return "CREATE TABLE "
        + table(number)
        + " (id BIGINT PRIMARY KEY, customer INT NOT NULL, state VARCHAR(16) NOT NULL,"
        + " amount DECIMAL(12, 2) NOT NULL, note VARCHAR(200), created DATETIME(6) NOT NULL)";
  }

  /** Creates the tables with numbers in [from, to). */
  static void create(MySqlServer server, String database, int from, int to, String options)
      throws SQLException {
    try (Connection connection = server.connect(database);
        Statement statement = connection.createStatement()) {
      for (int number = from; number < to; number++) {
        statement.execute(definition(number) + options);
      }
    }
  }

  static List<SubscriptionRequest> requests(int tables) {
    return IntStream.range(0, tables)
        .mapToObj(number -> SubscriptionRequest.of(table(number), DATABASE + "." + table(number)))
        .toList();
  }

  /** Inserts rows with ids from {@code firstId}, each transaction into the next table in turn. */
  static void insert(String url, int tables, long firstId, int rows, int perTransaction)
      throws SQLException {
    Orders orders = new Orders(firstId);
    try (Connection connection = DriverManager.getConnection(url + "&allowMultiQueries=true");
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      StringBuilder sql = new StringBuilder();
      for (int row = 0; row < rows; row++) {
        boolean first = row % perTransaction == 0;
        if (first && sql.length() > STATEMENT_BYTES) {
          statement.execute(sql.toString());
          sql.setLength(0);
        }
        sql.append(
            first
                ? (sql.isEmpty() ? "" : ";")
                    + "INSERT INTO "
                    + table(row / perTransaction % tables)
                    + " VALUES "
                : ",");
        sql.append(orders.values(firstId + row));
      }
      statement.execute(sql.toString());
    }
  }

  String values(long id) {
    return "("
        + id
        + ","
        + random.nextInt(1_000_000)
        + ",'"
        + state()
        + "',"
        + random.nextInt(100_000)
        + "e-2,'"
        + note()
        + "','"
        + FIRST_DAY.plusNanos(id * 37_000_000 + random.nextInt(37_000) * 1000L)
        + "')";
  }

  String state() {
    return STATES.get(random.nextInt(STATES.size()));
  }

  private String note() {
    StringBuilder note = new StringBuilder();
    while (note.length() < NOTE_LENGTH) {
      note.append(words.get(random.nextInt(words.size()))).append(' ');
    }
    return note.toString();
  }
}
