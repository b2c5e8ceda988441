package io.sharedcapture.capture;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.sharedcapture.compare.Comparison;
import io.sharedcapture.compare.TableComparer;
import io.sharedcapture.compare.TablePair;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.schema.TableName;
import io.sharedcapture.sink.MySqlTableSink;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.JdbcSink;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.SubscriptionRequest;
import io.sharedcapture.testkit.server.MySqlServer;
import io.sharedcapture.values.internal.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** One server with odd defaults is the source, the store and the target. */
class ServerSettingsIT {
  private static final String ODD_PROPERTIES =
      "&padCharsWithSpace=true&maxRows=2&characterEncoding=ISO-8859-1&characterSetResults=ISO-8859-1"
          + "&blobsAreStrings=true&functionsNeverReturnBlobs=true&transformedBitIsBoolean=true"
          + "&useAffectedRows=true&useServerPrepStmts=true"
          + "&useCursorFetch=true&defaultFetchSize=1&cacheResultSetMetadata=true&cachePrepStmts=true"
          + "&useLocalSessionState=true&useLocalTransactionState=true&cacheServerConfiguration=true";
  private static final List<String> TABLES = List.of("a", "b", "c", "d", "{d 'заказ'}");

  private static MySqlServer server;

  @BeforeAll
  static void startServer() {
    server = MySqlServer.start("--character-set-server=latin1");
    server.execute(
        """
        SET GLOBAL sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES,PAD_CHAR_TO_FULL_LENGTH,TRADITIONAL',
            GLOBAL autocommit = 0, GLOBAL completion_type = 'CHAIN', GLOBAL sql_select_limit = 3,
            GLOBAL sql_safe_updates = ON, GLOBAL max_join_size = 20, GLOBAL sql_auto_is_null = ON,
            GLOBAL sql_quote_show_create = OFF, GLOBAL time_zone = '+05:30', GLOBAL lc_messages = 'de_DE',
            GLOBAL transaction_isolation = 'SERIALIZABLE', GLOBAL transaction_read_only = ON,
            GLOBAL group_concat_max_len = 4, GLOBAL default_storage_engine = 'MyISAM',
            GLOBAL explicit_defaults_for_timestamp = OFF""");
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @Test
  void tablesAreCopiedExactlyOverTheLibrarysOwnConnections() {
    String url = server.url() + ODD_PROPERTIES;
    try (CaptureStore store = CaptureStore.open(server.url("own_state") + ODD_PROPERTIES, "shop");
        HikariDataSource target = pool("own_copy", 2)) {
      mirror("own", store, target, TableComparer.between(url, url));
    }
  }

  @Test
  void tablesAreCopiedExactlyOverAHostsPoolsWhichKeepTheirSettings() throws SQLException {
    try (HikariDataSource state = pool("host_state", 8);
        HikariDataSource target = pool("host_copy", 1)) {
      String before = settings(target);
      try (CaptureStore store = CaptureStore.open(state, "shop")) {
        mirror("host", store, target, TableComparer.between(state, target));
      }

      assertThat(settings(target)).isEqualTo(before).contains("NO_BACKSLASH_ESCAPES", "a\\b?");
      assertThat(settings(state)).isEqualTo(before);
    }
  }

  @Test
  void aUsersSinkGetsItsConnectionWithTheUsersSettings() throws SQLException {
    List<String> seen = new CopyOnWriteArrayList<>();
    run("CREATE DATABASE user", "CREATE TABLE user.t (id INT PRIMARY KEY) ENGINE=InnoDB");
    try (CaptureStore store = CaptureStore.open(server.url("user_state"), "shop");
        HikariDataSource target = pool("user_copy", 1);
        SharedCapture capture = start(store)) {
      String own = settings(target);
      JdbcSink sink = JdbcSink.of(target, (connection, batch) -> seen.add(settings(connection)));
      var subscription = capture.subscribe(SubscriptionRequest.of("t", "user.t").changesOnly());
      run("INSERT INTO user.t VALUES (1)");

      try (LogConsumer consumer = CapturedLogSource.of(store, subscription).consume(sink)) {
        capture.awaitCaughtUp(Rig.PATIENCE);
        consumer.awaitCaughtUp(Rig.PATIENCE);
      }

      assertThat(seen).containsExactly(own);
    }
  }

  private static void mirror(
      String db, CaptureStore store, DataSource target, TableComparer comparer) {
    List<TableName> tables = TABLES.stream().map(name -> new TableName(db, name)).toList();
    run("CREATE DATABASE " + db);
    for (TableName table : tables) {
      run(
          """
          CREATE TABLE %s (id CHAR(9) PRIMARY KEY, flag TINYINT(1), at TIMESTAMP NOT NULL,
            v VARCHAR(20) DEFAULT 'x\\\\y') CHARSET utf8mb4 ENGINE=InnoDB"""
              .formatted(table.quoted()));
      insert(table, 0);
    }
    try (SharedCapture capture = start(store)) {
      capture.subscribe(tables.stream().map(t -> SubscriptionRequest.of(t + "\\'", t)).toList());
      for (int round = 1; round <= 2; round++) {
        try (LogConsumer consumer =
            CapturedLogSource.of(store, store.subscriptions())
                .consume(MySqlTableSink.into(target))) {
          for (TableName table : tables) {
            insert(table, round * 100);
            run("UPDATE " + table.quoted() + " SET flag = flag + 1");
          }
          Rig.await(
              "all rows are copied",
              () -> {
                assertThat(consumer.status()).allMatch(status -> status.problem().isEmpty());
                return tables.stream().allMatch(table -> rows(table).equals(rows(copyOf(table))));
              });
        }
      }
    }
    assertThat(store.verify().damage()).isEmpty();
    for (TableName table : tables) {
      assertThat(comparer.compare(TablePair.of(table, copyOf(table))).verdict())
          .isEqualTo(Comparison.Verdict.EQUAL);
    }
  }

  private static SharedCapture start(CaptureStore store) {
    return SharedCapture.builder()
        .source(server.url() + ODD_PROPERTIES)
        .store(store)
        .allowSameServer()
        .start();
  }

  private static TableName copyOf(TableName table) {
    return new TableName(table.database() + "_copy", table.table());
  }

  private static void insert(TableName table, int firstId) {
    List<String> rows =
        IntStream.range(firstId, firstId + 30)
            .mapToObj(id -> "('я\\\\" + id + "', 7, '2020-01-02 03:04:05', '\"{d}\\\\ ü😀')")
            .toList();
    run("INSERT INTO " + table.quoted() + " VALUES " + String.join(",", rows));
  }

  private static List<String> rows(TableName table) {
    try (Connection connection = server.connect("")) {
      Sql sql = new Sql(connection);
      sql.execute("SET sql_big_selects = ON");
      return sql.list(
          "SELECT CONCAT_WS(' ', id, flag, at, v) FROM "
              + table.quoted()
              + " ORDER BY id LIMIT 999",
          row -> row.getString(1));
    } catch (SQLException missing) {
      return List.of(missing.toString());
    }
  }

  private static void run(String... statements) {
    for (String statement : statements) {
      server.execute(
          """
          SET sql_mode = '', transaction_read_only = OFF, sql_safe_updates = OFF, sql_big_selects = ON,
              explicit_defaults_for_timestamp = ON""",
          statement);
    }
  }

  private static HikariDataSource pool(String database, int size) {
    run("CREATE DATABASE " + database);
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(server.url(database) + ODD_PROPERTIES);
    pool.setMaximumPoolSize(size);
    return pool;
  }

  private static String settings(DataSource pool) throws SQLException {
    try (Connection connection = pool.getConnection()) {
      return settings(connection);
    }
  }

  /** Shows the server's settings, and how the driver quotes, encodes and limits. */
  private static String settings(Connection connection) throws SQLException {
    return new Sql(connection)
        .list(
            """
            SELECT CONCAT_WS(' ', @@sql_mode, @@time_zone, @@sql_safe_updates, @@sql_big_selects,
                @@transaction_isolation, @@character_set_results, @@collation_connection, ?)
            UNION ALL SELECT 2 UNION ALL SELECT 3""",
            row -> row.getString(1),
            "a\\bя")
        .toString();
  }
}
