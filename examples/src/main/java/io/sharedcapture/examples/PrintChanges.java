package io.sharedcapture.examples;

import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.Sink;
import io.sharedcapture.store.CaptureStore;
import java.time.Duration;

/** A process that only consumes. It takes the store's JDBC URL, and ends when its range does. */
public final class PrintChanges {
  private PrintChanges() {}

  public static void main(String[] arguments) {
    String stateUrl = arguments[0];
    Sink print = Sink.appending(batch -> batch.changes().forEach(System.out::println));
    try (var store = CaptureStore.openExisting(stateUrl, "shop");
        var consumer = CapturedLogSource.named(store, "order-audit").consume(print)) {
      consumer.awaitEnd(Duration.ofDays(365));
    }
  }
}
