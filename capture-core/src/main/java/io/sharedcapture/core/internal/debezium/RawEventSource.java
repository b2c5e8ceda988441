package io.sharedcapture.core.internal.debezium;

import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import io.debezium.config.Configuration;
import io.debezium.connector.AbstractSourceInfo;
import io.debezium.connector.SourceInfoStructMaker;
import io.debezium.connector.mysql.MySqlConnectorConfig;
import io.debezium.connector.mysql.MySqlSourceInfoStructMaker;
import io.debezium.connector.mysql.MySqlStreamingChangeEventSource;
import io.debezium.connector.mysql.MySqlTaskContext;
import io.debezium.connector.mysql.jdbc.MySqlConnection;
import io.debezium.connector.mysql.jdbc.MySqlConnectionConfiguration;
import io.debezium.connector.mysql.jdbc.MySqlFieldReaderResolver;
import io.debezium.jdbc.JdbcConnection;
import io.debezium.util.Clock;
import java.io.EOFException;
import java.io.IOException;
import java.sql.SQLException;

/**
 * Debezium's streaming source, which sets up the binlog client. Events then go to the pipeline as
 * bytes: building a Connect record for each row is what costs the time.
 */
final class RawEventSource extends MySqlStreamingChangeEventSource {
  private final DumpClient client;
  private final Pipeline pipeline;

  private RawEventSource(
      Configuration settings,
      MySqlConnectorConfig config,
      MySqlConnection connection,
      DumpClient client,
      Pipeline pipeline) {
    super(
        config,
        connection,
        null,
        null,
        Clock.system(),
        new MySqlTaskContext(settings, config),
        null,
        null,
        null,
        client);
    this.client = client;
    this.pipeline = pipeline;
    client.setEventDeserializer(new Handover());
  }

  static RawEventSource create(Configuration settings, DumpClient client, Pipeline pipeline) {
    MySqlConnectorConfig config = new QuietConfig(settings);
    MySqlConnectionConfiguration borrowed =
        new MySqlConnectionConfiguration(settings) {
          @Override
          public JdbcConnection.ConnectionFactory factory() {
            return ignored -> client.connection();
          }
        };
    MySqlConnection connection =
        new MySqlConnection(borrowed, MySqlFieldReaderResolver.resolve(config));
    return new RawEventSource(settings, config, connection, client, pipeline);
  }

  /** Streams on the calling thread. However that ends, the pipeline has been told. */
  void stream() throws SQLException {
    client.stream(pipeline::fail);
  }

  /** Leaves out the step that logs the name of a plugin which is never called. */
  private static final class QuietConfig extends MySqlConnectorConfig {
    QuietConfig(Configuration settings) {
      super(settings);
    }

    @Override
    protected SourceInfoStructMaker<? extends AbstractSourceInfo> getSourceInfoStructMaker(
        Version version) {
      return new MySqlSourceInfoStructMaker();
    }
  }

  /**
   * Keeps the stream from the first event on. The client would collect any event of over 16 MiB in
   * memory, such as a whole compressed transaction, and read on after one that it cannot decode.
   */
  private final class Handover extends EventDeserializer {

    @Override
    public Event nextEvent(ByteArrayInputStream events) throws IOException {
      try {
        pipeline.read(events);
      } catch (IOException | RuntimeException | Error e) {
        pipeline.fail(e);
      }
      throw new EOFException("The pipeline has ended");
    }
  }
}
