package io.sharedcapture.core.internal.debezium;

import io.debezium.config.Configuration;
import io.debezium.connector.mysql.Module;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;
import org.jspecify.annotations.Nullable;

/**
 * The connector's task, with its streaming source alone: no snapshot, no schema history and no
 * query of the catalog. Each record that it hands to the engine is a whole batch, and the engine
 * handles it before it polls again. The engine creates it.
 */
public final class CaptureTask extends SourceTask {
  private static final Schema BATCH =
      SchemaBuilder.struct().name("io.sharedcapture.Batch").optional().build();
  private static final Map<String, String> PARTITION = Map.of("server", "source");

  private volatile Configuration engineSettings = Configuration.empty();
  private volatile @Nullable BlockingQueue<Optional<Reading>> readings;
  private @Nullable Reading current;
  private long batches;

  @Override
  public String version() {
    return Module.version();
  }

  @Override
  public void start(Map<String, String> settings) {
    engineSettings = Configuration.from(settings);
  }

  void attach(BlockingQueue<Optional<Reading>> queue) {
    readings = queue;
  }

  @Override
  public List<SourceRecord> poll() throws InterruptedException {
    if (current == null) {
      current = Objects.requireNonNull(readings).take().orElse(null);
      if (current == null) {
        return record(null);
      }
      current.start(engineSettings);
    }
    Optional<Reading.Parcel> parcel = current.next();
    if (parcel.isEmpty()) {
      current = null;
      return List.of();
    }
    return record(parcel.get());
  }

  /** A reading is closed by whoever asked for it, so the task holds nothing. */
  @Override
  public void stop() {}

  private List<SourceRecord> record(Reading.@Nullable Parcel parcel) {
    return List.of(
        new SourceRecord(PARTITION, Map.of("batch", ++batches), "batches", BATCH, parcel));
  }
}
