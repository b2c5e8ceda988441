package io.sharedcapture.benchmarks.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.debezium.embedded.Connect;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.StopEngineException;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.internal.Await;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.testkit.server.ServerPair;
import io.sharedcapture.testkit.server.TestServers;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Stops a stock engine under load, and goes on from the offset that it has saved. */
@ExtendWith(TestServers.class)
class TakeoverIT {

  private static final int ROWS_A_STATEMENT = 5;
  private static final int ROWS_A_TRANSACTION = 3 * ROWS_A_STATEMENT;

  /**
   * A change's id, or 0 for any other record, and the offset that the engine would save after it.
   */
  private record Delivered(int id, String offset) {}

  private final ObjectMapper mapper = new ObjectMapper();
  private final List<Delivered> theirs = new CopyOnWriteArrayList<>();
  private final AtomicInteger written = new AtomicInteger();
  private MySqlServer source;
  private String db;

  @Test
  void noChangeIsMissingOrDoubledWhereverItStopped(ServerPair servers, @TempDir Path folder)
      throws Exception {
    source = servers.source();
    db = source.createDatabase("takeover");
    source.execute(
        "USE " + db,
        "CREATE TABLE a (id INT PRIMARY KEY)",
        "CREATE TABLE b (id INT PRIMARY KEY)",
        "INSERT INTO a VALUES (0)");
    Path offsets = folder.resolve("offsets.dat");
    AtomicBoolean writing = new AtomicBoolean(true);
    CompletableFuture<Void> writer;
    // It stops between two rows of a transaction's second statement.
    DebeziumEngine<?> engine = stockEngine(offsets, 20 * ROWS_A_TRANSACTION + ROWS_A_STATEMENT + 2);
    Thread running = new Thread(engine, "stock-engine");
    running.start();
    try {
      Await.until("the engine has its snapshot", () -> !theirs.isEmpty());
      writer = CompletableFuture.runAsync(() -> write(writing));
      Await.until("the engine has stopped", () -> !running.isAlive());
    } catch (AssertionError e) {
      writing.set(false);
      engine.close();
      throw e;
    }

    try (SharedCapture capture = SharedCapture.builder().source(source.url()).name(db).start()) {

      List<Delivered> stops =
          new ArrayList<>(List.of(new Delivered(lastId(theirs.size()), saved(offsets))));
      // Other offsets too, in a plain, a compressed and an XA transaction, and those of a few
      // heartbeats, which fall inside a transaction only by chance.
      for (int i = 1, heartbeats = 0; i < theirs.size(); i++) {
        int id = theirs.get(i).id();
        String offset = theirs.get(i).offset();
        if (id > 0
            ? id <= 3 * ROWS_A_TRANSACTION && Set.of(8, 10, 0).contains(id % ROWS_A_TRANSACTION)
            : offset.matches(".*\"event\":[246]\\b.*")
                && !offset.contains("\"row\"")
                && heartbeats++ < 3) {
          stops.add(new Delivered(lastId(i + 1), offset));
        }
      }
      List<SubscriptionRequest> requests = new ArrayList<>();
      for (int stop = 0; stop < stops.size(); stop++) {
        for (String table : List.of("a", "b")) {
          requests.add(
              SubscriptionRequest.of(stop + "/" + table, db + "." + table)
                  .startingAfter(stops.get(stop).offset()));
        }
      }
      Map<String, List<Integer>> ours = new ConcurrentHashMap<>();
      try (LogConsumer consumer =
          CapturedLogSource.of(capture.store(), capture.subscribe(requests))
              .consume(
                  batch ->
                      batch
                          .changes()
                          .forEach(
                              change ->
                                  ours.computeIfAbsent(
                                          change.subscription().split("/", -1)[0],
                                          stop -> new ArrayList<>())
                                      .add(change.after().getInt("id"))))) {
        writing.set(false);
        writer.join();
        capture.awaitCaughtUp(Await.PATIENCE);
        consumer.awaitCaughtUp(Await.PATIENCE);
      }

      assertThat(stops.get(0).offset()).contains("\"row\":2");
      for (int stop = 0; stop < stops.size(); stop++) {
        assertThat(ours.get(String.valueOf(stop)))
            .as("the changes after %s", stops.get(stop))
            .isEqualTo(
                IntStream.rangeClosed(stops.get(stop).id() + 1, written.get()).boxed().toList());
      }
    } finally {
      writing.set(false);
    }
  }

  /** Returns the last change among the first records. */
  private int lastId(int records) {
    return theirs.stream().limit(records).mapToInt(Delivered::id).max().orElse(0);
  }

  private void write(AtomicBoolean writing) {
    try (Connection connection = source.connect(db);
        Statement sql = connection.createStatement()) {
      for (int round = 0; (writing.get() && round < 200) || round < 30; round++) {
        boolean xa = round == 2 || round == 20;
        String xid = "'" + db + "'";
        sql.execute("SET binlog_transaction_compression = " + (round % 3 == 1 ? "ON" : "OFF"));
        sql.execute(xa ? "XA START " + xid : "BEGIN");
        for (String table : List.of("a", "b", "a")) {
          sql.execute(
              Stream.generate(() -> "(" + written.incrementAndGet() + ")")
                  .limit(ROWS_A_STATEMENT)
                  .collect(Collectors.joining(", ", "INSERT INTO " + table + " VALUES ", "")));
        }
        for (String end :
            xa
                ? List.of("XA END " + xid, "XA PREPARE " + xid, "XA COMMIT " + xid)
                : List.of("COMMIT")) {
          sql.execute(end);
        }
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** The file is a serialized map, in which the offset's JSON can be read as it is. */
  private static String saved(Path offsets) throws IOException {
    Matcher json =
        Pattern.compile("\\{[^{}]*\"pos\"[^{}]*}")
            .matcher(Files.readString(offsets, StandardCharsets.ISO_8859_1));
    assertThat(json.find()).isTrue();
    return json.group();
  }

  private DebeziumEngine<?> stockEngine(Path offsets, int lastId) {
    Properties settings = StockSettings.of(source, db);
    settings.put("offset.storage", "org.apache.kafka.connect.storage.FileOffsetBackingStore");
    settings.put("offset.storage.file.filename", offsets.toString());
    settings.put("offset.flush.interval.ms", "0");
    settings.put("heartbeat.interval.ms", "1");
    return DebeziumEngine.create(Connect.class)
        .using(settings)
        .notifying(
            (records, committer) -> {
              for (ChangeEvent<SourceRecord, SourceRecord> record : records) {
                int id = take(record.value());
                committer.markProcessed(record);
                if (id == lastId) {
                  committer.markBatchFinished();
                  throw new StopEngineException("It has come far enough");
                }
              }
              committer.markBatchFinished();
            })
        .build();
  }

  private int take(SourceRecord record) {
    boolean isChange = record.topic().startsWith("stock." + db);
    int id = isChange ? ((Struct) record.key()).getInt32("id") : 0;
    if (isChange || !theirs.isEmpty()) {
      theirs.add(new Delivered(id, mapper.valueToTree(record.sourceOffset()).toString()));
    }
    return id;
  }
}
