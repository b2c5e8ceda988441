package io.sharedcapture.core.internal.debezium;

import io.debezium.embedded.Connect;
import io.debezium.embedded.async.AsyncEmbeddedEngine;
import io.debezium.engine.ChangeEvent;
import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.StopEngineException;
import io.sharedcapture.store.internal.threads.Worker;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/**
 * Debezium's embedded engine, which runs one pipeline after another. It outlasts them because it
 * logs its settings and its every step each time it starts, and nothing can tell it not to.
 *
 * <p>It never retries or restarts anything by itself, and is never closed from outside, which would
 * interrupt a commit: the task sends a last record, at which the handler stops it.
 */
public final class BinlogEngine implements AutoCloseable {
  /** What the task reads next; an empty one ends it. */
  private final BlockingQueue<Optional<Reading>> readings = new LinkedBlockingQueue<>();

  private final CompletableFuture<Throwable> stopped = new CompletableFuture<>();
  private final Worker worker = new Worker("engine", true, this::run);
  private final long serverId;
  private @Nullable AsyncEmbeddedEngine<?> engine;

  private BinlogEngine(long serverId) {
    this.serverId = serverId;
  }

  /** Starts an engine that the source will know as the replica with this id. */
  public static BinlogEngine start(long serverId) {
    BinlogEngine started = new BinlogEngine(serverId);
    started.worker.start();
    return started;
  }

  public boolean hasStopped() {
    return stopped.isDone();
  }

  /** Returns once the pipeline has failed, and nothing is being read into it or stored from it. */
  public void read(Dump dump, Pipeline pipeline) {
    try (Reading reading = new Reading(dump, pipeline)) {
      readings.add(Optional.of(reading));
      CompletableFuture.anyOf(reading.drained(), stopped).join();
      if (hasStopped()) {
        pipeline.fail(stopped.join());
      }
    }
  }

  @Override
  public void close() {
    readings.add(Optional.empty());
    worker.stop();
  }

  private void run() {
    try {
      DebeziumEngine<ChangeEvent<SourceRecord, SourceRecord>> built =
          DebeziumEngine.create(Connect.class)
              .using(ConnectorSettings.forEngine(serverId))
              .using(BinlogEngine.class.getClassLoader())
              .using(new Attacher())
              .using((DebeziumEngine.CompletionCallback) this::completed)
              .notifying(BinlogEngine::handle)
              .build();
      engine = (AsyncEmbeddedEngine<?>) built;
      built.run();
    } catch (RuntimeException | Error e) {
      stopped.complete(e);
    }
  }

  /** Debezium hears last: a record is acknowledged only when its batch is durable. */
  private static void handle(
      List<ChangeEvent<SourceRecord, SourceRecord>> records,
      DebeziumEngine.RecordCommitter<ChangeEvent<SourceRecord, SourceRecord>> committer)
      throws InterruptedException {
    for (ChangeEvent<SourceRecord, SourceRecord> record : records) {
      if (!(record.value().value() instanceof Reading.Parcel parcel)) {
        throw new StopEngineException("The capture is closed");
      }
      if (!parcel.from().store(parcel.batch())) {
        return;
      }
      committer.markProcessed(record);
    }
    committer.markBatchFinished();
  }

  private void completed(boolean success, @Nullable String message, @Nullable Throwable error) {
    stopped.complete(
        error != null ? error : new IllegalStateException("The engine stopped: " + message));
  }

  /** The engine makes its task from a class name. This gives the task what strings cannot carry. */
  private final class Attacher implements DebeziumEngine.ConnectorCallback {
    @Override
    public void taskStarted() {
      if (engine != null) {
        engine.runWithTask(task -> ((CaptureTask) task).attach(readings));
      }
    }
  }
}
