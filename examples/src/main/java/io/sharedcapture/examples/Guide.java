package io.sharedcapture.examples;

import io.sharedcapture.change.Change;
import io.sharedcapture.change.Row;
import io.sharedcapture.change.TableEvent;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.sink.MySqlTableSink;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.LogConsumer;
import io.sharedcapture.source.LogReader;
import io.sharedcapture.source.Page;
import io.sharedcapture.source.Sink;
import io.sharedcapture.store.CaptureStore;
import io.sharedcapture.store.Cursor;
import io.sharedcapture.store.Subscription;
import io.sharedcapture.store.SubscriptionRequest;
import java.time.Duration;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import javax.sql.DataSource;

/** The guide's examples. */
final class Guide {
  private Guide() {}

  static List<Subscription> subscribe(SharedCapture capture) {
    List<Subscription> subscriptions =
        capture.subscribe(
            List.of(
                SubscriptionRequest.of("orders", "shop.orders"),
                SubscriptionRequest.of("customers", "shop.customers").withColumns("name")));
    capture.subscribe(SubscriptionRequest.of("order-audit", "shop.orders").changesOnly());
    return subscriptions;
  }

  /** A durable index that ignores a write whose version it has passed. */
  interface Index {
    void put(List<Object> key, Row row, long version);

    void delete(List<Object> key, long version);

    void deleteOlderThan(long version);

    void saveLoadStart(long version);

    long loadStart();
  }

  record IndexSink(Index index) implements Sink {
    @Override
    public void write(Batch batch) {
      for (Change change : batch.changes()) {
        if (change.before() != null && (change.after() == null || change.keyChanged())) {
          index.delete(change.before().key(), change.version());
        }
        if (change.after() != null) {
          index.put(change.key(), change.after(), change.version());
        }
      }
    }

    @Override
    public void onEvent(TableEvent event) {
      if (event instanceof TableEvent.LoadBegan) {
        index.saveLoadStart(event.version());
      } else if (event instanceof TableEvent.LoadEnded) {
        index.deleteOlderThan(index.loadStart()); // rows that the source no longer has
      } else if (event instanceof TableEvent.Truncated) {
        index.deleteOlderThan(event.version());
      }
    }
  }

  static LogConsumer mirror(
      CaptureStore store, List<Subscription> subscriptions, DataSource target) {
    MySqlTableSink tables = MySqlTableSink.into(target).followingSchema();
    return CapturedLogSource.of(store, subscriptions).consume(tables);
  }

  static void readInALoop(
      CaptureStore store, BooleanSupplier running, Consumer<LogReader.Polled> save) {
    try (LogReader reader = CapturedLogSource.named(store, "orders", "customers").openReader()) {
      while (running.getAsBoolean()) {
        LogReader.Polled polled = reader.poll(Duration.ofSeconds(1));
        save.accept(polled); // its changes, or its one event
        polled.cursors().values().forEach(reader::release);
      }
    }
  }

  static void readPages(CaptureStore store, BiConsumer<Page, Cursor> saveTogether) {
    CapturedLogSource source = CapturedLogSource.named(store, "order-audit");
    Cursor cursor = source.startCursor(); // or new Cursor(savedText)
    Page page;
    do {
      page = source.read(cursor);
      cursor = page.next();
      saveTogether.accept(page, cursor); // its changes or its event
      source.release(cursor);
    } while (!page.atHead() && !page.ended());
  }
}
