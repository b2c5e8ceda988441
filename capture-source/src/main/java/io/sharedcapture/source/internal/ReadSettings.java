package io.sharedcapture.source.internal;

import io.sharedcapture.source.Checkpoint;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.Retries;
import io.sharedcapture.store.internal.scan.LogScan;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a {@code CapturedLogSource} was told.
 *
 * @param checkpoint null where the store keeps the cursors
 * @param stallLimit how long a call of the host's code may take before it shows as a problem
 */
public record ReadSettings(
    LogScan.Limits limits,
    Retries retries,
    @Nullable Checkpoint checkpoint,
    Consumer<ConsumerStatus> listener,
    Duration stallLimit) {

  public static ReadSettings defaults() {
    return new ReadSettings(
        new LogScan.Limits(10_000, 4 << 20),
        Retries.endless(),
        null,
        status -> {},
        Duration.ofSeconds(30));
  }

  public ReadSettings with(LogScan.Limits other) {
    return new ReadSettings(other, retries, checkpoint, listener, stallLimit);
  }

  public ReadSettings with(Retries other) {
    return new ReadSettings(limits, other, checkpoint, listener, stallLimit);
  }

  public ReadSettings with(Checkpoint other) {
    return new ReadSettings(limits, retries, other, listener, stallLimit);
  }

  public ReadSettings withListener(Consumer<ConsumerStatus> other) {
    return new ReadSettings(limits, retries, checkpoint, other, stallLimit);
  }

  public ReadSettings withStallLimit(Duration other) {
    return new ReadSettings(limits, retries, checkpoint, listener, other);
  }
}
