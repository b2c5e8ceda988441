package io.sharedcapture.benchmarks.debezium;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.Json;
import io.sharedcapture.change.Change;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.json.DebeziumJson;
import io.sharedcapture.json.DebeziumJson.Message;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.Sink;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Holds {@link DebeziumJson} against a stock engine with default settings that reads the same
 * tables.
 */
@ExtendWith(TestServers.class)
class DebeziumJsonIT {
  /** A type, and three of its values. */
  private static final String TYPES =
      """
      TINYINT              | -128 | 127 | 0
      TINYINT(1)           | 1 | 0 | 6
      TINYINT UNSIGNED     | 255 | 0 | 128
      SMALLINT             | -32768 | 32767 | 0
      SMALLINT UNSIGNED    | 65535 | 0 | 1
      MEDIUMINT            | -8388608 | 8388607 | 0
      MEDIUMINT UNSIGNED   | 16777215 | 0 | 1
      INT                  | -2147483648 | 2147483647 | 0
      INT UNSIGNED         | 4294967295 | 0 | 1
      INT(5) ZEROFILL      | 42 | 4294967295 | 0
      BIGINT               | -9223372036854775808 | 9223372036854775807 | 0
      BIGINT UNSIGNED      | 9223372036854775807 | 0 | 1
      DECIMAL(10,2)        | -12.50 | 99999999.99 | 0
      DECIMAL(65,30)       | 1.5 | -12345678901234567890123456789012345.123456789012345678901234567890 | 0
      DECIMAL              | 128 | -129 | 0
      FLOAT                | 1.5 | -3.4e38 | 0.1
      FLOAT(7,2)           | 1.25 | -99999.5 | 0.1
      DOUBLE               | 1e300 | -0.1 | 0
      DOUBLE(12,2)         | 1.25 | -7.5 | 0
      BIT(1)               | 1 | 0 | 1
      BIT(12)              | 2748 | 1 | 0
      BIT(64)              | 18446744073709551615 | 258 | 0
      YEAR                 | 1901 | 2155 | 2025
      DATE                 | '1000-01-01' | '9999-12-31' | '1969-12-31'
      TIME                 | '-838:59:59' | '838:59:59' | '00:00:00'
      TIME(6)              | '12:34:56.789012' | '-00:00:01.5' | '-10:00:00.000001'
      DATETIME             | '1000-01-01 00:00:00' | '9999-12-31 23:59:59' | '2025-03-30 02:30:00'
      DATETIME(3)          | '1969-12-31 23:59:59.999' | '2025-06-01 12:00:00.12' | '2025-06-01'
      DATETIME(4)          | '1969-12-31 23:59:59.9999' | '9999-12-31 23:59:59.1234' | '2025-06-01'
      DATETIME(6)          | '2025-06-01 12:00:00.000001' | '1583-01-01 00:00:00.5' | '2025-06-01'
      TIMESTAMP NULL       | '1970-01-02 00:00:00' | '2038-01-19 03:14:07' | '2025-06-01 12:00:00'
      TIMESTAMP(4) NULL    | '2025-06-01 12:00:00.12' | '2025-06-01 12:00:00' | '2025-06-01 12:00:00.0001'
      CHAR(5)              | 'a  ' | '' | 'äö'
      VARCHAR(20)          | 'a"b\\\\c\\n' | '😀 ' | ''
      VARCHAR(9) CHARSET latin1 | 'é€' | 'a' | ''
      TINYTEXT             | 'a' | 'b' | ''
      TEXT CHARSET utf16   | 'a😀' | 'b' | ''
      MEDIUMTEXT           | 'a' | 'b' | ''
      LONGTEXT             | 'a' | 'b' | ''
      BINARY(4)            | x'ff00' | x'01020304' | ''
      VARBINARY(4)         | x'ff00' | x'00' | ''
      TINYBLOB             | x'ff' | x'00' | ''
      BLOB                 | REPEAT(x'fe', 300) | x'00' | ''
      MEDIUMBLOB           | x'ff' | x'00' | ''
      LONGBLOB             | x'ff' | x'00' | ''
      ENUM('a','b c','ü')  | 'a' | 'b c' | 'ü'
      SET('a','b','c')     | 'a,c' | '' | 'b'
      JSON                 | '{"b": [1, 2.5, null], "a": "x: \\\\" y"}' | '"te xt"' | 'null'
      POINT                | ST_GeomFromText('POINT(1.5 -2)') | ST_GeomFromText('POINT(10 20)', 4326) | POINT(0, 0)
      GEOMETRY             | ST_GeomFromText('LINESTRING(0 0,1 1)') | ST_GeomFromText('POINT(10 20)', 4326) | POINT(0, 0)
      POLYGON              | ST_GeomFromText('POLYGON((0 0,1 0,1 1,0 0))') | NULL | NULL
      GEOMETRYCOLLECTION   | ST_GeomFromText('GEOMETRYCOLLECTION(POINT(1 1))') | NULL | NULL
      VECTOR(3)            | TO_VECTOR('[1.5,-2,0.1]') | TO_VECTOR('[0,0,0]') | NULL
      """;

  private static final String ODD_ROW =
      "18446744073709551615, '0000-00-00', '0000-00-00', '2020-00-15 00:00:00', '0000-00-00'";

  private final ObjectMapper mapper = new ObjectMapper();
  private final List<Message> theirs = new CopyOnWriteArrayList<>();
  private final List<Change> changes = new CopyOnWriteArrayList<>();

  @Test
  void everyTypeAndEveryKindOfChangeIsWrittenAsTheStockEngineWritesIt(ServerPair servers)
      throws IOException {
    MySqlServer source = servers.source();
    String db = source.createDatabase("json");
    List<String[]> types =
        TYPES
            .lines()
            .filter(line -> source.isAtLeast(9, 0) || !line.startsWith("VECTOR"))
            .map(line -> line.split("\\s*\\|\\s*", -1))
            .toList();
    source.execute(
        "USE " + db,
        "CREATE TABLE t (id INT, part DECIMAL(4, 1), "
            + each(types, (i, type) -> "c" + i + " " + type[0])
            + ", PRIMARY KEY (part, id))",
        "CREATE TABLE odd (id INT PRIMARY KEY, big BIGINT UNSIGNED, a DATE, b DATE NOT NULL, c DATETIME NOT NULL, d TIMESTAMP NULL)",
        "CREATE TABLE `no key` (v INT)",
        inserts(types, 0));
    try (SharedCapture capture = SharedCapture.builder().source(source.url()).name(db).start();
        LogConsumer consumer = consume(capture, db);
        DebeziumEngine<?> engine = stockEngine(source, db)) {
      new Thread(engine, "stock-engine").start();
      consumer.awaitDelivered("t", Await.PATIENCE);
      Await.until("the engine has its snapshot", () -> theirs.size() == 4);
      source.execute(
          "USE " + db,
          inserts(types, 10),
          "UPDATE t SET c0 = 5 WHERE id = 1",
          "UPDATE t SET id = 99 WHERE id = 2",
          "DELETE FROM t WHERE id = 3",
          "INSERT INTO `no key` VALUES (1)",
          "SET sql_mode = ''",
          "INSERT INTO odd VALUES (1, " + ODD_ROW + ")");
      Await.until("both have all", () -> theirs.size() == 16 && changes.size() == 13);
    }

    DebeziumJson json = DebeziumJson.of("stock").allowingInexact();
    List<Message> ours =
        changes.stream().flatMap(change -> json.withSchemas().messages(change).stream()).toList();
    assertThat(ours)
        .extracting(Message::topic)
        .isEqualTo(theirs.stream().map(Message::topic).toList());
    Set<String> differences = new TreeSet<>();
    for (int i = 0; i < ours.size(); i++) {
      compare("key", read(theirs.get(i).key()), read(ours.get(i).key()), differences);
      compare("value", read(theirs.get(i).value()), read(ours.get(i).value()), differences);
    }
    assertThat(differences).isEmpty();

    Change odd = changes.get(changes.size() - 1);
    assertThat(read(json.messages(odd).get(0).value()).at("/exact/after").toString())
        .isEqualTo(
            "{'big':18446744073709551615,'a':'0000-00-00','b':'0000-00-00','c':'2020-00-15 00:00:00','d':'0000-00-00 00:00:00'}"
                .replace('\'', '"'));
    assertThatThrownBy(() -> DebeziumJson.of("stock").messages(odd))
        .isInstanceOfSatisfying(
            CaptureException.class,
            e -> assertThat(e.reason()).isEqualTo(Reason.VALUE_UNREPRESENTABLE))
        .hasMessageContaining("column big");
  }

  /** Fields that tell of the moment or the binlog's layout need only be there. */
  private static void compare(
      String path, JsonNode theirs, JsonNode ours, Set<String> differences) {
    if (path.matches("value/payload/(ts_.s|source/(server_id|file|pos|row|thread))")) {
      assertThat(ours.isMissingNode()).as(path).isFalse();
      return;
    }
    if (path.endsWith("/payload") && theirs.path("op").asText().equals("r")) {
      // A snapshot has its own times, and marks its first and its last row.
      List.of("ts_ms", "ts_us", "ts_ns")
          .forEach(
              time -> ((ObjectNode) theirs.get("source")).set(time, ours.at("/source/" + time)));
      ((ObjectNode) theirs.get("source")).put("snapshot", "true");
    }
    if (theirs.isObject() && ours.isObject()) {
      Set<String> names = new TreeSet<>();
      theirs.fieldNames().forEachRemaining(names::add);
      ours.fieldNames().forEachRemaining(names::add);
      names.removeAll(Set.of("default", "doc", "exact"));
      for (String name : names) {
        compare(path + "/" + name, theirs.path(name), ours.path(name), differences);
      }
    } else if (theirs.isArray() && ours.isArray() && theirs.size() == ours.size()) {
      for (int i = 0; i < ours.size(); i++) {
        compare(
            path + "/" + ours.get(i).path("field").asText(),
            theirs.get(i),
            ours.get(i),
            differences);
      }
    } else if (!theirs.equals(ours)) {
      differences.add(path + " is " + ours + ", not " + theirs);
    }
  }

  private JsonNode read(String text) throws IOException {
    return mapper.readTree(Objects.requireNonNullElse(text, "null"));
  }

  private LogConsumer consume(SharedCapture capture, String db) {
    List<Subscription> all =
        capture.subscribe(
            List.of(
                SubscriptionRequest.of("t", db + ".t"),
                SubscriptionRequest.of("odd", db + ".odd").changesOnly(),
                SubscriptionRequest.of("no key", db + ".`no key`").changesOnly()));
    return CapturedLogSource.of(capture.store(), all)
        .consume(Sink.appending(batch -> changes.addAll(batch.changes())));
  }

  private DebeziumEngine<?> stockEngine(MySqlServer source, String db) {
    return DebeziumEngine.create(Json.class)
        .using(StockSettings.of(source, db))
        .using((success, message, error) -> assertThat(error).isNull())
        .notifying(
            event -> {
              if (event.destination().startsWith("stock." + db)) {
                theirs.add(new Message(event.destination(), event.key(), event.value()));
              }
            })
        .build();
  }

  /** Returns the insert of a row for each of the three values, and one of NULLs. */
  private static String inserts(List<String[]> types, int firstId) {
    return IntStream.rangeClosed(1, 4)
        .mapToObj(
            n ->
                "("
                    + (firstId + n)
                    + ", 1.5, "
                    + each(types, (i, type) -> n == 4 ? "NULL" : type[n])
                    + ")")
        .collect(joining(", ", "INSERT INTO t VALUES ", ""));
  }

  private static String each(List<String[]> types, BiFunction<Integer, String[], String> text) {
    return IntStream.range(0, types.size())
        .mapToObj(i -> text.apply(i, types.get(i)))
        .collect(joining(", "));
  }
}
