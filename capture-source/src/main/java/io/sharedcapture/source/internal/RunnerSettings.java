package io.sharedcapture.source.internal;

import io.sharedcapture.source.Checkpoint;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.Retries;
import io.sharedcapture.store.internal.scan.LogScan;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A consumer's settings. Without a checkpoint, the store's released cursor serves as one. */
public record RunnerSettings(
    LogScan.Limits limits,
    Retries retries,
    @Nullable Checkpoint checkpoint,
    Consumer<ConsumerStatus> listener) {

  public static RunnerSettings defaults() {
    return new RunnerSettings(
        new LogScan.Limits(10_000, 4 << 20), Retries.endless(), null, status -> {});
  }
}
