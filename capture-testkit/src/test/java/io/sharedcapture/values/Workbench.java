package io.sharedcapture.values;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.ByteArrayEventData;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.ByteArrayEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import io.sharedcapture.change.Row;
import io.sharedcapture.core.internal.load.Chunk;
import io.sharedcapture.core.internal.load.ChunkReader;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.values.internal.bytes.ByteReader;
import io.sharedcapture.values.internal.catalog.Definition;
import io.sharedcapture.values.internal.catalog.Definitions;
import io.sharedcapture.values.internal.row.RowLayout;
import io.sharedcapture.values.internal.sql.SessionSettings;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** A fresh database, with a lenient session that fills it and an exact one that reads it. */
final class Workbench implements AutoCloseable {
  /** The TABLE_MAP events' bodies from the column count on, and the inserted rows. */
  record Logged(List<byte[]> tableMaps, List<Row> rows) {}

  private final MySqlServer server;
  private final String database;
  private final Connection writer;
  private final Connection reader;

  Workbench(MySqlServer server) throws SQLException {
    this.server = server;
    database = server.createDatabase("values");
    writer = connect("jdbcCompliantTruncation=false");
    reader = connect("");
    execute(
        "SET sql_mode = 'ALLOW_INVALID_DATES', time_zone = '+05:30', cte_max_recursion_depth = 1000000");
  }

  Connection reader() {
    return reader;
  }

  TableName name(String table) {
    return new TableName(database, table);
  }

  /** Returns a connection with these driver settings that has run the exact session's statement. */
  Connection connect(String settings) throws SQLException {
    Connection connection =
        DriverManager.getConnection(
            server.url(database) + (settings.isEmpty() ? "" : "&" + settings));
    try (Statement statement = connection.createStatement()) {
      SessionSettings.EXACT.setOn(statement.getConnection());
    }
    return connection;
  }

  void execute(String... statements) throws SQLException {
    try (Statement statement = writer.createStatement()) {
      statement.setEscapeProcessing(false);
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  List<List<String>> query(String sql) throws SQLException {
    try (Statement statement = reader.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      List<List<String>> rows = new ArrayList<>();
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(result.getString(i));
        }
        rows.add(row);
      }
      return rows;
    }
  }

  /** Returns how many rows the server's storage engines delivered to the reading session. */
  long rowsRead(Callable<?> work) throws Exception {
    long before = handlerReads();
    work.call();
    return handlerReads() - before;
  }

  Definition define(String table) throws SQLException {
    return Definitions.read(reader, List.of(name(table))).get(name(table));
  }

  TableSchema schema(String table) throws SQLException {
    Definition definition = define(table);
    assertThat(definition).isInstanceOf(Definition.Found.class);
    return ((Definition.Found) definition).schema();
  }

  List<Row> load(String table) throws SQLException {
    return load(reader, schema(table), 1000, 1 << 20);
  }

  /** Loads every chunk with a new reader, as after a restart, and checks each one's bounds. */
  static List<Row> load(Connection connection, TableSchema schema, int maxRows, int maxBytes)
      throws SQLException {
    List<Row> rows = new ArrayList<>();
    Chunk chunk = new Chunk(new byte[0], new int[0], new byte[0], false);
    while (!chunk.last()) {
      chunk = new ChunkReader(schema).read(connection, chunk.resumeToken(), maxRows, maxBytes);
      assertThat(chunk.ends().length)
          .isBetween(chunk.last() ? 0 : 1, chunk.images().length > maxBytes ? 1 : maxRows);
      rows.addAll(rows(schema, chunk));
      assertThat(rows.size()).as("rows loaded so far").isLessThan(200_000);
    }
    return rows;
  }

  static List<Row> rows(TableSchema schema, Chunk chunk) {
    RowLayout layout = RowLayout.of(schema);
    List<Row> rows = new ArrayList<>();
    for (int i = 0; i < chunk.ends().length; i++) {
      rows.add(layout.row(chunk.images(), i == 0 ? 0 : chunk.ends()[i - 1], chunk.ends()[i]));
    }
    return rows;
  }

  /** Runs the statements, and returns what the binlog holds of their inserts into the table. */
  Logged stream(String table, String... statements) throws SQLException, IOException {
    List<String> start =
        query(server.isAtLeast(8, 2) ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS").get(0);
    execute(statements);
    RowLayout layout = RowLayout.of(schema(table));
    Logged logged = new Logged(new ArrayList<>(), new ArrayList<>());
    long tableId = -1;
    for (Event event : eventsFrom(start.get(0), Long.parseLong(start.get(1)))) {
      if (event.getData() instanceof ByteArrayEventData data) {
        ByteReader in = new ByteReader(data.getData());
        long id = in.littleEndian(6);
        in.skip(2);
        if (event.getHeader().getEventType() == EventType.TABLE_MAP) {
          if (new TableName(terminated(in), terminated(in)).equals(name(table))) {
            tableId = id;
            logged.tableMaps().add(in.raw(in.remaining()));
            assertThat(
                    layout.mismatch(
                        new ByteReader(logged.tableMaps().get(logged.tableMaps().size() - 1))))
                .isEmpty();
          }
        } else if (id == tableId) {
          in.skip(in.littleEndian(2) - 2);
          in.skip((in.packedInteger() + 7) / 8);
          while (in.remaining() > 0) {
            int end = layout.end(in.array(), in.offset(), in.limit());
            logged.rows().add(layout.row(in.array(), in.skip(end - in.offset()), end));
          }
        }
      }
    }
    return logged;
  }

  @Override
  public void close() throws SQLException {
    try (writer;
        reader) {
      execute("DROP DATABASE " + TableName.quote(database));
    }
  }

  private long handlerReads() throws SQLException {
    return query("SHOW SESSION STATUS LIKE 'Handler_read%'").stream()
        .mapToLong(row -> Long.parseLong(row.get(1)))
        .sum();
  }

  private List<Event> eventsFrom(String file, long position) throws IOException {
    EventDeserializer deserializer = new EventDeserializer();
    deserializer.setEventDataDeserializer(
        EventType.TABLE_MAP, new ByteArrayEventDataDeserializer());
    deserializer.setEventDataDeserializer(
        EventType.EXT_WRITE_ROWS, new ByteArrayEventDataDeserializer());
    BinaryLogClient client = new BinaryLogClient("127.0.0.1", server.port(), "root", "");
    List<Event> events = new ArrayList<>();
    client.setEventDeserializer(deserializer);
    client.setSSLMode(SSLMode.DISABLED);
    client.setBlocking(false);
    client.setKeepAlive(false);
    client.setBinlogFilename(file);
    client.setBinlogPosition(position);
    client.registerEventListener(events::add);
    client.connect();
    return events;
  }

  private static String terminated(ByteReader in) {
    String name = in.text(in.u8());
    in.skip(1);
    return name;
  }
}
