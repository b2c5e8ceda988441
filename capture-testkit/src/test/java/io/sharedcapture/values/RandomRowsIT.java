package io.sharedcapture.values;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sharedcapture.change.InvalidDate;
import io.sharedcapture.change.RawText;
import io.sharedcapture.change.Row;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.schema.Column;
import io.sharedcapture.schema.ColumnType;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import io.sharedcapture.values.internal.row.ColumnSql;
import io.sharedcapture.values.internal.row.RowImages;
import io.sharedcapture.values.internal.row.SqlLiterals;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random tables of every type, judged by the server. {@code -Dvalues.seeds=500} runs more. */
@ExtendWith(TestServers.class)
class RandomRowsIT {
  static final List<String> DRIVER_SETTINGS =
      List.of(
          "",
          "useServerPrepStmts=true",
          "characterEncoding=ISO-8859-1&characterSetResults=ISO-8859-1&connectionTimeZone=Asia/Tokyo&zeroDateTimeBehavior=CONVERT_TO_NULL"
              + "&padCharsWithSpace=true&transformedBitIsBoolean=true&sessionVariables=sql_mode=NO_BACKSLASH_ESCAPES",
          "useServerPrepStmts=true&useCursorFetch=true&defaultFetchSize=7&characterEncoding=GBK&sendFractionalSeconds=false&yearIsDateType=false");

  private static final int ROWS = 25;

  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private static CaptureStore store;
  private static SharedCapture capture;

  @BeforeAll
  static void startCapture(ServerPair servers) {
    store =
        CaptureStore.open(servers.state().url(servers.state().createDatabase("values")), "values");
    capture = SharedCapture.builder().source(servers.source().url()).store(store).start();
  }

  @AfterAll
  static void closeCapture() {
    capture.close();
    store.close();
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("values.seeds", 24));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void streamedLoadedAndWrittenBackRowsAreWhatTheServerHolds(int seed, ServerPair servers)
      throws Exception {
    Random random = new Random(seed * 7919L);
    int kinds = RandomColumn.kinds(servers.source().isAtLeast(9, 0));
    List<RandomColumn> columns =
        IntStream.range(0, kinds + 12)
            .mapToObj(i -> RandomColumn.of(i < 12 ? random.nextInt(kinds) : i - 12, random))
            .toList();
    try (Workbench bench = new Workbench(servers.source());
        Connection host = bench.connect(DRIVER_SETTINGS.get(seed % DRIVER_SETTINGS.size()))) {
      bench.execute(
          IntStream.range(0, columns.size())
              .mapToObj(i -> "c" + i + " " + columns.get(i).type() + " NULL")
              .collect(Collectors.joining(", ", "CREATE TABLE t (id INT PRIMARY KEY, ", ")")));
      String insert =
          IntStream.range(0, ROWS)
              .mapToObj(
                  id ->
                      columns.stream()
                          .map(column -> random.nextInt(9) == 0 ? "NULL" : column.value().get())
                          .collect(Collectors.joining(", ", "(" + id + ", ", ")")))
              .collect(Collectors.joining(", ", "INSERT INTO t VALUES ", ""));
      Subscription changes =
          capture.subscribe(
              SubscriptionRequest.of("changes" + seed, bench.name("t")).changesOnly());
      bench.execute(insert);
      List<Row> streamed = consume(changes);
      TableSchema schema = bench.schema("t");
      List<Row> loaded =
          consume(capture.subscribe(SubscriptionRequest.of("load" + seed, bench.name("t"))));

      assertThat(streamed).hasSize(ROWS).isEqualTo(Workbench.load(host, schema, 10, 1 << 20));
      for (Column column : schema.columns()) {
        List<List<String>> expected =
            bench.query("SELECT " + serverView(column) + " FROM t ORDER BY id");
        assertAgree(column, streamed, expected);
        assertAgree(column, loaded, expected);
      }
      assertThat(loaded).isEqualTo(streamed).hasSameHashCodeAs(streamed);
      assertThat(streamed.stream().map(row -> RowImages.of(schema, row.toMap()).toMap()).toList())
          .usingRecursiveComparison()
          .isEqualTo(streamed.stream().map(Row::toMap).toList());

      bench.execute(
          schema.columns().stream()
              .map(ColumnSql::definition)
              .collect(Collectors.joining(", ", "CREATE TABLE copy (", ", PRIMARY KEY (id))")));
      assertThat(bench.schema("copy").columns()).isEqualTo(schema.columns());
      for (List<Row> rows : List.of(streamed, loaded)) {
        bench.execute("DELETE FROM copy");
        insert(host, "copy", rows);
        assertThat(bench.load("copy")).isEqualTo(streamed);
        for (Column column : schema.columns()) {
          String select = "SELECT " + serverView(column) + " FROM ";
          assertThat(bench.query(select + "copy ORDER BY id"))
              .as(ColumnSql.definition(column))
              .isEqualTo(bench.query(select + "t ORDER BY id"));
        }
      }
    }
  }

  private static List<Row> consume(Subscription subscription) {
    List<Row> rows = new CopyOnWriteArrayList<>();
    Instant deadline = Instant.now().plus(PATIENCE);
    try (LogConsumer consumer =
        CapturedLogSource.of(store, subscription)
            .consume(batch -> batch.changes().forEach(change -> rows.add(change.row())))) {
      while (rows.size() < ROWS) {
        assertThat(Instant.now()).as("waiting for rows").isBefore(deadline);
        consumer.awaitCaughtUp(PATIENCE);
      }
      capture.unsubscribe(subscription.name());
      consumer.awaitEnd(PATIENCE);
    }
    return rows;
  }

  static void insert(Connection connection, String table, List<Row> rows) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (Row row : rows) {
        StringBuilder sql = new StringBuilder("INSERT INTO " + table + " SELECT ");
        StringBuilder from = new StringBuilder(" FROM (SELECT 1) one");
        for (int column = 0; column < row.schema().columns().size(); column++) {
          sql.append(column == 0 ? "" : ", ");
          if (SqlLiterals.needsColumn(row, column)) {
            sql.append("v" + column);
            from.append(", ").append(SqlLiterals.asColumn(row, column, "v" + column));
          } else {
            SqlLiterals.appendStored(sql, row, column);
          }
        }
        statement.executeUpdate(sql.append(from).toString());
      }
    }
  }

  /** Two expressions that between them pin a value down. */
  private static String serverView(Column column) {
    String text = "HEX(CONVERT(@ USING utf8mb4))";
    String view =
        switch (column.type()) {
          case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, DECIMAL, YEAR, BIT ->
              "CONCAT(@ + 0), NULL";
          case FLOAT, DOUBLE -> "CONCAT(CAST(CAST(@ AS DOUBLE) AS JSON)), NULL";
          case DATE, DATETIME, TIME -> "CONCAT(@), NULL";
          case TIMESTAMP -> "CONCAT(@), CONCAT(UNIX_TIMESTAMP(@))";
          case ENUM, SET -> "CONCAT(CAST(@ AS UNSIGNED), ':', HEX(CONCAT(@))), " + text;
          default ->
              "HEX(CAST(@ AS BINARY)), "
                  + (column.type().isText() || column.type() == ColumnType.JSON ? text : "NULL");
        };
    return view.replace("@", column.name());
  }

  private static void assertAgree(Column column, List<Row> rows, List<List<String>> expected) {
    String name = column.name();
    for (int i = 0; i < rows.size(); i++) {
      Row row = rows.get(i);
      String first = expected.get(i).get(0);
      String second = expected.get(i).get(1);
      String where = ColumnSql.definition(column) + ", row " + i;
      assertThat(row.isNull(name)).as(where).isEqualTo(first == null);
      if (first == null) {
        continue;
      }
      switch (column.type()) {
        case TINYINT, SMALLINT, MEDIUMINT, INT, BIGINT, DECIMAL, YEAR, BIT ->
            assertThat(new BigDecimal(row.get(name).toString())).as(where).isEqualTo(first);
        case FLOAT, DOUBLE ->
            assertThat(row.getDouble(name)).as(where).isEqualTo(Double.valueOf(first));
        case DATE, DATETIME, TIME -> assertThat(row.getString(name)).as(where).isEqualTo(first);
        case TIMESTAMP -> {
          Instant instant =
              row.get(name).equals(InvalidDate.ZERO) ? Instant.EPOCH : row.getInstant(name);
          assertThat(row.getString(name)).as(where).isEqualTo(first);
          assertThat(
                  BigDecimal.valueOf(instant.getNano(), 9)
                      .add(BigDecimal.valueOf(instant.getEpochSecond())))
              .as(where)
              .isEqualByComparingTo(second);
        }
        case ENUM, SET -> {
          assertThat(row.getBigInteger(name) + ":" + hex(row.getBytes(name)))
              .as(where)
              .isEqualTo(first);
          assertThat(hex(row.getString(name).getBytes(UTF_8))).as(where).isEqualTo(second);
        }
        default -> {
          assertThat(hex(row.getBytes(name))).as(where).isEqualTo(first);
          if (row.get(name) instanceof RawText) {
            assertThat(second).as(where).containsAnyOf("3F", "EFBFBD");
          } else if (second != null) {
            assertThat(hex(row.getString(name).getBytes(UTF_8))).as(where).isEqualTo(second);
          }
        }
      }
    }
  }

  private static String hex(byte[] bytes) {
    return HexFormat.of().withUpperCase().formatHex(bytes);
  }
}
