package io.sharedcapture.core.internal.debezium;

import io.debezium.config.Configuration;
import io.sharedcapture.core.internal.reader.SealedBatch;
import io.sharedcapture.core.internal.server.Source;
import io.sharedcapture.store.internal.threads.Worker;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One pipeline in the engine: a thread streams a dump into it, and the task takes its batches. */
final class Reading implements AutoCloseable {
  /** The value of a record. */
  record Parcel(Reading from, SealedBatch batch) {}

  private final Dump dump;
  private final Pipeline pipeline;
  private final Worker binlogThread = new Worker("binlog", true, this::stream);
  private final CompletableFuture<Boolean> drained = new CompletableFuture<>();
  private volatile Configuration engineSettings = Configuration.empty();
  private volatile @Nullable DumpClient client;
  private boolean hasHole;

  Reading(Dump dump, Pipeline pipeline) {
    this.dump = dump;
    this.pipeline = pipeline;
  }

  /** Completes once the task has taken its last batch and is done with it. */
  CompletableFuture<Boolean> drained() {
    return drained;
  }

  void start(Configuration settings) {
    engineSettings = settings;
    binlogThread.start();
  }

  /** Waits for the next batch. None follows one that was not stored. */
  Optional<Parcel> next() {
    Optional<SealedBatch> batch = hasHole ? Optional.empty() : pipeline.next();
    if (batch.isEmpty()) {
      drained.complete(true);
    }
    return batch.map(next -> new Parcel(this, next));
  }

  /** Returns whether the batch is durable. */
  boolean store(SealedBatch batch) {
    try {
      pipeline.store(batch);
      return true;
    } catch (RuntimeException | Error e) {
      hasHole = true;
      pipeline.fail(e);
      return false;
    }
  }

  /** Cuts the dump's connection, and waits for its thread. */
  @Override
  public void close() {
    binlogThread.requestStop();
    do {
      DumpClient streaming = client;
      if (streaming != null) {
        streaming.close();
      }
    } while (!binlogThread.join(Duration.ofMillis(50)) && !Thread.currentThread().isInterrupted());
  }

  private void stream() {
    try (DumpClient opened = DumpClient.open(dump);
        AddressWatch watch = new AddressWatch(new Source(dump.url()), opened, pipeline)) {
      client = opened;
      if (!binlogThread.isStopping()) {
        watch.start();
        RawEventSource.create(engineSettings, opened, pipeline).stream();
      }
    } catch (SQLException | IOException | RuntimeException | Error e) {
      pipeline.fail(e);
    }
  }
}
