package io.sharedcapture.core.internal.debezium;

import java.util.Properties;

/** Debezium's settings. It is handed an open connection, so they name no server. */
final class ConnectorSettings {
  private ConnectorSettings() {}

  /** The engine logs its settings, so they hold no secret. */
  static Properties forEngine(long serverId) {
    Properties settings = new Properties();
    settings.setProperty("name", "shared-capture");
    settings.setProperty("topic.prefix", "shared-capture");
    settings.setProperty("connector.class", CaptureConnector.class.getName());
    settings.setProperty("offset.storage", NoOffsets.NAME);
    settings.setProperty("errors.max.retries", "0");
    settings.setProperty("record.processing.threads", "1");
    settings.setProperty("database.hostname", "given-to-the-task");
    settings.setProperty("database.user", "given-to-the-task");
    // The connection has the TLS that the URL asks for, and needs no second layer.
    settings.setProperty("database.ssl.mode", "disabled");
    settings.setProperty("database.server.id", Long.toString(serverId));
    return settings;
  }
}
