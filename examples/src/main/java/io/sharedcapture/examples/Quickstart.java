package io.sharedcapture.examples;

import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.Sink;
import java.io.IOException;

/** The README's example. It takes the server's JDBC URL, and runs until Enter is pressed. */
public final class Quickstart {
  private Quickstart() {}

  public static void main(String[] arguments) throws IOException {
    String url = arguments[0];
    Sink print =
        batch -> batch.changes().forEach(c -> System.out.println(c.kind() + " " + c.row().toMap()));
    try (var capture = SharedCapture.builder().source(url).start()) {
      var orders = capture.subscribe("order-search", "shop.orders"); // its rows, then every change
      try (var consumer = CapturedLogSource.of(capture.store(), orders).consume(print)) {
        System.in.read(); // your application runs; the next start goes on from here
      }
    }
  }
}
