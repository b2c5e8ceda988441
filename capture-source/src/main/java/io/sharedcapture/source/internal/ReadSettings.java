package io.sharedcapture.source.internal;

import io.sharedcapture.source.Checkpoint;
import io.sharedcapture.source.ConsumerStatus;
import io.sharedcapture.source.DeadLetters;
import io.sharedcapture.source.Retries;
import io.sharedcapture.source.SchemaPolicy;
import io.sharedcapture.store.internal.scan.LogScan;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a {@code CapturedLogSource} was told.
 *
 * @param checkpoint null where the store keeps the cursors
 * @param stallLimit how long a call of the host's code may take before it shows as a problem
 * @param schemaPolicy null where the sink's own applies
 * @param deadLetters null where no change is ever given up
 */
public record ReadSettings(
    LogScan.Limits limits,
    Retries retries,
    @Nullable Checkpoint checkpoint,
    Consumer<ConsumerStatus> listener,
    Duration stallLimit,
    @Nullable SchemaPolicy schemaPolicy,
    @Nullable DeadLetters deadLetters) {

  public static ReadSettings defaults() {
    return new ReadSettings(
        new LogScan.Limits(10_000, 4 << 20),
        Retries.endless(),
        null,
        status -> {},
        Duration.ofSeconds(30),
        null,
        null);
  }

  public ReadSettings with(SchemaPolicy other) {
    return new ReadSettings(limits, retries, checkpoint, listener, stallLimit, other, deadLetters);
  }

  public ReadSettings with(LogScan.Limits other) {
    return new ReadSettings(
        other, retries, checkpoint, listener, stallLimit, schemaPolicy, deadLetters);
  }

  public ReadSettings with(Retries other) {
    return new ReadSettings(
        limits, other, checkpoint, listener, stallLimit, schemaPolicy, deadLetters);
  }

  public ReadSettings with(Checkpoint other) {
    return new ReadSettings(
        limits, retries, other, listener, stallLimit, schemaPolicy, deadLetters);
  }

  public ReadSettings with(DeadLetters other) {
    return new ReadSettings(limits, retries, checkpoint, listener, stallLimit, schemaPolicy, other);
  }

  public ReadSettings withListener(Consumer<ConsumerStatus> other) {
    return new ReadSettings(
        limits, retries, checkpoint, other, stallLimit, schemaPolicy, deadLetters);
  }

  public ReadSettings withStallLimit(Duration other) {
    return new ReadSettings(
        limits, retries, checkpoint, listener, other, schemaPolicy, deadLetters);
  }
}
