package io.sharedcapture.source.internal;

import io.sharedcapture.change.TableEvent;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.Cascades;
import io.sharedcapture.source.Checkpoint;
import io.sharedcapture.source.SchemaPolicy;
import io.sharedcapture.source.Sink;
import io.sharedcapture.store.Cursor;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** At least once: whatever the sink has returned from is durable. */
public record CallbackDelivery(Sink sink, @Nullable Checkpoint checkpoint) implements Delivery {
  @Override
  public SchemaPolicy schemaPolicy() {
    return sink.schemaPolicy();
  }

  @Override
  public boolean keepsRows() {
    return sink.keepsRows();
  }

  @Override
  public Map<String, String> cursors(Collection<String> subscriptions, String sourceServer) {
    if (checkpoint == null) {
      return Map.of();
    }
    Map<String, String> cursors = new HashMap<>();
    for (String name : subscriptions) {
      try {
        cursors.put(name, checkpoint.load(name).map(Cursor::text).orElse(""));
      } catch (Exception e) {
        throw Failures.ofCheckpoint(name, e);
      }
    }
    return cursors;
  }

  @Override
  public boolean deliver(Batch batch, List<Move> moves) throws Exception {
    write(batch, moves);
    return true;
  }

  @Override
  public void write(Batch batch, List<Move> moves) throws Exception {
    if (!batch.changes().isEmpty()) {
      sink.write(batch);
    }
  }

  @Override
  public boolean undoes() {
    return false;
  }

  @Override
  public boolean takesOneAtATime() {
    return sink instanceof EachChange;
  }

  @Override
  public boolean deliver(Cascades cascades, List<Move> moves) throws Exception {
    sink.onCascade(cascades);
    return true;
  }

  @Override
  public void deliver(TableEvent event, Move move) throws Exception {
    sink.onEvent(event);
  }

  @Override
  public void abandon() {}
}
