package io.sharedcapture.benchmarks.speed;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.zaxxer.hikari.HikariDataSource;
import io.sharedcapture.change.Change;
import io.sharedcapture.change.ChangeKind;
import io.sharedcapture.change.Row;
import io.sharedcapture.sink.MySqlTableSink;
import io.sharedcapture.sink.PostgresTableSink;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.Sink;
import io.sharedcapture.store.CaptureStore;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.postgresql.PGConnection;

/**
 * Applies a store's unread changes to a target: through the table sink, or with plain JDBC. The
 * plain ways first read the consumer's batches into memory, and only their writing is timed.
 */
public final class SinkRun {
  /** How the changes are written. */
  enum Way {
    TABLE_SINK,
    BATCHED_INSERTS,
    COPY,
    ONE_STATEMENT_EACH
  }

  private record Plain(String sql, Object[] values) {}

  private SinkRun() {}

  /** Takes the way, the store's URL and the target's. Reports the seconds. */
  public static void main(String[] arguments) throws SQLException, IOException {
    Way way = Way.valueOf(arguments[0]);
    CaptureStore store = CaptureStore.open(arguments[1], "bench");
    CapturedLogSource source = CapturedLogSource.of(store, store.subscriptions());
    HikariDataSource target = new HikariDataSource();
    target.setJdbcUrl(
        arguments[2] + (way == Way.BATCHED_INSERTS ? "&rewriteBatchedStatements=true" : ""));
    target.setMaximumPoolSize(2);
    target.getConnection().close();
    if (way == Way.TABLE_SINK) {
      JdbcSink sink =
          arguments[2].startsWith("jdbc:postgresql:")
              ? PostgresTableSink.into(target)
              : MySqlTableSink.into(target).initializedTarget();
      long began = System.nanoTime();
      source.consume(sink).awaitCaughtUp(Lab.PATIENCE);
      Figures.report(Figures.secondsSince(began));
    }
    if (way == Way.COPY) {
      copy(source, target);
    }
    List<List<Plain>> transactions = new ArrayList<>();
    try (LogConsumer consumer =
        source.consume(
            (Batch batch) ->
                transactions.add(batch.changes().stream().map(SinkRun::plain).toList()))) {
      consumer.awaitCaughtUp(Lab.PATIENCE);
    }
    System.gc();
    long began = System.nanoTime();
    try (Connection connection = target.getConnection()) {
      write(connection, transactions, way == Way.BATCHED_INSERTS);
    }
    Figures.report(Figures.secondsSince(began));
  }

  /** Times one COPY for each table, of text that is ready beforehand. No value needs an escape. */
  private static void copy(CapturedLogSource source, DataSource target)
      throws SQLException, IOException {
    Map<String, ByteArrayOutputStream> tables = new HashMap<>();
    Sink keep =
        batch -> {
          for (Change change : batch.changes()) {
            String line =
                change.row().toMap().values().stream()
                    .map(String::valueOf)
                    .collect(Collectors.joining("\t", "", "\n"));
            tables
                .computeIfAbsent(change.table().table(), name -> new ByteArrayOutputStream())
                .write(line.getBytes(UTF_8));
          }
        };
    try (LogConsumer consumer = source.consume(keep)) {
      consumer.awaitCaughtUp(Lab.PATIENCE);
    }
    Map<String, byte[]> texts = new HashMap<>();
    tables.forEach((name, text) -> texts.put(name, text.toByteArray()));
    System.gc();
    long began = System.nanoTime();
    try (Connection connection = target.getConnection()) {
      for (Map.Entry<String, byte[]> text : texts.entrySet()) {
        connection
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyIn(
                "COPY " + text.getKey() + " FROM STDIN", new ByteArrayInputStream(text.getValue()));
      }
    }
    Figures.report(Figures.secondsSince(began));
  }

  private static void write(Connection connection, List<List<Plain>> transactions, boolean batched)
      throws SQLException {
    connection.setAutoCommit(false);
    Map<String, PreparedStatement> statements = new HashMap<>();
    for (List<Plain> transaction : transactions) {
      for (Plain change : transaction) {
        PreparedStatement statement = statements.get(change.sql());
        if (statement == null) {
          statement = connection.prepareStatement(change.sql());
          statements.put(change.sql(), statement);
        }
        for (int i = 0; i < change.values().length; i++) {
          statement.setObject(i + 1, change.values()[i]);
        }
        if (batched) {
          statement.addBatch();
        } else {
          statement.executeUpdate();
        }
      }
      for (PreparedStatement statement : statements.values()) {
        statement.executeBatch();
      }
      connection.commit();
    }
  }

  private static Plain plain(Change change) {
    String table = change.table().table();
    Row row = change.row();
    List<Object> values = new ArrayList<>(row.toMap().values());
    if (change.kind() == ChangeKind.INSERT) {
      return new Plain(
          ("INSERT INTO " + table + " VALUES (?, ?, ?, ?, ?, ?)").intern(), values.toArray());
    } else if (change.kind() == ChangeKind.DELETE) {
      return new Plain(("DELETE FROM " + table + " WHERE id = ?").intern(), row.key().toArray());
    }
    values.add(values.remove(0));
    String update =
        "UPDATE "
            + table
            + " SET customer = ?, state = ?, amount = ?, note = ?, created = ? WHERE id = ?";
    return new Plain(update.intern(), values.toArray());
  }
}
