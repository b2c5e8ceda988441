package io.sharedcapture.benchmarks.debezium;

import io.sharedcapture.testkit.internal.Loopback;
import io.sharedcapture.testkit.server.MySqlServer;
import java.util.Map;
import java.util.Properties;

/** The least that a stock engine must be told. */
final class StockSettings {

  private StockSettings() {}

  static Properties of(MySqlServer source, String db) {
    Properties settings = new Properties();
    settings.putAll(
        Map.of(
            "name", "stock",
            "topic.prefix", "stock",
            "connector.class", "io.debezium.connector.mysql.MySqlConnector",
            "database.hostname", Loopback.HOST,
            "database.port", String.valueOf(source.port()),
            "database.user", "root",
            "database.server.id", "778",
            "database.include.list", db,
            "offset.storage", "org.apache.kafka.connect.storage.MemoryOffsetBackingStore",
            "schema.history.internal", "io.debezium.relational.history.MemorySchemaHistory"));
    // The server has other tests' databases, which it need not read.
    settings.put("schema.history.internal.store.only.captured.databases.ddl", "true");
    return settings;
  }
}
