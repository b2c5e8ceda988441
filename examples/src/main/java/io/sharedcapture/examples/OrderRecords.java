package io.sharedcapture.examples;

import io.sharedcapture.change.Change;
import io.sharedcapture.core.SharedCapture;
import io.sharedcapture.source.Batch;
import io.sharedcapture.source.CapturedLogSource;
import io.sharedcapture.source.Sink;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Optional;

/** Reads rows as records. It takes the server's JDBC URL, and runs until it is ended. */
public final class OrderRecords {
  record Order(long id, Integer customer, BigDecimal amount, Optional<Instant> paidAt) {}

  static void print(Batch batch) {
    for (Change change : batch.changes()) {
      Order order = change.row().as(Order.class);
      System.out.println(change.kind() + " " + order);
    }
  }

  private OrderRecords() {}

  public static void main(String[] arguments) {
    SharedCapture capture = SharedCapture.builder().source(arguments[0]).start();
    CapturedLogSource.of(capture.store(), capture.subscribe("orders", "shop.orders"))
        .consume(Sink.appending(OrderRecords::print));
  }
}
