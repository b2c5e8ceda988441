package io.sharedcapture.benchmarks.speed;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.Row;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.Page;
import io.sharedcapture.source.Sink;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Subscription;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Consumers over all of a store's subscriptions, whose callback reads every column. */
public final class CallbackRun implements Sink {
  /** Keeps the compiler from leaving the decoding out. */
  private final @Nullable Object[] values = new Object[64];

  private volatile long rows;
  private volatile long first;
  private volatile long last;

  /** What is measured. */
  enum Way {
    /** One consumer reads what the log holds. */
    CONSUMER,
    /** Pages of 100 changes do, a subscription at a time. */
    SMALL_PAGES,
    /** A reader and one consumer take a backlog from the binlog. */
    FROM_BINLOG,
    /** A reader and a consumer for each subscription do. */
    FROM_BINLOG_EACH_APART
  }

  private CallbackRun() {}

  /** Returns the seconds that it took for every consumer to get so many rows. */
  static double measure(Lab lab, Way way, String storeUrl, int rows) {
    double[] figures = lab.measure(CallbackRun.class, way, storeUrl, lab.sourceUrl(), rows);
    Figures.expect("rows in each callback", figures[1], rows);
    return figures[0];
  }

  /**
   * Takes the way, the two URLs and the rows. Reports the seconds, and the rows of each callback.
   */
  public static void main(String[] arguments) {
    Way way = Way.valueOf(arguments[0]);
    long wanted = Long.parseLong(arguments[3]);
    CaptureStore store = CaptureStore.open(arguments[1], "bench");
    List<List<Subscription>> groups =
        way == Way.FROM_BINLOG_EACH_APART
            ? store.subscriptions().stream().map(List::of).toList()
            : List.of(store.subscriptions());
    List<CallbackRun> sinks = Stream.generate(CallbackRun::new).limit(groups.size()).toList();
    List<LogConsumer> consumers = new ArrayList<>();
    if (way == Way.SMALL_PAGES) {
      groups
          .get(0)
          .forEach(
              subscription -> sinks.get(0).readPages(CapturedLogSource.of(store, subscription)));
    } else {
      IntStream.range(0, groups.size())
          .forEach(
              i -> consumers.add(CapturedLogSource.of(store, groups.get(i)).consume(sinks.get(i))));
    }
    consumers.forEach(consumer -> consumer.awaitCaughtUp(Lab.PATIENCE));
    long began = sinks.get(0).first;
    if (way == Way.FROM_BINLOG || way == Way.FROM_BINLOG_EACH_APART) {
      SharedCapture.builder().source(arguments[2]).store(store).start();
      began = System.nanoTime();
      Figures.await(() -> sinks.stream().allMatch(sink -> sink.rows >= wanted));
    }
    long ended = sinks.stream().mapToLong(sink -> sink.last).max().orElseThrow();
    Figures.report(
        (ended - began) / 1e9, sinks.stream().mapToLong(sink -> sink.rows).average().orElseThrow());
  }

  @Override
  public synchronized void write(Batch batch) {
    first = rows == 0 ? System.nanoTime() : first;
    for (Change change : batch.changes()) {
      Row row = change.row();
      for (int column = row.schema().columns().size() - 1; column >= 0; column--) {
        values[column] = row.get(column);
      }
    }
    last = System.nanoTime();
    rows += batch.changes().size();
  }

  private void readPages(CapturedLogSource whole) {
    CapturedLogSource source = whole.withBatchLimit(100, 4 << 20);
    Page page = source.read(source.startCursor());
    while (!page.atHead()) {
      page = source.read(page.next());
      write(new Batch(page.changes(), true));
    }
  }
}
