package io.sharedcapture.core.internal.debezium;

import io.debezium.config.Configuration;
import io.debezium.connector.mysql.MySqlConnectorConfig;
import io.debezium.connector.mysql.MySqlConnectorTask;
import io.debezium.connector.mysql.MySqlOffsetContext;
import io.debezium.connector.mysql.MySqlPartition;
import io.debezium.pipeline.ChangeEventSourceCoordinator;
import io.sharedcapture.store.internal.Worker;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * The connector's task, with its streaming source alone: no snapshot, no schema history and no
 * query of the catalog. Each record that it hands to the engine is a whole batch. The engine
 * creates it.
 */
public final class CaptureTask extends MySqlConnectorTask {
  private static final Schema BATCH =
      SchemaBuilder.struct().name("io.sharedcapture.Batch").optional().build();
  private static final Map<String, String> PARTITION = Map.of("server", "source");

  private final Worker binlogThread = new Worker("binlog", true, this::stream);
  private volatile @Nullable Configuration engineSettings;
  private volatile @Nullable Dump dump;
  private volatile @Nullable Pipeline<?> pipeline;
  private volatile @Nullable RawEventSource source;
  private long batches;

  /** There is no coordinator, since there is no snapshot to run before the stream. */
  @Override
  public @Nullable ChangeEventSourceCoordinator<MySqlPartition, MySqlOffsetContext> start(
      Configuration settings) {
    engineSettings = settings;
    return null;
  }

  void attach(Dump wanted, Pipeline<?> into) {
    dump = wanted;
    pipeline = into;
    binlogThread.start();
  }

  @Override
  public List<SourceRecord> doPoll() {
    Object batch = Objects.requireNonNull(pipeline).next().orElse(null);
    return List.of(
        new SourceRecord(PARTITION, Map.of("batch", ++batches), "batches", BATCH, batch));
  }

  @Override
  protected void doStop() {
    binlogThread.requestStop();
    do {
      RawEventSource streaming = source;
      if (streaming != null) {
        streaming.cut();
      }
    } while (!binlogThread.join(Duration.ofMillis(50)) && !Thread.currentThread().isInterrupted());
  }

  private void stream() {
    Pipeline<?> into = Objects.requireNonNull(pipeline);
    try {
      Dump wanted = Objects.requireNonNull(dump);
      Configuration settings =
          ConnectorSettings.forBinlog(Objects.requireNonNull(engineSettings), wanted.url());
      MySqlConnectorConfig config = new MySqlConnectorConfig(settings);
      registerServiceProviders(config.getServiceRegistry());
      RawEventSource streaming = RawEventSource.create(settings, config, wanted, into);
      source = streaming;
      if (!binlogThread.isStopping()) {
        streaming.stream();
      }
    } catch (SQLException | RuntimeException | Error e) {
      into.fail(e);
    }
  }
}
