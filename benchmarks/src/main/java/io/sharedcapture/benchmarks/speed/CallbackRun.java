package io.sharedcapture.benchmarks.speed;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.Row;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.Sink;
import io.sharedcapture.store.CaptureStore;
import org.jspecify.annotations.Nullable;

/** One consumer over all of a store's subscriptions, whose callback reads every column. */
public final class CallbackRun implements Sink {
  /** Keeps the compiler from leaving the decoding out. */
  private final @Nullable Object[] values = new Object[64];

  private long rows;
  private long first;
  private long last;

  private CallbackRun() {}

  /** Takes the store's URL. Reports the seconds from the first batch to the last, and the rows. */
  public static void main(String[] arguments) {
    CaptureStore store = CaptureStore.open(arguments[0], "bench");
    CallbackRun sink = new CallbackRun();
    CapturedLogSource.of(store, store.subscriptions()).consume(sink).awaitCaughtUp(Lab.PATIENCE);
    Figures.report((sink.last - sink.first) / 1e9, (double) sink.rows, Figures.liveHeap());
  }

  @Override
  public void write(Batch batch) {
    first = rows == 0 ? System.nanoTime() : first;
    for (Change change : batch.changes()) {
      Row row = change.row();
      for (int column = row.schema().columns().size() - 1; column >= 0; column--) {
        values[column] = row.get(column);
      }
    }
    rows += batch.changes().size();
    last = System.nanoTime();
  }
}
