package io.sharedcapture.core.internal.debezium;

import io.debezium.config.Configuration;
import io.debezium.connector.mysql.MySqlConnector;
import java.util.Map;
import org.apache.kafka.common.config.ConfigValue;
import org.apache.kafka.connect.connector.Task;

/** Debezium's MySQL connector with {@link CaptureTask} as its task. The engine creates it. */
public final class CaptureConnector extends MySqlConnector {
  @Override
  public Class<? extends Task> taskClass() {
    return CaptureTask.class;
  }

  /** The start-up checks have already connected, and say more. */
  @Override
  protected void validateConnection(Map<String, ConfigValue> values, Configuration config) {}
}
