package io.sharedcapture.source.internal;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.Checkpoint;
import io.sharedcapture.source.SchemaPolicy;
import io.sharedcapture.source.Sink;
import io.sharedcapture.store.Cursor;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** At least once: whatever the sink has returned from is durable. */
public record CallbackDelivery(Sink sink, @Nullable Checkpoint checkpoint) implements Delivery {
  @Override
  public SchemaPolicy schemaPolicy() {
    return sink.schemaPolicy();
  }

  @Override
  public Optional<Map<String, String>> committed(Collection<String> subscriptions) {
    if (checkpoint == null) {
      return Optional.empty();
    }
    Map<String, String> cursors = new HashMap<>();
    for (String name : subscriptions) {
      try {
        cursors.put(name, checkpoint.load(name).map(Cursor::text).orElse(""));
      } catch (Exception e) {
        throw Failures.ofCheckpoint(name, e);
      }
    }
    return Optional.of(cursors);
  }

  @Override
  public boolean deliver(Batch batch, List<Move> moves) throws Exception {
    if (!batch.changes().isEmpty()) {
      sink.write(batch);
    }
    return true;
  }

  @Override
  public void deliver(TableEvent event, Move move) throws Exception {
    sink.onEvent(event);
  }

  @Override
  public void abandon() {}
}
