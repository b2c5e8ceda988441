package io.sharedcapture.core.internal.debezium;

import io.debezium.embedded.Connect;
import io.debezium.embedded.async.AsyncEmbeddedEngine;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.StopEngineException;
import java.util.List;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Runs a pipeline in Debezium's embedded engine, on the calling thread, until the pipeline ends.
 *
 * <p>The engine never retries or restarts anything by itself, and is never closed from outside,
 * which would interrupt a commit: the task sends a last record, at which the handler stops it.
 */
public final class BinlogEngine<B> {
  private final Dump dump;
  private final Pipeline<B> pipeline;
  private final Class<B> batchType;
  private @Nullable AsyncEmbeddedEngine<?> engine;

  public BinlogEngine(Dump dump, Pipeline<B> pipeline, Class<B> batchType) {
    this.dump = dump;
    this.pipeline = pipeline;
    this.batchType = batchType;
  }

  public void run() {
    DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> built =
        DebeziumEngine.create(Connect.class)
            .using(ConnectorSettings.forEngine(dump))
            .using(BinlogEngine.class.getClassLoader())
            .using(new Attacher())
            .using((DebeziumEngine.CompletionCallback) this::completed)
            .notifying(this::handle)
            .build();
    engine = (AsyncEmbeddedEngine<?>) built;
    built.run();
  }

  /** Debezium hears last: a record is acknowledged only when its batch is durable. */
  private void handle(
      List<ChangeEvent<SourceRecord, SourceRecord>> records,
      DebeziumEngine.RecordCommitter<ChangeEvent<SourceRecord, SourceRecord>> committer)
      throws InterruptedException {
    for (ChangeEvent<SourceRecord, SourceRecord> record : records) {
      Object batch = record.value().value();
      if (batch == null) {
        throw new StopEngineException("The pipeline has ended");
      }
      try {
        pipeline.store(batchType.cast(batch));
      } catch (RuntimeException | Error e) {
        pipeline.fail(e);
        throw new StopEngineException("A batch was not stored");
      }
      committer.markProcessed(record);
      pipeline.midAcknowledgement();
    }
    committer.markBatchFinished();
  }

  private void completed(boolean success, @Nullable String message, @Nullable Throwable error) {
    pipeline.fail(
        error != null ? error : new IllegalStateException("The engine stopped: " + message));
  }

  /** The engine makes its task from a class name. This gives the task what strings cannot carry. */
  private final class Attacher implements DebeziumEngine.ConnectorCallback {
    @Override
    public void taskStarted() {
      if (engine != null) {
        engine.runWithTask(task -> ((CaptureTask) task).attach(dump, pipeline));
      }
    }
  }
}
