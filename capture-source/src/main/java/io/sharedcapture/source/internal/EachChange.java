package io.sharedcapture.source.internal;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.ChangeHandler;
import io.sharedcapture.source.Sink;

/**
 * The sink of a handler. Its consumer gives it one change at a time, and remembers which are done.
 */
public record EachChange(ChangeHandler handler) implements Sink {
  @Override
  public void write(Batch batch) throws Exception {
    for (Change change : batch.changes()) {
      handler.handle(change);
    }
  }

  @Override
  public void onEvent(TableEvent event) {}

  @Override
  public boolean keepsRows() {
    return false;
  }
}
