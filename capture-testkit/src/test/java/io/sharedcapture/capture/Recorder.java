package io.sharedcapture.capture;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.SchemaPolicy;
import io.sharedcapture.source.Sink;
import java.util.ArrayList;
import java.util.List;

/** A sink that keeps what it is given. */
class Recorder implements Sink {
  private final SchemaPolicy policy;
  private final List<Batch> batches = new ArrayList<>();
  private final List<TableEvent> events = new ArrayList<>();
  private final List<String> lines = new ArrayList<>();

  Recorder() {
    this(SchemaPolicy.ADDITIVE);
  }

  Recorder(SchemaPolicy policy) {
    this.policy = policy;
  }

  @Override
  public synchronized void write(Batch batch) {
    batches.add(batch);
    batch
        .changes()
        .forEach(
            change ->
                lines.add(change.kind() + " " + change.subscription() + " " + change.key().get(0)));
  }

  @Override
  public synchronized void onEvent(TableEvent event) {
    events.add(event);
    if (!(event instanceof TableEvent.Started)) {
      lines.add(event.getClass().getSimpleName() + " " + event.subscription());
    }
  }

  @Override
  public SchemaPolicy schemaPolicy() {
    return policy;
  }

  /** Returns changes and events in order, as in "INSERT orders 1" and "Truncated orders". */
  synchronized List<String> lines() {
    return List.copyOf(lines);
  }

  synchronized List<Batch> batches() {
    return List.copyOf(batches);
  }

  synchronized List<TableEvent> events() {
    return List.copyOf(events);
  }

  List<Change> changes() {
    return batches().stream().flatMap(batch -> batch.changes().stream()).toList();
  }
}
