package io.sharedcapture.testkit.statement;

import static io.sharedcapture.core.internal.binlog.EventType.EXECUTE_LOAD_QUERY;
import static io.sharedcapture.core.internal.binlog.EventType.QUERY;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.ByteArrayEventData;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.ByteArrayEventDataDeserializer;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import io.sharedcapture.core.internal.binlog.Event;
import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.core.internal.statement.Effect;
import io.sharedcapture.core.internal.statement.JdbcSourceCatalog;
import io.sharedcapture.core.internal.statement.QueryEvent;
import io.sharedcapture.core.internal.statement.SealedTables;
import io.sharedcapture.core.internal.statement.SourceCatalog;
import io.sharedcapture.core.internal.statement.Statement;
import io.sharedcapture.core.internal.statement.StatementAnalyzer;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.schema.TableSchema;
import io.sharedcapture.store.internal.frame.BinlogPlace;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.values.internal.catalog.Definition;
import io.sharedcapture.values.internal.catalog.Definitions;
import io.sharedcapture.values.internal.sql.JdbcUrl;
import io.sharedcapture.values.internal.sql.SessionSettings;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.logging.Level;
import java.util.logging.Logger;

/** A session in a database of its own, whose statements come back from the real binlog. */
final class LoggedSession implements SealedTables, AutoCloseable {
  interface Work {
    void run() throws SQLException;
  }

  /** The server refused a statement that the test sent through {@link #execute}. */
  static final class RefusedException extends SQLException {
    private static final long serialVersionUID = 1;

    RefusedException(String sql, SQLException cause) {
      super(sql, cause);
    }
  }

  private static final Logger CLIENT_LOG = Logger.getLogger(BinaryLogClient.class.getName());

  final String database;

  private final MySqlServer server;
  private final Connection writer;
  private final Connection observer;
  private final Map<TableName, TableSchema> sealed = new HashMap<>();
  private StatementAnalyzer analyzer;

  LoggedSession(MySqlServer server) throws SQLException {
    CLIENT_LOG.setLevel(Level.WARNING);
    this.server = server;
    database = server.createDatabase("statements");
    writer = server.connect(database);
    observer = server.connect(database);
    SessionSettings.EXACT.setOn(observer);
    lookUpIn(catalogAt(server.url(), () -> false));
  }

  SourceCatalog catalogAt(String url, BooleanSupplier cancelled) throws SQLException {
    String uuid = observe("SELECT @@server_uuid").get(0).get(0);
    return new JdbcSourceCatalog(new Source(JdbcUrl.parse(url)), uuid, cancelled);
  }

  void lookUpIn(SourceCatalog catalog) {
    analyzer = new StatementAnalyzer(this, catalog);
  }

  TableName name(String table) {
    return new TableName(database, table);
  }

  Definition definition(String table) throws SQLException {
    return Definitions.readAlsoKeyless(observer, List.of(name(table))).get(name(table));
  }

  boolean canSeal(String table) throws SQLException {
    return definition(table) instanceof Definition.Found;
  }

  TableSchema seal(String table) throws SQLException {
    TableSchema schema = ((Definition.Found) definition(table)).schema();
    sealed.put(schema.name(), schema);
    return schema;
  }

  void execute(String... statements) throws SQLException {
    try (var statement = writer.createStatement()) {
      statement.setEscapeProcessing(false);
      for (String sql : statements) {
        try {
          statement.execute(sql);
        } catch (SQLException e) {
          throw new RefusedException(sql, e);
        }
      }
    }
  }

  /** Runs a statement on a second connection, whose settings never change. */
  List<List<String>> observe(String sql) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    try (var statement = observer.createStatement()) {
      if (statement.execute(sql)) {
        ResultSet result = statement.getResultSet();
        while (result.next()) {
          List<String> row = new ArrayList<>();
          for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
            row.add(result.getString(i));
          }
          rows.add(row);
        }
      }
    }
    return rows;
  }

  /** Runs the statements, and then analyzes what the server logged for them. */
  List<Statement> analyze(String... statements) throws SQLException, IOException {
    return analyzeWork(() -> execute(statements));
  }

  List<Statement> analyzeWork(Work work) throws SQLException, IOException {
    List<List<String>> files = observe("SHOW BINARY LOGS");
    List<String> start = files.get(files.size() - 1);
    work.run();
    return eventsFrom(start.get(0), Long.parseLong(start.get(1))).entrySet().stream()
        .map(e -> analyzer.analyze(QueryEvent.parse(e.getValue()), e.getKey()))
        .toList();
  }

  List<Effect> effects(String... statements) throws SQLException, IOException {
    List<Effect> effects = new ArrayList<>();
    for (Statement statement : analyze(statements)) {
      if (statement instanceof Statement.Effects some) {
        effects.addAll(some.effects());
      }
    }
    return effects;
  }

  private Map<BinlogPlace, Event> eventsFrom(String file, long position) throws IOException {
    EventDeserializer deserializer = new EventDeserializer();
    deserializer.setEventDataDeserializer(EventType.QUERY, new ByteArrayEventDataDeserializer());
    deserializer.setEventDataDeserializer(
        EventType.EXECUTE_LOAD_QUERY, new ByteArrayEventDataDeserializer());
    BinaryLogClient client = new BinaryLogClient("127.0.0.1", server.port(), "root", "");
    client.setEventDeserializer(deserializer);
    client.setBlocking(false);
    client.setKeepAlive(false);
    client.setBinlogFilename(file);
    client.setBinlogPosition(position);
    Map<BinlogPlace, Event> events = new LinkedHashMap<>();
    client.registerEventListener(
        event -> {
          if (event.getData() instanceof ByteArrayEventData data) {
            EventHeaderV4 header = event.getHeader();
            int type = header.getEventType() == EventType.QUERY ? QUERY : EXECUTE_LOAD_QUERY;
            byte[] body = data.getData();
            events.put(
                new BinlogPlace(client.getBinlogFilename(), header.getPosition()),
                new Event(type, body, body.length, true, true, header.getFlags()));
          }
        });
    client.connect();
    return events;
  }

  @Override
  public TableSchema find(TableName name) {
    return sealed.get(name);
  }

  @Override
  public Collection<TableSchema> all() {
    return sealed.values();
  }

  @Override
  public void close() throws SQLException {
    writer.close();
    observer.close();
    server.execute("DROP DATABASE " + database);
  }
}
