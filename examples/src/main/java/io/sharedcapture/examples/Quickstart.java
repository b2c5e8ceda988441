package io.sharedcapture.examples;

import io.sharedcapture.change.Change;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.Sink;
import io.sharedcapture.store.CaptureStore;
import java.io.IOException;
import java.time.Duration;

/** The README's example. It takes the two servers' JDBC URLs, and runs until Enter is pressed. */
public final class Quickstart {
  private Quickstart() {}

  public static void main(String[] arguments) throws IOException {
    String sourceUrl = arguments[0];
    String stateUrl = arguments[1];
    Sink print =
        batch -> {
          for (Change change : batch.changes()) {
            System.out.println(change.kind() + " " + change.row().toMap());
          }
        };
    try (var store = CaptureStore.open(stateUrl, "shop");
        var capture = SharedCapture.builder().source(sourceUrl).store(store).start()) {
      var orders = capture.subscribe("order-search", "shop.orders"); // its rows, then every change
      try (var consumer = CapturedLogSource.of(store, orders).consume(print)) {
        System.in.read(); // your application runs
        capture.unsubscribe("order-search"); // leave this out to go on after a restart
        consumer.awaitEnd(Duration.ofMinutes(1));
      }
    }
  }
}
