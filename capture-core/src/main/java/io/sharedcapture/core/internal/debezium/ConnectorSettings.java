package io.sharedcapture.core.internal.debezium;

import io.debezium.config.Configuration;
import io.sharedcapture.error.CaptureException;
import io.sharedcapture.error.Reason;
import io.sharedcapture.store.internal.jdbc.JdbcUrl;
import java.net.URI;
import java.time.Duration;
import java.util.Locale;
import java.util.Properties;

/** Translates the source's JDBC URL into Debezium's settings. */
final class ConnectorSettings {
  private static final Duration HEARTBEAT = Duration.ofSeconds(1);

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
    settings.setProperty("database.server.id", Long.toString(serverId));
    return settings;
  }

  static Configuration forBinlog(Configuration engine, JdbcUrl url) {
    String sslMode = sslMode(url);
    Configuration.Builder settings =
        engine
            .edit()
            .with("database.ssl.mode", sslMode)
            // The client's own reconnection could resume in the middle of a transaction.
            .with("connect.keep.alive", false)
            // Heartbeats come at four fifths of this.
            .with("connect.keep.alive.interval.ms", HEARTBEAT.toMillis() * 5 / 4);
    if (sslMode.startsWith("verify")) {
      keyStore(settings, "database.ssl.truststore", url, "trustCertificateKeyStore");
    }
    keyStore(settings, "database.ssl.keystore", url, "clientCertificateKeyStore");
    return settings.build();
  }

  /** Returns how long the source may be silent; heartbeats fill any longer quiet. */
  static int readTimeoutMillis(JdbcUrl url) {
    long given = Long.parseLong(url.setting("socketTimeout"));
    return (int)
        (given == 0
            ? JdbcUrl.SOCKET_TIMEOUT.toMillis()
            : Math.max(given, 2 * HEARTBEAT.toMillis()));
  }

  /** Without {@code sslMode}, Connector/J derives it from three older properties. */
  private static String sslMode(JdbcUrl url) {
    if (!url.setting("sslMode").isEmpty()) {
      return url.setting("sslMode").toLowerCase(Locale.ROOT);
    } else if (url.setting("useSSL").matches("(?i)false|no")) {
      return "disabled";
    } else if (url.setting("verifyServerCertificate").matches("(?i)true|yes")) {
      return "verify_ca";
    }
    return url.setting("requireSSL").matches("(?i)true|yes") ? "required" : "preferred";
  }

  private static void keyStore(
      Configuration.Builder settings, String key, JdbcUrl url, String property) {
    String location = url.setting(property + "Url");
    if (location.isEmpty()) {
      return;
    }
    if (!location.startsWith("file:")) {
      throw new CaptureException(
          Reason.INVALID_ARGUMENT,
          "The binlog connection can read " + property + "Url only from a file.",
          "Give it as file:/path/to/the/store.");
    }
    URI file = URI.create(location.replace(" ", "%20"));
    settings.with(key, file.isOpaque() ? file.getSchemeSpecificPart() : file.getPath());
    settings.with(key + ".password", url.setting(property + "Password"));
  }
}
